"""The ledger of facts. It is the truth: the indexes and the wiki are made from it."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any, Literal

from guards.database import Database
from guards.errors import Conflict, NotFound
from memory.facts.fact import Claim, Fact, Topic
from memory.facts.schema import FIND_REWORDINGS
from memory.words import is_unspaced, quoted_for_search

AMONG = "IN (SELECT value FROM json_each(?))"
TIMES = ("said_at", "valid_from", "valid_to", "learned_at", "ended_at")
READ = ("text", "subject", "relation", "value", "topic", "area", "keywords", "valid_from")
MOST_ALIKE = 50
Revision = Literal["true", "ended", "wrong"]


@dataclass(frozen=True)
class Bearing:
    """What a new fact does to others, by their numbers."""

    ends: Mapping[int, datetime] = field(default_factory=dict)
    rivals: Sequence[int] = ()
    ended_by: tuple[int, datetime] | None = None
    """A fact that was said later and learned sooner, with when it took this one's place."""


class Ledger:
    def __init__(self, database: Database, now: Callable[[], datetime]) -> None:
        self._database = database
        self._now = now

    async def add(self, claim: Claim, source: int | None, bearing: Bearing) -> Fact:
        """In one transaction with closing what it replaces. `source` is a position in the transcript."""

        def work(connection: sqlite3.Connection) -> int:
            number = _insert(connection, self._row(claim)).id
            _note_source(connection, number, source)
            self._apply(connection, number, bearing)
            return number

        return await self.numbered(await self._database.run(work))

    async def take_reading(self, fact: Fact, reading: Claim, bearing: Bearing) -> None:
        def work(connection: sqlite3.Connection) -> None:
            change = f"UPDATE facts SET {', '.join(f'{name} = :{name}' for name in READ)} WHERE id = :id"
            connection.execute(change, self._row(reading) | {"id": fact.id})
            self._apply(connection, fact.id, bearing)

        await self._database.run(work)

    async def revise(self, fact: Fact, verdict: Revision) -> list[Fact]:
        """Gives those that changed. A wrong one was true for no time, and what it had ended is true again."""
        if fact.valid_to and verdict == "ended":
            raise Conflict(f"Fact {fact.id} has ended already. `jarvis memory list --all` shows when.")
        reopen = "UPDATE facts SET valid_to = NULL, ended_at = NULL, ended_by = NULL WHERE {} = ? RETURNING id"

        def work(connection: sqlite3.Connection) -> list[int]:
            if verdict == "true":
                return [row[0] for row in connection.execute(reopen.format("id"), (fact.id,)).fetchall()]
            self._end(connection, fact.id, self._now() if verdict == "ended" else fact.valid_from, None)
            if verdict == "wrong" and fact.ended_by and fact.valid_to:  # What ended it ends those before it.
                passed = "UPDATE facts SET valid_to = ?, ended_by = ? WHERE ended_by = ?"
                connection.execute(passed, (fact.valid_to.isoformat(), fact.ended_by, fact.id))
            freed = connection.execute(reopen.format("ended_by"), (fact.id,)).fetchall() if verdict == "wrong" else []
            return [fact.id, *(row[0] for row in freed)]

        return await self.get(await self._database.run(work))

    async def restore(self, claims: Iterable[Claim]) -> int:
        """Add facts as they are, unless the same words are known. Says how many were new."""

        def work(connection: sqlite3.Connection) -> int:
            known = """SELECT 1 FROM facts WHERE (text = :text OR (origin = 'imported' AND quote = :text))
                AND (valid_from = :valid_from OR coalesce(valid_to, :valid_to) IS NULL)"""
            rows = (self._row(claim) for claim in claims)
            added = [_insert(connection, row).id for row in rows if not connection.execute(known, row).fetchone()]
            connection.execute(f"{FIND_REWORDINGS} AND new.id {AMONG}", (_listed(added),))
            return len(added)

        return await self._database.run(work)

    async def repeat(self, fact: Fact, said_at: datetime, source: int | None, bearing: Bearing) -> None:
        def work(connection: sqlite3.Connection) -> None:
            latest = max(fact.said_at, said_at).isoformat()
            connection.execute("UPDATE facts SET said_at = ? WHERE id = ?", (latest, fact.id))
            _note_source(connection, fact.id, source)
            self._apply(connection, fact.id, bearing)

        await self._database.run(work)

    async def close(self, ids: Iterable[int]) -> None:
        change = f"UPDATE facts SET valid_to = ?1, ended_at = ?1 WHERE valid_to IS NULL AND id {AMONG}"
        await self._database.query(change, self._now().isoformat(), _listed(ids))

    async def respell(self, fact: Fact, text: str) -> None:
        await self._database.query("UPDATE facts SET text = ? WHERE id = ?", text, fact.id)

    async def note_rewording(self, fact: int, earlier: Iterable[int]) -> None:
        change = "INSERT OR IGNORE INTO rewordings SELECT ?1, value FROM json_each(?2) WHERE value != ?1"
        await self._database.query(change, fact, _listed(earlier))

    async def with_earlier_wordings(self, facts: Iterable[Fact]) -> list[Fact]:
        history = """WITH RECURSIVE history(id) AS (
            SELECT value FROM json_each(?) UNION SELECT earlier FROM rewordings JOIN history ON fact = id
        ) SELECT id FROM history"""
        return await self._select(f"id IN ({history})", _listed(fact.id for fact in facts))

    async def get(self, ids: Iterable[int]) -> list[Fact]:
        return await self._select(f"id {AMONG}", _listed(ids))

    async def numbered(self, number: int) -> Fact:
        for fact in await self.get([number]):
            return fact
        raise NotFound(f"There is no fact {number}. `jarvis memory list` shows their numbers.")

    async def facts(self, *, closed_too: bool = False) -> list[Fact]:
        """Oldest first."""
        return await self._select("? OR valid_to IS NULL ORDER BY id", closed_too)

    async def changed_since(self, moment: datetime, limit: int) -> list[Fact]:
        """Learned or ended since then, latest first."""
        latest = "julianday(coalesce(ended_at, learned_at))"
        return await self._select(
            f"{latest} >= julianday(?) ORDER BY {latest} DESC, id DESC LIMIT ?", moment.isoformat(), limit
        )

    async def next_unread(self, after: int) -> Fact | None:
        return next(iter(await self._select("relation = '' AND id > ? ORDER BY id LIMIT 1", after)), None)

    async def take_doubt(self, facts: Collection[Fact]) -> list[Fact]:
        """A fact in doubt that one of these is or rivals, and then its rival. Each is given only once."""
        if not (ids := [number for fact in facts if fact.rival for number in (fact.id, fact.rival)]):
            return []
        first = f"SELECT min(id) FROM facts WHERE must_ask AND rival IS NOT NULL AND id {AMONG}"
        taken = f"UPDATE facts SET must_ask = 0 WHERE id = ({first}) RETURNING id, rival"
        rows = await self._database.query(taken, _listed(ids))
        return [await self.numbered(number) for row in rows for number in row]

    async def on_the_matter_of(self, claim: Claim) -> list[Fact]:
        condition = "subject = ? COLLATE NOCASE AND valid_to IS NULL AND (relation = ? OR area = ?) ORDER BY id DESC"
        return await self._select(f"{condition} LIMIT ?", claim.subject, claim.relation, claim.area, MOST_ALIKE)

    async def has_subject(self, *names: str) -> bool:
        return any([await self._select("subject = ? COLLATE NOCASE LIMIT 1", name) for name in names if name])

    async def holding(self, words: Collection[str], limit: int) -> set[int]:
        """The newest facts that have all of the words, and those that have each. None is scored, so it stays quick."""
        groups = {(word,) for word in words} | {tuple(words)}
        return await self._database.run(
            lambda connection: {n for each in groups for n in _holding(connection, each, limit)}
        )

    async def holding_all(self, words: Collection[str]) -> list[int]:
        return await self._database.run(lambda connection: _holding(connection, words, MOST_ALIKE))

    async def counts(self) -> tuple[int, int]:
        """Of current and of closed facts."""
        every, closed = (await self._database.query("SELECT count(*), count(valid_to) FROM facts"))[0]
        return every - closed, closed

    async def newest(self) -> int:
        return int((await self._database.query("SELECT ifnull(max(id), 0) FROM facts"))[0][0])

    async def revision(self) -> int:
        """Of the latest fact to be added or closed. Zero when there are none."""
        return int((await self._database.query("SELECT ifnull(max(revision), 0) FROM revisions"))[0][0])

    async def texts_after(self, number: int, limit: int) -> list[tuple[int, str]]:
        return [(fact.id, fact.text) for fact in await self._select("id > ? ORDER BY id LIMIT ?", number, limit)]

    async def changed_after(self, revision: int, limit: int) -> list[tuple[int, Fact]]:
        changes = "SELECT * FROM revisions JOIN facts ON id = fact WHERE revision > ? ORDER BY revision LIMIT ?"
        return [(row["revision"], _fact(row)) for row in await self._database.query(changes, revision, limit)]

    async def sources(self, ids: Iterable[int]) -> list[int]:
        rows = await self._database.query(f"SELECT position FROM sources WHERE fact {AMONG} ORDER BY 1", _listed(ids))
        return [row[0] for row in rows]

    async def learned_from(self, position: int) -> list[Fact]:
        return await self._select("id IN (SELECT fact FROM sources WHERE position = ?)", position)

    async def learned_only_from(self, positions: Iterable[int]) -> list[Fact]:
        only = f"SELECT fact FROM sources GROUP BY fact HAVING min(position {AMONG})"
        return await self._select(f"origin = 'distilled' AND id IN ({only})", _listed(positions))

    async def note_use(self, facts: Iterable[Fact], request_id: str) -> None:
        change = f"INSERT OR IGNORE INTO uses SELECT id, ? FROM facts WHERE id {AMONG}"
        await self._database.query(change, request_id, _listed(fact.id for fact in facts))

    async def requests_that_used(self, ids: Iterable[int]) -> list[str]:
        rows = await self._database.query(f"SELECT DISTINCT request FROM uses WHERE fact {AMONG}", _listed(ids))
        return [row[0] for row in rows]

    async def used_for(self, request_id: str) -> list[Fact]:
        return await self._select("id IN (SELECT fact FROM uses WHERE request = ?)", request_id)

    async def erase(self, ids: Iterable[int], positions: Iterable[int], unquoted: Iterable[int] = ()) -> None:
        """Erase facts, the ties to erased turns, and the quotes and keywords of the `unquoted` facts, which stay."""

        def work(connection: sqlite3.Connection) -> None:
            connection.execute(f"DELETE FROM facts WHERE id {AMONG}", (_listed(ids),))
            connection.execute(f"DELETE FROM sources WHERE position {AMONG}", (_listed(positions),))
            connection.execute(
                f"UPDATE facts SET quote = '', keywords = relation WHERE id {AMONG}", (_listed(unquoted),)
            )
            connection.execute("INSERT INTO fact_words (fact_words) VALUES ('rebuild')")

        await self._database.run(work)

    async def scrub(self) -> None:
        await self._database.scrub()

    def _row(self, claim: Claim) -> dict[str, Any]:
        row = {each.name: getattr(claim, each.name) for each in fields(Claim)} | {"learned_at": self._now()}
        row |= {name: row[name] and row[name].isoformat() for name in TIMES if name in row}
        return row | {"labels": json.dumps(claim.labels)}

    def _apply(self, connection: sqlite3.Connection, number: int, bearing: Bearing) -> None:
        for ended, moment in bearing.ends.items():
            self._end(connection, ended, moment, number)
        if bearing.ended_by:
            return self._end(connection, number, bearing.ended_by[1], bearing.ended_by[0])
        for rival in bearing.rivals:
            is_earlier = "julianday(said_at) <= (SELECT julianday(said_at) FROM facts WHERE id = ?1)"
            change = f"UPDATE facts SET rival = ?1, must_ask = {is_earlier} AND NOT ?3 WHERE id = ?2 RETURNING must_ask"
            is_asked = connection.execute(change, (number, rival, False)).fetchone()[0]
            connection.execute(change, (rival, number, is_asked)).fetchone()
        return None

    def _end(self, connection: sqlite3.Connection, number: int, moment: datetime, by: int | None) -> None:
        change = "UPDATE facts SET valid_to = ?, ended_at = ?, ended_by = ? WHERE id = ?"
        connection.execute(change, (moment.isoformat(), self._now().isoformat(), by, number))

    async def _select(self, condition: str, *values: object) -> list[Fact]:
        sql = f"SELECT * FROM facts WHERE {condition}"
        return await self._database.run(lambda connection: [_fact(row) for row in connection.execute(sql, values)])


