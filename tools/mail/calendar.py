"""Events from ICS files and addresses, with their recurrences and time zones."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import islice
from pathlib import Path

from guards.errors import BadInput
from guards.files import decode, read_text
from guards.keys import filled_in
from guards.network import MAX_BYTES, NetworkGuard, Resolver
from tools.when import in_zone_of

MOST_EVENTS = 500
TOO_OFTEN = re.compile(r"FREQ=(?:SECONDLY|MINUTELY)", re.IGNORECASE)


@dataclass(frozen=True, order=True)
class Event:
    start: datetime
    end: datetime
    title: str
    place: str
    all_day: bool


@dataclass(frozen=True)
class Calendar:
    sources: Sequence[str]
    resolver: Resolver

    async def between(self, start: datetime, end: datetime) -> list[Event]:
        """In the time zone of `start`."""
        events: set[Event] = set()
        for number, source in enumerate(self.sources, start=1):
            name = f"Calendar {number}" if "://" in source else source  # An address may be a secret.
            text = await self._text(await asyncio.to_thread(filled_in, source), name)
            events.update(await asyncio.to_thread(_events, text, name, start, end))
        return sorted(events)

    async def _text(self, source: str, name: str) -> str:
        if "://" not in source:
            return await asyncio.to_thread(lambda: read_text(Path(source).expanduser(), 10 * MAX_BYTES))
        address = re.sub(r"^webcals?:", "https:", source)
        guard = NetworkGuard.for_own(address, self.resolver)
        return decode((await guard.fetch(address)).body, name)


def _events(text: str, name: str, start: datetime, end: datetime) -> list[Event]:
    import icalendar
    import recurring_ical_events

    if not text.strip():
        raise BadInput(f"{name} is missing or empty. Correct calendars under [mail] in config.toml.")
    if TOO_OFTEN.search(text):
        raise BadInput(f"{name} has an event that repeats every minute or second. Remove that event.")

    def local(moment: date) -> datetime:
        return in_zone_of(moment if isinstance(moment, datetime) else datetime.combine(moment, time()), start)

    try:
        calendar = icalendar.Calendar.from_ical(text.strip())
        if calendar.name != "VCALENDAR":
            raise ValueError("it has no VCALENDAR")
        # A day more at each end, since a time without a zone is compared as it stands.
        found = recurring_ical_events.of(calendar).between(start - timedelta(1), end + timedelta(1))
        events = (
            Event(
                local(each.start),
                local(each.end),
                " ".join(str(each.get("SUMMARY", "No title")).split())[:150],
                " ".join(str(each.get("LOCATION", "")).split())[:100],
                not isinstance(each.start, datetime),
            )
            for each in found
            if str(each.get("STATUS", "")).upper() != "CANCELLED"
        )
        inside = (each for each in events if each.start < end and (each.end > start or each.start == start))
        return list(islice(inside, MOST_EVENTS))
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        reason = " ".join(str(error).split())[:80]
        raise BadInput(f"{name} is not a calendar that I can read ({reason}). Export it as ICS.") from None
