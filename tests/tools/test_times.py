"""Parts and phrases become moments and rules, with no store."""

import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guards.dates import when
from guards.errors import BadInput
from tools import recurrence, reminders

BERLIN = ZoneInfo("Europe/Berlin")
MONDAY = datetime(2027, 3, 15, 9, 30, tzinfo=BERLIN)
BEFORE_SPRING = datetime(2027, 3, 27, 23, 0, tzinfo=BERLIN)


@pytest.fixture(params=["a named zone", "the machine's zone"])
def zoned(request, monkeypatch):
    """The daemon's clock has only an offset, and the machine knows when that changes."""
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield lambda moment: moment.astimezone(BERLIN if request.param == "a named zone" else None)
    time.tzset()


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
