"""Searching past conversations, by their words and by their meaning."""

import asyncio
import heapq
import json
import sqlite3
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from guards.database import Database
from guards.dates.periods import Period, period_in
from guards.errors import ModelError
from guards.labels import Label, merge
from guards.models.embedding import Embedder, Vectors
from memory.conversations import candidates, ranking
from memory.conversations.candidates import LISTED, Candidate
from memory.conversations.ranking import Query
from memory.indexes.vectors import VectorIndex
from memory.words import content_words, words_of

IMPORTED = "imported/"
OWNER_NAMES = frozenset({"owner", "user", "me", "human"})
ROLE_NAMES = OWNER_NAMES | {"assistant", "system", "tool", "note", "notes"}
CATCH_UP = 16
SEEDS = 30
QUERY_CHARACTERS = 2000
QUERY_WORDS = 32
TURNS_COMPARED = 500
TOLD_LATER = timedelta(days=7)
"""What happened in a period is often told some days after it."""
LEAST_COSINE = 0.2


@dataclass(frozen=True)
class ImportedTurn:
    id: str
    thread: str
    time: datetime
    speaker: str
    text: str
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Turn:
    number: int
    id: str
    thread: str
    time: datetime
    speaker: str
    text: str
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Found:
    hits: list[tuple[Turn, float]]
    """Best first. Scores lie between 0 and 1, and compare only within one search."""
    words_only: bool
    """The embedder was down."""


class TurnTexts:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def texts_after(self, number: int, limit: int) -> list[tuple[int, str]]:
        sql = "SELECT position, text FROM turns WHERE position > ? ORDER BY position LIMIT ?"
        return [(row["position"], row["text"]) for row in await self._database.query(sql, number, limit)]


def _local_time() -> datetime:
    return datetime.now().astimezone()


class Episodes:
    def __init__(
        self,
        database: Database,
        index: VectorIndex,
        embedder: Embedder,
        now: Callable[[], datetime],
        reranker: Path | None,
    ) -> None:
        self.index = index
        self._reranker = reranker
        self._database = database
        self._embedder = embedder
        self._now = now

    @classmethod
    @asynccontextmanager
    async def open(
        cls,
        database: Database,
        folder: Path,
        embedder: Embedder,
        now: Callable[[], datetime] = _local_time,
        reranker: Path | None = None,
    ) -> AsyncIterator["Episodes"]:
        async with VectorIndex.open(folder, TurnTexts(database), embedder) as index:
            yield cls(database, index, embedder, now, reranker)

    async def add_imported(self, turns: Sequence[ImportedTurn]) -> int:
        """How many were new. They are found by their words at once, and by meaning after `index.catch_up()`."""
        sql = """INSERT INTO messages (thread_id, id, text, time, channel, origin, labels, speaker)
            VALUES (?, ?, ?, ?, 'text', ?, ?, ?) ON CONFLICT DO NOTHING"""
        return await self._database.run(lambda connection: connection.executemany(sql, map(_row, turns)).rowcount)

    async def has_differing(self, turns: Sequence[ImportedTurn]) -> bool:
        """Whether any of these shares its thread and id with a stored turn of another text or speaker."""
        sql = "SELECT 1 FROM messages WHERE thread_id = ? AND id = ? AND (text != ? OR speaker != ?)"
        rows = [(IMPORTED + each.thread, each.id, each.text, each.speaker) for each in turns]
        return await self._database.run(lambda connection: any(connection.execute(sql, row).fetchall() for row in rows))

    async def search(
        self, query: str, limit: int, during: Period | None = None, leave_out: Collection[str] = ()
    ) -> Found:
        """`during` is a filter, whereas a date in the query only favours its turns. `leave_out` holds message ids."""
        text, left_out = query[:QUERY_CHARACTERS], frozenset(leave_out)
        if limit < 1 or not words_of(text):
            return Found([], words_only=False)
        asked = await self._database.run(lambda connection: _understand(connection, text, self._now()))
        vector = await self._vector_of(asked)
        seeds = await self._seeds(asked, vector, max(SEEDS, limit) + len(left_out), during)
        pool = await self._database.run(lambda connection: candidates.with_neighbours(connection, seeds, left_out))
        if during:
            pool = [turn for turn in pool if during.start <= turn.time < during.end]
        cosines = {} if vector is None else await self.index.similarities(vector, [turn.number for turn in pool])
        best = await asyncio.to_thread(_best, asked, pool, cosines, limit, self._reranker)
        turns = {turn.number: turn for turn in await self._select(f"position IN {LISTED}", json.dumps(list(best)))}
        return Found([(turns[number], score) for number, score in best.items() if number in turns], vector is None)

    async def after(self, number: int, limit: int) -> list[Turn]:
        return await self._select("position > ? ORDER BY position LIMIT ?", number, limit)

    async def count(self) -> int:
        return int((await self._database.query("SELECT count(*) FROM turns"))[0][0])

    async def _vector_of(self, query: Query) -> Vectors | None:
        try:
            await self.index.catch_up(CATCH_UP)
            vector: Vectors = (await self._embedder.embed([query.in_speakers_words]))[0]
        except ModelError:
            return None
        return vector

    async def _seeds(self, query: Query, vector: Vectors | None, limit: int, during: Period | None) -> set[int]:
        if during:
            return await self._seeds_during(query, vector, limit, during, -1)
        seeds = set(await self._database.run(lambda each: candidates.best_by_words(each, query.terms, limit)))
        if vector is not None:
            seeds.update(_resembling(await self.index.nearest(vector, limit), limit))
        if query.period:
            seeds |= await self._seeds_during(query, vector, limit, query.period, TURNS_COMPARED)
        return seeds

    async def _seeds_during(
        self, query: Query, vector: Vectors | None, limit: int, period: Period, among: int
    ) -> set[int]:
        def by_words(connection: sqlite3.Connection) -> tuple[set[int], list[int]]:
            numbers = set(candidates.numbers_during(connection, period, among))
            return numbers, candidates.best_by_words_among(connection, query.terms, numbers, limit)

        numbers, seeds = await self._database.run(by_words)
        if vector is not None:
            seeds += _resembling(await self._cosines_among(vector, numbers, limit), limit)
        # "What did we talk about yesterday?" resembles nothing that was said then.
        return set(seeds or (heapq.nlargest(limit, numbers) if query.period else ()))

    async def _cosines_among(self, vector: Vectors, numbers: Collection[int], limit: int) -> dict[int, float]:
        """A long period usually holds enough of the nearest turns of all, which spares comparing each of its own."""
        if len(numbers) > TURNS_COMPARED:
            nearest = await self.index.nearest(vector, 10 * limit)
            if len(inside := {number: nearest[number] for number in nearest if number in numbers}) >= limit:
                return inside
        return await self.index.similarities(vector, numbers)

    async def _select(self, condition: str, *values: object) -> list[Turn]:
        return [_turn(row) for row in await self._database.query(f"SELECT * FROM turns WHERE {condition}", *values)]