def _insert(connection: sqlite3.Connection, row: dict[str, Any]) -> Fact:
    insert = f"INSERT INTO facts ({', '.join(row)}) VALUES (:{', :'.join(row)}) RETURNING *"
    return _fact(connection.execute(insert, row).fetchone())


def _note_source(connection: sqlite3.Connection, number: int, source: int | None) -> None:
    if source is not None:
        connection.execute("INSERT OR IGNORE INTO sources VALUES (?, ?)", (number, source))


def _holding(connection: sqlite3.Connection, words: Collection[str], limit: int) -> list[int]:
    if any(map(is_unspaced, words)):
        holds = " AND ".join(["instr(lower(text || quote), ?)"] * len(words))
        rows = connection.execute(f"SELECT id FROM facts WHERE {holds} ORDER BY id DESC LIMIT ?", (*words, limit))
        return [row[0] for row in rows]
    search = "SELECT rowid FROM fact_words WHERE fact_words MATCH ? ORDER BY rowid DESC LIMIT ?"
    return (
        [row[0] for row in connection.execute(search, (" ".join(map(quoted_for_search, words)), limit))]
        if words
        else []
    )


def _listed(values: Iterable[int]) -> str:
    return json.dumps(list(values))


def _fact(row: sqlite3.Row) -> Fact:
    values = {each.name: row[each.name] for each in fields(Fact)}
    values |= {name: row[name] and datetime.fromisoformat(row[name]) for name in TIMES}
    values |= {"labels": tuple(json.loads(row["labels"])), "topic": Topic(row["topic"])}
    return Fact(**values)
