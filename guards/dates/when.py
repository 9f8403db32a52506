"""The calendar's arithmetic for a span, a day and a time. Each is read whole, or refused with its right form."""

import re
from calendar import monthrange
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone

from dateutil.relativedelta import relativedelta

from guards.errors import BadInput

WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
MONTHS = "january february march april may june july august september october november december".split()
NEAR_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1, "day after tomorrow": 2}
UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
USUAL_TIME = "09:00"
FURTHEST = timedelta(days=3660)
LONGEST_PHRASE = 120

AND = r"(?:,? and |, ?)"
AMOUNT = r"(\d{1,9}(?:\.\d{1,3})?)[ -]?((?:second|sec|minute|min|hour|hr|day|week|month|year)s?|[smhdw])"
ISO_SPAN = r"p(?=.*\d)(?:\d{1,4}[ymwd]){0,4}(?:t(?:\d{1,6}[hms]){1,3})?"
SPAN = rf"(?:in |after )?(?:{AMOUNT}(?:(?:{AND}| )?{AMOUNT})*|{ISO_SPAN})(?: from now)?"
WEEKDAY = "|".join((*WEEKDAYS, *(name[:3] for name in WEEKDAYS)))
MONTH = "|".join((*MONTHS, "sept", *(name[:3] for name in MONTHS)))
NTH = r"(?:the )?(\d{1,2})(?:st|nd|rd|th)?"
DAY_FIRST = rf"{NTH}(?: (?:of )?({MONTH})(?:,? (\d{{4}}))?)?"
MONTH_FIRST = rf"({MONTH}) {NTH}(?:,? (\d{{4}}))?"
ISO_DATE = r"(\d{4})[-/](\d\d?)[-/](\d\d?)"
NUMERIC_DATE = r"(\d\d?)(?:/|[-.](?=\d\d?[-.]))(\d\d?)(?:[-./](\d{4}|\d\d))?"
DATE = rf"(?:(?P<weekday>{WEEKDAY}),? )?(?P<date>{DAY_FIRST}|{MONTH_FIRST}|{ISO_DATE}|{NUMERIC_DATE})"
NEXT_WEEK = rf"next week,? (?:on )?({WEEKDAY})|({WEEKDAY}),? (?:of )?next week"
DAY = rf"(?:on )?(?:(?:the )?(?:{'|'.join(NEAR_DAYS)})|(?:this |next )?(?:{WEEKDAY})|{NEXT_WEEK}|{DATE})"
CLOCK = r"(\d\d?)(?:[:.](\d\d)(?::(\d\d))?)?(?: ?([ap])\.?m\.?| o'clock)?|noon"
TIMES = rf"(?:at )?(?:{CLOCK})(?:{AND}(?:at )?(?:{CLOCK}))*"
GRAMMARS = {"span": SPAN, "day": DAY, "time": TIMES}
FORMS = {
    "span": "in digits, like '25 minutes', '1 hour 30 minutes' or '2 days'",
    "day": "like 'today', 'tomorrow', 'friday', 'next friday', '3 April' or '2027-01-15'",
    "time": "like '21:00', '9am' or '9am, 8:45pm'",
    "repeat": "like 'daily', 'weekdays', 'monday, thursday', 'weekly', 'monthly' or 'every 2 hours'",
}


@dataclass(frozen=True)
class Parts:
    """Each is in lower case, or empty."""

    span: str = ""
    day: str = ""
    time: str = ""
    repeat: str = ""


def tidy(text: str) -> str:
    if len(text := " ".join(text.lower().split())) > LONGEST_PHRASE:
        raise BadInput(f"'{text[:40]}…' is too long for a time. Give only the time itself.")
    return text


def unreadable(part: str, given: str) -> BadInput:
    return BadInput(f"I can't read the {part} '{given}'. Give it {FORMS[part]}, or ask the owner what is meant.")


def split(phrase: str, grammars: Mapping[str, str]) -> dict[str, str] | None:
    """The phrase as parts, each at most once, if they account for every word."""
    if not (words := phrase.split()):
        return {}
    for end in range(len(words), 0, -1):
        head = " ".join(words[:end]).removesuffix(",")
        for name, grammar in grammars.items():
            # A number alone could be an hour or a day.
            if not head.isdecimal() and re.fullmatch(grammar, head):
                others = {other: each for other, each in grammars.items() if other != name}
                if (rest := split(" ".join(words[end:]), others)) is not None:
                    return {name: head} | rest
    return None


