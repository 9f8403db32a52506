from datetime import UTC, datetime

import pytest
from nodes.routine_commands import routine_command

from tests.rig.app import put
from tools.recurrence import next_time, rule_for

SMALL = {"grounded_models": ["*"]}
MONDAY = datetime(2027, 3, 15, 9, 30, tzinfo=UTC)


async def test_a_routine_runs_on_its_days_survives_a_restart_and_is_cancelled(start, clock, post):
    app = await start(SMALL, mail=post.settings)
    reply = await app.chat("Every weekday at 8, summarize my unread mail")
    assert "every weekday at 08:00" in reply["response"] and reply["model_used"] == "none"
    post.deliver("sam@work.test", "Budget", "It is due.")
    app = await start(SMALL, mail=post.settings)
    clock.advance(days=4)  # Asleep since then: it runs once, not four times.
    for _ in range(2):
        await app.jarvis.unattended.run_due()
    [report] = (await app.chat("list my routines"))["notices"]
    assert "has run" in report and "Budget" in report
    assert (await app.get("/routines"))["routines"][0]["due"].startswith("2027-03-22T08:00")
    await app.chat("cancel the mail routine")
    await app.confirm_all({"pending": (await app.get("/security/pending"))["pending"]})
    assert (await app.get("/routines"))["routines"] == []


async def test_an_unattended_run_parks_its_question_until_the_owner_returns(start, clock, workspace):
    put(workspace, {"old.log": "x"})
    app = await start(SMALL)
    await app.chat("every day at 10, delete old.log")
    for _ in range(2):
        clock.advance(days=1)
        await app.jarvis.unattended.run_due()
    reply = await (app := await start(SMALL)).chat("yes")
    assert "is waiting for you" in reply["notices"][-1] and (workspace / "old.log").exists()
    [question] = (await app.get("/security/pending"))["pending"]
    assert (await app.confirm_all({"pending": [question]}))[1] == 2 and not (workspace / "old.log").exists()


async def test_a_repeating_reminder_needs_no_model(app, clock, ollama):
    await app.chat("remind me every day at 9pm to take my pills")
    clock.advance(hours=12)
    await app.jarvis.unattended.run_due()
    assert "take my pills" in (await app.chat("what time is it"))["notices"][0] and ollama.answers == []


@pytest.mark.parametrize(
    ("said", "meaning", "first"),
    [
        ("every morning", "every day at 09:00", "03-16T09:00"),
        ("on Mondays and Fridays at 6:30pm", "every Monday and Friday at 18:30", "03-15T18:30"),
        ("at 7 every Sunday evening", "every Sunday at 19:00", "03-21T19:00"),
        ("every weekend at noon", "every Saturday and Sunday at 12:00", "03-20T12:00"),
        ("on the 1st of every month at 5", "on day 1 of each month at 17:00", "04-01T17:00"),
        ("every 2 hours", "every 2 hours", "03-15T11:30"),
    ],
)
def test_schedules(said, meaning, first):
    assert routine_command(f"{said}, check my mail")[1] == {"schedule": said, "request": "check my mail"}
    rule, words = rule_for(said, MONDAY)
    assert words == meaning and first in next_time(rule, MONDAY).isoformat()


@pytest.mark.parametrize(
    "said",
    [
        "Every morning I go for a run",
        "tell me why I wake up every night at 3",
        'add "stretch every day at 8" to todo.txt',
        "write a poem about running every day",
        "every Friday is pizza night",
    ],
)
def test_talk_of_a_habit_sets_no_routine(said):
    assert routine_command(said) is None
