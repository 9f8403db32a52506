"""The passages of the owner's files, with their words and vectors, in one SQLite file."""

import json
import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from guards.models.embedding import Vectors
from memory.documents.passages import Passage
from memory.indexes.disposable import DisposableDatabase
from memory.words import stems

MIGRATIONS = (
    """
    CREATE TABLE files (
        id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, stamp TEXT NOT NULL, awaits_ocr INTEGER NOT NULL,
        problem TEXT NOT NULL
    );
    CREATE TABLE passages (
        number INTEGER PRIMARY KEY, file INTEGER NOT NULL, position INTEGER NOT NULL, place TEXT NOT NULL,
        context TEXT NOT NULL, text TEXT NOT NULL, stems TEXT NOT NULL
    );
    CREATE INDEX in_order ON passages (file, position);
    CREATE VIRTUAL TABLE words USING fts5(stems, content=passages, content_rowid=number, detail=none, tokenize=ascii);
    CREATE TABLE unembedded (number INTEGER PRIMARY KEY);
    CREATE TABLE vectors (number INTEGER PRIMARY KEY, vector BLOB NOT NULL);
    CREATE TABLE signs (serial INTEGER PRIMARY KEY AUTOINCREMENT, number INTEGER NOT NULL UNIQUE, bits BLOB NOT NULL);
    CREATE TABLE state (model TEXT NOT NULL, epoch BLOB NOT NULL);
    INSERT INTO state VALUES ('', randomblob(8));
    CREATE TRIGGER added AFTER INSERT ON passages BEGIN
        INSERT INTO words (rowid, stems) VALUES (new.number, new.stems);
        INSERT INTO unembedded VALUES (new.number);
    END;
    CREATE TRIGGER removed AFTER DELETE ON passages BEGIN
        INSERT INTO words (words, rowid, stems) VALUES ('delete', old.number, old.stems);
        DELETE FROM unembedded WHERE number = old.number;
        DELETE FROM vectors WHERE number = old.number;
        DELETE FROM signs WHERE number = old.number;
        UPDATE state SET epoch = randomblob(8);
    END
    """,
)
LISTED = "(SELECT value FROM json_each(?))"
EMBEDDED = "context || char(10) || text"
TITLE_CHARACTERS = 80


@dataclass(frozen=True)
class Entry:
    stamp: str
    """Changes whenever the file does."""
    awaits_ocr: bool = False
    problem: str = ""
    """Why some or all of it is left out."""


@dataclass(frozen=True)
class Document:
    path: Path
    name: str
    entry: Entry
    passages: Sequence[Passage] = ()


