"""Times as files give them. One without a zone is local. One that can be read in two ways is an error."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

from guards.errors import BadInput

EPOCH = re.compile(r"\d{9,19}(?:\.\d+)?")
YEAR_FIRST = re.compile(r"\d{4}")
LATEST_EPOCH_SECONDS = 1e10


def read_time(value: object, place: str) -> datetime:
    text = str(value).strip()
    try:
        readings = _readings(text) if len(text) < 100 else []
        moments = [moment if moment.tzinfo else moment.astimezone() for moment in readings]
    except (ValueError, OverflowError, OSError):
        moments = []
    remedy = "Write it like 2024-02-01T09:30:00+05:30."
    if not moments or not 1900 <= moments[0].year < 2300:
        raise BadInput(f"{place}: {text[:60]!r} is not a whole date, or has an unclear zone. {remedy}")
    if other := next((moment for moment in moments if moment != moments[0]), None):
        raise BadInput(f"{place}: {text!r} could be {moments[0]:%d %B %Y} or {other:%d %B %Y}. {remedy}")
    return moments[0]


def _readings(text: str) -> list[datetime]:
    if EPOCH.fullmatch(text) and len(text) != 14:  # 20240201093000 is a date.
        seconds = float(text)
        while seconds > LATEST_EPOCH_SECONDS:  # It was in thousandths, or finer.
            seconds /= 1000
        return [datetime.fromtimestamp(seconds, UTC).astimezone()]
    with suppress(ValueError):
        return [datetime.fromisoformat(text)]
    # dateutil reads "GMT+0530" as POSIX does, with the sign reversed. JavaScript adds the zone's name in brackets.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)| \([A-Za-z ]+\)$", "", text)
    if _parse(text, filler=2000) != _parse(text, filler=2004):
        return []
    return [_parse(text)] if YEAR_FIRST.match(text) else [_parse(text), _parse(text, day_first=True)]


def _parse(text: str, *, filler: int = 2000, day_first: bool = False) -> datetime:
    """A part that the text leaves out comes from the filler, so two fillers show it up."""
    default = datetime(filler, 1 + filler % 2000 // 2, 1 + filler % 2000)  # noqa: DTZ001
    return parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)


def _zone(name: str | None, offset_seconds: int | None) -> tzinfo | None:
    if name and offset_seconds is None:
        raise ValueError("IST, CST and others each stand for several zones.")
    return None if offset_seconds is None else timezone(timedelta(seconds=offset_seconds))
