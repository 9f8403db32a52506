"""A job stops at its budget or when it is told to, and goes on without doing anything twice."""

import threading

import pytest

from persona.structured import intent, step
from tests.rig.app import contents, eventually, on_disk, outcomes, put
from tests.rig.projects import in_capitals, long_text, part_in, parts_asked
from tests.rig.servers import Say, call
from tests.rig.weak import must_call, steps_asked, tools_offered

TRANSLATE = call("apply_to_each", instruction="Into French", path="story.txt", save_as="fr.txt")
TEXT = long_text(1500)


def adding(*words):
    return [call("append_file", path="log.txt", content=word) for word in words]


async def test_it_says_what_is_left_and_goes_on_after_a_restart_as_one_job(start, ollama, workspace):
    put(workspace, {"log.txt": "start\n"})
    ollama.say(call("set_plan", steps=["Add a and b", "Add c"], done=1), *adding("a", "b", "c"), "All there.")
    plan, *_, (_, stopped) = await (await start(actions={"max_steps": 3})).events("Add them", agent="file_manager")
    assert plan == ("notice", {"text": "✓ Add a and b\n· Add c"})
    assert stopped["unfinished"] and "- Add c" in stopped["response"]
    reply = await (app := await start(actions={"max_steps": 3})).job("Go on.")
    assert not reply["unfinished"] and reply["response"].startswith("All there.")
    assert contents(workspace) == {"log.txt": "start\na\nb\nc\n"}
    assert [each["role"] for each in ollama.answers[-1]["messages"]].count("tool") == 4
    assert [each["text"] for each in await app.messages()][1::2] == [stopped["response"], reply["response"]]
    await app.job("undo")
    assert contents(workspace) == {"log.txt": "start\n"}


async def test_another_request_ends_the_job_and_its_leave(start, ollama, workspace):
    put(workspace, {"log.txt": "start\n"})
    app = await start(actions={"max_steps": 2})
    ollama.say(call("read_file", path="log.txt"), *adding("a"), "Hello.", *adding("b"))
    assert (await app.job("Add them", agent="file_manager"))["unfinished"]
    await app.chat("hello")
    assert (await app.chat("go on", agent="file_manager"))["pending"]


@pytest.mark.parametrize("limit", [{"job_tokens": 2500}, {"job_minutes": 0.004}])
async def test_a_long_text_stops_at_the_budget_and_no_part_is_done_twice(start, ollama, workspace, home, limit):
    put(workspace, {"story.txt": TEXT})
    ollama.answer_by = lambda chat: part_in(chat) and Say(in_capitals(chat), silent_seconds=0.1)
    ollama.say(TRANSLATE, "Translated.")
    reply = await (await start(actions=limit)).job("Translate it", agent="file_manager")
    assert reply["unfinished"] and "fr.txt" not in contents(workspace)
    reply = await (await start()).job("go on")
    assert contents(workspace)["fr.txt"] == TEXT.upper() and reply["response"].startswith("Translated.")
    assert " ".join(parts_asked(ollama)).split() == TEXT.split()
    assert not list(home.jobs.rglob("*/*"))


async def test_a_job_that_the_owner_stopped_goes_on_after_a_restart(start, ollama, workspace):
    put(workspace, {"story.txt": TEXT, "log.txt": ""})
    ollama.answer_by = lambda chat: Say(hold=threading.Event()) if len(parts_asked(ollama)) == 3 else in_capitals(chat)
    ollama.say(*adding("begun"), TRANSLATE, "Translated.")
    async with (await start()).streaming("Translate it", agent="file_manager"):
        await eventually(lambda: len(parts_asked(ollama)) == 3)
    await eventually(lambda: ollama.abandoned)
    ollama.answer_by = in_capitals
    await (await start()).job("go on")
    assert contents(workspace) == {"story.txt": TEXT, "log.txt": "begun\n", "fr.txt": TEXT.upper()}
    assert len(parts_asked(ollama)) == len(set(parts_asked(ollama))) + 1


async def test_a_model_that_fails_half_way_costs_one_part_and_deleting_the_thread_removes_the_rest(
    app, ollama, workspace, home
):
    put(workspace, {"story.txt": TEXT})
    ollama.answer_by = lambda chat: Say("No.", status=400) if "w900" in (part_in(chat) or "") else in_capitals(chat)
    ollama.say(TRANSLATE, "It failed.")
    assert outcomes(await app.job("Translate it", agent="file_manager")) == ["failed"]
    assert on_disk(home, "W100 W101") and "fr.txt" not in contents(workspace)
    await app.job("delete my other conversations", "another")
    assert on_disk(home, "W100 W101") == []


async def test_a_part_whose_answer_is_cut_off_is_done_in_smaller_ones(app, ollama, workspace):
    put(workspace, {"story.txt": TEXT})
    ollama.answer_by = lambda x: Say("W", done_reason="length") if len(in_capitals(x)) > 400 else in_capitals(x)
    ollama.say(TRANSLATE)
    await app.job("Translate it", agent="file_manager")
    assert contents(workspace)["fr.txt"] == TEXT.upper()


async def test_each_of_many_files_is_named_in_the_result_and_so_is_one_that_is_unreadable(use, ollama, workspace):
    put(workspace, {"in/a.txt": "ant", "in/b.txt": "bee", "in/c.pdf": "not one", "in/.env": "KEY=1"})
    ollama.answer_by = in_capitals
    result = (await use("apply_to_each", instruction="Shout", path="in/*"))["result"]
    assert "## in/a.txt\n\nANT" in result and "## in/b.txt\n\nBEE" in result and "in/c.pdf was left out" in result
    assert "KEY" not in result


async def test_a_weak_model_gets_a_jobs_tool_only_when_it_has_named_the_job(start, ollama, workspace):
    put(workspace, {"in/a.mp3": "a"})
    app = await start({"grounded_models": ["*"]})
    ollama.decide(intent("rename", "change", actions=["other"]), step("Which?"))
    await app.chat("change that", "one", agent="file_manager")
    assert "sort_files" not in tools_offered(steps_asked(ollama)[-1])
    sorting = step(calls=[("sort_files", {"folder": "in", "by": ["type"]})])
    ollama.decide(intent("sort", "change", actions=["organize folder"]), "{}", sorting)
    await app.job("sort in", "two", agent="file_manager")
    assert list(tools_offered(asked := steps_asked(ollama)[-1])) == ["sort_files"] and must_call(asked)
    assert contents(workspace) == {"in/Audio/a.mp3": "a"}
