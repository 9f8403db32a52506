import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph.unattended import Unattended
from guards.database import Database
from guards.errors import BadInput, NotFound, TooLarge
from guards.labels import Label
from memory import reminders as reminder_store
from memory import routines as routine_store
from tools import recurrence, reminders, when
from tools.mail.agenda import read_calendar
from tools.reminders import cancel_reminder, list_reminders, set_reminder
from tools.routines import add_routine, cancel_routine, list_routines

BERLIN = ZoneInfo("Europe/Berlin")
MONDAY = datetime(2027, 3, 15, 9, 30, tzinfo=BERLIN)
BEFORE_SPRING = datetime(2027, 3, 27, 23, 0, tzinfo=BERLIN)


@pytest.fixture
async def context(tmp_path):
    async def latest_requests(*_):
        return [SimpleNamespace(message=SimpleNamespace(text="a request", labels=context.labels))]

    async with (
        Database.open(tmp_path / "reminders.db", reminder_store.MIGRATIONS) as once,
        Database.open(tmp_path / "routines.db", routine_store.MIGRATIONS) as regular,
    ):
        services = SimpleNamespace(
            reminders=reminder_store.Reminders(once),
            routines=routine_store.Routines(regular),
            memory=SimpleNamespace(transcript=SimpleNamespace(latest_requests=latest_requests)),
            now=lambda: context.now,
        )
        context = SimpleNamespace(services=services, thread_id="main", from_owner=False, now=MONDAY, labels=[])
        yield context


@pytest.fixture(params=["a named zone", "the machine's zone"])
def zoned(request, monkeypatch):
    """The daemon's clock has only an offset, and the machine knows when that changes."""
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield lambda moment: moment.astimezone(BERLIN if request.param == "a named zone" else None)
    time.tzset()


async def run(tool, context, **arguments):
    plan = tool.plan(context, **tool.parameters.bind(arguments, None))
    result = await (plan if hasattr(plan, "act") else await plan).act()
    return getattr(result, "text", result)


async def stored(context):
    return [f"{each.due.astimezone(BERLIN):%y-%m-%d %H:%M}" for each in await context.services.reminders.all()]


async def run_due(context):
    """With no runner, anything but a reminder fails."""
    services = context.services
    await Unattended(services.routines, services.reminders, None, None, None, services.now).run_due()


