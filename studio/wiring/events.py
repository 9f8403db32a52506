"""What JARVIS tells every client unasked."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import count

from guards.errors import StoreError
from memory.schedules.reminders import Reminders
from nodes.events import Event

log = logging.getLogger(__name__)

# Looking at the clock, unlike sleeping until a moment, is right after the machine has slept too.
LOOK_SECONDS = 1.0
KEPT, MOST_NEWS = ("reminder", "routine", "suggestion", "update"), 30
LATE = timedelta(minutes=2)


class Events:
    def __init__(self, reminders: Reminders, now: Callable[[], datetime]) -> None:
        self._reminders = reminders
        self._now = now
        self._listeners: set[asyncio.Queue[Event]] = set()
        self._taking = asyncio.Lock()
        self.sources: list[Callable[[], Awaitable[list[Event]]]] = []
        """Whatever else has news that should wait for a listener."""
        self.news: dict[int, Event] = {}
        """The latest that had a message, by number, until the owner dismisses them."""
        self._numbers = count(1)

    @contextmanager
    def listening(self) -> Iterator[asyncio.Queue[Event]]:
        self._listeners.add(queue := asyncio.Queue[Event]())
        try:
            yield queue
        finally:
            self._listeners.discard(queue)

    def publish(self, event: Event) -> None:
        if event.kind in KEPT:
            self.news = dict([*self.news.items(), (next(self._numbers), event)][-MOST_NEWS:])
        for queue in self._listeners:
            queue.put_nowait(event)

    async def deliver_reminders(self) -> None:
        """One that falls due with nobody listening waits."""
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            try:
                if self._listeners:
                    await self._take_due()
            except StoreError as error:
                log.warning("Reminders could not be read: %s", error)

    async def take_due(self) -> list[Event]:
        """For a client that isn't listening. If one is, the reminders go to it instead."""
        return [] if self._listeners else await self._take_due()

    async def _take_due(self) -> list[Event]:
        events = []
        async with self._taking:
            for reminder in await self._reminders.all():
                if (late := self._now() - reminder.due) < timedelta():
                    break
                due = reminder.due.astimezone(self._now().tzinfo)
                message = f"Reminder{f' (due {due:%a %H:%M})' if late > LATE else ''}: {reminder.text}"
                events.append(Event("reminder", {"text": reminder.text, "due": due.isoformat(), "message": message}))
                self.publish(events[-1])
                await self._reminders.remove(reminder)
                self._reminders.last_delivered = reminder
            for source in self.sources:
                for event in await source():
                    events.append(event)
                    self.publish(event)
        return events