class DocumentStore(DisposableDatabase):
    def __init__(self, path: Path) -> None:
        super().__init__(path, MIGRATIONS)

    async def entries(self, paths: Iterable[Path] | None = None) -> dict[str, Entry]:
        """By path, as text: 50,000 `Path`s take long to make."""

        def work(connection: sqlite3.Connection) -> dict[str, Entry]:
            sql = "SELECT path, stamp, awaits_ocr, problem FROM files"
            rows: Iterable[sqlite3.Row] = (
                connection.execute(sql)
                if paths is None
                else (row for each in paths for row in connection.execute(f"{sql} WHERE path = ?", (bytes(each),)))
            )
            return {os.fsdecode(path): Entry(stamp, bool(ocr), problem) for path, stamp, ocr, problem in rows}

        return await self._run(work)

    async def put(self, documents: Sequence[Document]) -> None:
        def work(connection: sqlite3.Connection) -> None:
            for each in documents:
                _put(connection, each)

        await self._run(work)

    async def remove(self, paths: Collection[str]) -> None:
        """Afterwards their words, and those of any file's earlier versions, are not in the index or its log."""

        def work(connection: sqlite3.Connection) -> None:
            given = [(os.fsencode(each),) for each in paths]
            connection.executemany("DELETE FROM passages WHERE file = (SELECT id FROM files WHERE path = ?)", given)
            connection.executemany("DELETE FROM files WHERE path = ?", given)
            connection.execute("INSERT INTO words (words) VALUES ('optimize')")
            connection.commit()
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

        await self._run(work)

    async def clear(self) -> None:
        async with self._in_use:
            await self._discard()

    async def holding(self, is_wanted: Callable[[str], bool]) -> set[str]:
        """The files whose whole text passes a test."""

        def work(connection: sqlite3.Connection) -> set[str]:
            def text(file: int) -> str:
                rows = connection.execute("SELECT text FROM passages WHERE file = ? ORDER BY position", (file,))
                return "".join(each for (each,) in rows)

            files = connection.execute("SELECT id, path FROM files")
            return {os.fsdecode(path) for file, path in files if is_wanted(text(file))}

        return await self._run(work)

    async def counts(self) -> tuple[int, int, int]:
        """Files with text, their passages, and those that have no vector yet."""
        sql = "SELECT count(DISTINCT file), count(*), (SELECT count(*) FROM unembedded) FROM passages"
        return await self._run(lambda connection: tuple(connection.execute(sql).fetchone()))

    async def use_model(self, model: str) -> None:
        """Another model's vectors don't compare, and are made again."""

        def work(connection: sqlite3.Connection) -> None:
            if connection.execute("SELECT model FROM state").fetchone()[0] != model:
                connection.execute("UPDATE state SET model = ?, epoch = randomblob(8)", (model,))
                connection.execute("INSERT INTO unembedded SELECT number FROM vectors")
                connection.execute("DELETE FROM vectors")
                connection.execute("DELETE FROM signs")

        await self._run(work)

    async def unembedded(self, limit: int) -> dict[int, str]:
        sql = f"SELECT number, {EMBEDDED} FROM unembedded JOIN passages USING (number) ORDER BY number LIMIT ?"
        return await self._run(lambda connection: dict(connection.execute(sql, (limit,)).fetchall()))

    async def add_vectors(self, model: str, texts: dict[int, str], vectors: Vectors) -> None:
        """A passage that was changed or embedded meanwhile is passed over."""

        def work(connection: sqlite3.Connection) -> None:
            sql = f"""DELETE FROM unembedded WHERE number = ?1 AND (SELECT model FROM state) = ?3
                AND (SELECT {EMBEDDED} FROM passages WHERE number = ?1) = ?2"""
            for (number, text), vector in zip(texts.items(), vectors, strict=True):
                if connection.execute(sql, (number, text, model)).rowcount:
                    connection.execute("INSERT INTO vectors VALUES (?, ?)", (number, vector.astype("<f2").tobytes()))
                    connection.execute("INSERT INTO signs VALUES (NULL, ?, ?)", (number, signs_of(vector)))

        await self._run(work)


def signs_of(vector: Vectors) -> bytes:
    """One bit a dimension, in whole words of 64."""
    return np.packbits(np.pad(vector > 0, (0, -len(vector) % 64))).tobytes()


def _put(connection: sqlite3.Connection, document: Document) -> None:
    """A passage that is as it was keeps its vector."""
    entry, path = document.entry, bytes(document.path)
    sql = (
        "INSERT INTO files VALUES (NULL, ?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET stamp=?2, awaits_ocr=?3, problem=?4"
    )
    (file,) = connection.execute(f"{sql} RETURNING id", (path, entry.stamp, entry.awaits_ocr, entry.problem)).fetchone()
    rows = connection.execute("SELECT number, context, text FROM passages WHERE file = ?", (file,)).fetchall()
    old, stale = {(context, text): number for number, context, text in rows}, {row[0] for row in rows}
    for position, (passage, context) in enumerate(zip(document.passages, _contexts(document), strict=True)):
        if number := old.pop((context, passage.text), None):
            stale.remove(number)
            sql = "UPDATE passages SET position = ?, place = ? WHERE number = ?"
            connection.execute(sql, (position, passage.place, number))
        else:
            words = " ".join(stems(f"{context} {passage.text}"))
            values = (file, position, passage.place, context, passage.text, words)
            connection.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?)", values)
    connection.execute(f"DELETE FROM passages WHERE number IN {LISTED}", (json.dumps(list(stale)),))


def _contexts(document: Document) -> list[str]:
    """The file's name, and past its start its title too: a name such as scan_0042.pdf says nothing."""
    lines = (line for each in document.passages[:1] for line in each.text.splitlines())
    title = next((line.strip("# ") for line in lines if line.strip("# ") not in ("", "Page 1")), "")[:TITLE_CHARACTERS]
    return [f"{document.name}\n{title}" if at else document.name for at in range(len(document.passages))]
