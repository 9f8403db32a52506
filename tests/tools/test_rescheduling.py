"""Schedules are changed, snoozed, paused and run now."""

import pytest

from tests.rig.app import outcomes


@pytest.fixture
def runs(app, ollama, clock):
    """How often the routine runs while that much time passes."""

    async def runs(**time):
        before = len(ollama.answers)
        clock.advance(**time)
        await app.jarvis.unattended.run_due()
        return len(ollama.answers) - before

    return runs


async def test_a_routine_is_paused_run_resumed_and_skipped(app, runs):
    await app.chat("add routine every day at 10: hum a tune")
    await app.job("pause routine 1")
    assert await runs(days=1) == 0 and "paused" in (await app.chat("list my routines"))["response"]
    await app.job("run routine 1")
    assert [await runs(seconds=1), await runs(days=1)] == [1, 0]
    await app.job("resume routine 1")
    assert [await runs(seconds=1), await runs(hours=1)] == [0, 1]
    await app.job("skip routine 1")
    assert [await runs(seconds=1), await runs(days=1), await runs(days=1)] == [0, 0, 1]


async def test_a_routines_new_request_is_shown_first_and_a_new_time_is_kept(app, use):
    await app.chat("add routine every day at 10: hum a tune")
    assert outcomes(await use("change_routine", which="hum", schedule="every weekday at 7am")) == ["done"]
    await app.confirm_all(asked := await use("change_routine", which="1", request="sing"))
    [routine] = await app.jarvis.stores.routines.all()
    assert "sing" in asked["pending"][0]["preview"]
    assert (routine.request, routine.schedule, f"{routine.due:%d %H}") == ("sing", "every weekday at 07:00", "16 07")


async def test_a_reminder_that_has_rung_is_snoozed(app, clock):
    assert outcomes(await app.chat("snooze")) == ["failed"]
    await app.chat("set a timer for 5 minutes")
    clock.advance(minutes=5)
    assert (await app.chat("what time is it"))["notices"]
    await app.chat("snooze for 20 minutes")
    assert [f"{each.due:%H:%M}" for each in await app.jarvis.stores.reminders.all()] == ["09:55"]


@pytest.mark.parametrize(
    ("first", "change", "listed"),
    [
        ({"day": "tomorrow"}, {"day": "friday"}, "09:00 on Friday"),
        ({"day": "tomorrow"}, {"text": "pay rent"}, "pay rent"),
        ({"day": "tomorrow"}, {"repeat": "every monday"}, "every Monday at 09:00"),
        ({"repeat": "every weekday"}, {"time": "2pm"}, "every weekday at 14:00"),
        ({"repeat": "every weekday"}, {"repeat": "daily"}, "every day at 09:00"),
    ],
)
async def test_only_what_is_given_changes(app, use, first, change, listed):
    await use("set_reminder", text="call Acme", time="9am", **first)
    assert outcomes(await use("change_reminder", which="acme", **change)) == ["done"]
    listing = (await app.chat("list my reminders"))["response"]
    assert listed in listing and listing.count("number") == 1


@pytest.mark.parametrize(
    ("first", "repeat", "schedule"),
    [
        ({"day": "friday"}, "weekly", "every Friday"),
        ({"day": "25th"}, "monthly", "on day 25 of each month"),
        ({"repeat": "friday"}, "every 2 weeks", "every 2 weeks on Friday"),
    ],
)
async def test_a_new_repeat_keeps_the_day(app, use, first, repeat, schedule):
    await use("set_reminder", text="bins", time="7pm", **first)
    await use("change_reminder", which="bins", repeat=repeat)
    assert [each.schedule for each in await app.jarvis.stores.routines.all()] == [f"{schedule} at 19:00"]


async def test_a_number_is_not_looked_for_in_the_words_of_the_last_reminder(app, use, clock):
    await use("set_reminder", text="call Acme", time="2pm")
    await use("set_reminder", text="meeting at 10", span="5 minutes")
    clock.advance(minutes=5)
    await app.chat("what time is it")
    assert "15:00 today: call Acme" in (await use("snooze_reminder", which="1", span="1 hour"))["result"]
