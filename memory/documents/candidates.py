"""The passages worth scoring for a query, gathered with about the same work however many there are."""

import heapq
import json
import math
import os
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from guards.models.embedding import Vectors
from memory.documents.store import LISTED, signs_of
from memory.words import quoted_for_search

MATCHES_READ, SHORTLIST, BY_WORDS, BY_MEANING = 1000, 400, 48, 48
NEIGHBOURS = 30
Within = Collection[int] | None
"""The numbers of the passages to search, if not all."""


@dataclass
class Candidate:
    number: int
    path: Path
    stamp: str
    place: str
    context: str
    text: str
    stems: frozenset[str]
    vector: Vectors | None


class Signs:
    """The sign of each vector's every number, held in memory: 48 bytes a passage, from which the nearest are picked.

    Chroma can't wipe one vector, and would have to be filled again whenever a file changed.
    """

    def __init__(self) -> None:
        self._start(b"", 0)

    def shortlist(self, connection: sqlite3.Connection, vector: Vectors, within: Within) -> list[int]:
        wanted = np.frombuffer(signs_of(vector), np.uint64)
        self._catch_up(connection, len(wanted))
        distances = np.bitwise_count(self._bits ^ wanted[:, None]).sum(axis=0, dtype=np.uint16)
        numbers = self._numbers
        if within is not None:
            is_inside = np.isin(numbers, list(within))
            numbers, distances = numbers[is_inside], distances[is_inside]
        nearest = np.argpartition(distances, SHORTLIST)[:SHORTLIST] if len(numbers) > SHORTLIST else slice(None)
        return list(numbers[nearest].tolist())

    def _start(self, epoch: bytes, width: int) -> None:
        self._epoch, self._serial = epoch, 0
        self._numbers: NDArray[np.int64] = np.empty(0, np.int64)
        self._bits: NDArray[np.uint64] = np.empty((width, 0), np.uint64)

    def _catch_up(self, connection: sqlite3.Connection, width: int) -> None:
        if (epoch := connection.execute("SELECT epoch FROM state").fetchone()[0]) != self._epoch:
            self._start(epoch, width)
        if rows := connection.execute("SELECT * FROM signs WHERE serial > ? ORDER BY 1", (self._serial,)).fetchall():
            new = np.frombuffer(b"".join(row[2] for row in rows), np.uint64).reshape(len(rows), width)
            self._numbers = np.append(self._numbers, [row[1] for row in rows])
            self._bits, self._serial = np.ascontiguousarray(np.hstack([self._bits, new.T])), rows[-1][0]


def numbers_under(connection: sqlite3.Connection, paths: Collection[Path]) -> set[int]:
    """Of these files, and of those in these folders."""
    sql = "SELECT number FROM files JOIN passages ON file = id WHERE path = ? OR (path > ? AND path < ?)"
    spans = ((bytes(each), bytes(each).rstrip(b"/") + b"/", bytes(each).rstrip(b"/") + b"0") for each in paths)
    return {number for span in spans for (number,) in connection.execute(sql, span)}


def by_meaning(connection: sqlite3.Connection, vector: Vectors, shortlist: Sequence[int]) -> list[int]:
    rows = connection.execute(f"SELECT * FROM vectors WHERE number IN {LISTED}", (json.dumps(shortlist),)).fetchall()
    vectors = _vector(b"".join(row[1] for row in rows)).reshape(len(rows), len(vector))
    # Not `@`: BLAS would wake a pool of threads for this small job.
    return [rows[at][0] for at in np.argsort(-np.einsum("ij,j->i", vectors, vector))[:BY_MEANING]]


def by_words(
    connection: sqlite3.Connection, wanted: Collection[str], within: Within
) -> tuple[list[int], dict[str, float], int]:
    """The best, each word's rarity, and how many passages there are. FTS5's own ranking would score every match."""
    first, last = (
        connection.execute(f"SELECT {end}(number) FROM passages").fetchone()[0] or 0 for end in ("min", "max")
    )
    rarity, weights, common = dict[str, float](), defaultdict[int, float](float), []
    for word in wanted:
        matches = _matches(connection, [word], MATCHES_READ)
        is_common = len(matches) == MATCHES_READ
        rarity[word] = math.log(1 + (last + 1 - (min(matches) if is_common else first)) / max(len(matches), 1))
        common += [word] * is_common
        for number in _matches(connection, [word], -1) if is_common and within else matches:
            weights[number] += rarity[word]
    common.sort(key=lambda word: -rarity[word])
    # An old passage may stand out only by holding several common words at once.
    groups = {tuple(common[:size]) for size in (2, 3, len(common)) if 2 <= size <= len(common) and within is None}
    together = [number for group in groups for number in _matches(connection, group, BY_WORDS // 3)]
    inside = weights if within is None else weights.keys() & within
    return [*heapq.nlargest(BY_WORDS, inside, key=weights.__getitem__), *together], rarity, last + 1 - first


def read(connection: sqlite3.Connection, numbers: Collection[int]) -> list[Candidate]:
    rows = connection.execute(
        f"""SELECT number, path, stamp, place, context, text, stems, vector
        FROM passages JOIN files ON file = id LEFT JOIN vectors USING (number) WHERE number IN {LISTED}""",
        (json.dumps(list(numbers)),),
    )
    return [
        Candidate(
            number,
            Path(os.fsdecode(path)),
            stamp,
            place,
            context,
            text,
            frozenset(stems.split()),
            vector and _vector(vector),
        )
        for number, path, stamp, place, context, text, stems, vector in rows
    ]


def widened(connection: sqlite3.Connection, number: int, characters: int) -> tuple[str, bool]:
    """A passage with as many of its neighbours as fit, and whether that is all of its file."""
    sql = """SELECT near.position - own.position, near.text FROM passages AS own JOIN passages AS near USING (file)
        WHERE own.number = ?1 AND near.position BETWEEN own.position - ?2 AND own.position + ?2"""
    texts = dict(connection.execute(sql, (number, NEIGHBOURS)).fetchall())
    text, before, after = texts.get(0, ""), -1, 1
    while after in texts and len(text) + len(texts[after]) <= characters:
        text, after = text + texts[after], after + 1
    while before in texts and len(text) + len(texts[before]) <= characters:
        text, before = texts[before] + text, before - 1
    return text.strip(), before not in texts and after not in texts and max(after, -before) <= NEIGHBOURS


def _matches(connection: sqlite3.Connection, words: Sequence[str], limit: int) -> list[int]:
    sql = "SELECT json_group_array(rowid) FROM (SELECT rowid FROM words(?) ORDER BY rowid DESC LIMIT ?)"
    return list(json.loads(connection.execute(sql, (" ".join(map(quoted_for_search, words)), limit)).fetchone()[0]))


def _vector(data: bytes) -> Vectors:
    return np.frombuffer(data, "<f2").astype(np.float32)
