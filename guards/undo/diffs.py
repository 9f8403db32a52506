"""Showing the owner what changes."""

import difflib
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from guards.text import Text
from guards.undo.copies import Copies, Item
from guards.undo.journal import Change

MOST_LINES = 200
LARGEST_COMPARED = 300_000


def diff(name: str, old: str, new: str) -> str:
    if max(len(old), len(new)) > LARGEST_COMPARED:
        return f"{name}: {len(old):,} characters become {len(new):,}"
    return "\n".join(difflib.unified_diff(old.splitlines(), new.splitlines(), name, name, lineterm="", n=2))


def fenced(text: str, language: str = "diff", *, whole: bool = False) -> str:
    """A block of Markdown that its text can't break out of."""
    lines = text.splitlines()
    if len(lines) > MOST_LINES and not whole:
        lines[MOST_LINES:] = [f"… and {len(lines) - MOST_LINES:,} more lines"]
    fence = "`" * max((len(run) + 1 for run in re.findall("```+", text)), default=3)
    return "\n".join([fence + language, *lines, fence]) if text else ""


def task_diff(copies: Copies, changes: Sequence[Change], show: Callable[[Path], str]) -> str:
    """One diff, from before a task's first change to after its last."""
    first: dict[str, Item | None] = {}
    last: dict[str, Item | None] = {}
    for change in changes:
        for name in change.before.keys() | change.after.keys():
            first.setdefault(name, change.before.get(name))
            last[name] = change.after.get(name)
    parts = [f"moved {show(Path(old))} to {show(Path(new))}" for each in changes for old, new in each.moves]
    for name in sorted(first):
        old, new, shown = _text(copies, first[name]), _text(copies, last[name]), show(Path(name))
        if last[name] is None:
            parts += [f"removed {shown}"] if first[name] else []
        else:
            parts.append(f"changed {shown}" if old is None or new is None else diff(shown, old, new))
    return fenced("\n".join(filter(None, parts)))


def _text(copies: Copies, item: Item | None) -> str | None:
    if item is None or item.kind != "file":
        return f"link to {item.content}" if item and item.kind == "link" else ""
    if not item.content:
        return None
    path = copies.path_of(item.content)
    read = Text.read(path.read_bytes()) if path.stat().st_size <= LARGEST_COMPARED else None
    return read.text if read else None
