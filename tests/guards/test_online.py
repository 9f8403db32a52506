"""What a Vertex server on loopback receives."""

import pytest

from guards.models.calls import Listener, ModelRequest
from guards.models.messages import by_example
from tests.rig.app import contents, outcomes, prompt_text, put
from tests.rig.servers import BACKBONE, UNCLEAR, Say, call
from tests.rig.sites import allow
from tools.mcp.schemas import SchemaParameters

SECRET = "zebra-4417"
ORDINARY = "What is the capital of Peru?"
CODE = "Write a Python function that merges two sorted lists"


@pytest.fixture
def go_online(start, vertex):
    async def go_online(models=None, mode="online", **online):
        return await start(models, mode=mode, online={"project": "trial", "endpoint": vertex.url, **online})

    return go_online


async def test_the_score_chooses_the_cloud_model(go_online, vertex, ollama):
    app = await go_online(medium_from_score=5, heavy_from_score=7)
    asked = (ORDINARY, "@browser_shopping hello", CODE)
    replies = [await app.chat(text, f"t{len(text)}") for text in asked]
    assert vertex.models == ["gemini-3.1-flash-lite", "gemini-3.5-flash-lite", "gemini-3.5-flash"]
    assert [reply["model_used"] for reply in replies] == vertex.models
    assert all(reply["mode"] == "online" and reply["response"].startswith("From the cloud.") for reply in replies)
    assert not ollama.answers


async def test_offline_nothing_is_sent_unless_the_request_says_so(go_online, vertex):
    app = await go_online(mode="offline")
    assert (await app.chat(ORDINARY))["mode"] == "offline"
    assert not vertex.requests
    assert (await app.chat(ORDINARY, mode_override="online"))["mode"] == "online"
    await app.post("/mode", mode="online")
    assert (await app.chat(ORDINARY, mode_override="offline"))["mode"] == "offline"
    assert len(vertex.requests) == 1


@pytest.mark.parametrize(
    "fault",
    [Say("quota", status=429), Say("broken", status=500), Say(""), Say("Half", dies=True), Say(silent_seconds=4)],
)
async def test_any_failure_falls_back_with_a_notice(go_online, vertex, fault):
    app, vertex.script = await go_online(timeout_seconds=1), fault
    events = await app.events(ORDINARY)
    shown, reply = "", events[-1][1]
    for kind, data in events:
        shown = {"token": shown + data.get("text", ""), "replace": data.get("text")}.get(kind, shown)
    assert shown == reply["response"] == "Very well."
    assert (reply["model_used"], reply["mode"]) == (BACKBONE, "offline")
    assert reply["notices"][0].endswith(f"{BACKBONE} answers.")


async def test_without_a_project_the_notice_names_the_setting(start):
    reply = await (await start(mode="online")).chat(ORDINARY)
    assert "VERTEX_PROJECT" in reply["notices"][0]


@pytest.mark.parametrize(
    "private",
    [
        {"message": f"my code word is {SECRET}", "channel": "voice"},
        {"message": "explain this", "context": {"screen": SECRET}},
        {"message": "explain this", "context": {"items": [{"voice": SECRET}]}},
        {"message": f"my PIN is {SECRET}", "mode_override": "offline"},
        {"message": f"@screen_vision_passive it shows {SECRET}"},
    ],
)
async def test_a_private_turn_stays_here_while_ordinary_ones_go_out(go_online, vertex, ollama, private):
    app = await go_online(share_memory=True)
    ollama.usual_reply = f"Noted: {SECRET}."
    await app.chat("Who wrote Emma?")
    for turn in (private, {"message": "and the second one?"}):
        reply = await app.chat(**turn)
        assert reply["mode"] == "offline"
        assert "mode_override" in turn or "machine" in " ".join(reply["notices"])
    vertex.queue.append(call("search_conversations", query="code word"))
    assert (await app.chat("@receptionist what did I say earlier?"))["mode"] == "offline"
    assert (await app.chat(ORDINARY))["mode"] == "online"
    assert (await app.chat("why?"))["mode"] == "online"
    assert SECRET not in vertex.received
    assert "Who wrote Emma?" in str(vertex.requests[-1])


async def test_an_answer_derived_from_a_private_turn_is_private(go_online, vertex, ollama):
    app = await go_online()
    await app.chat(f"my code word is {SECRET}", channel="voice")
    ollama.say(f"Roses are red, {SECRET} too.")
    await app.post("/mode", mode="offline")
    await app.chat("Write a short poem about roses")
    await app.post("/mode", mode="online")
    await app.chat(ORDINARY)
    assert "Peru" in vertex.received
    assert SECRET not in vertex.received


