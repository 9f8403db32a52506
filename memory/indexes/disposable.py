"""A SQLite file that holds nothing of its own, and so can be begun anew."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TypeVar

from guards.database import Database
from guards.errors import StoreError

DISK_TROUBLE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_BUSY")

Result = TypeVar("Result")
log = logging.getLogger(__name__)


class DisposableDatabase:
    """It is opened on first use. A file that is damaged or in another format is replaced by an empty one."""

    def __init__(self, path: Path, migrations: Sequence[str]) -> None:
        self._path, self._migrations = path, migrations
        self._database: Database | None = None
        self._opened = AsyncExitStack()
        self._in_use = asyncio.Lock()

    async def close(self) -> None:
        self._database = None
        await self._opened.aclose()

    async def scrub(self) -> None:
        async with self._in_use:
            await (await self._open()).scrub()

    async def _run(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        async with self._in_use:
            try:
                return await (await self._open()).run(work)
            except StoreError as error:
                if getattr(error.__cause__, "sqlite_errorname", "").startswith(DISK_TROUBLE):
                    raise
            log.warning("%s is unreadable and will be rebuilt.", self._path)
            await self._discard()
            return await (await self._open()).run(work)

    async def _open(self) -> Database:
        if self._database is None:
            await asyncio.to_thread(self._path.parent.mkdir, mode=0o700, parents=True, exist_ok=True)
            self._database = await self._opened.enter_async_context(Database.open(self._path, self._migrations))
        return self._database

    async def _discard(self) -> None:
        await self.close()
        for suffix in ("-wal", "-shm", ""):
            await asyncio.to_thread(Path(f"{self._path}{suffix}").unlink, missing_ok=True)
