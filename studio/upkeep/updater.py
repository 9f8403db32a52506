"""The daemon's part in updates: a daily look at the feed, and starting the install when the owner is away."""

import asyncio
import logging
import os
import subprocess
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from importlib import metadata

from pydantic import BaseModel

from guards.errors import Conflict, JarvisError
from guards.files import write_private
from nodes.events import Event
from studio import JARVIS
from studio.config.home import Home
from studio.daemon.lock import exclusively
from studio.upkeep.packages import NAME, Origin
from studio.upkeep.releases import Feed, Release

log = logging.getLogger(__name__)

LOOK_SECONDS = 60
DAILY, AFTER_A_FAILURE = timedelta(days=1), timedelta(hours=1)


class Attempt(BaseModel):
    """The last install from the feed. One that failed isn't repeated unasked, and one that was cut off is."""

    version: str = ""
    problem: str = ""
    told: bool = False

    @classmethod
    def read(cls, home: Home) -> "Attempt":
        with suppress(FileNotFoundError, ValueError):
            return cls.model_validate_json(home.update_attempt.read_bytes())
        return cls()

    def save(self, home: Home) -> None:
        write_private(home.update_attempt, self.model_dump_json())


@dataclass(frozen=True)
class UpdateStatus:
    installed: str
    available: str | None
    notes: str
    problem: str
    """With the last look, or with installing what is available."""
    has_feed: bool
    is_idle: bool


@dataclass
class Updater:
    home: Home
    feed: Feed
    is_idle: Callable[[], Awaitable[bool]]
    publish: Callable[[Event], None]
    now: Callable[[], datetime]
    release: Release | None = None
    _problem: str = ""
    _started: str = ""
    _installing: subprocess.Popen[bytes] | None = field(default=None, repr=False)

    async def status(self) -> UpdateStatus:
        version, notes = (self.release.version, self.release.notes) if self.release else (None, "")
        attempt = await asyncio.to_thread(Attempt.read, self.home)
        problem = self._problem or attempt.problem * (attempt.version == version)
        installed, has_feed = await asyncio.to_thread(metadata.version, NAME), bool(self.feed.settings.feed)
        return UpdateStatus(installed, version, notes, problem, has_feed, await self.is_idle())

    async def check(self) -> None:
        try:
            before, self.release, self._problem = self.release, await self.feed.newer(), ""
        except JarvisError as error:
            self._problem = str(error)
            raise
        if self.release and self.release != before:
            self._tell(f"JARVIS {self.release.version} is out.\n\n{self.release.notes}")

    def install(self, *, when_idle: bool = False) -> None:
        """In another process, since it has to stop this one."""
        if Origin.find().checkout:
            raise Conflict("JARVIS runs from a checkout, which `jarvis update` updates with Git.")
        if not self.release:
            raise Conflict("There is no newer release to install. Check for one first.")
        if self._is_under_way():
            raise Conflict("An update is being installed. JARVIS restarts when it is ready.")
        self._started = self.release.version
        command = [*JARVIS, "update", *["--when-idle"] * when_idle]
        with (self.home.logs / "update.log").open("wb") as output:
            self._installing = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
            )

    async def keep_current(self) -> None:
        due = self.now()
        while self.feed.settings.feed:
            await asyncio.sleep(LOOK_SECONDS)
            try:
                await self._tell_the_outcome()
                if self.now() >= due:
                    due = self.now() + AFTER_A_FAILURE
                    await self.check()
                    due = self.now() + DAILY
                if await asyncio.to_thread(self._may_install) and await self.is_idle():
                    await asyncio.to_thread(self.install, when_idle=True)
            except (JarvisError, OSError) as error:
                log.warning("Updates: %s", error)

    def _may_install(self) -> bool:
        if not (self.release and self.feed.settings.automatic) or "LANGGRAPH_API_URL" in os.environ:
            return False
        attempt = Attempt.read(self.home)
        has_failed = attempt.version == self.release.version and attempt.problem
        return not (
            has_failed or self._started == self.release.version or self._is_under_way() or Origin.find().checkout
        )

    def _is_under_way(self) -> bool:
        with suppress(Conflict), exclusively(self.home.update_lock, ""):
            return bool(self._installing and self._installing.poll() is None)
        return True

    async def _tell_the_outcome(self) -> None:
        attempt = await asyncio.to_thread(Attempt.read, self.home)
        is_in = attempt.version == await asyncio.to_thread(metadata.version, NAME)
        if (is_in or attempt.problem) and not attempt.told:
            self._tell(f"JARVIS is now at {attempt.version}." if is_in else attempt.problem)
            await asyncio.to_thread(attempt.model_copy(update={"told": True}).save, self.home)

    def _tell(self, message: str) -> None:
        self.publish(Event("update", {"message": message.strip()}))
