from datetime import UTC, datetime

import pytest

from tests.rig.app import put
from tests.rig.servers import call
from tools.recurrence import next_time, rule_for

MONDAY = datetime(2027, 3, 15, 9, 30, tzinfo=UTC)


async def test_a_routine_runs_on_its_days_survives_a_restart_and_is_cancelled(start, ollama, clock, post):
    app = await start(mail=post.settings)
    reply = await app.chat("Add routine every weekday at 8: summarize my unread mail")
    assert "every weekday at 08:00" in reply["response"] and reply["model_used"] == "none"
    post.deliver("sam@work.test", "Budget", "It is due.")
    app = await start(mail=post.settings)
    ollama.say(call("search_mail"), "Sam wrote about the Budget.")
    clock.advance(days=4)  # Asleep since then: it runs once, not four times.
    for _ in range(2):
        await app.jarvis.unattended.run_due()
    [report] = (await app.chat("list my routines"))["notices"]
    assert "has run" in report and "Budget" in report and len(ollama.answers) == 2
    assert "sam@work.test" in ollama.answers[1]["messages"][-1]["content"]
    assert (await app.get("/routines"))["routines"][0]["due"].startswith("2027-03-22T08:00")
    await app.chat("cancel routine 1")
    await app.confirm_all({"pending": (await app.get("/security/pending"))["pending"]})
    assert (await app.get("/routines"))["routines"] == []


async def test_an_unattended_run_parks_its_question_until_the_owner_returns(start, ollama, clock, workspace):
    put(workspace, {"old.log": "x"})
    app = await start()
    await app.chat("add routine every day at 10: delete old.log")
    ollama.say(call("delete_file", path="old.log"))
    for _ in range(2):
        clock.advance(days=1)
        await app.jarvis.unattended.run_due()
    reply = await (app := await start()).chat("yes")
    assert "is waiting for you" in reply["notices"][-1] and (workspace / "old.log").exists()
    [question] = (await app.get("/security/pending"))["pending"]
    assert (await app.confirm_all({"pending": [question]}))[1] == 2 and not (workspace / "old.log").exists()


async def test_a_repeating_reminder_rings_without_a_model(app, clock, ollama):
    ollama.say(call("set_reminder", text="take my pills", repeat="daily", time="9pm"))
    await app.chat("remind me every day at 9pm to take my pills")
    ollama.chats.clear()
    clock.advance(hours=12)
    await app.jarvis.unattended.run_due()
    assert "take my pills" in (await app.chat("what time is it"))["notices"][0] and ollama.answers == []


async def test_a_routine_that_a_model_words_is_shown_first(app, use):
    reply = await use("add_routine", schedule="every day at 8am", request="check my mail")
    assert "check my mail" in reply["pending"][0]["preview"] and await app.jarvis.stores.routines.all() == []


@pytest.mark.parametrize(
    ("said", "meaning", "first"),
    [
        ("every monday and friday at 6:30pm", "every Monday and Friday at 18:30", "03-15T18:30"),
        ("every weekend at noon", "every Saturday and Sunday at 12:00", "03-20T12:00"),
        ("every 2 hours", "every 2 hours", "03-15T11:30"),
    ],
)
def test_schedules(said, meaning, first):
    rule, words = rule_for(said, MONDAY)
    assert words == meaning and first in next_time(rule, MONDAY).isoformat()
