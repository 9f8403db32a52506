"""Vectors by number in a SQLite file, from which Chroma is filled without the embedder."""

import asyncio
import json
import logging
import sqlite3
from collections.abc import Callable, Collection, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from guards.database import Database
from guards.errors import StoreError
from guards.models.embedding import Vectors

NEW_EPOCH = "lower(hex(randomblob(8)))"
MIGRATIONS = (
    f"""
    CREATE TABLE vectors (number INTEGER PRIMARY KEY, vector BLOB NOT NULL);
    CREATE TABLE erased (number INTEGER PRIMARY KEY);
    CREATE TABLE state (
        model TEXT NOT NULL, dimensions INTEGER NOT NULL, reached INTEGER NOT NULL, epoch TEXT NOT NULL
    );
    INSERT INTO state VALUES ('', 0, 0, {NEW_EPOCH})
    """,
)
AMONG = "number IN (SELECT value FROM json_each(?))"
DISK_TROUBLE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_BUSY")

Result = TypeVar("Result")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class State:
    model: str
    dimensions: int
    reached: int
    """Every text up to this number has been dealt with."""
    epoch: str
    """Changes whenever a vector is removed, which makes any copy of the vectors stale."""


class VectorFile:
    """A file that is damaged or in another format is replaced by an empty one."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._database: Database | None = None
        self._opened = AsyncExitStack()
        self._in_use = asyncio.Lock()

    async def close(self) -> None:
        self._database = None
        await self._opened.aclose()

    async def state(self) -> State:
        return await self._run(_state)

    async def count(self, after: int = 0, at_most: int = -1) -> int:
        sql = "SELECT count(*) FROM (SELECT 1 FROM vectors WHERE number > ? LIMIT ?)"
        return await self._run(lambda connection: int(connection.execute(sql, (after, at_most)).fetchone()[0]))

    async def after(self, number: int, limit: int) -> tuple[list[int], Vectors]:
        return await self._run(lambda connection: _read(connection, "number > ? ORDER BY 1 LIMIT ?", number, limit))

    async def among(self, numbers: Collection[int]) -> tuple[list[int], Vectors]:
        return await self._run(lambda connection: _read(connection, AMONG, json.dumps(list(numbers))))

    async def add(self, read_in: State, numbers: Sequence[int], vectors: Vectors) -> None:
        """Does nothing if vectors were removed since `read_in`: these may be among them."""

        def work(connection: sqlite3.Connection) -> None:
            if _state(connection).epoch != read_in.epoch:
                return
            connection.executemany(
                "INSERT OR IGNORE INTO vectors SELECT ?1, ?2 WHERE ?1 NOT IN erased",
                zip(numbers, map(np.ndarray.tobytes, vectors.astype("<f4")), strict=True),
            )
            connection.execute(
                "UPDATE state SET dimensions = ?, reached = max(reached, ?)", (vectors.shape[1], numbers[-1])
            )

        await self._run(work)

    async def erase(self, numbers: Collection[int]) -> None:
        def work(connection: sqlite3.Connection) -> None:
            connection.executemany("INSERT OR IGNORE INTO erased VALUES (?)", [(number,) for number in numbers])
            _delete(connection, AMONG, json.dumps(list(numbers)))

        await self._run(work)

    async def rewind(self, number: int) -> None:
        def work(connection: sqlite3.Connection) -> None:
            connection.execute("DELETE FROM erased WHERE number > ?", (number,))
            connection.execute("UPDATE state SET reached = ?", (number,))
            _delete(connection, "number > ?", number)

        await self._run(work)

    async def clear(self, model: str) -> None:
        def work(connection: sqlite3.Connection) -> None:
            connection.execute("DELETE FROM vectors")
            connection.execute(f"UPDATE state SET model = ?, dimensions = 0, reached = 0, epoch = {NEW_EPOCH}", [model])

        await self._run(work)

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
            await self.close()
            await asyncio.to_thread(self._remove)
            return await (await self._open()).run(work)

    async def _open(self) -> Database:
        if self._database is None:
            await asyncio.to_thread(self._path.parent.mkdir, mode=0o700, parents=True, exist_ok=True)
            self._database = await self._opened.enter_async_context(Database.open(self._path, MIGRATIONS))
        return self._database

    def _remove(self) -> None:
        for suffix in ("-wal", "-shm", ""):
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)


def _state(connection: sqlite3.Connection) -> State:
    row = connection.execute("SELECT model, dimensions, reached, epoch FROM state").fetchone()
    if row is None:
        raise sqlite3.DatabaseError("its state is missing")
    return State(*row)


def _delete(connection: sqlite3.Connection, condition: str, value: object) -> None:
    if connection.execute(f"DELETE FROM vectors WHERE {condition}", (value,)).rowcount:
        connection.execute(f"UPDATE state SET epoch = {NEW_EPOCH}")


def _read(connection: sqlite3.Connection, condition: str, *values: object) -> tuple[list[int], Vectors]:
    rows = connection.execute(f"SELECT number, vector FROM vectors WHERE {condition}", values).fetchall()
    try:
        vectors = np.frombuffer(b"".join(row[1] for row in rows), "<f4")
        vectors = vectors.reshape(len(rows), _state(connection).dimensions)
    except (TypeError, ValueError) as error:
        raise sqlite3.DatabaseError("a vector has the wrong size") from error
    if not are_usable(vectors):
        raise sqlite3.DatabaseError("a vector is garbled")
    return [row[0] for row in rows], vectors


def are_usable(vectors: Vectors) -> bool:
    """No part of a unit vector is much over 1, and NaN fails the comparison too."""
    return bool((abs(vectors) < 2).all())
