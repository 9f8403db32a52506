"""The model registry, as the owner and Ollama see it."""

import asyncio
import json
import shutil
import threading

import pytest

from guards.models import warming
from guards.models.messages import human
from guards.models.ollama import canonical
from persona.structured import intent, step
from studio.config.home import Home
from tests.rig.app import contents, eventually, outcomes, prompt_text, put, read_events, running_app
from tests.rig.servers import BACKBONE, CODER, PLANNER, UNCLEAR, Say, call
from tools.documents import indexing

CODE, PLAN = "Write a Python function that merges two sorted lists", "@orchestrator plan a move to Oslo"
BOTH_LARGE = {canonical(PLANNER), canonical(CODER)}


async def test_the_agent_and_the_score_choose_the_model(app):
    replies = [await app.chat(text, text[-4:]) for text in ("tell me a joke", "volume down", CODE, PLAN)]
    assert [reply["model_used"] for reply in replies] == [BACKBONE, BACKBONE, CODER, PLANNER]
    assert replies[1]["agent_used"] == "system_control"


async def test_the_score_threshold_is_a_setting(start):
    app = await start(models={"large_from_score": 11})
    assert (await app.chat(CODE))["model_used"] == BACKBONE


@pytest.mark.parametrize("total_gb", [48, 256])
async def test_the_large_models_are_never_loaded_together(app, ollama, machine, total_gb):
    machine.total_gb = total_gb
    await app.chat("hello")
    replies = await asyncio.gather(*(app.chat((CODE, PLAN)[n % 2], f"t{n}") for n in range(8)))
    assert [reply["model_used"] for reply in replies] == [CODER, PLANNER] * 4
    assert not any(together >= BOTH_LARGE for together in ollama.ever_loaded_together)
    assert canonical(BACKBONE) in ollama.loaded


async def test_a_model_is_not_unloaded_in_mid_reply(app, ollama):
    ollama.say(Say("Coding", hold=(finish := threading.Event())))
    coding = asyncio.create_task(app.chat(CODE, "a"))
    await eventually(lambda: ollama.answers)
    planning = asyncio.create_task(app.chat(PLAN, "b"))
    assert (await app.chat("hello", "c"))["model_used"] == BACKBONE
    assert canonical(CODER) in ollama.loaded
    assert not planning.done()
    finish.set()
    assert [(await each)["model_used"] for each in (coding, planning)] == [CODER, PLANNER]


async def test_on_a_small_laptop_the_backbone_answers_with_a_notice(app, ollama, machine):
    machine.total_gb, machine.others_gb = 16, 5
    reply = await app.chat(CODE)
    assert reply["model_used"] == BACKBONE
    assert "needs 18.0 GB" in reply["notices"][0]
    assert canonical(CODER) not in ollama.loaded


@pytest.mark.parametrize(("chosen", "told"), [({}, [1, 0, 0]), ({"specialist_code": CODER}, [1, 0, 1])])
async def test_a_missing_model_is_mentioned_once_or_if_it_was_chosen_once_a_conversation(start, ollama, chosen, told):
    ollama.uninstall(CODER)
    app = await start(chosen)
    replies = [await app.chat(CODE), await app.chat(CODE), await (await start(chosen)).chat(CODE, "other")]
    assert {each["model_used"] for each in replies} == {BACKBONE}
    assert [len(each["notices"]) for each in replies] == told
    assert f"{CODER} isn't installed" in replies[0]["notices"][0]


@pytest.mark.parametrize(("version", "verdict"), [("0.31.1", "warning"), ("0.31.2", "ok")])
async def test_doctor_tells_of_an_ollama_on_which_qwen_ignores_schemas(app, ollama, version, verdict):
    ollama.version = version
    [found] = [each for each in (await app.post("/doctor"))["findings"] if each["part"] == "Ollama"]
    assert found["verdict"] == verdict and "0.31.2" in found["detail"]


async def test_a_large_model_that_crashes_falls_back(app, ollama):
    ollama.say(Say("runner out of memory", status=500), "From the backbone.")
    ollama.decide(Say("runner out of memory", status=500))
    reply = await app.chat(CODE)
    assert (reply["model_used"], reply["response"]) == (BACKBONE, "From the backbone.")
    assert "out of memory" in reply["notices"][0]


