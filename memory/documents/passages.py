"""Cutting a document into passages, each with the place where a reader would find it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

PASSAGE_CHARACTERS, PLACE_CHARACTERS = 700, 80
Layout = Literal["pages", "sheets", "slides", "headings", "lines"]
PAGE = re.compile(r"# (Page \d+)$")
HEADING = re.compile(r"#{1,6} +(\S.*)")
# As much as fits: up to a sentence's end, or else a space, or else anywhere.
PIECE = re.compile(r".{1,N}\Z|.{200,N}(?<=[.!?。।] )|.{200,N}(?<=\s)|.{N}".replace("N", str(PASSAGE_CHARACTERS)), re.S)


@dataclass(frozen=True)
class Passage:
    place: str
    text: str


def passages_of(text: str, layout: Layout) -> Iterator[Passage]:
    """Joined, they are the text again. Only a bare heading runs on into the next one's passage."""
    place, kept, has_body = "", "", False
    for new_place, piece, is_heading in _pieces(text, layout):
        if kept and ((is_heading and has_body) or len(kept) + len(piece) > PASSAGE_CHARACTERS):
            yield Passage(place, kept)
            kept, has_body = "", False
        place = new_place if is_heading or not kept else place
        kept, has_body = kept + piece, has_body or (not is_heading and bool(piece.strip()))
    yield Passage(place, kept)


def _pieces(text: str, layout: Layout) -> Iterator[tuple[str, str, bool]]:
    place, is_code = "", False
    for number, line in enumerate(text.splitlines(keepends=True), start=1):
        is_code ^= layout == "headings" and line.startswith("```")
        found = None if is_code or layout == "lines" else (PAGE if layout == "pages" else HEADING).match(line)
        if found:
            place = _named(found[1].strip()[:PLACE_CHARACTERS], layout)
        elif layout == "lines":
            place = f"line {number}"
        for piece in PIECE.findall(line):
            yield place, piece, bool(found)


def _named(heading: str, layout: Layout) -> str:
    if layout == "pages":
        return heading.lower()
    return {"sheets": "sheet ", "slides": "slide "}.get(layout, "under ") + f'"{heading}"'
