"""Events from ICS text. Each series is read by itself, so that a malformed one costs no other."""

import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Any

from guards.dates.when import in_zone_of
from guards.errors import BadInput
from guards.text import received
from memory.wording import glimpse
from tools.calendar.store import Item
from tools.wording import some

FOLD = r"(?:\r?\n|\r)[ \t]"
# An event whose END is missing ends where the next begins.
PART = re.compile(
    r"^BEGIN:(VEVENT|VTIMEZONE)\n(.*?)^(?:END:\1$|(?=BEGIN:VEVENT$|END:VCALENDAR$)|\Z)", re.M | re.S | re.I
)
ENDLESS = re.compile(r"^RRULE.*(?:FREQ=(?:SECONDLY|MINUTELY)|INTERVAL=(?!0*[1-9]))", re.IGNORECASE | re.MULTILINE)
MALFORMED = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    AssertionError,
)
TIMING = ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")
MOST_NAMED = 10
ZONE_MARK = "~crc"


@dataclass(frozen=True, order=True)
class Event:
    start: datetime
    end: datetime
    title: str
    place: str
    all_day: bool
    uid: str = ""
    calendar: str = field(default="", compare=False)
    people: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    """The names and addresses of its organizer and guests."""
    organizer: str = field(default="", compare=False)
    declined_by: tuple[str, ...] = field(default=(), compare=False)
    is_busy: bool = field(default=True, compare=False)
    occurrence: date | None = field(default=None, compare=False)
    """If it is one of a series, when the series puts it."""
    item: Item | None = field(default=None, compare=False)
    """Where it is kept, if it can be changed."""


@dataclass(frozen=True)
class Agenda:
    events: Sequence[Event]
    problems: Sequence[str] = ()
    """What could not be read."""


def tidied(data: bytes, name: str) -> str:
    """A property a line."""
    # A line may be folded in the middle of a character.
    unfolded = re.sub(FOLD, "", received(re.sub(FOLD.encode(), b"", data)))
    text = "".join(f"{line.rstrip()}\n" for line in re.split(r"[\r\n]+", unfolded.strip()))
    if not (_value(text, "BEGIN").upper() == "VCALENDAR" and "\nEND:VCALENDAR" in text.upper()):
        raise BadInput(f"{name} is not a calendar, or is cut short. Export it again as ICS.")
    return _with_zones_known(text)


def read_ics(data: bytes, name: str, start: datetime, end: datetime) -> Agenda:
    text = tidied(data, name)
    events, unread, zone = list[Event](), list[str](), _value(text, "X-WR-TIMEZONE")
    for series in _series(text):
        try:
            events += _occurrences(series, name, zone, start, end)
        except MALFORMED:
            when = _value(series[0], "DTSTART")[:20] or "no start"
            unread.append(f'"{glimpse(_value(series[0], "SUMMARY") or "No title")}" ({when})')
    problem = f"Left out of {name}, since I can't read when they fall: {some(unread, MOST_NAMED)}."
    return Agenda(events, [f"{problem} Look them up in your calendar program."] * bool(unread))


def _series(text: str) -> list[list[str]]:
    by_uid: dict[object, list[str]] = {}
    versions = set()
    for lines in dict.fromkeys(part[2] for part in PART.finditer(text) if part[1].upper() == "VEVENT"):
        lines = re.sub(r"(?ims)^BEGIN:VALARM$.*?^END:VALARM\n", "", lines)
        version = tuple(_value(lines, name) for name in ("UID", "RECURRENCE-ID", "SEQUENCE"))
        # Some programs give one UID to events that have nothing to do with each other.
        key = version[0] if version[0] and version not in versions else lines
        by_uid.setdefault(key, []).append(f"BEGIN:VEVENT\n{lines}END:VEVENT\n")
        versions.add(version)
    return list(by_uid.values())


def _with_zones_known(text: str) -> str:
    """icalendar keeps the first zone of each name for good, and every Outlook has its "Customized Time Zone"."""
    import icalendar

    for zone in dict.fromkeys(part[0] for part in PART.finditer(text) if part[1].upper() == "VTIMEZONE"):
        name = _value(zone, "TZID").replace("\\,", ",")  # A comma is escaped here, and quoted in an event.
        unique = name if "/" in name else f"{name}{ZONE_MARK}{zlib.crc32(zone.encode())}"
        spellings = re.escape(name).replace(",", r"\\?,")
        naming = re.compile(rf'(TZID[=:]"?){spellings}(?=["\n:;])')
        renamed = r"\g<1>" + unique.replace("\\", "\\\\")
        with suppress(*MALFORMED):  # An event in a bad one is named.
            icalendar.Timezone.from_ical(naming.sub(renamed, zone))
            text = naming.sub(renamed, text)
    return text


