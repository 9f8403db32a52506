"""A weak model's way to check a folder's files against a table. It reads each file, and code looks for its row."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from guards.errors import JarvisError
from guards.models.messages import human
from memory.words import stems
from nodes.agent.weak.excerpts import ExcerptReader, excerpts_in
from nodes.agent.weak.prompt import Ask, Step, object_of
from persona import structured
from tools.files.columns import Cell
from tools.files.csv_reading import read_table

MOST_FILES = 20
PARTIES = ("from", "to")
WORDS = {"anyOf": [{"type": "string", "maxLength": 60}, {"type": "null"}]}
SCHEMA = object_of(**dict.fromkeys((*PARTIES, "number"), WORDS), total={"type": ["number", "null"]})
Row = Sequence[Cell]


@dataclass(frozen=True)
class Clues:
    """What tells one file from the others."""

    names: Sequence[str]
    words: frozenset[str]
    numbers: frozenset[str]
    total: float | None

    def count_in(self, row: Row) -> int:
        """A sum alone may be anyone's."""
        words = stems(_text(row))
        named = bool(self.words & words) + bool(self.numbers and self.numbers <= words)
        return named and named + any(isinstance(cell, int | float) and abs(cell) == self.total for cell in row)

    @property
    def enough(self) -> int:
        return 2 if self.total else 1


async def matching_step(folder: str, table: str, request: str, read: ExcerptReader, ask: Ask) -> Step:
    """The reply shows each row, so that the owner can check it."""
    try:
        rows = (await asyncio.to_thread(read_table, await read.path_of(table))).rows
    except JarvisError as error:
        return {structured.REPLY: str(error)}
    files = excerpts_in(await read(names := await read.in_folder(folder), request, with_rows=True))
    readings = {name: await ask([file, human(structured.READ_A_FILE)], SCHEMA) for name, file in files.items()}
    clues = _clues({name: each for name, each in readings.items() if each})
    taken = await asyncio.to_thread(_rows_for, clues, rows)
    lists: dict[str, list[str]] = {heading: [] for heading in structured.MATCHES}
    for name, each in clues.items():
        line = f"{' to '.join(each.names)} ({name})" if each.names else name
        if (row := taken.get(name)) is None:
            lists[structured.NO_ROW].append(line)
        else:
            heading = structured.A_ROW if each.count_in(row) >= each.enough else structured.A_NEAR_ROW
            lists[heading].append(f"{line}: {_text(row)}")
    lists[structured.NOT_READ] = [name for name in names if name not in clues]
    parts = ("\n- ".join([heading.format(table=table), *lines]) for heading, lines in lists.items() if lines)
    return {structured.REPLY: "\n\n".join(parts)}


def _clues(readings: Mapping[str, Step]) -> dict[str, Clues]:
    """A word that every file has, such as the owner's own name, is no clue."""
    names = {name: [str(each[key]) for key in PARTIES if each.get(key)] for name, each in readings.items()}
    words = {name: stems(" ".join(each)) for name, each in names.items()}
    numbers = {name: stems(str(each.get("number") or "")) for name, each in readings.items()}
    usual = frozenset.intersection(*(words[name] | numbers[name] for name in readings)) if readings else frozenset()
    return {
        name: Clues(
            [party for party in names[name] if stems(party) - usual],
            words[name] - usual,
            numbers[name] - usual,
            each.get("total"),
        )
        for name, each in readings.items()
    }


def _rows_for(clues: Mapping[str, Clues], rows: Sequence[Row]) -> dict[str, Row]:
    """The best pairs first, and no row twice: one payment doesn't settle two bills."""
    pairs = [(each.count_in(row), name, at) for name, each in clues.items() for at, row in enumerate(rows)]
    taken: dict[str, int] = {}
    for count, name, at in sorted(pairs, key=lambda pair: -pair[0]):
        if count and name not in taken and at not in taken.values():
            taken[name] = at
    return {name: rows[at] for name, at in taken.items()}


def _text(row: Row) -> str:
    return ", ".join(str(cell) for cell in row if cell is not None)
