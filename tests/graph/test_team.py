import asyncio
import json
import os
import signal
import threading
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodes.team.order import next_wave
from persona.structured import intent, step
from tests.rig.app import eventually, outcomes, prompt_text, put
from tests.rig.servers import BACKBONE, CODER, PLANNER, Say, call
from tests.rig.sites import allow

ASKED = "@orchestrator get a team of agents on this"
PASSED = '{"ok": true, "problem": ""}'


def plan(*steps):
    return json.dumps({"steps": [{"agent": agent, "task": task, "needs": needs} for agent, task, *needs in steps]})


def answering(ollama, **replies):
    """By the last word of a step's task. Once it has acted, a step just says so."""

    def answer(body):
        task = next(each for each in reversed(body["messages"]) if each["role"] == "user")["content"]
        if "specialists' results" in task:
            return replies.get("merged")
        return "Finished." if body["messages"][-1]["role"] == "tool" else replies.get(task.split()[-1])

    ollama.answer_by = answer


async def test_the_plan_is_shown_steps_run_side_by_side_and_results_flow_on(app, ollama):
    ollama.decide(
        plan(("receptionist", "say alpha"), ("receptionist", "say beta"), ("receptionist", "join", 1, 2)), PASSED
    )
    both = threading.Barrier(2, timeout=20)
    answering(ollama, join="Joined.", merged="All three are done, as asked.")
    by_task = ollama.answer_by
    ollama.answer_by = lambda body: by_task(body) or f"Result {both.wait()}."
    events = await app.events(ASKED)
    notices = [data["text"] for kind, data in events if kind == "notice"]
    assert "3. receptionist: join (after 1 and 2)" in notices[0] and notices[1] == "Working on step 1 and 2."
    assert "Result 0." in prompt_text(ollama.answers[2]) and "Result 1." in prompt_text(ollama.answers[2])
    shown = "".join(data["text"] for kind, data in events if kind == "token")
    assert shown == events[-1][1]["response"] == "All three are done, as asked."
    assert (events[-1][1]["agent_used"], len(await app.messages())) == ("orchestrator", 2)


async def test_large_models_are_swapped_as_seldom_as_possible(app, ollama):
    steps = [("code_specialist", "a"), ("orchestrator", "b"), ("code_specialist", "c", 2), ("orchestrator", "d", 2)]
    ollama.decide(plan(*steps), PASSED)
    await app.chat(ASKED)
    used = [chat["model"] for chat in ollama.chats if chat["model"] != BACKBONE]
    assert [model for model, _ in groupby(used)] == [PLANNER, CODER]


@pytest.mark.parametrize(
    ("second", "final"), [("Both are fine.", "Both are fine."), ("See https://made.test/up", "**1. a**")]
)
async def test_the_auditor_sends_an_answer_back_once(app, ollama, second, final):
    ollama.decide(
        plan(("receptionist", "a"), ("receptionist", "b")), '{"ok": false, "problem": "B is missing."}', PASSED
    )
    ollama.say("One.", "Two.", "Only the first.", second)
    events = await app.events(ASKED)
    assert events[-1][1]["response"].startswith(final) and "B is missing." in prompt_text(ollama.answers[-1])
    assert len(ollama.answers) == 4 and "Only the first" not in str(events) and "made.test" not in str(events)


async def test_a_failed_branch_is_reported_and_the_rest_goes_on(app, ollama):
    ollama.decide(plan(("receptionist", "break"), ("receptionist", "work"), ("receptionist", "follow", 1)))
    ollama.decide(failure := Say("out of memory", status=500))  # The second try is under a schema.
    answering(ollama, **{"break": failure, "work": "It works."})
    response = (await app.chat(ASKED))["response"]
    assert "1. break** (not done)" in response and "out of memory" in response and "It works." in response
    assert "3. follow** (not started)" in response and len(ollama.answers) == 2


@pytest.fixture
async def two_deletes(app, ollama, workspace):
    put(workspace, {"a.txt": "a", "b.txt": "b"})
    ollama.decide(plan(("file_manager", "handle a"), ("file_manager", "handle b"), ("receptionist", "later", 1)))
    answering(ollama, a=call("delete_file", path="a.txt"), b=call("delete_file", path="b.txt"))
    return await app.chat(ASKED)


async def test_each_key_confirms_its_own_branch(app, workspace, two_deletes):
    first, second = two_deletes["pending"]
    reply = await app.post("/security/confirm", confirmation_key=second["confirmation_key"])
    assert [(each["arguments"], each["received_confirmations"]) for each in reply["pending"]] == [
        ({"path": "b.txt"}, 1),
        ({"path": "a.txt"}, 0),
    ]
    assert (
        reply["pending"][1]["confirmation_key"] == first["confirmation_key"] and reply["agent_used"] == "orchestrator"
    )
    await app.post("/security/confirm", confirmation_key=reply["pending"][0]["confirmation_key"])
    reply = await app.post("/security/cancel", confirmation_key=first["confirmation_key"])
    assert [path.name for path in workspace.iterdir()] == ["a.txt"] and outcomes(reply) == ["cancelled", "done"]