def _occurrences(series: Sequence[str], name: str, zone: str, start: datetime, end: datetime) -> list[Event]:
    import icalendar
    import recurring_ical_events

    if _is_far_from(series, start, end):
        return []
    if any(map(ENDLESS.search, series)):
        raise ValueError("it would take hours to expand")
    calendar = icalendar.Calendar({"X-WR-TIMEZONE": zone} if zone else {})
    for each in map(icalendar.Event.from_ical, series):
        _check(each)
        calendar.add_component(each)
    # A day more at each end, since a time without a zone is compared as it stands.
    found = recurring_ical_events.of(calendar).between(start - timedelta(1), end + timedelta(1))
    events = _events(found, name, start, repeats=any(_value(each, "RRULE|RDATE|RECURRENCE-ID") for each in series))
    return [each for each in events if each.start < end and (each.end > start or each.start == start)]


def _is_far_from(series: Sequence[str], start: datetime, end: datetime) -> bool:
    """Most of a large calendar is single events of other years, and parsing them all would take a minute."""
    first, last = (_value(series[0], name)[:8] for name in ("DTSTART", "DTEND"))
    if (
        series[1:]
        or _value(series[0], "RRULE|RDATE|RECURRENCE-ID")
        or not re.fullmatch(r"(?:(?:19|20)\d\d[01]\d[0-3]\d){2}", first + last)
    ):
        return False
    return max(first, last) < f"{start - timedelta(3):%Y%m%d}" or min(first, last) > f"{end + timedelta(3):%Y%m%d}"


def _check(event: Any) -> None:
    is_unknown_zone = "TZID" in event["DTSTART"].params and getattr(event.start, "tzinfo", True) is None
    if is_unknown_zone or any(name in TIMING for name, _ in event.errors):
        raise ValueError("its time is unknown")


def _events(found: Sequence[Any], calendar: str, now: datetime, *, repeats: bool) -> Iterator[Event]:
    def local(moment: date) -> datetime:
        return in_zone_of(moment if isinstance(moment, datetime) else datetime.combine(moment, time()), now)

    for each in found:
        if str(each.get("STATUS", "")).upper() != "CANCELLED":
            title, place = glimpse(str(each.get("SUMMARY", "No title")), 150), glimpse(str(each.get("LOCATION", "")))
            all_day = not isinstance(each.start, datetime)
            yield Event(
                *(local(each.start), local(each.end), title, place, all_day, str(each.get("UID", "")), calendar),
                people=people_in(each),
                organizer="".join(map(address_of, values_of(each, "ORGANIZER")[:1])),
                declined_by=tuple(
                    address_of(one) for one in values_of(each, "ATTENDEE") if one.params.get("PARTSTAT") == "DECLINED"
                ),
                is_busy=str(each.get("TRANSP", "TRANSPARENT" * all_day)).upper() != "TRANSPARENT",
                occurrence=each["RECURRENCE-ID"].dt if repeats else None,
            )


def values_of(component: Any, name: str) -> list[Any]:
    """Of a property that may come several times."""
    return found if isinstance(found := component.get(name, []), list) else [found]


def people_in(event: Any) -> tuple[tuple[str, str], ...]:
    every = (*values_of(event, "ORGANIZER"), *values_of(event, "ATTENDEE"))
    names = {address_of(each): str(each.params.get("CN", "")) for each in every}
    return tuple((glimpse(name), address) for address, name in names.items())


def address_of(person: Any) -> str:
    """iCloud gives a path, with the address beside it."""
    is_plain = (given := str(person).lower()).startswith("mailto:")
    return glimpse(given.removeprefix("mailto:") if is_plain else str(person.params.get("EMAIL", given)).lower())


def _value(text: str, name: str) -> str:
    found = re.search(rf'^(?:{name})(?:;(?:"[^"\n]*"|[^":\n])*+)?:(.*)', text, re.MULTILINE | re.IGNORECASE)
    return found[1] if found else ""
