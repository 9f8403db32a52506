"""Two lanes to the models: the owner's requests go first, and background work gives way."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from guards.errors import JarvisError
from guards.heap import give_back_memory

log = logging.getLogger(__name__)

Job = Callable[[], Awaitable[None]]
QUIET_SECONDS = 1.0
REST_SECONDS = 30.0


class Lanes:
    def __init__(self, must_rest: Callable[[], bool]) -> None:
        self._must_rest = must_rest
        self._jobs: dict[str, Job] = {}
        self._running: asyncio.Task[None] | None = None
        self._hurried: asyncio.Task[None] | None = None
        self._holds = 0
        self._changed = asyncio.Event()
        self._in_background = ContextVar("in_background", default=False)

    @contextmanager
    def interactive(self) -> Iterator[None]:
        """Cancel background work and hold it off. A background job that calls this stays background work."""
        if self._in_background.get():
            yield
            return
        self._give_way()
        with self.held():
            yield

    @contextmanager
    def held(self) -> Iterator[None]:
        """Start no background work. Between the calls of one request, it would take the prompt cache from the next."""
        self._holds += 1
        self._changed.set()
        try:
            yield
        finally:
            self._holds -= 1
            self._changed.set()

    def submit(self, key: str, job: Job) -> None:
        """Queue a job last, in place of any with that key. One that gets cancelled is started again later."""
        self._jobs.pop(key, None)
        self._jobs[key] = job
        self._changed.set()

    def submit_first(self, key: str, job: Job) -> None:
        """The job that is running gives way, and starts again afterwards."""
        self._jobs.pop(key, None)
        self._jobs = {key: job, **self._jobs}
        self._changed.set()
        if self._running:
            self._running.cancel()

    def try_at_once(self, key: str, job: Job) -> None:
        """Unless a request is under way. It gives way as any job does, and is not started again."""

        async def in_background() -> None:
            self._in_background.set(True)
            await _attempt(key, job)

        if not self._holds:
            self._give_way()
            self._hurried = asyncio.create_task(in_background())

    def has(self, key: str) -> bool:
        return key in self._jobs

    def withdraw(self, key: str) -> None:
        if self._jobs.pop(key, None) and self._running:
            self._running.cancel()
        self._changed.set()

    async def stop(self) -> None:
        """Drop all background work, and wait for what is running to end."""
        self._jobs.clear()
        if running := self._give_way():
            await asyncio.wait(running)

    async def serve(self) -> None:
        self._in_background.set(True)
        while True:
            await self._wait_for_turn()
            key, job = next(iter(self._jobs.items()))
            self._running = running = asyncio.create_task(_attempt(key, job))
            try:
                await asyncio.wait([running])
            finally:
                running.cancel()
                self._running = None
            if not running.cancelled() and self._jobs.get(key) is job:
                del self._jobs[key]
                await asyncio.to_thread(give_back_memory)

    def _give_way(self) -> list[asyncio.Task[None]]:
        self._changed.set()
        return [task for task in (self._running, self._hurried) if task and task.cancel()]

    async def _wait_for_turn(self) -> None:
        while True:
            self._changed.clear()
            if self._holds or not self._jobs:
                await self._changed.wait()
                continue
            await asyncio.sleep(QUIET_SECONDS)
            if await asyncio.to_thread(self._must_rest):
                await asyncio.sleep(REST_SECONDS)
            elif not self._changed.is_set():
                return


async def _attempt(key: str, job: Job) -> None:
    try:
        await job()
    except JarvisError as error:
        log.warning("Background job '%s' failed: %s", key, error)
    except Exception:
        log.exception("Background job '%s' crashed", key)