@pytest.mark.parametrize(
    ("parts", "due"),
    [
        ({"span": "25 minutes"}, "27-03-15 09:55"),
        ({"span": "1 hour 30 minutes"}, "27-03-15 11:00"),
        ({"span": "1.5 days"}, "27-03-16 21:30"),
        ({"span": "1h30m"}, "27-03-15 11:00"),
        ({"span": "P1M2DT15M"}, "27-04-17 09:45"),
        ({"span": "2 days", "time": "8:45 pm"}, "27-03-17 20:45"),
        ({"span": "25 minutes", "day": "today", "time": "09:55"}, "27-03-15 09:55"),
        ({"span": "2 weeks", "day": "monday", "time": "noon"}, "27-03-29 12:00"),
        ({"span": "0 minutes", "time": "21:00"}, "27-03-15 21:00"),
        ({"time": "5"}, "27-03-15 17:00"),
        ({"time": "9"}, "27-03-15 21:00"),
        ({"time": "09:00"}, "27-03-16 09:00"),
        ({"time": "12am"}, "27-03-16 00:00"),
        ({"time": "9am, 9pm"}, "27-03-15 21:00, 27-03-16 09:00"),
        ({"day": "day after tomorrow", "time": "9"}, "27-03-17 09:00"),
        ({"day": "Monday", "time": "9am, 9pm"}, "27-03-22 09:00, 27-03-22 21:00"),
        ({"day": "monday", "time": "9pm"}, "27-03-15 21:00"),
        ({"day": "next monday", "time": "9pm"}, "27-03-22 21:00"),
        ({"day": "friday next week", "time": "3"}, "27-03-26 15:00"),
        ({"day": "April 3"}, "27-04-03 09:00"),
        ({"day": "Saturday, 3rd of April 2027"}, "27-04-03 09:00"),
        ({"day": "29 February"}, "28-02-29 09:00"),
        ({"day": "2"}, "27-04-02 09:00"),
        ({"day": "15/01/2028"}, "28-01-15 09:00"),
        ({"day": "15.01.28"}, "28-01-15 09:00"),
        ({"day": "04/04/2027"}, "27-04-04 09:00"),
        ({"when": "in 10 minutes"}, "27-03-15 09:40"),
        ({"when": "the day after tomorrow at 9"}, "27-03-17 09:00"),
        ({"when": "at 9am and 9pm on 01/15/2028"}, "28-01-15 09:00, 28-01-15 21:00"),
        ({"when": "on Friday at 6pm"}, "27-03-19 18:00"),
        ({"when": "2027-03-16T05:00"}, "27-03-16 05:00"),
        ({"when": "2027-07-01T10:00:00Z"}, "27-07-01 12:00"),
        ({"when": "2027-10-31T02:30:00+01:00"}, "27-10-31 02:30"),
        ({"when": "tomorrow at 9am", "day": "tuesday", "time": "09:00"}, "27-03-16 09:00"),
    ],
)
async def test_parts_set_their_moment(context, parts, due):
    await run(set_reminder, context, text="stretch", **parts)
    assert ", ".join(await stored(context)) == due


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({}, "ask the owner when"),
        ({"span": "twenty five minutes"}, "in digits"),
        ({"span": "999999999 years"}, "ten years"),
        ({"span": "2 hours", "day": "tomorrow"}, "only the one"),
        ({"span": "2 hours", "time": "9pm"}, "only the one"),
        ({"span": "2 days", "day": "friday"}, "only the one"),
        ({"day": "next week"}, "can't read the day"),
        ({"day": "01/02/2028"}, "which month"),
        ({"day": "31 April"}, "doesn't exist"),
        ({"day": "friday 3 April"}, "Saturday 3 April"),
        ({"day": "today"}, "at what time"),
        ({"day": "15 March", "time": "8am"}, "has passed"),
        ({"time": "25:00"}, "doesn't exist"),
        ({"time": "9am or so"}, "can't read the time"),
        ({"when": "in twenty five minutes"}, "can't tell"),
        ({"when": "in a quarter of an hour"}, "can't tell"),
        ({"when": "2 days after tomorrow"}, "can't tell"),
        ({"when": "at 9am for 2 days"}, "can't tell"),
        ({"when": "monday and friday at 9"}, "can't tell"),
        ({"when": "every hour tomorrow"}, "until it is cancelled"),
        ({"when": "tomorrow at 9am", "time": "10am"}, "disagrees"),
        ({"repeat": "sometimes"}, "can't read the repeat"),
        ({"repeat": "every 2 minutes"}, "5 minutes at most"),
        ({"repeat": "every 2 hours", "time": "9am"}, "counts from now"),
        ({"repeat": "weekends", "day": "friday"}, "not one of"),
        ({"repeat": "monthly", "day": "friday"}, "needs a date"),
        ({"repeat": "daily", "span": "3 days"}, "no span"),
    ],
)
async def test_what_is_unclear_sets_nothing(context, parts, message):
    with pytest.raises(BadInput, match=message):
        await run(set_reminder, context, text="stretch", **parts)
    assert await stored(context) == await context.services.routines.all() == []


async def test_the_result_states_the_moment_and_what_was_assumed(context):
    assert await run(set_reminder, context, text="tea", span="4 minutes") == "Set for 09:34 today: tea."
    assert await run(set_reminder, context, text="rent", day="friday") == (
        "Set for 09:00 on Friday 19 March 2027: rent. No time was given, so I used 09:00."
    )


async def test_long_text_is_refused(context):
    with pytest.raises(TooLarge, match="500"):
        await run(set_reminder, context, text="x" * 501, span="1 hour")


async def test_a_span_counts_from_approval_and_its_preview_holds_still(context):
    plan = await set_reminder.plan(context, text="tea", span="10 minutes")
    context.now += timedelta(minutes=5)
    assert (await set_reminder.plan(context, text="tea", span="10 minutes")).preview == plan.preview
    assert "09:45" in await plan.act()


def test_the_clocks_go_forward(zoned):
    now = zoned(BEFORE_SPRING)
    for phrase in ("tomorrow at 02:30", "at 2:30am", "2027-03-28T02:30"):
        with pytest.raises(BadInput, match="clocks go forward"):
            when.resolve(phrase, now)
    assert when.resolve("in 5 hours", now).isoformat() == "2027-03-28T05:00:00+02:00"
    assert when.resolve("in 1 day", now).isoformat() == "2027-03-28T23:00:00+02:00"
    for schedule, first in (("every 5 hours", "05:00"), ("daily at 02:30", "03:30")):
        rule = recurrence.rule_for(schedule, now)[0]
        assert recurrence.next_time(rule, now).isoformat() == f"2027-03-28T{first}:00+02:00"


def test_the_clocks_go_back(zoned):
    now = zoned(datetime(2027, 10, 31, 1, 10, tzinfo=UTC))  # 02:10, for the second time.
    assert when.resolve("at 02:30", now).isoformat() == "2027-10-31T02:30:00+01:00"
    rule = recurrence.rule_for("daily at 02:30", now)[0]
    assert recurrence.next_time(rule, now).isoformat() == "2027-11-01T02:30:00+01:00"


