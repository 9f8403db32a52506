"""A repeat, with its day and times, as an iCalendar rule. It is read whole, or refused."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

from dateutil.rrule import rrulestr

from guards.dates import when
from guards.dates.when import AND, WEEKDAY, WEEKDAYS, Parts
from guards.errors import BadInput

LEAST_MINUTES = 5
ADVERBS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "yearly": "year"}
BY_THE_DAY = ("week", "month", "year")
GROUPS = {"day": range(7), "daily": range(7), "weekday": range(5), "workday": range(5), "weekend": range(5, 7)}

EVERY = r"(?:every|each) "
INTERVAL = rf"(?:of )?{EVERY}(?:([1-9]\d{{0,2}}) )?(minute|hour|day|week|month|year)s?|({'|'.join(ADVERBS)})"
RUN = rf"({WEEKDAY}|{'|'.join(GROUPS)})s?(?:(?: to | through |-)({WEEKDAY})s?)?"
RUNS = rf"{RUN}(?:{AND}{RUN})*"
DAYS = rf"(?:{EVERY}|on |from )?{RUNS}(?:,? except (?:on )?{RUNS})?"
REPEAT = rf"{INTERVAL}|{DAYS}"
# In a phrase that may well name one moment, "Monday" and "Monday and Friday" don't say that it repeats.
PLAIN_REPEAT = rf"(?!(?:on |from )?(?:{WEEKDAY}|day|weekday|workday|weekend)(?:{AND}(?:{WEEKDAY}))*$)(?:{REPEAT})"


def rule_for(schedule: str, now: datetime) -> tuple[str, str]:
    """The rule for a whole phrase such as "every weekday at 8", and what it means in exact words."""
    words = when.tidy(schedule)
    parts = when.split(words, {"repeat": REPEAT, "day": when.DAY, "time": when.TIMES})
    if not parts or "repeat" not in parts:
        raise BadInput(f"I can't tell when '{words}' is. Say it like 'every weekday at 8' or 'every 2 hours'.")
    return rule_of(Parts(**checked(parts)), now)


def checked(phrase: dict[str, str]) -> dict[str, str]:
    """A phrase's parts, unless one may be where the repeat ends, as in "every hour tomorrow"."""
    if repeat := phrase.get("repeat"):
        takes_a_day = _interval(repeat)[1] in BY_THE_DAY
        if "span" in phrase or ("day" in phrase and not takes_a_day):
            raise BadInput(f"'{repeat}' goes on until it is cancelled. Give it with a time of day only.")
    return phrase


def rule_of(parts: Parts, now: datetime) -> tuple[str, str]:
    """The day is the one on which it falls or from which it starts."""
    if not re.fullmatch(REPEAT, parts.repeat):
        raise when.unreadable("repeat", parts.repeat)
    (count, unit), today = _interval(parts.repeat), now.date()
    if any(span := when.span_of(parts.span)) and span != when.span_of(f"{count} {unit or 'day'}"):
        raise BadInput("A repeat takes no span, and goes on until it is cancelled. Give its day and time instead.")
    start = when.day_of(parts.day, today) if parts.day else today
    if not today <= start <= today + when.FURTHEST:
        raise BadInput(f"'{parts.day}' has passed, or is over ten years away. Ask the owner for another day.")
    if unit in ("minute", "hour"):
        if parts.time or start != today:
            raise BadInput(f"'{parts.repeat}' counts from now. Give it no day or time, or give 'daily' and each time.")
        return _by_elapsed_time(count, unit)
    times = sorted({readings[0] for readings in when.times_of(parts.time or when.USUAL_TIME)})
    if count > 1 and start == today and times[-1] <= now.time() and when.weekday_of(parts.day) is not None:
        start += timedelta(7)  # As for one moment, a weekday whose time has passed is next week's.
    days, meaning = _by_the_calendar(parts, start)
    rules = [f"{days};BYHOUR={each.hour};BYMINUTE={each.minute};BYSECOND=0" for each in times]
    if count > 1 or start > today:
        rules = [f"DTSTART:{start:%Y%m%d}T000000", *(f"RRULE:{each};INTERVAL={count}" for each in rules)]
    return "\n".join(rules), f"{meaning} at {' and '.join(f'{each:%H:%M}' for each in times)}"


def rule_of_days(parts: Parts, start: date) -> str:
    """For a calendar's event, which has its time of day apart."""
    if not re.fullmatch(REPEAT, parts.repeat) or is_by_elapsed_time(parts.repeat):
        raise BadInput("Give the repeat like 'daily', 'weekdays', 'monday, thursday', 'monthly' or 'every 2 weeks'.")
    count = _interval(parts.repeat)[0]
    return _by_the_calendar(parts, start)[0] + f";INTERVAL={count}" * (count > 1)


