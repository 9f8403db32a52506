"""When memory's background work runs."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import cast

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.cron import CronTrigger

from graph.assistant import Graph
from guards.errors import JarvisError
from guards.models.lanes import Lanes
from memory.settings import MemorySettings
from memory.store import Memory
from nodes.distill.steps import Tally

log = logging.getLogger(__name__)

LOOK_SECONDS = 30
SETTLE_SECONDS = 1.0
REST_PER_SECOND_OF_WORK = 20
IDLE = timedelta(minutes=1)


@dataclass(frozen=True)
class Schedule:
    settings: MemorySettings
    memory: Memory
    graph: Graph
    lanes: Lanes
    now: Callable[[], datetime]
    distilling: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def run(self) -> None:
        scheduler = AsyncIOScheduler(timezone="UTC", job_defaults={"coalesce": True, "misfire_grace_time": None})
        # Looking often, unlike waking at the hour, also covers a night that was missed, slept through or busy.
        scheduler.add_job(self.look, "interval", seconds=LOOK_SECONDS)
        scheduler.start()
        try:
            await self._follow_changes()
        finally:
            scheduler.shutdown(wait=False)

    async def distil(self) -> Tally:
        async with self.distilling:
            return cast(Tally, await self.graph.ainvoke({}))

    async def look(self) -> None:
        try:
            if not self.distilling.locked() and await self._is_due():
                self.lanes.submit("distil", self._distil_while_idle)
        except JarvisError as error:
            log.warning("Distillation could not be scheduled: %s", error)

    async def _distil_while_idle(self) -> None:
        """The lanes start an interrupted job again, and by then the owner is back."""
        if await self._is_due():
            await self.distil()

    async def _is_due(self) -> bool:
        now, last_said = self.now(), await self.memory.transcript.last_time()
        quiet = abs(now - last_said) if last_said else timedelta.max
        if (
            timedelta() < timedelta(minutes=self.settings.quiet_minutes) <= quiet
            and await self.memory.progress.has_new()
        ):
            return True
        if not (last_run := await self.memory.progress.last_distilled()) or last_run > now:
            await self.memory.progress.finish_distilling()  # Nights are counted from here.
            return False
        nights = CronTrigger(hour=self.settings.nightly_hour, timezone=now.tzinfo)
        return quiet >= IDLE and bool(nights.get_next_fire_time(None, last_run + timedelta(seconds=1)) <= now)

    async def _follow_changes(self) -> None:
        self.memory.changed.set()  # For whatever a crash left undone.
        while await self.memory.changed.wait():
            await asyncio.sleep(SETTLE_SECONDS)
            self.memory.changed.clear()
            self.lanes.submit("index memory", self.memory.index)
            began = time.monotonic()
            try:
                await self.memory.days.catch_up()
            except (JarvisError, OSError) as error:
                log.warning("The day log could not be written: %s", error)
            # A day's log is written whole, so that it never holds what was erased. A long one is written less often.
            await asyncio.sleep(min(REST_PER_SECOND_OF_WORK * (time.monotonic() - began), LOOK_SECONDS))