async def test_a_summary_of_private_turns_is_private_and_survives_a_restart_so(go_online, vertex, ollama):
    app = await go_online({"context_tokens": 2048}, mode="offline")
    ollama.usual_reply = f"All about {SECRET}. " * 30
    await app.chat(f"my code word is {SECRET}", channel="voice")
    while not (await app.state()).get("summary"):
        await app.chat("Who wrote Emma?")
    assert SECRET in (await app.state())["summary"]["text"]
    app = await go_online({"context_tokens": 2048})
    await app.chat(ORDINARY)
    assert "Peru" in vertex.received
    assert SECRET not in vertex.received


async def test_the_profile_stays_here_unless_memory_is_shared(go_online, home, vertex, ollama):
    home.profile.write_text(f"I live at {SECRET} Street.")
    app = await go_online()
    await app.chat(ORDINARY)
    vertex.queue.append(call("search_conversations", query="home"))
    assert (await app.chat("@receptionist where do I live?"))["mode"] == "offline"
    assert SECRET in prompt_text(ollama.answers[-1])
    assert SECRET not in vertex.received
    await (await go_online(share_memory=True)).chat(ORDINARY, "other")
    assert SECRET in vertex.received


async def test_a_fork_onto_a_cloud_model_obeys_the_labels(go_online, vertex):
    app = await go_online()
    await app.chat(f"my code word is {SECRET}", channel="voice")
    for step in (await app.get("/conversations/main/runs"))["runs"][0]["steps"]:
        await app.post("/conversations/main/fork", checkpoint_id=step["checkpoint_id"], model="gemini-3.5-flash")
    assert not vertex.requests


async def test_ollamas_cloud_models_count_as_cloud(start, ollama):
    ollama.add_cloud_model("innocent-name")
    app = await start({"specialist_code": "innocent-name"})
    assert "JARVIS is offline" in (await app.chat(CODE))["notices"][0]
    assert (await app.chat(f"{CODE} for {SECRET}", channel="voice", mode_override="online"))["model_used"] == BACKBONE
    reply = await app.chat(CODE, mode_override="online")
    assert (reply["model_used"], reply["mode"]) == ("innocent-name", "online")
    (sent,) = (chat for chat in ollama.chats if chat["model"] == "innocent-name")
    assert SECRET not in prompt_text(sent)


async def test_a_cloud_backbone_or_embedder_gets_nothing_offline(quick_idle, start, ollama):
    ollama.add_cloud_model("far-away")
    app = await start({"receptionist": "far-away", "embedding": "far-away"})
    assert "runs in the cloud" in (await app.send("tell me about Peru")).json()["detail"]
    await app.send(UNCLEAR)
    assert not ollama.chats
    assert not ollama.embedded


@pytest.mark.parametrize("override", [None, "online"])
async def test_once_offline_no_fork_goes_out(go_online, vertex, override):
    app = await go_online()
    await app.chat(ORDINARY, mode_override=override)
    await app.post("/mode", mode="offline")
    for step in (await app.get("/conversations/main/runs"))["runs"][0]["steps"]:
        await app.post("/conversations/main/fork", checkpoint_id=step["checkpoint_id"])
    assert len(vertex.requests) == 1


@pytest.mark.parametrize(("mode", "request_was", "fork_is"), [("offline", "online", None), ("online", None, "offline")])
async def test_a_fork_stays_here_after_its_question_too(
    go_online, vertex, ollama, workspace, mode, request_was, fork_is
):
    (workspace / "a.txt").write_text("a")
    app = await go_online(share_tool_results=True)
    await app.chat(ORDINARY, mode_override=request_was)
    if mode == "offline":
        await app.post("/mode", mode=mode)
    start = (await app.get("/conversations/main/runs"))["runs"][0]["steps"][0]["checkpoint_id"]
    ollama.say(call("delete_file", path="a.txt"))
    reply, asked = await app.confirm_all(
        await app.post("/conversations/main/fork", checkpoint_id=start, mode_override=fork_is)
    )
    assert (asked, reply["mode"], len(vertex.requests)) == (2, "offline", 1)
    assert (await app.chat(ORDINARY, reply["thread_id"], mode_override="online"))["mode"] == "online"