async def test_a_yes_answers_only_the_question_that_was_shown(app, workspace, two_deletes):
    assert "a.txt" in two_deletes["response"] and "b.txt" not in two_deletes["response"]
    await app.chat("yes")
    reply = await app.chat("confirm delete")
    assert "b.txt" in reply["response"] and reply["pending"][0]["received_confirmations"] == 0
    assert [path.name for path in workspace.iterdir()] == ["b.txt"]
    await app.confirm_all(reply)
    await app.chat("undo")
    assert len(list(workspace.iterdir())) == 2


@pytest.mark.parametrize("said", ["stop", "what time is it"])
async def test_moving_on_cancels_every_branch(app, ollama, workspace, two_deletes, said):
    assert (await app.chat(said))["pending"] == [] == (await app.get("/security/pending"))["pending"]
    assert len(list(workspace.iterdir())) == 2 and len(ollama.answers) == 2


async def test_after_a_kill_the_restart_goes_on_from_the_finished_steps(shell, ollama):
    ollama.decide(plan(("file_manager", "handle log.txt"), ("receptionist", "slow", 1)), PASSED)
    put(shell.workspace, {"log.txt": ""})
    appending = {"log.txt": call("append_file", path="log.txt", content="once")}
    answering(ollama, **appending, slow=Say(hold=threading.Event()))
    asking = shell.start("jarvis", "ask", ASKED)
    await eventually(lambda: any(prompt_text(chat).endswith("slow") for chat in ollama.answers), 90)

    os.kill(shell.holder.pid, signal.SIGKILL)
    await asyncio.to_thread(asking.wait)
    answering(ollama, slow="Slow is done.", merged="Everything is in hand.")
    shell.run("status")
    with shell.http() as http, http.stream("GET", "/events") as events:
        report = next(json.loads(line[6:]) for line in events.iter_lines() if line.startswith("data: "))
    assert "Everything is in hand." in report["message"] and (shell.workspace / "log.txt").read_text() == "once\n"
    assert sum(prompt_text(chat).endswith("handle log.txt") for chat in ollama.answers) == 1


async def test_a_weak_models_results_are_passed_on_unchanged_and_what_follows_a_page_is_previewed(
    start, home, ollama, web, workspace
):
    url, found = web.publish("ferries.test", "Ferry times", "It leaves at 14:20 each day."), "It leaves at 14:20."
    allow(home, web, names=["ferries.test"])
    app = await start({"grounded_models": ["*"]}, web=web.settings)
    ollama.decide(plan(("research", "find the time"), ("file_manager", "save it to ferry.txt", 1)))
    ollama.decide(intent("", "question"), step(calls=[("fetch_page", {"url": url})]), step(found))
    ollama.decide(intent("", "change"), step(calls=[("write_file", {"path": "ferry.txt", "content": found})]))
    reply, count = await app.confirm_all(await app.chat(f"{ASKED}: save the time at {url} to ferry.txt"))
    assert (workspace / "ferry.txt").read_text() == found and found in prompt_text(ollama.questions[-1])
    assert count == 1 and found in reply["response"] and ollama.answers == []


@given(
    st.lists(st.tuples(st.sampled_from(["", "a", "b"]), st.sets(st.integers(0, 7), max_size=3)), min_size=1, max_size=8)
)
def test_every_job_runs_once_after_its_needs_and_never_beside_another_large_model(sketch):
    jobs = [
        {"id": str(at), "agent": "x", "large_model": model, "needs": [str(need) for need in needs if need < at]}
        for at, (model, needs) in enumerate(sketch)
    ]
    ended, (wave, loaded) = [], next_wave(jobs, [], "a")
    while wave:
        assert all(set(job["needs"]) <= set(ended) and job["large_model"] in ("", loaded) for job in wave)
        ended += [job["id"] for job in wave]
        wave, loaded = next_wave(jobs, ended, loaded)
    assert sorted(ended) == [job["id"] for job in jobs]


@pytest.mark.system
async def test_failing_tests_are_a_result_for_the_next_step(app, ollama, workspace):
    put(workspace, {"test_a.py": "def test_a():\n    assert False\n"})
    ollama.decide(plan(("code_specialist", "run the tests"), ("file_manager", "note the outcome", 1)), PASSED)
    ollama.say(call("run_tests"), "One test fails.", call("write_file", path="r.txt", content="1 failed"), "Noted.")
    await app.job(ASKED)
    assert (workspace / "r.txt").read_text() == "1 failed"
