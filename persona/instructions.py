"""The owner's standing instructions: a line each, in a file that they can edit too."""

import re
from dataclasses import dataclass
from pathlib import Path

from guards.files import read_text, write_private

PRIVATE = "<!-- private -->"
LONG_COMMENT = re.compile(r"<!--(?:(?!-->|<!--).)*?\n(?:(?!<!--).)*?-->", re.DOTALL)
NOT_AN_INSTRUCTION = re.compile(r"<!--.*?(?:-->|$)|^\s*(?:#.*|[-*+•]\s|\d+[.)]\s)")


@dataclass(frozen=True)
class Instruction:
    text: str
    is_private: bool = False
    """It was spoken, say, and so is kept from cloud models."""


@dataclass(frozen=True)
class Instructions:
    file: Path

    def all(self) -> list[Instruction]:
        lines = LONG_COMMENT.sub("\n", read_text(self.file)).splitlines()
        return [each for each in map(_read, lines) if each.text]

    def add(self, new: Instruction) -> None:
        lines = [line for line in read_text(self.file).splitlines() if _read(line).text != new.text]
        self._write([*lines, f"- {new.text}" + f" {PRIVATE}" * new.is_private])

    def drop(self, old: Instruction) -> None:
        self._write([line for line in read_text(self.file).splitlines() if _read(line) != old])

    def _write(self, lines: list[str]) -> None:
        write_private(self.file, "".join(f"{line}\n" for line in lines))


def _read(line: str) -> Instruction:
    return Instruction(NOT_AN_INSTRUCTION.sub("", line).strip(), PRIVATE in line)
