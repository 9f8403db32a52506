"""A readable log for each day, made from the transcript."""

import asyncio
import textwrap
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

from guards.files import write_private
from guards.redaction import hide_secrets
from memory.conversations.transcript import Message, Recorded, Transcript
from memory.facts.progress import Progress

MARK = "logged through"
BATCH = 1000


class DayLog:
    def __init__(self, folder: Path, transcript: Transcript, progress: Progress) -> None:
        self._folder = folder
        self._transcript = transcript
        self._progress = progress
        self._writing = asyncio.Lock()

    async def catch_up(self) -> None:
        while new := await self._transcript.conversed_after(await self._progress.mark(MARK) or 0, BATCH):
            await self.rewrite(each.message.time for each in new)
            await self._progress.set_mark(MARK, new[-1].position)
            if len(new) < BATCH:
                return  # Chasing what has come since would never end while clients are busy.

    async def rewrite(self, times: Iterable[str]) -> None:
        """The days of these moments. A message belongs to the day on the clock when it was said."""
        async with self._writing:
            for day in sorted({each[:10] for each in times}):
                await asyncio.to_thread(self._write, day, await self._lines(day))

    async def _lines(self, day: str) -> list[str]:
        midnight = datetime.combine(date.fromisoformat(day), time(), UTC)
        around = await self._transcript.conversed_between(midnight - timedelta(1), midnight + timedelta(2))
        lines, thread_id = [], None
        for first in range(0, len(around), BATCH):
            page = await self._transcript.at(around[first : first + BATCH])
            turns = [each for each in page if each.message.time[:10] == day]
            for turn, entry in zip(turns, await asyncio.to_thread(_entries, turns), strict=True):
                if turn.thread_id != thread_id:
                    lines.append(f"## Conversation {(thread_id := turn.thread_id)[:8]}")
                lines.append(entry)
        return lines

    def _write(self, day: str, lines: list[str]) -> None:
        path = self._folder / f"{day}.md"
        if lines:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            write_private(path, "\n\n".join([f"# {date.fromisoformat(day):%A %d %B %Y}", *lines]) + "\n")
        else:
            path.unlink(missing_ok=True)


def _entries(turns: list[Recorded]) -> list[str]:
    return [_entry(turn.message) for turn in turns]


def _entry(message: Message) -> str:
    speaker = "You" if message.origin == "owner" else "JARVIS"
    return f"- {message.time[11:16]} **{speaker}:** {textwrap.indent(hide_secrets(message.text), '  ').lstrip()}"
