"""Markdown cut into passages that make sense alone."""

import re
import textwrap
from collections.abc import Iterator

PASSAGE_CHARACTERS = 1000
HEADING_CHARACTERS = 200
HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
UNDERLINE = re.compile(r" {0,3}(?:(={3,})|-{3,})\s*")
FENCE = re.compile(r"\s*(```+|~~~+)[^`]*")
BREAKS = ("\n\n", "\n", ". ")


def passages_of(markdown: str) -> Iterator[str]:
    """Each begins with the headings that it stands under."""
    for heading, body in _sections(markdown):
        for piece in _pieces(re.sub(r"\n{3,}", "\n\n", body), PASSAGE_CHARACTERS - len(heading), BREAKS):
            if any(character.isalnum() for character in piece):
                yield f"{heading}\n{piece.strip()}".strip()


def _sections(markdown: str) -> Iterator[tuple[str, str]]:
    headings: dict[int, str] = {}
    body: list[str] = []
    for level, line in _lines(markdown):
        if not level:
            body.append(line)
            continue
        yield from _section(headings, body, is_a_leaf=level <= max(headings, default=0))
        headings, body = {above: text for above, text in headings.items() if above < level} | {level: line}, []
    yield from _section(headings, body, is_a_leaf=True)


def _section(headings: dict[int, str], body: list[str], *, is_a_leaf: bool) -> Iterator[tuple[str, str]]:
    trail = " > ".join(headings.values())
    if any(body):
        yield trail[-HEADING_CHARACTERS:], "\n".join(body)
    elif is_a_leaf:  # A heading may be all there is to a note.
        yield "", trail


def _lines(markdown: str) -> Iterator[tuple[int, str]]:
    """With the level of each heading, and 0 for the rest."""
    lines = [line.rstrip() for line in markdown.split("\n")]
    fence, underlined = "", False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if underlined:
            underlined = False
        elif mark := FENCE.fullmatch(line):
            fence = "" if fence and mark[1].startswith(fence) else fence or mark[1]
            yield 0, line
        elif fence or len(line) > HEADING_CHARACTERS:
            yield 0, line
        elif heading := HEADING.fullmatch(line):
            yield len(heading[1]), re.sub(r"\s#+$", "", heading[2]).strip()
        elif line[:1].isalnum() and (underline := UNDERLINE.fullmatch(following)):
            underlined = True
            yield 1 if underline[1] else 2, line
        else:
            yield 0, line


def _pieces(text: str, room: int, breaks: tuple[str, ...]) -> Iterator[str]:
    """As long as they can be, and cut at the strongest break that there is."""
    if not breaks:
        for start in range(0, len(text), 100 * room):  # textwrap is slow on one huge word.
            yield from textwrap.wrap(text[start : start + 100 * room], room)
        return
    piece = ""
    for part in re.split(f"(?<={re.escape(breaks[0])})", text):
        if len(piece) + len(part) > room:
            yield piece
            piece = ""
        if len(part) > room:
            yield from _pieces(part, room, breaks[1:])
        else:
            piece += part
    yield piece