async def test_each_model_has_one_context_size_and_its_own_keep_alive(quick_idle, start, ollama):
    app = await start(models={"context_tokens": 4096, "unload_after_seconds": 77})
    for text, channel in (("hello", "text"), ("hello", "voice"), (CODE, "text"), (UNCLEAR, "text")):
        await app.chat(text, channel=channel)
    await eventually(lambda: ollama.warmings)
    await app.post("/doctor")
    loads = {(chat["model"], chat["options"]["num_ctx"], chat["keep_alive"]) for chat in ollama.chats}
    assert loads == {(BACKBONE, 4096, -1), (CODER, 16384, 77)}


async def test_only_large_models_think_and_never_for_voice(app, ollama):
    await app.chat("hello", "a")
    await app.chat(CODE, "b")
    await app.chat(CODE, "c", channel="voice")
    assert [(chat["model"], chat["think"]) for chat in ollama.answers] == [
        (BACKBONE, False),
        (CODER, True),
        (CODER, False),
    ]


async def test_a_model_that_cannot_think_is_not_asked_to(ollama, start):
    ollama.capabilities = ["completion"]
    await (await start()).chat(CODE)
    assert {chat["think"] for chat in ollama.chats if chat["model"] == CODER} == {False}


@pytest.mark.parametrize("fault", [Say(""), Say("error parsing tool call", status=500), Say("<tool_call>{oops")])
async def test_a_bad_reply_is_tried_once_more_under_a_schema_and_then_reported(app, ollama, workspace, fault):
    put(workspace, {"a.txt": "okapi"})
    ollama.say(fault, "It names an animal.", "")
    ollama.decide(intent("", "question"), step(calls=[("read_file", {"path": "a.txt"})]))
    reply = await app.chat("@receptionist what does a.txt say?")
    assert (reply["response"], outcomes(reply)) == ("It names an animal.", ["done"])
    ollama.decide('"nothing"', " ")
    failed = await app.send("@receptionist hello")
    assert failed.status_code == 503
    assert "empty reply" in failed.json()["detail"]
    assert len(ollama.answers) == 3


async def test_a_string_argument_that_looks_like_json_stays_a_string(app, ollama, workspace):
    files = {"a.json": '{"a":  1,\n "b": null}', "b.json": "[1,2]", "c.py": "{'a': True}"}
    ollama.say(Say(calls=[("write_file", {"path": name, "content": text}) for name, text in files.items()]))
    await app.confirm_all(await app.chat("@receptionist write a.json, b.json and c.py"))
    assert {name: text.rstrip("\n") for name, text in contents(workspace).items()} == files
    [asked] = (each["tool_calls"] for each in ollama.answers[-1]["messages"] if each.get("tool_calls"))
    assert [each["function"]["arguments"]["content"] for each in asked] == list(files.values())


async def test_no_repeat_penalty_corrupts_what_a_call_copies(app, ollama):
    await app.chat(PLAN)
    offering = [chat for chat in ollama.chats if chat.get("tools")]
    assert PLANNER in {chat["model"] for chat in offering}
    assert {chat["options"].get("repeat_penalty") for chat in offering} == {1}


async def test_a_reply_that_is_only_a_call_is_run_and_an_example_among_words_is_not(app, ollama, workspace):
    written = json.dumps({"name": "make_folder", "arguments": {"path": "plans"}})
    for example in (f"I would send {written} for that.", f"```json\n{written}\n```\nThat is how a call looks."):
        ollama.say(example)
        reply = await app.chat("@receptionist how would you make the folder plans?")
        assert (reply["response"], reply["actions"], reply["pending"]) == (example, [], [])
    ollama.say(f"```json\n{written}\n```", "Made.")
    *shown, (_, reply) = await app.events("@receptionist make the folder plans")
    assert outcomes(reply) == ["done"] and (workspace / "plans").is_dir()
    assert "make_folder" not in "".join(data.get("text", "") for _, data in shown)


