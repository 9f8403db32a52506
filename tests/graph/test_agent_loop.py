"""The loop of think and act: a model's slips, its repeats and its bounds."""

import pytest

from persona.structured import intent, step
from tests.rig.app import contents, outcomes, prompt_text, put
from tests.rig.servers import Say, call


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "set_reminder", "arguments": {"span": "4 minutes", "text": "tea"}}',
        '```json\n[{"function": {"name": "set_reminder", '
        '"arguments": "{\\"when\\": \\"in 4 minutes\\", \\"text\\": \\"tea\\"}"}}]\n```',
        '<tool_call>{"name": "set_reminder", "parameters": {"span": "4 minutes", "text": "tea"}}</tool_call>',
    ],
)
async def test_a_call_written_as_text_is_recovered_and_never_shown(app, ollama, text):
    ollama.say(text, "The timer is set.")
    events = await app.events("remind me when the tea has brewed")
    assert (outcomes(events[-1][1]), events[-1][1]["response"]) == (["done"], "The timer is set.")
    assert "{" not in "".join(data["text"] for kind, data in events if kind in ("token", "replace"))


async def test_a_malformed_or_invented_call_is_explained_to_the_model_which_tries_again(app, ollama, workspace):
    put(workspace, {"deep/notes.txt": "zebra"})
    slips = call("read_file", file="notes.txt"), call("open", path="x")
    ollama.say(*slips, call("read_file", path="notes.txt"), "It says zebra.")
    reply = await app.chat("read notes.txt", agent="file_manager")
    assert (outcomes(reply), reply["response"]) == (["refused", "refused", "done"], "It says zebra.")
    told = [each["content"] for each in ollama.answers[-1]["messages"] if each["role"] == "tool"]
    assert "takes path" in told[0] and "no tool called open" in told[1] and "zebra" in told[2]


@pytest.mark.parametrize("slip", ["", '<tool_call>{"name": "make_'])
async def test_after_an_empty_or_garbled_reply_the_model_is_asked_under_a_schema(app, ollama, workspace, slip):
    ollama.say(slip)
    ollama.decide(intent("", "change"), step(calls=[("make_folder", {"path": "trips"})]))
    events = await app.events("I need a trips folder", agent="file_manager")
    assert (workspace / "trips").is_dir() and "tool_call" not in str(events)


async def test_a_change_to_a_missing_file_never_goes_to_a_similar_one(app, ollama, workspace):
    put(workspace, files := {"report_2024.txt": "keep", "deep/report.txt": "keep"})
    ollama.say(call("delete_file", path="report.txt"), call("append_file", path="report.txt", content="x"), "Which?")
    reply = await app.chat("delete report.txt", agent="file_manager")
    assert (outcomes(reply), reply["pending"], contents(workspace)) == (["failed", "failed"], [], files)
    assert reply["response"].endswith("Nothing was changed.")


async def test_a_finished_call_is_not_repeated_when_its_sibling_pauses(start, ollama, workspace):
    put(workspace, {"a.txt": "one\n", "b.txt": "b"})
    appending, deleting = ("append_file", {"path": "a.txt", "content": "two"}), ("delete_file", {"path": "b.txt"})
    ollama.say(Say(calls=[appending, ("list_files", {}), deleting]))  # With a look between them, they are no plan.
    await (await start()).chat("append two to a.txt and delete b.txt", agent="file_manager")
    assert contents(workspace) == {"a.txt": "one\ntwo\n", "b.txt": "b"}
    await (await start()).chat("yes")
    app = await start()
    assert outcomes(await app.chat("confirm delete")) == ["done"] * 3
    assert contents(workspace) == {"a.txt": "one\ntwo\n"}
    logged = [(each["event"], each["tool"]) for each in (await app.get("/security/audit"))["entries"]]
    tools = ("append_file", "list_files", "delete_file")
    assert logged == [(event, tool) for tool in tools for event in ("started", "done")]


@pytest.mark.parametrize("again", ["two", "two!"])
async def test_no_fork_appends_again_unasked(app, ollama, workspace, again):
    put(workspace, {"a.txt": ""})
    ollama.say(call("append_file", path="a.txt", content="two"))
    await app.chat("@file_manager carry on")
    for each in (await app.get("/conversations/main/runs"))["runs"][0]["steps"]:
        ollama.forget_script()
        ollama.say(call("append_file", path="a.txt", content=again))
        await app.post("/conversations/main/fork", checkpoint_id=each["checkpoint_id"])
        assert contents(workspace) == {"a.txt": "two\n"}, each["node"]


async def test_steps_and_repeats_are_bounded(start, ollama, workspace):
    app = await start(actions={"max_steps": 3})
    put(workspace, {"a.txt": ""})
    ollama.say(*[call("append_file", path="a.txt", content="x")] * 2)
    assert outcomes(await app.chat("@file_manager carry on")) == ["done"]
    ollama.say(*(call("search_files", query=str(n)) for n in range(9)))
    reply = await app.chat("@file_manager carry on")
    assert (len(reply["actions"]), "stopped after 3 steps" in reply["notices"][0]) == (3, True)


async def test_an_error_reaches_the_model_in_words_that_it_can_act_on(app, ollama, workspace):
    put(workspace, {"notes.txt": "a a"})
    ollama.say(
        call("list_files"), call("read_file", path="note.txt"), call("edit_file", path="notes.txt", old="a", new="b")
    )
    await app.chat("@file_manager carry on")
    assert "Similar names: notes.txt" in prompt_text(ollama.answers[-1])
    assert "2 times" in prompt_text(ollama.answers[-1])


async def test_thoughts_go_back_between_calls_and_a_call_that_was_cut_off_is_not_made(app, ollama, workspace):
    half = Say(calls=[("write_file", {"path": "a.txt", "content": "Half a"})], done_reason="length")
    ollama.say(Say(calls=[("list_files", {})], thought="First I look."), half)
    reply = await app.send("carry on", agent="code_specialist")
    assert ollama.answers[1]["messages"][-2]["thinking"] == "First I look." and "First I look" not in reply.text
    assert "cut off" in " ".join(reply.json()["notices"]) and contents(workspace) == {}
