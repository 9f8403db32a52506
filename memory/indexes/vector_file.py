"""Vectors by number in a SQLite file, from which Chroma is filled without the embedder."""

import json
import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from guards.models.embedding import Vectors
from memory.indexes.disposable import DisposableDatabase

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


@dataclass(frozen=True)
class State:
    model: str
    dimensions: int
    reached: int
    """Every text up to this number has been dealt with."""
    epoch: str
    """Changes whenever a vector is removed, which makes any copy of the vectors stale."""


class VectorFile(DisposableDatabase):
    def __init__(self, path: Path) -> None:
        super().__init__(path, MIGRATIONS)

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
