"""How far learning has got, and whether it is paused."""

import sqlite3
from collections.abc import Callable
from datetime import datetime
from typing import Any

from guards.database import Database
from memory.conversations.transcript import Recorded, Transcript


class Progress:
    def __init__(self, database: Database, transcript: Transcript, now: Callable[[], datetime]) -> None:
        self._database = database
        self._transcript = transcript
        self._now = now

    async def paused_until(self) -> datetime | None:
        until = await self._moment("paused until")
        return until if until and self._now() < until else None

    async def pause(self, until: datetime | None) -> None:
        await self.set_mark("paused until", until.isoformat() if until else None)

    async def last_distilled(self) -> datetime | None:
        return await self._moment("last distilled")

    async def finish_distilling(self) -> None:
        await self.set_mark("last distilled", self._now().isoformat())

    async def undistilled(self, after: int, limit: int) -> list[Recorded]:
        """The owner's turns that are still to be learned from, oldest first, from a position on."""
        through = await self.mark("distilled through") or 0
        again = [row[0] for row in await self._database.query("SELECT * FROM postponed WHERE position > ?", after)]
        return await self._transcript.owners_turns(max(after, through), again, limit)

    async def has_new(self) -> bool:
        """Whether there are turns, or given facts, that no run has tried."""
        unread = "SELECT 1 FROM facts WHERE relation = '' AND id > ? LIMIT 1"
        return bool(
            await self._transcript.owners_turns(await self.mark("distilled through") or 0, (), 1)
            or await self._database.query(unread, await self.mark("read through") or 0)
        )

    async def tried_reading(self, fact: int) -> None:
        await self.set_mark("read through", max(fact, await self.mark("read through") or 0))

    async def learnable(self, position: int) -> list[Recorded]:
        return [each for each in await self._transcript.owners_turns(position - 1, (), 1) if each.position == position]

    async def distilled(self, position: int, *, postponed: bool) -> None:
        def work(connection: sqlite3.Connection) -> None:
            change = (
                "INSERT OR IGNORE INTO postponed VALUES (?)"
                if postponed
                else "DELETE FROM postponed WHERE position = ?"
            )
            connection.execute(change, (position,))
            connection.execute(
                "INSERT INTO marks VALUES ('distilled through', ?1) ON CONFLICT DO UPDATE SET value = max(value, ?1)",
                (position,),
            )

        await self._database.run(work)

    async def mark(self, name: str) -> Any:
        return next(
            (row[0] for row in await self._database.query("SELECT value FROM marks WHERE name = ?", name)), None
        )

    async def set_mark(self, name: str, value: str | int | None) -> None:
        await self._database.query("INSERT OR REPLACE INTO marks VALUES (?, ?)", name, value)

    async def _moment(self, name: str) -> datetime | None:
        stored = await self.mark(name)
        return datetime.fromisoformat(stored) if stored else None