def _understand(connection: sqlite3.Connection, text: str, now: datetime) -> Query:
    words = content_words(text)[:QUERY_WORDS]
    speakers = candidates.speakers_among(connection, [word for word in words if word not in ROLE_NAMES])
    # Where a speaker's name is in a turn, it is mostly someone else greeting them.
    terms = candidates.look_up(connection, [word for word in words if word not in speakers] or words)
    period = period_in(text, now)
    return Query(text, terms, speakers, period and Period(period.start, period.end + TOLD_LATER))


def _resembling(cosines: Mapping[int, float], limit: int) -> list[int]:
    return [number for number in heapq.nlargest(limit, cosines, cosines.__getitem__) if cosines[number] >= LEAST_COSINE]


def _best(
    query: Query, pool: Sequence[Candidate], cosines: Mapping[int, float], limit: int, reranker: Path | None
) -> dict[int, float]:
    scored = zip(ranking.scores(query, pool, cosines).tolist(), pool, strict=True) if pool else ()
    once: dict[object, tuple[Candidate, float]] = {}
    for score, turn in sorted(scored, key=lambda pair: (-pair[0], -pair[1].time.timestamp(), pair[1].number)):
        once.setdefault((turn.id, turn.time, turn.opening), (turn, score))  # A fork repeats its messages.
    ranked = list(once.values())
    if reranker and ranked:
        ranked = ranking.reranked(query, ranked, pool, reranker)
    return {turn.number: ranking.between_0_and_1(score) for turn, score in ranked[:limit]}


def _row(turn: ImportedTurn) -> tuple[str, ...]:
    own = turn.speaker.strip().casefold() in OWNER_NAMES
    labels = json.dumps(merge([Label.MEMORY], turn.labels, [] if own else [Label.UNTRUSTED]))
    time = turn.time if turn.time.tzinfo else turn.time.astimezone()
    origin = "owner" if own else "model"
    return IMPORTED + turn.thread, turn.id, turn.text, time.isoformat(), origin, labels, turn.speaker


def _turn(row: sqlite3.Row) -> Turn:
    return Turn(
        number=row["position"],
        id=row["id"],
        thread=row["thread_id"].removeprefix(IMPORTED),
        time=candidates.moment(row["time"]),
        speaker=row["speaker"] or ("owner" if row["origin"] == "owner" else "JARVIS"),
        text=row["text"],
        labels=tuple(json.loads(row["labels"])),
    )