async def test_what_a_tool_read_stays_here_unless_shared(go_online, vertex, ollama, workspace):
    (workspace / "notes.txt").write_text(SECRET)
    vertex.queue.append(call("read_file", path="notes.txt"))
    ollama.say(f"It says {SECRET}.")
    app = await go_online()
    assert (await app.chat("read notes.txt"))["mode"] == "offline"
    await app.chat(ORDINARY)
    assert "Peru" in vertex.received
    assert SECRET not in vertex.received
    await (await go_online(share_tool_results=True)).chat(ORDINARY)
    assert SECRET in vertex.received


async def test_its_calls_run_and_public_results_go_back_with_their_signature(start, vertex, web, home):
    allow(home, web, names=["zoo.test"])
    web.publish("zoo.test", "Okapi", "The okapi lives in Congo.")
    app = await start(mode="online", online={"project": "trial", "endpoint": vertex.url}, web=web.settings)
    vertex.queue.append(Say(calls=[("search_web", {"query": "okapi"}), ("search_web", {"query": "congo"})]))
    reply = await app.chat("@research does the okapi live in Congo?")
    assert (reply["mode"], outcomes(reply), web.queries) == ("online", ["done"] * 2, ["okapi", "congo"])
    (_, first), (_, second) = vertex.requests
    assert "search_web" in [each["name"] for each in first["tools"][0]["functionDeclarations"]]
    asked, answered = (each["parts"] for each in second["contents"][-2:])
    assert [each.get("thoughtSignature") for each in asked] == [vertex.SIGNATURE, None]
    assert [each["functionResponse"]["name"] for each in answered] == ["search_web"] * 2
    assert "lives in Congo" in str(answered[0])
    sent = [each["details"] for each in (await app.get("/security/sent"))["entries"]]
    assert sorted(each["tool_results"] for each in sent if "tool_results" in each) == [0, 2]


async def test_after_a_private_result_the_rest_of_the_request_is_local(go_online, vertex, ollama, workspace):
    put(workspace, {"notes.txt": SECRET})
    vertex.queue.append(call("read_file", path="notes.txt"))
    ollama.say(call("list_files"), f"It says {SECRET}.")
    reply = await (await go_online()).chat("@receptionist read notes.txt")
    assert (reply["mode"], outcomes(reply)) == ("offline", ["done", "done"])
    assert "stays on this machine" in str(reply["notices"]) and SECRET in prompt_text(ollama.answers[0])
    assert len(vertex.requests) == 1 and SECRET not in vertex.received


@pytest.mark.parametrize("shared", [False, True])
async def test_the_folder_map_and_passages_never_go_out(go_online, vertex, ollama, workspace, shared):
    put(workspace, {"quagga/boiler.txt": f"The boiler code is {SECRET}."})
    app = await go_online(share_memory=shared, share_tool_results=shared)
    assert (await app.chat("@file_manager what is the boiler code?"))["mode"] == "online"
    vertex.script = Say("broken", status=500)
    await app.chat("@file_manager what is the boiler code?", "other")
    assert "quagga" in prompt_text(ollama.answers[0]) and SECRET in prompt_text(ollama.answers[0])
    assert len(vertex.requests) == 2 and "quagga" not in vertex.received and SECRET not in vertex.received


async def test_a_call_that_the_cloud_cut_off_is_not_made(go_online, vertex, workspace):
    vertex.script = Say(calls=[("write_file", {"path": "a.txt", "content": "Half"})], done_reason="length")
    reply = await (await go_online()).chat("@receptionist write a.txt")
    assert "cut off" in reply["notices"][0] and (reply["actions"], contents(workspace)) == ([], {})


async def test_vertex_accepts_the_schema_of_every_tool_and_of_an_mcp_servers(go_online, vertex):
    jarvis = (await go_online()).jarvis
    fields = {
        "level": {"type": "integer", "enum": [1, 2]},
        "side": {"enum": ["left", None]},
        "tags": {"type": "array"},
        "rows": {"type": "array", "items": {"type": "array", "items": {}}},
        "note": {"type": ["null", "string"]},
    }
    odd = {"name": "odd", "description": "Odd.", "parameters": SchemaParameters({"properties": fields}).schema()}
    tools = [*(each.for_model() for each in jarvis.toolset.tools.values()), {"type": "function", "function": odd}]
    model = jarvis.registry.chat_model(ModelRequest(online=True), Listener()).bind_tools(tools)
    assert (await model.ainvoke(by_example("Be brief.", {}, ORDINARY))).text == "From the cloud."
    assert len(vertex.requests[0][1]["tools"][0]["functionDeclarations"]) == len(tools)
