"""A page of the wiki as the owner left it: statements, and the rest, which is never touched."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches

from memory.words import exact_words

MOST_COMPARISONS, ALIKE = 40_000, 0.55
BULLET = re.compile(r"[^\S\n]*+(?:[-*+•–]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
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
    def words(self) -> str:
        return words_key(self.statement)


def words_key(statement: str) -> str:
    """The same however an editor wraps, bullets or punctuates it."""
    return " ".join(exact_words(statement))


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


def with_lines(blocks: Iterable[Block], statements: Iterable[str]) -> str:
    page, added = "".join(block.source for block in blocks), "".join(f"- {each}\n" for each in statements)
    in_a_list = page.endswith("\n\n") or BULLET.match(page.rstrip("\n").rpartition("\n")[2])
    return page + ("" if in_a_list or not added else "\n") + added


def _block(source: str) -> Block:
    bullet = BULLET.match(source)
    words = source[bullet.end() if bullet else 0 :].replace("**", "").split()
    return Block(source, " ".join(words) if bullet or len(words) > 2 else "")
