"""The ledger of facts. It is the truth: the indexes and the wiki are made from it."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import fields
from datetime import datetime
from typing import Any

from guards.database import Database
from guards.errors import NotFound
from memory.facts import Claim, Fact, Topic
from memory.language.vocabulary import keywords_of
from memory.transcript import WORD_RULES
from memory.words import quoted_for_search

# Format 1 and exports don't say which fact an edit replaced, but it was closed as the edit was made.
FIND_REWORDINGS = """
    INSERT OR IGNORE INTO rewordings SELECT new.id, old.id FROM facts AS new JOIN facts AS old
    WHERE new.origin = 'wiki' AND old.valid_to IS NOT NULL AND old.topic = new.topic AND old.id < new.id AND min(
        abs(julianday(old.valid_to) - julianday(new.said_at)), abs(julianday(old.valid_to) - julianday(new.valid_from))
    ) * 86400 < 1"""
MIGRATIONS = (
    f"""
    CREATE TABLE facts (
        id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT NOT NULL, quote TEXT NOT NULL, subject TEXT NOT NULL,
        relation TEXT NOT NULL, value TEXT NOT NULL, topic TEXT NOT NULL, origin TEXT NOT NULL, said_at TEXT NOT NULL,
        valid_from TEXT NOT NULL, valid_to TEXT, labels TEXT NOT NULL, learned_at TEXT NOT NULL, keywords TEXT NOT NULL
    );
    CREATE INDEX facts_by_text ON facts (text);
    CREATE INDEX facts_by_matter ON facts (subject COLLATE NOCASE, relation);
    CREATE VIRTUAL TABLE fact_words USING fts5(
        text, keywords, content=facts, content_rowid=id, tokenize="{WORD_RULES}"
    );
    CREATE TABLE revisions (revision INTEGER PRIMARY KEY AUTOINCREMENT, fact INTEGER NOT NULL UNIQUE);
    CREATE TABLE sources (fact INTEGER NOT NULL, position INTEGER NOT NULL, PRIMARY KEY (fact, position));
    CREATE TABLE uses (fact INTEGER NOT NULL, request TEXT NOT NULL, PRIMARY KEY (fact, request));
    CREATE TRIGGER added AFTER INSERT ON facts BEGIN
        INSERT INTO fact_words (rowid, text, keywords) VALUES (new.id, new.text, new.keywords);
        INSERT INTO revisions (fact) VALUES (new.id);
    END;
    CREATE TRIGGER closed AFTER UPDATE OF valid_to ON facts BEGIN
        INSERT OR REPLACE INTO revisions (fact) VALUES (new.id);
    END;
    CREATE TRIGGER erased AFTER DELETE ON facts BEGIN
        INSERT INTO fact_words (fact_words, rowid, text, keywords) VALUES ('delete', old.id, old.text, old.keywords);
        DELETE FROM revisions WHERE fact = old.id;
        DELETE FROM sources WHERE fact = old.id;
        DELETE FROM uses WHERE fact = old.id;
    END;
    CREATE TABLE marks (name TEXT PRIMARY KEY, value);
    CREATE TABLE postponed (position INTEGER PRIMARY KEY);
    CREATE TABLE wiki_lines (
        page TEXT NOT NULL, words TEXT NOT NULL, fact INTEGER, owners INTEGER NOT NULL, PRIMARY KEY (page, words)
    );
    CREATE TABLE erasures (id INTEGER PRIMARY KEY, plan TEXT NOT NULL)
    """,
    f"""
    CREATE TABLE rewordings (fact INTEGER NOT NULL, earlier INTEGER NOT NULL, PRIMARY KEY (fact, earlier));
    CREATE TRIGGER respelt AFTER UPDATE OF text ON facts BEGIN
        INSERT INTO fact_words (fact_words, rowid, text, keywords) VALUES ('delete', old.id, old.text, old.keywords);
        INSERT INTO fact_words (rowid, text, keywords) VALUES (new.id, new.text, new.keywords);
        INSERT OR REPLACE INTO revisions (fact) VALUES (new.id);
    END;
    {FIND_REWORDINGS}
    """,
)
AMONG = "IN (SELECT value FROM json_each(?))"
TIMES = ("said_at", "valid_from", "valid_to", "learned_at")
MOST_ALIKE = 50


class Ledger:
    def __init__(self, database: Database, now: Callable[[], datetime]) -> None:
        self._database = database
        self._now = now

    async def add(self, claim: Claim, source: int | None, closing: Mapping[int, datetime]) -> Fact:
        """In one transaction with closing what it replaces. `source` is a position in the transcript."""

        def work(connection: sqlite3.Connection) -> Fact:
            fact = _insert(connection, self._row(claim))
            _settle(connection, fact, source, closing)
            return fact

        return await self._database.run(work)

    async def restore(self, claims: Iterable[Claim]) -> int:
        """Add facts as they are, unless the same words are known. Says how many were new."""

        def work(connection: sqlite3.Connection) -> int:
            known = """SELECT 1 FROM facts WHERE text = :text
                AND (valid_from = :valid_from OR coalesce(valid_to, :valid_to) IS NULL)"""
            rows = (self._row(claim) for claim in claims)
            added = [_insert(connection, row).id for row in rows if not connection.execute(known, row).fetchone()]
            connection.execute(f"{FIND_REWORDINGS} AND new.id {AMONG}", (_listed(added),))
            return len(added)

        return await self._database.run(work)

    async def repeat(self, fact: Fact, said_at: datetime, source: int | None, closing: Mapping[int, datetime]) -> None:
        def work(connection: sqlite3.Connection) -> None:
            latest = max(fact.said_at, said_at).isoformat()
            connection.execute("UPDATE facts SET said_at = ? WHERE id = ?", (latest, fact.id))
            _settle(connection, fact, source, closing)

        await self._database.run(work)

    async def close(self, ids: Iterable[int]) -> None:
        change = f"UPDATE facts SET valid_to = ? WHERE valid_to IS NULL AND id {AMONG}"
        await self._database.query(change, self._now().isoformat(), _listed(ids))

    async def respell(self, fact: Fact, claim: Claim) -> None:
        change = "UPDATE facts SET text = ?, value = ? WHERE id = ?"
        await self._database.query(change, claim.text, claim.value, fact.id)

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

    async def on_the_matter_of(self, claim: Claim) -> list[Fact]:
        condition = "subject = ? COLLATE NOCASE AND relation = ? ORDER BY id DESC LIMIT ?"
        return await self._select(condition, claim.subject, claim.relation, MOST_ALIKE)

    async def holding(self, words: Collection[str], limit: int) -> set[int]:
        """The newest facts that have all of the words, and those that have each. None is scored, so it stays quick."""
        terms = [quoted_for_search(word) for word in words]
        search = "SELECT rowid FROM fact_words WHERE fact_words MATCH ? ORDER BY rowid DESC LIMIT ?"

        def work(connection: sqlite3.Connection) -> set[int]:
            queries = {*terms, " ".join(terms)} - {""}
            return {row[0] for query in queries for row in connection.execute(search, (query, limit))}

        return await self._database.run(work)

    async def counts(self) -> tuple[int, int]:
        """Of current and of closed facts."""
        every, closed = (await self._database.query("SELECT count(*), count(valid_to) FROM facts"))[0]
        return every - closed, closed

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
        """Erase facts, the ties to erased turns, and the quotes of the `unquoted` facts, which stay."""

        def work(connection: sqlite3.Connection) -> None:
            connection.execute(f"DELETE FROM facts WHERE id {AMONG}", (_listed(ids),))
            connection.execute(f"DELETE FROM sources WHERE position {AMONG}", (_listed(positions),))
            connection.execute(f"UPDATE facts SET quote = '' WHERE id {AMONG}", (_listed(unquoted),))
            connection.execute("INSERT INTO fact_words (fact_words) VALUES ('rebuild')")

        await self._database.run(work)

    async def scrub(self) -> None:
        await self._database.scrub()

    def _row(self, claim: Claim) -> dict[str, Any]:
        row = {field.name: getattr(claim, field.name) for field in fields(Claim)} | {"learned_at": self._now()}
        row |= {name: row[name] and row[name].isoformat() for name in TIMES}
        return row | {"labels": json.dumps(claim.labels), "keywords": keywords_of(claim)}

    async def _select(self, condition: str, *values: object) -> list[Fact]:
        sql = f"SELECT * FROM facts WHERE {condition}"
        return await self._database.run(lambda connection: [_fact(row) for row in connection.execute(sql, values)])


def _insert(connection: sqlite3.Connection, row: dict[str, Any]) -> Fact:
    insert = f"INSERT INTO facts ({', '.join(row)}) VALUES (:{', :'.join(row)}) RETURNING *"
    return _fact(connection.execute(insert, row).fetchone())


def _settle(connection: sqlite3.Connection, fact: Fact, source: int | None, closing: Mapping[int, datetime]) -> None:
    if source is not None:
        connection.execute("INSERT OR IGNORE INTO sources VALUES (?, ?)", (fact.id, source))
    ends = [(moment.isoformat(), closed) for closed, moment in closing.items()]
    connection.executemany("UPDATE facts SET valid_to = ? WHERE id = ?", ends)


def _listed(values: Iterable[int]) -> str:
    return json.dumps(list(values))


def _fact(row: sqlite3.Row) -> Fact:
    values = {field.name: row[field.name] for field in fields(Fact)}
    values |= {name: row[name] and datetime.fromisoformat(row[name]) for name in TIMES}
    values |= {"labels": tuple(json.loads(row["labels"])), "topic": Topic(row["topic"])}
    return Fact(**values)