def at_other_times(rule: str, meaning: str, times: str) -> tuple[str, str]:
    """The same days."""
    *start, first = rule.splitlines()[: 1 + rule.startswith("DTSTART")]
    if "BYHOUR" not in first:
        raise BadInput(f"It repeats {meaning}, at no time of day. Give a new `repeat` too.")
    new = sorted({readings[0] for readings in when.times_of(times)})
    rules = [re.sub(r"BYHOUR=\d+;BYMINUTE=\d+", f"BYHOUR={each.hour};BYMINUTE={each.minute}", first) for each in new]
    return "\n".join(
        [*start, *rules]
    ), f"{meaning.partition(' at ')[0]} at {' and '.join(f'{each:%H:%M}' for each in new)}"


def keeping_day(parts: Parts, due: datetime) -> Parts:
    """A weekly, monthly or yearly repeat that names no day falls on that of `due`."""
    takes_a_day = _interval(parts.repeat)[1] in BY_THE_DAY
    return replace(parts, day=f"{due:%Y-%m-%d}") if takes_a_day and not parts.day else parts


def is_by_elapsed_time(repeat: str) -> bool:
    return _interval(repeat)[1] in ("minute", "hour")


def _interval(repeat: str) -> tuple[int, str]:
    """Its unit is empty if it names days instead."""
    found = re.fullmatch(INTERVAL, repeat)
    return (int(found[1] or 1), found[2] or ADVERBS[found[3]]) if found else (1, "")


def _every(count: int, unit: str) -> str:
    return f"every {unit}" if count == 1 else f"every {count} {unit}s"


def _by_elapsed_time(count: int, unit: str) -> tuple[str, str]:
    if (minutes := count * (60 if unit == "hour" else 1)) < LEAST_MINUTES:
        raise BadInput(f"It can repeat every {LEAST_MINUTES} minutes at most. Give a longer time.")
    return f"FREQ=MINUTELY;INTERVAL={minutes}", _every(count, unit)


def _by_the_calendar(parts: Parts, start: date) -> tuple[str, str]:
    (count, unit), weekday = _interval(parts.repeat), when.weekday_of(parts.day)
    every = _every(count, unit)
    if unit == "day":
        return "FREQ=DAILY", every
    if unit in ("month", "year"):
        if weekday is not None or (unit == "year" and not parts.day):
            raise BadInput(f"'{parts.repeat}' needs a date as its day, like '15th' or '3 April'. Ask the owner which.")
        number = start.day if parts.day else 1
        on, short = (
            (f"BYMONTHDAY={number},-1;BYSETPOS=1", " (or the last)") if number > 28 else (f"BYMONTHDAY={number}", "")
        )
        if unit == "year":
            return f"FREQ=YEARLY;BYMONTH={start.month};{on}", f"{every} on {number} {start:%B}"
        return f"FREQ=MONTHLY;{on}", f"on day {number}{short} of {'each month' if count == 1 else every}"
    days = [start.weekday()] if unit else _weekdays(parts.repeat)
    if weekday is not None and weekday not in days:
        raise BadInput(f"'{parts.day}' is not one of '{parts.repeat}'. Give only the one that the owner said.")
    names = "weekday" if days == [*range(5)] else " and ".join(WEEKDAYS[each].title() for each in days)
    rule = f"FREQ=WEEKLY;BYDAY={','.join(WEEKDAYS[each][:2].upper() for each in days)}"
    return rule, f"every {names}" if count == 1 else f"{every} on {names}"


def _weekdays(repeat: str) -> list[int]:
    wanted, _, excepted = repeat.partition(" except ")
    if not (days := _named(wanted) - _named(excepted)):
        raise BadInput(f"'{repeat}' leaves no day. Ask the owner on which days.")
    return sorted(days)


def _named(runs: str) -> set[int]:
    days: set[int] = set()
    for first, last in re.findall(rf"\b{RUN}\b", runs):
        start, end = when.weekday_of(first), when.weekday_of(last or first)
        if start is not None and end is not None:
            days |= {(start + step) % 7 for step in range((end - start) % 7 + 1)}
        elif last:
            raise when.unreadable("repeat", runs)
        else:
            days |= set(GROUPS[first])
    return days


def next_time(rule: str, now: datetime) -> datetime:
    """Always after now, even in the hour that the clocks repeat."""
    # Minutes are elapsed time, and days keep the time on the clock.
    start = (now.astimezone(UTC) if "FREQ=MINUTELY" in rule else now.replace(tzinfo=None)).replace(microsecond=0)
    following = (when.in_zone_of(each, now) for each in rrulestr(rule, dtstart=start).xafter(start))
    return next(each for each in following if each.timestamp() > now.timestamp())
