from datetime import date, datetime, timedelta, timezone

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from guards.dates.periods import period_in, period_of

MONDAY = datetime(2027, 3, 15, 10, tzinfo=timezone(timedelta(hours=5, minutes=30)))


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("where did I live in March?", "2027-03-01", "2027-04-01"),
        ("what happened in may", "2026-05-01", "2026-06-01"),
        ("March 2023", "2023-03-01", "2023-04-01"),
        ("in July, 2023", "2023-07-01", "2023-08-01"),
        ("on 8 May 2023", "2023-05-08", "2023-05-09"),
        ("on 8 May, 2023?", "2023-05-08", "2023-05-09"),
        ("May 8, 2023", "2023-05-08", "2023-05-09"),
        ("2023-05-08", "2023-05-08", "2023-05-09"),
        ("on 3 April", "2026-04-03", "2026-04-04"),
        ("in 2019", "2019-01-01", "2020-01-01"),
        ("last month", "2027-02-01", "2027-03-01"),
        ("last week", "2027-03-08", "2027-03-15"),
        ("last year", "2026-01-01", "2027-01-01"),
        ("last summer", "2026-06-01", "2026-09-01"),
        ("last winter", "2026-12-01", "2027-03-01"),
        ("in the summer of 2022", "2022-06-01", "2022-09-01"),
        ("last March", "2026-03-01", "2026-04-01"),
        ("last Tuesday", "2027-03-09", "2027-03-10"),
        ("yesterday", "2027-03-14", "2027-03-15"),
        ("two years ago", "2025-01-01", "2026-01-01"),
    ],
)
def test_the_period_that_is_named(text: str, start: str, end: str) -> None:
    period = period_in(text, MONDAY)
    assert period
    assert (period.start.date(), period.end.date()) == (date.fromisoformat(start), date.fromisoformat(end))
    assert period.start.utcoffset() == MONDAY.utcoffset()


@pytest.mark.parametrize(
    "text",
    [
        "may I ask?",
        "this may help",
        "we want to march",
        "who is April?",
        "tomorrow",
        "this summer",
        "in 2031",
        "I paid 2019 rupees",
        "31 February",
        "what is my last name",
        "when is Black Friday?",
    ],
)
def test_no_period(text: str) -> None:
    assert period_in(text, MONDAY) is None


@pytest.mark.parametrize(
    ("phrase", "meant"),
    [
        ("on Friday", "Friday 19 March 2027"),
        ("Monday", "Monday 22 March 2027"),
        ("Friday next week", "Friday 26 March 2027"),
        ("the day after tomorrow", "Wednesday 17 March 2027"),
        ("the 20th", "Saturday 20 March 2027"),
        ("3 January", "Monday 3 January 2028"),
        ("next month", "April 2027"),
        ("in May", "May 2027"),
        ("next summer", "June 2027 to August 2027"),
        ("in two weeks", "29 March to 4 April 2027"),
        ("this weekend", "20 March to 21 March 2027"),
        ("every Friday", None),
        ("Friday or so", None),
        ("1/2", None),
    ],
)
def test_a_phrase_about_what_is_to_come_is_read_whole_or_not_at_all(phrase, meant):
    period = period_of(phrase, MONDAY, ahead=True)
    assert (period and period.in_words()) == meant


PIECES = (
    "on in since the last this next , Friday March may summer week weekend month years today tomorrow ago two 0 31 "
    "20th 2023 29/2 9999-01-01 of कल"
).split()


@seed(7)
@settings(max_examples=500, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=6).map(" ".join) | st.text(), st.integers(0, 1500))
def test_any_query_names_a_period_that_has_begun_or_none(text, days):
    now = MONDAY + timedelta(days)
    period = period_in(text, now)
    assert period is None or (period.start < period.end and period.start <= now)
    assert (ahead := period_of(text, now, ahead=True)) is None or ahead.in_words()