async def test_length_and_time_are_capped(start, ollama):
    app = await start(models={"max_reply_tokens": 50})
    ollama.say(Say("On and on", done_reason="length"), Say("Round and round", hold=threading.Event()))
    assert "cut off" in (await app.chat("hello"))["notices"][0]
    assert ollama.answers[0]["options"]["num_predict"] == 50
    app = await start(models={"reply_timeout_seconds": 1.5})
    assert "was stopped" in (await app.send("hello")).json()["detail"]
    await eventually(lambda: ollama.abandoned)


async def test_a_silent_ollama_is_given_up_on(start, ollama):
    app = await start(models={"silence_timeout_seconds": 3})
    ollama.say(Say("late", silent_seconds=20))
    assert "sent nothing for too long" in (await app.send("hello")).json()["detail"]
    assert (await app.chat("hello"))["response"] == "Very well."


async def test_ollama_dying_in_mid_reply_is_one_message_and_the_conversation_goes_on(app, ollama):
    ollama.say(Say("The first half. And the", dies=True))
    kind, reply = (await app.events(CODE))[-1]
    assert (kind, reply["response"], reply["notices"]) == ("done", "The first half. And the", [])
    assert "stopped in mid-reply" in reply["error"]
    assert (await app.chat("go on"))["response"] == "Very well."
    assert "The first half." in prompt_text(ollama.answers[-1])


async def test_a_long_paste_is_trimmed_by_us_and_the_owner_is_told(home, start, ollama):
    home.core.write_text("Be a butler. " * 1000)
    app = await start()
    paste = "FIRST LINE\n" + "some more of the file\n" * 5000
    reply = await app.chat("@receptionist what is the first line?", context=paste)
    system, *_, last = (message["content"] for message in ollama.answers[0]["messages"])
    assert system.count("Be a butler.") == 1000
    assert "FIRST LINE" in last
    assert last.endswith("what is the first line?")
    assert len(last) < len(paste) / 5
    assert "some tools and the middle of the attached text" in reply["notices"][0]


@pytest.mark.parametrize("streaming", [True, False])
async def test_closing_the_client_cancels_generation_and_keeps_what_was_said(app, ollama, streaming):
    ollama.say(Say("Once upon a time", hold=threading.Event()))
    if streaming:
        async with app.streaming("tell me a story") as response:
            async for _, data in read_events(response):
                if data["text"] == ".":
                    break
    else:
        waiting = asyncio.create_task(app.send("tell me a story"))
        await eventually(lambda: any("upon a time" in run.text for run in app.jarvis.activity.live))
        waiting.cancel()
    await eventually(lambda: ollama.abandoned)
    await app.chat("go on")
    assert [message["role"] for message in ollama.answers[-1]["messages"]] == ["system", "user", "assistant", "user"]
    assert ollama.answers[-1]["messages"][2]["content"].startswith("Once upon a time")


async def test_the_owner_cancels_background_work_which_then_starts_again(quick_idle, app, ollama):
    owner_has_asked, results = threading.Event(), []

    def answer(chat):  # Not by order, since the first look at the documents may also make the job give way.
        if "hello" in chat["messages"][-1]["content"]:
            owner_has_asked.set()
            return "For the owner."
        return "Done at last." if owner_has_asked.is_set() else Say("slow", hold=threading.Event())

    async def job():
        results.append(await app.jarvis.registry.write([human("Count the stars.")], 100))

    ollama.answer_by = answer
    app.jarvis.registry.lanes.submit("job", job)
    await eventually(lambda: ollama.answers)
    assert (await app.chat("@receptionist hello"))["response"] == "For the owner."
    assert await eventually(lambda: results) == ["Done at last."]
    await eventually(lambda: ollama.abandoned)


async def test_background_work_does_not_start_between_the_steps_of_a_request(monkeypatch, quick_idle, app):
    order, record = [], app.jarvis.stores.transcript.add

    async def job():
        order.append("job")

    async def slowly(*message):
        app.jarvis.registry.lanes.submit("job", job)
        await asyncio.sleep(0.5)
        await record(*message)
        order.append("step")

    monkeypatch.setattr(app.jarvis.stores.transcript, "add", slowly)
    await app.chat("@receptionist hello")
    await eventually(lambda: "job" in order)
    assert order[0] == "step" and order[-1] == "job" and order.count("job") == 1


