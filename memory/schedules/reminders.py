"""Timers and reminders that are yet to be delivered."""

from dataclasses import dataclass
from datetime import UTC, datetime

from guards.database import Database

MIGRATIONS = ("CREATE TABLE reminders (id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT NOT NULL, due TEXT NOT NULL)",)


@dataclass(frozen=True)
class Reminder:
    id: int
    text: str
    due: datetime


class Reminders:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.last_delivered: Reminder | None = None
        """For a snooze."""

    async def add(self, text: str, due: datetime) -> None:
        await self._database.query("INSERT INTO reminders (text, due) VALUES (?, ?)", text, _stored(due))

    async def all(self) -> list[Reminder]:
        """Soonest first."""
        rows = await self._database.query("SELECT * FROM reminders ORDER BY due")
        return [Reminder(row["id"], row["text"], datetime.fromisoformat(row["due"])) for row in rows]

    async def change(self, reminder: Reminder, text: str, due: datetime) -> None:
        """It is put back if it has been delivered meanwhile."""
        await self._database.query("INSERT OR REPLACE INTO reminders VALUES (?, ?, ?)", reminder.id, text, _stored(due))

    async def remove(self, reminder: Reminder) -> None:
        await self._database.query("DELETE FROM reminders WHERE id = ?", reminder.id)


def _stored(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")
