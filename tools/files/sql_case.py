"""Ignoring case in SQL. By itself, SQLite knows the case of A to Z alone."""

import glob
import sqlite3
from fnmatch import fnmatchcase
from functools import lru_cache

from guards.spelling import folded_text

FOLDED = "FOLDED"
"""A collation, which is much slower than NOCASE."""
WILDCARDS = str.maketrans("%_", "*?")


def fold_every_alphabet(database: sqlite3.Connection) -> None:
    fold = lru_cache(maxsize=100_000)(folded_text)

    def compare(first: str, second: str) -> int:
        first, second = fold(first), fold(second)
        return (first > second) - (first < second)

    def like(pattern: object, text: object) -> bool | None:
        if pattern is None or text is None:
            return None
        return fnmatchcase(fold(str(text)), glob.escape(fold(str(pattern))).translate(WILDCARDS))

    database.create_collation(FOLDED, compare)
    database.create_function("like", 2, like)
    database.create_function("lower", 1, lambda text: None if text is None else str(text).lower())
    database.create_function("upper", 1, lambda text: None if text is None else str(text).upper())
