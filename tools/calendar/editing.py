"""Making and changing ICS text. Whatever else an event holds, such as its alarms, is kept."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone
from typing import Any
from uuid import uuid4

from guards.dates.when import in_zone_of
from guards.errors import BadInput, Refused
from tools.calendar.ics import MALFORMED, ZONE_MARK, address_of, tidied, values_of

WEEKDAYS = "MO TU WE TH FR SA SU".split()
SHORTEST_MONTH = 28
ELSEWHERE = "Change it in your calendar program."


@dataclass(frozen=True)
class Details:
    """What is to be set. What is empty stays as it is."""

    title: str = ""
    place: str = ""
    times: tuple[date, date] | None = None
    """Dates for whole days, and else datetimes."""
    guests: Sequence[str] = ()
    organizer: str = ""


def new_event(details: Details, rule: str, now: datetime) -> str:
    import icalendar

    event: Any = icalendar.Event({"UID": str(uuid4())})
    _set(event, details, now)
    if rule:
        event.add("RRULE", icalendar.vRecur.from_ical(rule))
    return _alone(event)


def new_todo(title: str, due: date | None, now: datetime) -> str:
    import icalendar

    todo: Any = icalendar.Todo({"UID": str(uuid4()), "STATUS": "NEEDS-ACTION"})
    _set(todo, Details(title), now)
    if due:
        todo.add("DUE", due)
    return _alone(todo)


def finished(text: str, now: datetime) -> str:
    with parsed(text) as calendar:
        for todo in calendar.todos:
            if "RRULE" in todo or calendar.todos[1:]:
                raise Refused(f"That to-do repeats or is stored with others, and I would finish them all. {ELSEWHERE}")
            _replace(todo, {"STATUS": "COMPLETED", "COMPLETED": now.astimezone(UTC), "PERCENT-COMPLETE": 100})
            _set(todo, Details(), now)
        return _text_of(calendar)


def changed(text: str, occurrence: date | None, details: Details, now: datetime) -> str:
    """One event, or one occurrence of a series."""
    with parsed(text) as calendar:
        if not (event := _version(calendar, occurrence)):
            assert occurrence
            event = deepcopy(master := _master(calendar))
            start = _like(occurrence, master.start)
            _replace(event, dict.fromkeys(("RRULE", "RDATE", "EXDATE", "DURATION")))
            _replace(event, {"RECURRENCE-ID": start, "DTSTART": start, "DTEND": start + master.duration})
            calendar.add_component(event)
        _set(event, details, now)
        return _text_of(calendar)


def series_changed(text: str, occurrence: date, details: Details, now: datetime) -> str:
    """The times are those that this occurrence is to have. The rest move as far, by their own clock."""
    with parsed(text) as calendar:
        master = _master(calendar)
        if details.times:
            start, end = details.times
            if "RDATE" in master or isinstance(start, datetime) != isinstance(master.start, datetime):
                raise Refused(f"I can't move all of this series in that way. {ELSEWHERE}")
            usual, own = _like(occurrence, master.start), _version(calendar, occurrence)
            if own and (own.start, own.duration) != (usual, master.duration):
                raise BadInput("That occurrence has times of its own. To move the series, give the day of a usual one.")
            _shift(calendar, _like(_local(start, now), master.start) - usual, end - start)
        for event in calendar.events:
            _set(event, Details(details.title, details.place, None, details.guests, details.organizer), now)
        return _text_of(calendar)


def without(text: str, occurrence: date, now: datetime) -> str:
    """Empty if nothing is left."""
    with parsed(text) as calendar:
        own = _version(calendar, occurrence)
        calendar.subcomponents = [each for each in calendar.subcomponents if each is not own]
        if master := _version(calendar, None):
            master.add("EXDATE", _like(occurrence, master.start))
            _set(master, Details(), now)
        return _text_of(calendar) if calendar.events else ""


@contextmanager
def parsed(text: str) -> Iterator[Any]:
    import icalendar

    try:
        yield icalendar.Calendar.from_ical(tidied(text.encode(), "That entry"))
    except MALFORMED:
        raise BadInput(f"That entry is malformed. {ELSEWHERE}") from None


def _shift(calendar: Any, step: timedelta, length: timedelta) -> None:
    master = _master(calendar)
    old, new, usual_length = master.start, master.start + step, master.duration
    days = _day(new) - _day(old)

    def moved(moment: date) -> date:
        return _like(moment, old) + step if isinstance(moment, datetime) else moment + days

    for rule in values_of(master, "RRULE"):
        _shift_rule(rule, _day(old), _day(new))
        if "UNTIL" in rule:
            rule["UNTIL"] = [_like(moved(rule["UNTIL"][0]), rule["UNTIL"][0])]
    left_out = [moved(each.dt) for line in values_of(master, "EXDATE") for each in line.dts]
    _replace(master, {"DTSTART": new, "DTEND": new + length, "DURATION": None, "EXDATE": None})
    for each in left_out:
        master.add("EXDATE", each)
    for event in (each for each in calendar.events if each is not master):
        was = _like(event["RECURRENCE-ID"].dt, old)
        if event.start == was:  # One that was moved by itself stays where it was put.
            own_length = length if event.duration == usual_length else event.duration
            _replace(event, {"DTSTART": was + step, "DTEND": was + step + own_length, "DURATION": None})
        _replace(event, {"RECURRENCE-ID": was + step})


def _shift_rule(rule: Any, old: date, new: date) -> None:
    """Only where every occurrence would move by the same number of days."""
    parts = {name: rule[name] for name in rule if name.startswith("BY")}
    was, now = (
        {"BYDAY": [WEEKDAYS[day.weekday()]]}
        if rule["FREQ"] == ["WEEKLY"]
        else {"BYMONTH": [day.month], "BYMONTHDAY": [day.day]}
        for day in (old, new)
    )
    is_by_month = rule["FREQ"] in (["MONTHLY"], ["YEARLY"])
    is_uneven = is_by_month and (old.month != new.month or max(old.day, new.day) > SHORTEST_MONTH)
    is_plain = all(was.get(name) == values for name, values in parts.items()) and not is_uneven
    if {"BYHOUR", "BYMINUTE"} & parts.keys() or not (old == new or is_plain):
        raise Refused(f"By this series' rule, its occurrences can't all move in that way. {ELSEWHERE}")
    rule.update({name: now[name] for name in parts} if old != new else {})


def _set(entry: Any, details: Details, now: datetime) -> None:
    import icalendar

    _replace(entry, {name: text for name, text in (("SUMMARY", details.title), ("LOCATION", details.place)) if text})
    if details.times:
        has_a_zone = "DTSTART" in entry and isinstance(entry.start, datetime)
        start, end = (_like(_local(each, now), entry.start) if has_a_zone else each for each in details.times)
        _replace(entry, {"DTSTART": _writable(start), "DTEND": _writable(end), "DURATION": None})
    if details.place:
        _replace(entry, dict.fromkeys(("GEO", "X-APPLE-STRUCTURED-LOCATION")))
    invited = set(map(address_of, values_of(entry, "ATTENDEE")))
    for guest in (f"mailto:{each}" for each in details.guests if each not in invited):
        entry.add("ATTENDEE", icalendar.vCalAddress(guest), {"RSVP": "TRUE", "PARTSTAT": "NEEDS-ACTION"})
    if details.guests and details.organizer and "ORGANIZER" not in entry:
        entry.add("ORGANIZER", icalendar.vCalAddress(f"mailto:{details.organizer}"))
    sequence = int(entry.get("SEQUENCE", 0)) + ("DTSTAMP" in entry)
    _replace(entry, {"SEQUENCE": sequence, **dict.fromkeys(("DTSTAMP", "LAST-MODIFIED"), now.astimezone(UTC))})


def _replace(entry: Any, values: dict[str, Any]) -> None:
    for name, value in values.items():
        entry.pop(name, None)
        if value is not None:
            entry.add(name, value)


def _version(calendar: Any, occurrence: date | None) -> Any:
    """The part for that occurrence alone, or for None the main one."""
    if any("RANGE" in each["RECURRENCE-ID"].params for each in calendar.events if "RECURRENCE-ID" in each):
        raise Refused(f"This series was changed from one day onwards, in a way that I can't edit. {ELSEWHERE}")
    for event in calendar.events:
        own = event["RECURRENCE-ID"].dt if "RECURRENCE-ID" in event else None
        if own == (_like(occurrence, own) if own and occurrence else occurrence):
            return event
    return None


def _master(calendar: Any) -> Any:
    if not (master := _version(calendar, None)):
        raise Refused("You were invited to single events of this series. Change them one at a time.")
    return master


def _like(moment: date, model: date) -> Any:
    """In the same zone, or with none if that has none."""
    if not (isinstance(moment, datetime) and isinstance(model, datetime)):
        return moment
    return moment.astimezone(model.tzinfo) if moment.tzinfo and model.tzinfo else moment.replace(tzinfo=model.tzinfo)


def _writable(moment: date) -> date:
    """A bare offset would be written as a zone such as CEST, which no program knows."""
    return moment.astimezone(UTC) if isinstance(moment, datetime) and isinstance(moment.tzinfo, timezone) else moment


def _local(moment: date, now: datetime) -> date:
    """A time without a zone is by the owner's clock."""
    return in_zone_of(moment, now) if isinstance(moment, datetime) else moment


def _day(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def _alone(entry: Any) -> str:
    import icalendar

    calendar: Any = icalendar.Calendar({"VERSION": "2.0", "PRODID": "-//JARVIS//EN"})
    calendar.add_component(entry)
    return _text_of(calendar)


def _text_of(calendar: Any) -> str:
    calendar.add_missing_timezones()
    for part in calendar.walk():
        holders = (each.params for name in part for each in values_of(part, name) if hasattr(each, "params"))
        for holder in (each for each in (part, *holders) if "TZID" in each):
            holder["TZID"] = str(holder["TZID"]).partition(ZONE_MARK)[0]
    return str(calendar.to_ical().decode())