@pytest.mark.parametrize(
    ("schedule", "meaning", "runs"),
    [
        ("every weekday at 8", "every weekday at 08:00", "03-16 08:00, 03-17 08:00"),
        ("Monday to Friday at 9", "every weekday at 09:00", "03-16 09:00"),
        ("fri-mon at 9", "every Monday and Friday and Saturday and Sunday at 09:00", "03-19 09:00"),
        ("on Mondays and Fridays at 6:30pm", "every Monday and Friday at 18:30", "03-15 18:30, 03-19 18:30"),
        ("every weekend at noon", "every Saturday and Sunday at 12:00", "03-20 12:00, 03-21 12:00, 03-27 12:00"),
        ("at 9am and 9:30pm every day", "every day at 09:00 and 21:30", "03-15 21:30, 03-16 09:00, 03-16 21:30"),
        ("every week on Friday", "every Friday at 09:00", "03-19 09:00, 03-26 09:00"),
        ("every 2 weeks on Monday at 8", "every 2 weeks on Monday at 08:00", "03-22 08:00, 04-05 08:00"),
        ("every 3 days at 5", "every 3 days at 17:00", "03-15 17:00, 03-18 17:00"),
        ("on the 1st of every month at 5", "on day 1 of each month at 17:00", "04-01 17:00, 05-01 17:00"),
        ("monthly on the 31st", "on day 31 (or the last) of each month at 09:00", "03-31 09:00, 04-30 09:00"),
        ("every year on 3 April", "every year on 3 April at 09:00", "04-03 09:00, 04-03 09:00"),
        ("every 2 hours", "every 2 hours", "03-15 11:30, 03-15 13:30"),
    ],
)
def test_schedules(schedule, meaning, runs):
    rule, words = recurrence.rule_for(schedule, now := MONDAY)
    assert words == meaning
    for expected in runs.split(", "):
        assert f"{(now := recurrence.next_time(rule, now)):%m-%d %H:%M}" == expected


def test_an_excepted_day_is_skipped():
    rule, _ = recurrence.rule_for("every day except Sunday at 9", MONDAY)
    days = [recurrence.next_time(rule, MONDAY + timedelta(ahead)).day for ahead in range(7)]
    assert days == [16, 17, 18, 19, 20, 22, 22]


@pytest.mark.parametrize(
    "schedule",
    ["at 9am and 9pm", "every day for 2 weeks", "every day at 9 until May", "every hour today", "mon except mon", ""],
)
def test_half_a_schedule_is_refused(schedule):
    with pytest.raises(BadInput):
        recurrence.rule_for(schedule, MONDAY)


async def test_a_repeating_reminder_only_reminds_and_can_be_listed_and_cancelled(context):
    context.labels = [Label.VOICE]
    reply = await run(set_reminder, context, text="delete old logs", repeat="monday, thursday", time="9pm")
    assert "every Monday and Thursday at 21:00" in reply and "21:00 today" in reply
    context.now += timedelta(hours=12)
    await run_due(context)
    listing = await list_reminders.plan(context).act()
    assert Label.VOICE in listing.labels and listing.text.splitlines() == [
        "- delete old logs, 21:00 today (number 1)",
        "- delete old logs, every Monday and Thursday at 21:00 (number R1)",
    ]
    await run(cancel_reminder, context, which="r1")
    assert await context.services.routines.all() == [] and await stored(context) == ["27-03-15 21:00"]


async def test_an_error_does_not_show_a_private_routine(context):
    context.labels = [Label.VOICE]
    await run(set_reminder, context, text="pills", repeat="daily")
    for cancel in (cancel_reminder, cancel_routine):
        with pytest.raises(NotFound, match="a private one") as refusal:
            await run(cancel, context, which="tea")
        assert "pills" not in str(refusal.value)


async def test_a_repeat_waits_for_its_first_day(context):
    await run(set_reminder, context, text="water", repeat="daily", day="1 April", time="8am")
    for _ in range(3):
        context.now += timedelta(days=1)
        await run_due(context)
    assert await stored(context) == []
    assert f"{(await context.services.routines.all())[0].due:%m-%d %H:%M}" == "04-01 08:00"


async def test_cancelling_takes_numbers_words_or_all(context):
    for text in ("tea", "team meeting", "ring Sam", "ring the bank", "room 9", "给妈妈打电话"):
        await run(set_reminder, context, text=text, span="1 hour")
    await run(add_routine, context, schedule="daily at 8", request="check my mail")
    with pytest.raises(BadInput, match="Several fit"):
        await run(cancel_reminder, context, which="ring")
    for which in ("9", "1, 9", "ring Alex", "all of Sam's", "?", "mail", "R1"):
        with pytest.raises(NotFound, match="number 3"):
            await run(cancel_reminder, context, which=which)
    for which in ("tea", "SAM", 4, "妈妈"):
        await run(cancel_reminder, context, which=which)
    assert {each.text for each in await context.services.reminders.all()} == {"team meeting", "room 9"}
    await run(cancel_reminder, context, which="all")
    assert await stored(context) == [] and "check my mail" in await run(list_routines, context)
    await run(cancel_routine, context, which="mail")
    assert await context.services.routines.all() == []


