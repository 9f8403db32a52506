"""The index as the event loop sees it. Every touch of Kuzu or the disk happens on one thread of its own."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Protocol, TypeVar

from guards.dates.periods import Period
from guards.errors import StoreError
from memory.facts.fact import Fact
from memory.relations.store import Lost, Store

BATCH = 1000
"""A search waits for at most one batch to be saved."""
REST_AFTER_SECONDS = 120.0
"""An unused index is closed: that frees Kuzu's memory, and a kill then costs no rebuild."""
T = TypeVar("T")


class Facts(Protocol):
    async def changed_after(self, revision: int, limit: int) -> list[tuple[int, Fact]]:
        """In order of revision. A fact gets a new, higher one each time that it is added or closed."""


class Relations:
    def __init__(self, store: Store, facts: Facts, worker: ThreadPoolExecutor) -> None:
        self._store, self._facts, self._worker = store, facts, worker
        self._rebuilding = asyncio.Lock()
        self._rest: asyncio.TimerHandle | None = None

    @classmethod
    @asynccontextmanager
    async def open(cls, folder: Path, facts: Facts) -> AsyncIterator["Relations"]:
        """The folder is the index's own: all that is in it may be removed."""
        store, worker = Store(folder), ThreadPoolExecutor(1, "relations")
        relations = cls(store, facts, worker)
        try:
            await relations._run(store.inspect)
            if (revision := store.position.revision) and not await facts.changed_after(revision - 1, 1):
                await relations.reset()  # The ledger is older than the index, as after a restore.
            yield relations
        finally:
            relations._stay_awake()
            closing = worker.submit(store.close)
            worker.shutdown(wait=False)
            await asyncio.shield(asyncio.wrap_future(closing))

    async def catch_up(self, limit: int | None = None) -> bool:
        """Saves the changes, or `limit` of them. True when none is left."""
        if limit is None:
            async with self._rebuilding:
                return await self._mending(None)
        return await self._mending(0 if self._rebuilding.locked() else limit)

    async def search(self, question: str, during: Period | None, limit: int) -> list[int]:
        """Ids, best first, of facts that were true at some moment of the period, or else are not closed."""
        return await self._read(lambda: self._store.search(question, during, limit))

    async def linked(self, seeds: list[Fact], during: Period | None) -> dict[int, int]:
        """The facts on the same people and things as the seeds, each with its seed."""
        return await self._read(lambda: self._store.linked(seeds, during))

    async def count(self) -> int:
        return await self._read(self._store.count)

    async def reset(self) -> None:
        """Removes the files, since Kuzu keeps deleted text in them. Call it after erasing from the ledger."""
        await asyncio.shield(self._run(self._store.wipe))

    async def _mending(self, limit: int | None) -> bool:
        try:
            return await self._save_changes(limit)
        except Lost:
            return await self._save_changes(limit)

    async def _save_changes(self, limit: int | None) -> bool:
        while True:
            position = self._store.position
            room = BATCH if limit is None else min(BATCH, limit)
            changes = await self._facts.changed_after(position.revision, room + 1)
            if not changes and position == self._store.position:
                return True
            if room <= 0:
                return False
            saved = await self._run(self._store.save, changes[:room], position)
            if saved and len(changes) <= room:
                return True
            if limit is not None:
                limit -= len(changes[:room])

    async def _read(self, read: Callable[[], T]) -> T:
        try:
            return await self._run(read)
        except Lost:
            await self.catch_up()
            return await self._run(read)

    def _run(self, work: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
        loop = asyncio.get_running_loop()
        try:
            result = loop.run_in_executor(self._worker, work, *arguments)
        except RuntimeError:
            raise StoreError("The index of relations is closed, since JARVIS is stopping. Try again.") from None
        self._stay_awake()
        self._rest = loop.call_later(REST_AFTER_SECONDS, self._worker.submit, self._store.close)
        return result

    def _stay_awake(self) -> None:
        if self._rest:
            self._rest.cancel()
