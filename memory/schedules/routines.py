"""Requests that run on a schedule, and the runs that nobody is watching."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from guards.database import Database

ROUTINE = "routine-"
"""How the id of a routine's conversation begins."""
MIGRATIONS = (
    """
    CREATE TABLE routines (
        id INTEGER PRIMARY KEY AUTOINCREMENT, request TEXT NOT NULL, schedule TEXT NOT NULL, rule TEXT NOT NULL,
        labels TEXT NOT NULL, due TEXT NOT NULL
    );
    CREATE TABLE unattended (thread_id TEXT PRIMARY KEY, finished INTEGER NOT NULL, problem TEXT NOT NULL)
    """,
    # In the first format, a routine only reminded if its request began "remind me" or "wake me", with or without "up".
    """
    ALTER TABLE routines ADD COLUMN reminder TEXT;
    UPDATE routines SET reminder = substr(request, instr(lower(request), ' me') + 3)
        WHERE lower(request) || ' ' GLOB 'remind me[^a-z0-9_]*' OR lower(request) || ' ' GLOB 'wake me[^a-z0-9_]*';
    UPDATE routines SET reminder = substr(reminder, 4) WHERE lower(reminder) || ' ' GLOB ' up[^a-z0-9_]*';
    UPDATE routines SET reminder = trim(reminder);
    UPDATE routines SET reminder = substr(reminder, 4) WHERE reminder GLOB 'to *';
    UPDATE routines SET reminder = 'Alarm' WHERE reminder = ''
    """,
    """
    ALTER TABLE routines ADD COLUMN paused INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE routines ADD COLUMN run_now INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE routines ADD COLUMN is_put_off INTEGER NOT NULL DEFAULT 0
    """,
    "ALTER TABLE routines ADD COLUMN watch TEXT",
)


@dataclass(frozen=True)
class Routine:
    id: int
    request: str
    schedule: str
    """In words."""
    rule: str
    """The same in iCalendar's terms, by the wall clock: an RRULE a line, after a DTSTART if it needs one."""
    labels: list[str]
    due: datetime
    reminder: str | None = None
    """If it only reminds, the words to show. Its request is then never run."""
    paused: bool = False
    run_now: bool = False
    is_put_off: bool = False
    """The owner moved `due` past the rule's next time."""
    watch: str | None = None
    """If it only looks for mail, what for and how far it has looked, as JSON. Its request is then never run."""


class Routines:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(
        self,
        request: str,
        schedule: str,
        rule: str,
        labels: Sequence[str],
        due: datetime,
        reminder: str | None = None,
        watch: str | None = None,
    ) -> None:
        values = (request, schedule, rule, json.dumps(labels), due.isoformat(), reminder, watch)
        await self._database.query("INSERT INTO routines VALUES (NULL, ?, ?, ?, ?, ?, ?, 0, 0, 0, ?)", *values)

    async def add_reminder(self, words: str, schedule: str, rule: str, labels: Sequence[str], due: datetime) -> None:
        await self.add(reminding(words)["request"], schedule, rule, labels, due, words)

    async def all(self) -> list[Routine]:
        rows = await self._database.query("SELECT * FROM routines ORDER BY id")
        return [
            Routine(
                row["id"],
                row["request"],
                row["schedule"],
                row["rule"],
                json.loads(row["labels"]),
                datetime.fromisoformat(row["due"]),
                row["reminder"],
                **{name: bool(row[name]) for name in ("paused", "run_now", "is_put_off")},
                watch=row["watch"],
            )
            for row in rows
        ]

    async def update(self, routine: Routine, **changes: str | bool | datetime | list[str] | None) -> None:
        values = map(_stored, changes.values())
        columns = ", ".join(f"{name} = ?" for name in changes)
        await self._database.query(f"UPDATE routines SET {columns} WHERE id = ?", *values, routine.id)

    async def remove(self, routine: Routine) -> None:
        await self._database.query("DELETE FROM routines WHERE id = ?", routine.id)

    async def begin(self, thread_id: str) -> None:
        """A run that is to be finished after a crash."""
        await self._database.query("INSERT OR REPLACE INTO unattended VALUES (?, 0, '')", thread_id)

    async def finish(self, thread_id: str, problem: str) -> None:
        """Its outcome now waits for the owner. The words of that are in the transcript."""
        await self._database.query("INSERT OR REPLACE INTO unattended VALUES (?, 1, ?)", thread_id, problem)

    async def runs(self, *, finished: bool) -> dict[str, str]:
        """Each one's conversation, and what went wrong."""
        rows = await self._database.query("SELECT * FROM unattended WHERE finished = ? ORDER BY rowid", finished)
        return {row["thread_id"]: row["problem"] for row in rows}

    async def dismiss(self, thread_id: str) -> None:
        await self._database.query("DELETE FROM unattended WHERE thread_id = ?", thread_id)


def reminding(words: str) -> dict[str, Any]:
    """The fields of a routine that only shows these words."""
    return {"request": f"Remind me: {words}", "reminder": words}


def requesting(words: str) -> dict[str, Any]:
    """The fields of a routine that runs these words."""
    return {"request": words, "reminder": None, "watch": None}


def _stored(value: object) -> object:
    return value.isoformat() if isinstance(value, datetime) else json.dumps(value) if isinstance(value, list) else value
