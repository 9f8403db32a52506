"""Reading the calendar."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Annotated

from dateutil.relativedelta import relativedelta
from pydantic import Field

from guards.dates import when
from guards.errors import BadInput
from guards.risk import Risk
from memory.words import stems
from tools.context import Context
from tools.mail.ics import Event
from tools.settings import Service
from tools.tool import Plan, tool
from tools.wording import listed

USUAL_PERIOD, SEARCHED_PERIOD = "next 7 days", "next 365 days"
MOST_ELSEWHERE = 3
RECENT = timedelta(days=90)
LONGEST_PERIOD = timedelta(days=366)
PERIODS = "today, friday, next week, 3 April, next 30 days, 2027-03-01 to 2027-03-07"

Period = Annotated[str, Field(description=PERIODS)]


@tool(Risk.READ, untrusted=True, needs=Service.CALENDAR)
def read_calendar(context: Context, period: Period = "", about: str = "") -> Plan:
    """List the calendar's events."""
    calendar, now = context.services.calendar, context.services.now()
    period = when.tidy(period) or (SEARCHED_PERIOD if about else USUAL_PERIOD)
    start, end = _span(period, now)

    async def act() -> str:
        agenda, last = await calendar.between(start, end), end - timedelta(hours=12)
        days = _day(start) + f" to {_day(last)}" * (last.date() > start.date())
        fitting = _about(about, agenda.events)
        lines = [_listing(days, fitting or agenda.events)]
        # A model that doesn't know when something is will still give a period.
        is_elsewhere = about and not fitting and period != SEARCHED_PERIOD
        if is_elsewhere and (later := _about(about, (await calendar.between(*_span(SEARCHED_PERIOD, now))).events)):
            lines += ["The next that fit, on other days:", listed([_line(each) for each in later[:MOST_ELSEWHERE]])]
        return "\n".join([*lines, *agenda.problems])

    servers = "your calendars' servers" * any(
        "://" in each or "${" in each for each in context.services.calendar.sources
    )
    return Plan(f"Read the calendar for {period}", act, destination=servers, slow=True)


def _about(words: str, events: Sequence[Event]) -> list[Event]:
    return [each for each in events if stems(words) & stems(f"{each.title} {each.place}")]


def _listing(days: str, events: Sequence[Event]) -> str:
    lines = listed([_line(each) for each in events], whole=True)
    return f"The calendar for {days}:\n{lines}" if events else f"The calendar has nothing for {days}."


def _span(period: str, now: datetime) -> tuple[datetime, datetime]:
    first, last = _days(period, now.date())
    if not timedelta() <= last - first < LONGEST_PERIOD or abs(first - now.date()) > when.FURTHEST:
        raise BadInput(f"I can't read '{period}'. Give up to a year, earlier day first, within ten years of today.")
    start, end = (when.in_zone_of(datetime.combine(day, time()), now) for day in (first, last + timedelta(1)))
    return start, end


def _days(period: str, today: date) -> tuple[date, date]:
    """The first and the last."""
    if found := re.fullmatch(r"(?:the )?next ([1-9]\d{0,2}) days?", period):
        return today, today + timedelta(int(found[1]) - 1)
    if found := re.fullmatch(r"(this|the|next|last) (week|weekend|month)", period):
        step = {"next": 1, "last": -1}.get(found[1], 0)
        if found[2] == "month":
            return today + relativedelta(months=step, day=1), today + relativedelta(months=step, day=31)
        monday = today + timedelta(7 * step - today.weekday())
        return monday + timedelta(5 * (found[2] == "weekend")), monday + timedelta(6)
    if re.fullmatch(r"tonight|this (?:morning|afternoon|evening)", period):
        return today, today
    ends = period.removeprefix("from ").split(" to ")
    if len(ends) > 2 or not all(re.fullmatch(when.DAY, each) for each in ends):
        raise BadInput(f"I can't tell which days '{period}' are. Give the period like this: {PERIODS}.")
    # A date with a month's name may be a recent one. A day of the month alone is the next.
    is_day_of_month = re.fullmatch(rf"(?:on )?(?:(?:{when.WEEKDAY}),? )?{when.NTH}", ends[0])
    first = when.day_of(ends[0], today, since=today if is_day_of_month else today - RECENT)
    if len(ends) == 1 or first > today + when.FURTHEST:  # Counting on from year 9999 would overflow.
        return first, first
    return first, when.day_of(ends[1], today if when.weekday_of(ends[1]) is None else first, since=first)


def _day(moment: datetime) -> str:
    return f"{moment:%A} {moment.day} {moment:%B}"


def _line(event: Event) -> str:
    last = event.end - timedelta(seconds=1)
    until = f" to {_day(last)}" * (last.date() > event.start.date())
    hours = f"{until}, all day" if event.all_day else f", {event.start:%H:%M}{until or ' to'} {event.end:%H:%M}"
    return f"{_day(event.start)}{hours}: {event.title}{f' ({event.place})' * bool(event.place)}"
