"""The owner's calendars, from ICS files and addresses."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from guards.errors import BadInput, JarvisError, TooLarge
from guards.keys import filled_in
from guards.network import NetworkGuard, Resolver
from tools.mail.ics import Agenda, read_ics

MOST_BYTES = 50_000_000
# Outlook answers 500 to anything but a browser.
USER_AGENT = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/139.0.0.0 Safari/537.36"


@dataclass(frozen=True)
class Calendar:
    sources: Sequence[str]
    resolver: Resolver

    async def between(self, start: datetime, end: datetime) -> Agenda:
        """In the time zone of `start`. It fails only if no calendar can be read."""
        read, failures = list[Agenda](), list[JarvisError]()
        for number, source in enumerate(self.sources, start=1):
            name = f"Calendar {number}" if "://" in source else source  # An address may be a secret.
            try:
                data = await self._fetch(await asyncio.to_thread(filled_in, source))
                read.append(await asyncio.to_thread(read_ics, data, name, start, end))
            except JarvisError as error:
                failures.append(error)
        if failures and not read:
            raise failures[0]
        problems = [f"One calendar is missing from this: {error}" for error in failures]
        events = {event for each in read for event in each.events}
        return Agenda(sorted(events), problems + [problem for each in read for problem in each.problems])

    async def _fetch(self, source: str) -> bytes:
        if "://" not in source:
            return await asyncio.to_thread(_file, source)
        own = NetworkGuard.for_own(address := re.sub(r"^webcals?:", "https:", source), self.resolver)
        # A provider may send it on to another of its hosts.
        guard = replace(own, allowed=[*own.allowed, "*"], most_bytes=MOST_BYTES, user_agent=USER_AGENT)
        return (await guard.fetch(address)).body


def _file(source: str) -> bytes:
    try:
        if (path := Path(source).expanduser()).stat().st_size > MOST_BYTES:
            raise TooLarge(f"{source} is larger than {MOST_BYTES:,} bytes. Export fewer years.")
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"{source} can't be read: {error.strerror}. Correct calendars in config.toml.") from None