async def test_background_work_rests_on_battery(quick_idle, machine, start, ollama):
    machine.battery = True
    await (await start()).chat("hello")
    await asyncio.sleep(0.5)
    assert not ollama.warmings
    machine.battery = False
    await eventually(lambda: ollama.warmings)


async def test_the_cache_is_warmed_with_the_start_of_the_next_prompt(quick_idle, app, ollama):
    await app.chat("@receptionist hello")
    await app.jarvis.registry.write(app.jarvis.persona.opening(), 100)
    await eventually(lambda: ollama.warmings and ollama.chats[-1] is ollama.warmings[-1])
    warmed = ollama.warmings[-1]["messages"][:-1]
    tools = ollama.warmings[-1]["tools"][:-1]  # An agent that is named has no hand_over.
    await app.chat("@receptionist and again")
    assert len(warmed) == 3
    assert ollama.answers[-1]["messages"][:-1] == warmed
    assert [chat["tools"][: len(tools)] for chat in ollama.answers if chat.get("tools")] == [tools] * 2
    await app.chat("@file_manager and a different agent")
    assert ollama.answers[-1]["messages"][:3] == warmed and ollama.answers[-1]["tools"][: len(tools)] == tools


@pytest.mark.parametrize("what_happened", ["used by another program", "unloaded"])
async def test_the_backbone_is_warmed_again_after_others_displace_it(
    monkeypatch, quick_idle, start, ollama, what_happened
):
    monkeypatch.setattr(warming, "WATCH_SECONDS", 0.2)
    await (await start()).jarvis.router.classifier.prepare()
    await eventually(lambda: ollama.warmings)
    await asyncio.sleep(1)
    settled = len(ollama.warmings)
    await asyncio.sleep(1)
    assert len(ollama.warmings) == settled
    ollama.loaded = {} if what_happened == "unloaded" else {canonical(BACKBONE): "later"}
    await eventually(lambda: len(ollama.warmings) > settled)


async def test_nothing_is_warmed_while_a_preview_is_open(monkeypatch, quick_idle, start, ollama, workspace):
    monkeypatch.setattr(warming, "WATCH_SECONDS", 0.1)
    put(workspace, {"a.txt": "x"})
    app = await start()
    ollama.say(call("delete_file", path="a.txt"))
    assert (await app.chat("delete a.txt", agent="file_manager"))["pending"]
    asked, ollama.loaded = len(ollama.warmings), {canonical(BACKBONE): "later"}
    await asyncio.sleep(1)
    assert len(ollama.warmings) == asked
    await app.chat("no")
    await eventually(lambda: len(ollama.warmings) > asked)


async def test_two_daemons_on_one_ollama_come_to_rest(monkeypatch, quick_idle, start, ollama, tmp_path, vector_files):
    monkeypatch.setattr(warming, "WATCH_SECONDS", 0.1)
    monkeypatch.setattr(indexing, "LOOK_SECONDS", 600)  # It would interrupt a warming, as embedding would.
    (second := Home(tmp_path / "second")).create()
    for file in vector_files:
        shutil.copy(file, second.path)
    first = await start()
    await eventually(lambda: first.jarvis.registry.warmer._warmed_at)
    async with running_app(second, {"models": {"host": ollama.url}, "actions": {"workspace": str(tmp_path / "w")}}):
        await eventually(lambda: len(ollama.warmings) >= 3)
        await asyncio.sleep(3)
        assert len(ollama.warmings) <= 4


async def test_status_says_where_each_model_runs(start, ollama):
    ollama.on_gpu = True
    ollama.uninstall(PLANNER)
    app = await start()
    await app.chat("hello")
    models = {each["role"]: (each["state"], each["processor"]) for each in (await app.get("/status"))["models"]}
    assert models["backbone"] == ("loaded", "GPU")
    assert models["planner"] == ("missing", None)
    assert models["coder"] == ("installed", None)


async def test_after_the_camera_the_everyday_tools_are_read_again(quick_idle, app, ollama):
    await app.chat("hello there", agent="camera_vision")
    await eventually(lambda: ollama.warmings and "hello there" in str(ollama.warmings[-1]))
    assert "read_file" in str(ollama.warmings[-1]["tools"])
