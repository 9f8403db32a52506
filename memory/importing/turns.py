"""What an import holds, and the limits that every kind of source is held to."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from guards.errors import BadInput, TooLarge
from guards.files import decode

MAX_FILE_BYTES = 500_000_000
MAX_TOTAL_BYTES = 1_000_000_000
MAX_TEXT_CHARACTERS = 100_000
MAX_NAME_CHARACTERS = 200


@dataclass(frozen=True)
class Import:
    turns: list[dict[str, Any]]
    """Each has id, thread, time (ISO 8601 with an offset), speaker and text. One from an export may have labels."""
    facts: list[dict[str, Any]]
    """The lines of JARVIS's own export that have a "fact", unchanged."""
    skipped: list[str]
    """A reason for each thing left out."""


class Collector:
    def __init__(self) -> None:
        self.facts: list[dict[str, Any]] = []
        self.skipped: list[str] = []
        self.is_export = False
        self._turns: dict[tuple[str, str], tuple[dict[str, Any], str]] = {}
        self._made_ids: Counter[str] = Counter()
        self._bytes_read = 0

    def result(self) -> Import:
        return Import([turn for turn, _ in self._turns.values()], self.facts, self.skipped)

    def read(self, path: Path) -> str:
        with path.open("rb") as file:
            return self.read_from(file, path.stat().st_size, str(path))

    def read_from(self, file: IO[bytes], stated_size: int, source: str) -> str:
        """A pipe states no size, so the bytes are counted as well."""
        if stated_size > MAX_FILE_BYTES or len(data := file.read(MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
            raise TooLarge(f"{source} is larger than {MAX_FILE_BYTES:,} bytes. Split it.")
        self._bytes_read += len(data)
        if self._bytes_read > MAX_TOTAL_BYTES:
            raise TooLarge(f"With {source}, the import is over {MAX_TOTAL_BYTES:,} bytes. Import it in parts.")
        return decode(data, source)

    def id_from(self, *content: str) -> str:
        """The same at every import, and different for the second "ok" in the same place."""
        digest = short_hash("\0".join(content))
        self._made_ids[digest] += 1
        return digest if self._made_ids[digest] == 1 else f"{digest}-{self._made_ids[digest]}"

    def add(
        self, place: str, *, id: str, thread: str, time: datetime, speaker: str, text: str, labels: Sequence[str] = ()
    ) -> None:
        fields = {"id": id, "thread": thread, "time": time.isoformat(), "speaker": speaker, "text": text}
        # JSON can hold half an emoji, which no store takes.
        turn: dict[str, Any] = {
            name: value.encode(errors="replace").decode().replace("\0", "") for name, value in fields.items()
        }
        for name, value in turn.items():
            most = MAX_TEXT_CHARACTERS if name == "text" else MAX_NAME_CHARACTERS
            if len(value) > most:
                raise TooLarge(f"{place}: the {name} is longer than {most:,} characters. Shorten it.")
        turn |= {"labels": list(labels)} if labels else {}
        earlier, earlier_place = self._turns.setdefault((turn["thread"], turn["id"]), (turn, place))
        if earlier != turn:
            raise BadInput(
                f"{place}: thread '{turn['thread']}' has a different turn with the id '{turn['id']}' "
                f"({earlier_place}). Give each its own id."
            )
        if earlier is not turn:
            self.skipped.append(f"{place}: repeats an earlier turn")


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
