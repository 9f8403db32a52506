"""The parts of a long piece of work that are done, kept so that a stop or a crash costs one part at most."""

import asyncio
import hashlib
import shutil
from pathlib import Path

from guards.files import write_private


class FinishedParts:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, thread_id: str, question: str) -> str | None:
        path = self._place(thread_id) / _digest(question)
        return path.read_text(encoding="utf-8") if path.exists() else None

    def keep(self, thread_id: str, question: str, answer: str) -> None:
        (place := self._place(thread_id)).mkdir(mode=0o700, parents=True, exist_ok=True)
        write_private(place / _digest(question), answer)

    async def erase(self, thread_id: str | None = None) -> None:
        """Those of one conversation, or of all."""
        await asyncio.to_thread(shutil.rmtree, self._place(thread_id) if thread_id else self._folder, True)

    def _place(self, thread_id: str) -> Path:
        return self._folder / _digest(thread_id)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