def parts_of(phrase: str, now: datetime, grammars: Mapping[str, str] = GRAMMARS) -> dict[str, str]:
    """Of an ISO date-time, or of a phrase such as "tomorrow at 9am"."""
    words = tidy(phrase)
    if re.fullmatch(rf"for {SPAN}", words):  # Beside other parts, "for 2 days" would be how long it lasts.
        return {"span": words.removeprefix("for ")}
    if re.fullmatch(r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d[\d:.]*(?:z|[+-][\d:]+)?", words):
        return _parts_of_iso(words, now)
    if not (parts := split(words, grammars)):
        raise BadInput(f"I can't tell when '{words}' is. Say it like 'in 10 minutes' or 'tomorrow at 9am'.")
    return parts


def _parts_of_iso(words: str, now: datetime) -> dict[str, str]:
    try:
        moment = datetime.fromisoformat(words.upper())
        if moment.tzinfo:
            moment = in_zone_of(moment, now)
            if in_zone_of(moment.replace(tzinfo=None, fold=0), now).utcoffset() != moment.utcoffset():
                # The clock shows this time twice, so only a span can name the second.
                return {"span": f"{max(moment.timestamp() - now.timestamp(), 0):.3f} seconds"}
    except (ValueError, OverflowError):
        raise BadInput(f"The date or time '{words}' doesn't exist. Ask the owner when.") from None
    return {"day": moment.date().isoformat(), "time": f"{moment:%H:%M:%S}"}


def resolve(phrase: str, now: datetime) -> datetime:
    """The one moment to come that a whole phrase names."""
    first, *others = moments(Parts(**parts_of(phrase, now)), now)
    if others:
        raise BadInput(f"'{phrase}' names several times. Give one.")
    return first


def moments(parts: Parts, now: datetime) -> list[datetime]:
    """One for each time given, soonest first. All are to come."""
    days, elapsed = span_of(parts.span)
    if not (days or elapsed or parts.day or parts.time):
        raise BadInput("No time was given. Give a span, a day or a time, or ask the owner when.")
    try:
        found = [_after_span(parts, now)] if elapsed or not (parts.day or parts.time) else _by_the_clock(parts, now)
    except (ValueError, OverflowError):
        found = []
    if not found or any(each - now > FURTHEST for each in found):
        raise BadInput("That time is over ten years away. Ask the owner for a nearer one.")
    return sorted(set(found))


def _after_span(parts: Parts, now: datetime) -> datetime:
    days, elapsed = span_of(parts.span)
    start = _existing(now.replace(tzinfo=None) + days, now) if days else now
    due = in_zone_of(start.astimezone(UTC) + elapsed, now)
    _check_day(parts, due.date(), now.date())
    for readings in times_of(parts.time) if parts.time else ():
        gaps = (datetime.combine(due.date(), each) - due.replace(tzinfo=None) for each in readings)
        if min(map(abs, gaps)) > timedelta(minutes=2):
            raise _contradiction(parts.span, parts.time)
    return due


def _by_the_clock(parts: Parts, now: datetime) -> list[datetime]:
    today, times = now.date(), times_of(parts.time or USUAL_TIME)
    if days := span_of(parts.span)[0]:
        _check_day(parts, day := today + days, today)
    elif parts.day:
        day = day_of(parts.day, today)
    else:
        return [_first_to_come([today, today + timedelta(1)], readings, now) for readings in times]
    if day == today and weekday_of(parts.day) is not None and any(max(each) <= now.time() for each in times):
        day += timedelta(7)
    if day == today and not parts.time and time.fromisoformat(USUAL_TIME) <= now.time():
        raise BadInput("That is today, and no time was given. Ask the owner at what time.")
    return [_first_to_come([day], readings if day == today else readings[:1], now) for readings in times]


def _first_to_come(days: list[date], readings: list[time], now: datetime) -> datetime:
    for wall in sorted(datetime.combine(day, each) for day in days for each in readings):
        for fold in (0, 1):  # When the clocks go back, an hour comes twice.
            if in_zone_of(wall.replace(fold=fold), now).timestamp() > now.timestamp():
                return _existing(wall.replace(fold=fold), now)
    raise BadInput(f"{wall:%H:%M} on {day_in_words(wall)} has passed. Ask the owner for a time that is to come.")


def _existing(wall: datetime, now: datetime) -> datetime:
    if (moment := in_zone_of(wall, now)).replace(tzinfo=None) != wall:
        raise BadInput(
            f"{wall:%H:%M} doesn't exist on {day_in_words(wall)}, as the clocks go forward. "
            "Ask the owner for another time."
        )
    return moment


def _check_day(parts: Parts, reached: date, today: date) -> None:
    if parts.day and weekday_of(parts.day) != reached.weekday() and day_of(parts.day, today) != reached:
        raise _contradiction(parts.span, parts.day)


def _contradiction(span: str, other: str) -> BadInput:
    return BadInput(f"The span '{span}' from now doesn't end at '{other}'. Give only the one that the owner said.")


def span_of(span: str) -> tuple[relativedelta, timedelta]:
    """Its whole days, which keep the time on the clock, and the rest, which is elapsed time."""
    if span and not re.fullmatch(SPAN, span):
        raise unreadable("span", span)
    if iso := re.fullmatch(rf"(?:in |after )?({ISO_SPAN})(?: from now)?", span):
        dated, _, timed = iso[1].partition("t")
        span = dated.replace("m", "month").replace("y", "year") + timed
    days, seconds = relativedelta(), 0.0
    for digits, unit in re.findall(AMOUNT, span):
        count = float(digits)
        if unit.startswith(("month", "year")):
            if not (months := count * (12 if unit[0] == "y" else 1)).is_integer():
                raise unreadable("span", span)
            days += relativedelta(months=int(months))
        elif unit[0] in "dw":
            whole, rest = divmod(count * UNIT_SECONDS[unit[0]], UNIT_SECONDS["d"])
            days, seconds = days + relativedelta(days=int(whole)), seconds + rest
        else:
            seconds += count * UNIT_SECONDS[unit[0]]
    return days, timedelta(seconds=seconds)


def weekday_of(day: str) -> int | None:
    """If the day is a weekday's name and no more. Monday is 0."""
    found = re.fullmatch(rf"(?:on )?(?:this )?({WEEKDAY})", day)
    return _number(found[1], WEEKDAYS) if found else None


def day_of(day: str, today: date, since: date | None = None) -> date:
    """A date without a year or a month is the first that fits from `since`, or else from today."""
    if not (found := re.fullmatch(DAY, day)):
        raise unreadable("day", day)
    if found["date"]:
        named = _date(found["date"], since or today)
        if found["weekday"] and weekday_of(found["weekday"]) != named.weekday():
            raise BadInput(
                f"'{day}' doesn't agree with the calendar: it is {day_in_words(named)}. Ask the owner which."
            )
        return named
    day = day.removeprefix("on ").removeprefix("the ")
    if day in NEAR_DAYS:
        return today + timedelta(NEAR_DAYS[day])
    if later := re.fullmatch(NEXT_WEEK, day):
        return today + timedelta(7 - today.weekday() + _number(later[1] or later[2], WEEKDAYS))
    ahead = (_number(day.split()[-1], WEEKDAYS) - today.weekday()) % 7
    return today + timedelta(ahead or 7 * day.startswith("next"))


def _date(words: str, since: date) -> date:
    year, month, number = _fields(words)
    for in_year in [int(year)] if year else range(since.year, since.year + 9):  # Leap days can be eight years apart.
        for in_month in range(1, 13) if month is None else [month]:
            if in_year and 1 <= in_month <= 12 and 1 <= number <= monthrange(in_year, in_month)[1]:
                named = date(in_year, in_month, number)
                if year or named >= since:
                    return named
    raise BadInput(f"The date '{words}' doesn't exist. Ask the owner which day is meant.")


def _fields(words: str) -> tuple[str | None, int | None, int]:
    """A date's year, month and day."""
    if found := re.fullmatch(ISO_DATE, words):
        return found[1], int(found[2]), int(found[3])
    if found := re.fullmatch(MONTH_FIRST, words):
        return found[3], _number(found[1], MONTHS) + 1, int(found[2])
    if found := re.fullmatch(DAY_FIRST, words):
        return found[3], _number(found[2], MONTHS) + 1 if found[2] else None, int(found[1])
    found = re.fullmatch(NUMERIC_DATE, words)
    assert found
    month, number = sorted((int(found[1]), int(found[2])))
    if month < number <= 12:
        raise BadInput(f"'{words}' could have the day or the month first. Ask the owner which month is meant.")
    return found[3] and f"20{found[3]}"[-4:], month, number


def _number(name: str, names: list[str]) -> int:
    return [each[:3] for each in names].index(name[:3])


def times_of(times: str) -> list[list[time]]:
    """Each time's readings. "5" and "5:30" have two, of which the one in waking hours is first."""
    if not re.fullmatch(TIMES, times):
        raise unreadable("time", times)
    return [_readings(*fields) for fields in re.findall(CLOCK, times.replace("noon", "12:00"))]


def _readings(digits: str, minute: str, second: str, half: str) -> list[time]:
    hour = int(digits)
    if hour > 23 or max(minute, second) > "59" or (half == "a" and hour > 12) or (half == "p" and hour == 0):
        raise BadInput(f"That time of day doesn't exist. Give it {FORMS['time']}.")
    if half:
        hours = [hour % 12 + 12 * (half == "p")]
    elif hour > 12 or digits[0] == "0" or (minute and len(digits) == 2):
        hours = [hour]
    else:
        hours = [hour, hour + 12] if 6 <= hour < 12 else [hour % 12 + 12, hour % 12]
    return [time(each, int(minute or 0), int(second or 0)) for each in hours]


def in_zone_of(moment: datetime, now: datetime) -> datetime:
    """One without a zone is taken as the wall clock's. In this machine's zone, its offset may differ from today's."""
    is_local = isinstance(now.tzinfo, timezone) and now.utcoffset() == now.astimezone().utcoffset()
    zone = None if is_local else now.tzinfo
    # By way of a timestamp, a time that the clocks skip moves forward with them.
    stamp = (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()
    return datetime.fromtimestamp(stamp, UTC).astimezone(zone)


def day_in_words(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def moment_in_words(due: datetime, now: datetime) -> str:
    due = in_zone_of(due, now)
    return f"{due:%H:%M} today" if due.date() == now.date() else f"{due:%H:%M} on {day_in_words(due)}"
