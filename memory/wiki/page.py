"""A page of the wiki as the owner left it: statements, and the rest, which is never touched."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches
from functools import cached_property
from itertools import pairwise

from memory.facts.fact import AREAS
from memory.words import exact_words

MOST_COMPARISONS, ALIKE = 40_000, 0.55
BULLET = re.compile(r"[^\S\n]*+(?:[-*+•–]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
STRUCK_OUT = re.compile(r"~~[^~]+~~\.?")
BLOCK = re.compile(
    r"(?P<other>\A---\n.*?\n---[^\n]*\n|[ \t]*<!--.*?(?:-->[^\n]*\n|\Z)|(?P<fence>```|~~~).*?(?:(?P=fence)[^\n]*\n|\Z)"
    rf"|(?!{BULLET.pattern})(?:[^\n]+\n(?:===|---)[=-]*[ \t]*|(?:    |\t)[^\n]*)\n|[ \t]*(?:[#|>!<][^\n]*|[-*_ ]*)\n)"
    rf"|[^\n]*\n(?:(?!{BULLET.pattern}|---|\*\*\*)[ \t]*[^\s#|>`<~!][^\n]*\n)*",
    re.DOTALL,
)


@dataclass(frozen=True)
class Block:
    source: str
    statement: str
    """Empty for a heading, a comment, code or a blank line."""

    @property
    def heading(self) -> str:
        return self.source[3:].strip() if self.source.startswith("## ") else ""

    @cached_property
    def words(self) -> str:
        return words_key(self.statement)


def words_key(statement: str) -> str:
    """The same however an editor wraps, bullets or punctuates it."""
    return " ".join(exact_words(statement))


def without_bold(text: str) -> str:
    return re.sub(r"(?<!\w)\*\*(.+?)\*\*", r"\1", text)


def with_names(blocks: Iterable[Block], known: Callable[[str], bool]) -> list[Block]:
    """Under a person's heading, "Allergic to nuts" is about them."""
    named, name = [], ""
    for block in blocks:
        name = block.heading or name
        is_about_them = name.lower() not in AREAS and set(exact_words(name)).isdisjoint(block.words.split())
        is_new = block.words and not known(block.words)
        named.append(Block(block.source, f"{name}: {block.statement}") if name and is_about_them and is_new else block)
    return named


def blocks_of(page: str, known: Callable[[str], bool]) -> list[Block]:
    blocks = []
    for found in BLOCK.finditer(page if page.endswith("\n") or not page else f"{page}\n"):
        lines = found[0].splitlines(keepends=True)
        if found["other"]:
            blocks.append(Block(found[0], ""))
        elif len(lines) > 1 and not known(_block(found[0]).words) and known(_block(lines[0]).words):
            blocks += [_block(lines[0]), _block("".join(lines[1:]))]  # Typed under a line, without a bullet.
        else:
            blocks.append(_block(found[0]))
    return blocks


def changed_lines(before: Sequence[str], after: Sequence[str], kept: set[str]) -> dict[str, str]:
    """For each new line, the one that it replaces: the likest that is gone, or else one that stood in its place."""
    gone, new = [line for line in before if line not in kept], set(after) - set(before)
    if not 0 < len(gone) * len(new) <= MOST_COMPARISONS:
        return {}
    changes = {line: alike for line in new for alike in get_close_matches(line, gone, 1, ALIKE)}
    unclaimed = set(gone) - set(changes.values())
    for _, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        stood = [line for line in before[start:end] if line in unclaimed]
        changes |= dict(
            zip((line for line in after[new_start:new_end] if line in new - changes.keys()), stood, strict=False)
        )
    return changes


def with_lines(blocks: Iterable[Block], sections: Mapping[str, Sequence[str]]) -> str:
    """Each statement goes at the end of its section. That with no name is the one before the first heading."""
    parts = {"": ""}
    for block in blocks:
        name = block.heading or next(reversed(parts))
        name += " " * len(parts) * bool(block.heading and name in parts)  # A heading may come twice.
        parts[name] = parts.get(name, "") + block.source
    for name, statements in sections.items():
        if name not in parts:
            parts[next(reversed(parts))] += "\n" * (not "".join(parts.values()).endswith("\n\n"))
            parts[name] = f"## {name}\n"
        text, is_last = parts[name].rstrip("\n"), name == next(reversed(parts))
        gap = "\n" if BULLET.match(text.rpartition("\n")[2]) else "\n\n" * bool(text)
        parts[name] = text + gap + "".join(f"- {each}\n" for each in statements) + "\n" * (not is_last)
    return "".join(parts.values())


def without(blocks: Sequence[Block], lines: Collection[str], headings: Collection[str] = ()) -> list[Block]:
    """A heading goes with the last of its lines, since it may be the name that is being forgotten."""
    kept: list[Block] = []
    starts = [at for at, block in enumerate(blocks) if block.heading]
    for start, end in pairwise([0, *starts, len(blocks)]):
        left = [block for block in blocks[start:end] if not block.words or block.words not in lines]
        is_empty = left and left[0].heading and not any(each.source.strip() for each in left[1:])
        kept += [] if is_empty and (len(left) < end - start or left[0].heading in headings) else left
    return kept


def _block(source: str) -> Block:
    bullet = BULLET.match(source)
    text = without_bold(" ".join(source[bullet.end() if bullet else 0 :].split()))
    is_statement = (bullet or len(text.split()) > 2) and not STRUCK_OUT.fullmatch(text)
    return Block(source, text if is_statement else "")