async def test_a_routine_that_a_model_wrote_is_confirmed(context):
    assert (await add_routine.plan(context, "daily at 8", "check my mail")).asks
    context.from_owner = True
    assert not (await add_routine.plan(context, "daily at 8", "check my mail")).asks


async def test_routines_of_the_first_format_that_only_reminded_still_do(tmp_path):
    expected = {
        "remind me to take my pills": "take my pills",
        "Remind me about the bins": "about the bins",
        "remind me upstairs is cold": "upstairs is cold",
        "Wake me up": "Alarm",
        "wake me up to run": "run",
        "wake me": "Alarm",
        "remind members to pay": None,
        "check my mail and remind me": None,
    }
    async with Database.open(tmp_path / "routines.db", routine_store.MIGRATIONS[:1]) as database:
        for request in expected:
            row = "INSERT INTO routines VALUES (NULL, ?, 'hourly', 'FREQ=MINUTELY;INTERVAL=60', '[]', ?)"
            await database.query(row, request, MONDAY.isoformat())
    async with Database.open(tmp_path / "routines.db", routine_store.MIGRATIONS) as database:
        assert {each.request: each.reminder for each in await routine_store.Routines(database).all()} == expected


@pytest.mark.parametrize(
    ("period", "days"),
    [
        ("Today", "03-15 03-16"),
        ("yesterday", "03-14 03-15"),
        ("12 March", "03-12 03-13"),
        ("the 12th", "04-12 04-13"),
        ("this weekend", "03-20 03-22"),
        ("next week", "03-22 03-29"),
        ("last month", "02-01 03-01"),
        ("", "03-15 03-22"),
        ("friday to tuesday", "03-19 03-24"),
        ("2027-03-01 to 2027-03-07", "03-01 03-08"),
        ("the week after next week", None),
        ("today and friday", None),
        ("2027-03-07 to 2027-03-01", None),
        ("9999-12-31 to monday", None),
    ],
)
async def test_a_period_is_read_whole(context, period, days):
    asked = []

    async def between(start, end):
        asked.append(f"{start:%m-%d} {end:%m-%d}")
        return []

    context.services.calendar = SimpleNamespace(between=between, sources=[])
    if days:
        await run(read_calendar, context, period=period)
        assert asked == [days]
    else:
        with pytest.raises(BadInput):
            await run(read_calendar, context, period=period)


FORMS = {name: getattr(reminders, f"{name.upper()}_FORM") for name in ("span", "day", "time", "repeat")}
WORDS = """in at on and to every except next week 0 5 12 31 999999999 feb pm days minutes years 5:70 02:30 tomorrow
friday weekdays daily monthly 0000-01-01 0001-01-01 9999-12-31 2028-02-29 13/13 noon p1y""".split()
phrases = st.lists(st.sampled_from(WORDS), max_size=5).map(" ".join)


@given(st.fixed_dictionaries({}, optional={name: st.from_regex(form, fullmatch=True) for name, form in FORMS.items()}))
def test_all_that_a_constrained_model_can_write_is_read(given):
    parts = when.Parts(**{name: when.tidy(value) for name, value in given.items()})
    try:
        if parts.repeat:
            assert recurrence.next_time(recurrence.rule_of(parts, MONDAY)[0], MONDAY) > MONDAY
        else:
            assert min(when.moments(parts, MONDAY)) > MONDAY
    except BadInput as error:
        assert "can't read" not in str(error)


@given(phrases)
def test_a_phrase_gives_a_moment_to_come_or_an_error(phrase):
    for read in (when.resolve, lambda words, now: recurrence.next_time(recurrence.rule_for(words, now)[0], now)):
        try:
            assert read(phrase, BEFORE_SPRING) > BEFORE_SPRING
        except BadInput as error:
            assert str(error).endswith(".")


@given(st.sampled_from(["in 10 minutes", "tomorrow at 9 pm", "every weekday at 8"]), st.integers(0, 4))
def test_a_word_left_over_is_never_ignored(phrase, place):
    words = phrase.split()
    for read in (when.resolve, recurrence.rule_for):
        with pytest.raises(BadInput, match="can't tell"):
            read(" ".join([*words[:place], "unless", *words[place:]]), MONDAY)
