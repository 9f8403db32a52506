"""Models on other machines. tests/studio/test_real_model.py has two real Ollama servers."""

import pytest

from guards.errors import BadInput
from studio.config.settings import load_settings
from tests.rig.app import contents, outcomes, put
from tests.rig.servers import BACKBONE, CODER, Say, ScriptedOllama, ScriptedOpenAI, call
from tests.rig.sites import allow

CODE = "Write a Python function that merges two sorted lists"


@pytest.fixture
def far():
    with ScriptedOpenAI() as server:
        server.settings = {"kind": "openai", "url": server.url, "backbone": server.MODEL}
        yield server


async def test_each_role_goes_to_its_host_and_comes_home_when_that_is_down(start, ollama, far):
    with ScriptedOllama() as tower:
        app = await start(
            hosts={"tower": {"url": tower.url, "own": True, "coder": CODER}, "far": far.settings | {"own": True}}
        )
        replies = [await app.chat(text, channel="voice") for text in ("hello", CODE)]
        assert [(each["model_used"], each["mode"]) for each in replies] == [
            ("big-model@far", "offline"),
            (f"{CODER}@tower", "offline"),
        ]
        assert ollama.chats == [] and (await app.post("/route", message=CODE))["model"] == f"{CODER}@tower"
        tower.say(Say("Half", dies=True))
        reply = await app.chat(CODE, "other")
        assert (
            reply["model_used"] == CODER and "The host tower" in reply["notices"][0] and "Half" not in reply["response"]
        )
        assert [each["state"] for each in (await app.get("/status"))["models"] if each["host"]] == ["down", "installed"]
        app.jarvis.registry.hosts["tower"]._down_until = 0
        assert (await app.chat(CODE, "later"))["model_used"] == f"{CODER}@tower"
    sent = (await app.get("/security/sent"))["entries"]
    assert {each["details"]["destination"] for each in sent} == {f"{far.url}/v1", tower.url}


async def test_a_host_that_is_not_the_owners_is_cloud(start, home, far):
    home.profile.write_text("I am zebra-1.")
    app = await start(hosts={"far": far.settings})
    await app.get("/status")
    assert (await app.chat("hello"))["model_used"] == BACKBONE and far.keys == set()
    assert far.url in (await app.chat("go online", "asking"))["response"]
    app = await start(hosts={"far": far.settings}, mode="online")
    await app.chat("remember that my cat is called zebra-2")
    spoken = await app.chat("hello zebra", channel="voice")
    assert spoken["model_used"] == BACKBONE and "stays on this machine" in spoken["notices"][0]
    await app.post("/memory/distill")
    assert (await app.chat("What is the capital of Peru?"))["mode"] == "online" and "zebra" not in far.received
    [entry] = (await app.get("/security/sent"))["entries"]
    assert entry["details"]["arguments"] == {"model": "big-model@far", "request": "What is the capital of Peru?"}


async def test_tool_calls_and_the_key_cross_to_an_openai_server(start, far, workspace, monkeypatch):
    monkeypatch.setenv("FAR_KEY", "s3cret")
    put(workspace, {"a.txt": "okapi"})
    app = await start(hosts={"far": far.settings | {"own": True, "key": "FAR_KEY"}})
    far.script += [call("read_file", path="a.txt"), Say("It names an animal.")]
    assert outcomes(await app.chat("@file_manager what does a.txt say?")) == ["done"] and far.keys == {"Bearer s3cret"}
    asked, answered = [chat for chat in far.chats if "tools" in chat][1]["messages"][-2:]
    assert asked["tool_calls"][0]["id"] == answered["tool_call_id"] and "okapi" in answered["content"]
    far.script += [Say("bad key s3cret", status=401)] * 2
    reply = await app.chat("hello", "other", agent="receptionist")
    assert reply["model_used"] == BACKBONE and "401" in reply["notices"][0] and "s3cret" not in str(reply)


async def test_a_cloud_host_calls_tools_and_gets_back_only_public_results(start, far, ollama, web, home, workspace):
    put(workspace, {"zebra.txt": "The okapi is in zebra-3."})
    allow(home, web, names=["zoo.test"])
    web.publish("zoo.test", "Okapi", "The okapi lives in Congo.")
    app = await start(hosts={"far": far.settings}, mode="online", web=web.settings)
    far.script += [Say(calls=[("search_web", {"query": "okapi"}), ("search_web", {"query": "congo"})]), Say("Congo.")]
    reply = await app.chat("@research is the okapi in Congo?")
    assert (reply["mode"], outcomes(reply)) == ("online", ["done", "done"])
    asked, *answered = far.chats[1]["messages"][-3:]
    assert [each["id"] for each in asked["tool_calls"]] == [each["tool_call_id"] for each in answered]
    assert answered[0]["tool_call_id"] != answered[1]["tool_call_id"] and "lives in Congo" in answered[0]["content"]
    far.script.append(call("search_files", query="okapi"))
    ollama.say(call("write_file", path="b.txt", content="found"))
    reply, _ = await app.confirm_all(await app.chat("@file_manager find the okapi and note it in b.txt"))
    assert (reply["mode"], contents(workspace)["b.txt"].strip()) == ("offline", "found")
    assert len(far.chats) == 3 and "zebra" not in far.received


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[models]\nhost = "192.0.2.7"', "host_is_own"),
        ('[hosts.a]\nurl = "192.0.2.7"\nplanner = "m"', "own = true"),
        ('[hosts.a]\nkind = "groq"\nurl = "https://groq.test"\nplanner = "m"', "one address"),
        ('[hosts.a]\nkind = "groq"\nown = true\nplanner = "m"', "always cloud"),
        ('[hosts.a]\nkind = "openai"\nurl = "https://else.test"\nkey = "GROQ_API_KEY"\nplanner = "m"', 'kind = "groq"'),
        ('[hosts.a]\nurl = "https://else.test"', "Name its model"),
        ('[hosts.a]\nurl = "https://else.test"\nplaner = "m"', "Did you mean 'planner'"),
    ],
)
def test_an_unsafe_or_useless_host_is_refused(home, text, message):
    home.config.write_text(text)
    with pytest.raises(BadInput, match=message):
        load_settings(home, {})


async def test_a_hosted_backbone_stands_in_for_a_missing_model_and_its_thoughts_are_not_shown(start, ollama, far):
    ollama.uninstall(CODER)
    app = await start(hosts={"far": far.settings | {"own": True}})
    far.script.append(Say("<think>Hmm.</think>\nUse heapq."))
    reply = await app.chat(CODE)
    assert (reply["model_used"], reply["response"]) == ("big-model@far", "Use heapq.")
    assert far.chats[-1]["chat_template_kwargs"] == {"enable_thinking": False}
