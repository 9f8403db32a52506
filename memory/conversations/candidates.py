"""The turns worth scoring for a query, gathered with about the same work however many there are."""

import heapq
import json
import math
import re
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from guards.dates.periods import Period
from memory.words import is_unspaced, quoted_for_search, stem

MATCHES_READ = 1000
NEIGHBOURS = 2
READ_CHARACTERS = 1000
LISTED = "(SELECT value FROM json_each(?))"
DURING = "julianday(time) >= julianday(?) AND julianday(time) < julianday(?)"


@dataclass(frozen=True)
class Term:
    word: str
    rarity: float
    matches: frozenset[int]
    unread_below: int
    """A common word's matches are read from the newest back to here. 0 if all were read."""


@dataclass(frozen=True)
class Candidate:
    number: int
    id: str
    thread: str
    time: datetime
    origin: str
    speaker: str
    opening: str
    before: tuple[int, ...]
    after: tuple[int, ...]
    """Its neighbours in the thread, nearest first."""


def holders(term: Term, pool: Iterable[Candidate]) -> list[bool]:
    """Old turns are checked for a common word by its stem, which is near enough and spares a pass over the index."""
    start = "" if is_unspaced(term.word) else r"\b"
    root = re.compile(rf"{start}(?:{re.escape(term.word)}|{re.escape(stem(term.word))})", re.IGNORECASE)
    return [
        turn.number in term.matches or (turn.number < term.unread_below and bool(root.search(turn.opening)))
        for turn in pool
    ]


def speakers_among(connection: sqlite3.Connection, words: Iterable[str]) -> list[str]:
    """The words that are an imported speaker's name or first name."""
    sql = """SELECT 1 FROM turns WHERE speaker >= ?1 COLLATE NOCASE AND speaker < (?1 || '!') COLLATE NOCASE LIMIT 1"""
    return [word for word in words if connection.execute(sql, (word,)).fetchone()]


def numbers_during(connection: sqlite3.Connection, period: Period, limit: int = -1) -> list[int]:
    sql = f"SELECT position FROM turns WHERE {DURING} ORDER BY julianday(time) DESC LIMIT ?"
    return [row[0] for row in connection.execute(sql, (period.start.isoformat(), period.end.isoformat(), limit))]


def look_up(connection: sqlite3.Connection, words: Sequence[str]) -> list[Term]:
    """FTS5's own ranking would score every row that holds a common word, so it is asked only for row numbers."""
    last = connection.execute("SELECT coalesce(max(position), 0) FROM messages").fetchone()[0]
    terms = []
    for word in words:
        matches = (
            _newest_holding(connection, word)
            if is_unspaced(word)
            else _newest_matches(connection, quoted_for_search(word))
        )
        unread_below = matches[-1] if len(matches) == MATCHES_READ else 0
        rarity = math.log(1 + (last - unread_below) / (len(matches) + 0.5))
        terms.append(Term(word, rarity, frozenset(matches), unread_below))
    return terms


def best_by_words(connection: sqlite3.Connection, terms: Sequence[Term], limit: int) -> list[int]:
    matches = {term: set(term.matches) for term in terms}
    common = sorted((term for term in terms if term.unread_below), key=lambda term: -term.rarity)
    # An old turn may stand out only by holding several common words at once.
    for group in {tuple(common[:size]) for size in (2, 3, len(common)) if 2 <= size <= len(common)}:
        together = _newest_matches(connection, " AND ".join(quoted_for_search(term.word) for term in group), limit)
        for term in group:
            matches[term].update(together)
    return _heaviest(matches, limit)


def best_by_words_among(
    connection: sqlite3.Connection, terms: Sequence[Term], numbers: Collection[int], limit: int
) -> list[int]:
    return _heaviest({term: _holding(connection, term, numbers) for term in terms}, limit)


def _holding(connection: sqlite3.Connection, term: Term, numbers: Collection[int]) -> set[int]:
    found = set(term.matches.intersection(numbers))
    if unread := [number for number in numbers if number < term.unread_below]:
        # With `+`, one pass over the range. Without, FTS5 would start a new search for each number.
        sql = f"SELECT rowid FROM turn_words(?) WHERE rowid BETWEEN ? AND ? AND +rowid IN {LISTED}"
        values = (quoted_for_search(term.word), min(unread), max(unread), json.dumps(unread))
        found.update(row[0] for row in connection.execute(sql, values))
    return found


def with_neighbours(
    connection: sqlite3.Connection, numbers: Collection[int], leave_out: Collection[str]
) -> list[Candidate]:
    seeds = _read(connection, numbers, leave_out)
    around = {number for seed in seeds for number in (*seed.before, *seed.after)}
    return seeds + _read(connection, around.difference(numbers), leave_out)


def _read(connection: sqlite3.Connection, numbers: Collection[int], leave_out: Collection[str]) -> list[Candidate]:
    def beside(comparison: str, order: str) -> str:
        return f"""(SELECT json_group_array(position) FROM (
            SELECT position FROM turns WHERE thread_id = turn.thread_id AND position {comparison} turn.position
            ORDER BY position {order} LIMIT {NEIGHBOURS}))"""

    rows = connection.execute(
        f"""SELECT position, id, thread_id, time, origin, coalesce(speaker, ''), substr(text, 1, {READ_CHARACTERS}),
        {beside("<", "DESC")}, {beside(">", "ASC")} FROM turns AS turn WHERE position IN {LISTED}""",
        (json.dumps(list(numbers)),),
    )
    return [
        Candidate(number, id_, thread, moment(time), origin, speaker, opening, _numbers(before), _numbers(after))
        for number, id_, thread, time, origin, speaker, opening, before, after in rows
        if id_ not in leave_out
    ]


def moment(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return time if time.tzinfo else time.astimezone()


def _numbers(listing: str) -> tuple[int, ...]:
    return tuple(json.loads(listing))


def _newest_matches(connection: sqlite3.Connection, expression: str, limit: int | None = None) -> list[int]:
    sql = "SELECT json_group_array(rowid) FROM (SELECT rowid FROM turn_words(?) ORDER BY rowid DESC LIMIT ?)"
    return sorted(_numbers(connection.execute(sql, (expression, limit or MATCHES_READ)).fetchone()[0]), reverse=True)


def _newest_holding(connection: sqlite3.Connection, word: str) -> list[int]:
    sql = "SELECT position FROM turns WHERE instr(text, ?) ORDER BY position DESC LIMIT ?"
    return [row[0] for row in connection.execute(sql, (word, MATCHES_READ))]


def _heaviest(matches: dict[Term, set[int]], limit: int) -> list[int]:
    weights: dict[int, float] = defaultdict(float)
    for term, numbers in matches.items():
        for number in numbers:
            weights[number] += term.rarity
    return heapq.nlargest(limit, weights, key=lambda number: (weights[number], number))
