"""The day, week, month, season or year that a phrase names. Seasons are the northern ones."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from guards.dates.when import DAY, MONTH, MONTHS, WEEKDAY, day_in_words, day_of
from guards.errors import BadInput

SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
STEPS = {"last": -1, "this": 0, "next": 1}
COUNTS = {"a": 1} | dict(zip("one two three four five six seven eight nine ten".split(), range(1, 11), strict=True))
LENGTHS = {
    "day": relativedelta(days=1),
    "weekend": relativedelta(days=2),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "season": relativedelta(months=3),
    "year": relativedelta(years=1),
}
LONGEST_WORDS, MOST_WORDS = 6, 100
STEP, YEAR = "|".join(STEPS), r"(?:19|20)\d\d"
LEAD = r"(?:in|on|during|since|until|from) "
COUNTED = rf"(\d{{1,3}}|{'|'.join(COUNTS)}) (day|week|month|year)s?( ago)?"
NAMED = rf"(?:the )?(?:({STEP}) )?({MONTH}|{'|'.join(SEASONS)})(?: (?:of )?({YEAR}))?"


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime
    """Exclusive."""

    def in_words(self) -> str:
        first, last = self.start.date(), self.end.date() - timedelta(1)
        if first == last:
            return day_in_words(first)
        if first.day == 1 == self.end.day:
            return f"{first:%B %Y}" + f" to {last:%B %Y}" * (first.month != last.month)
        return f"{first.day} {first:%B} to {last.day} {last:%B %Y}"


def period_of(phrase: str, now: datetime, *, ahead: bool = False) -> Period | None:
    """Of a whole phrase. One such as "Friday" or "May" is the latest that has begun, or with `ahead` the next."""
    words = re.sub(f"^{LEAD}", "", " ".join(phrase.lower().replace(",", " ").split()))
    try:
        found = _stretch(words, now.date(), ahead)
    except (BadInput, ValueError, OverflowError):
        return None
    if not found or not 1900 <= found[1].year < 2100:
        return None
    return Period(*(datetime.combine(day, time(), now.tzinfo) for day in (found[1], found[1] + LENGTHS[found[0]])))


def period_in(query: str, now: datetime) -> Period | None:
    """The first one that a search query names and that has begun. It only favours results, as a keyword does."""
    words = re.findall(r"[\w-]+", query[: 20 * MOST_WORDS].lower())[:MOST_WORDS]
    for start in range(len(words)):
        for end in range(min(start + LONGEST_WORDS, len(words)), start, -1):
            phrase = " ".join(words[start:end])
            # Alone, "may", "Friday" and "2019" are as often something else.
            if re.fullmatch(rf"(?:the )?(?:{MONTH}|{WEEKDAY}|{'|'.join(SEASONS)}|\d+\w*)|this may", phrase):
                continue
            if period := period_of(phrase, now):
                return period if period.start <= now else None
    return None


def _stretch(words: str, today: date, ahead: bool) -> tuple[str, date] | None:
    """Its unit and its first day."""
    if re.fullmatch(YEAR, words):
        return "year", date(int(words), 1, 1)
    if found := re.fullmatch(rf"({STEP}) (weekend|week|month|year)", words):
        return _shifted(found[2], today, STEPS[found[1]])
    if (found := re.fullmatch(COUNTED, words)) and (found[3] or ahead):
        return _shifted(found[2], today, (COUNTS.get(found[1]) or int(found[1])) * (-1 if found[3] else 1))
    if found := re.fullmatch(NAMED, words):
        return _named(found[1], found[2], found[3], today, ahead)
    if found := re.fullmatch(rf"(last )?({WEEKDAY})", words):
        since = today + timedelta(1) if ahead and not found[1] else today - timedelta(7)
        return "day", day_of(found[2], since)
    if re.fullmatch(DAY, words) and not words.isdecimal():
        yearly = re.search(MONTH, words) or re.search(r"\d[-/.]\d", words)
        since = today if ahead else today - LENGTHS["year" if yearly else "month"] + timedelta(1)
        return "day", day_of(words, today, since)
    return None


def _shifted(unit: str, today: date, count: int) -> tuple[str, date]:
    monday = today - timedelta(today.weekday())
    firsts = {"day": today, "week": monday, "weekend": monday + timedelta(5), "month": today.replace(day=1)}
    return unit, firsts.get(unit, date(today.year, 1, 1)) + LENGTHS["week" if unit == "weekend" else unit] * count


def _named(step: str | None, name: str, year: str | None, today: date, ahead: bool) -> tuple[str, date]:
    unit = "season" if name in SEASONS else "month"
    month = SEASONS.get(name) or [each[:3] for each in MONTHS].index(name[:3]) + 1
    if year:
        return unit, date(int(year), month, 1)
    firsts = [date(today.year + years, month, 1) for years in range(-2, 2)]
    if step == "last":
        return unit, max(each for each in firsts if each + LENGTHS[unit] <= today)
    if step == "next":
        return unit, min(each for each in firsts if each > today)
    if step == "this":
        return unit, next((each for each in firsts if each <= today < each + LENGTHS[unit]), firsts[2])
    if ahead:
        return unit, min(each for each in firsts if each + LENGTHS[unit] > today)
    return unit, max(each for each in firsts if each <= today)
