"""A bounded look over the folders that may be read."""

import os
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from guards.paths import PathGuard

CLUTTER = frozenset({".git", "node_modules", ".venv", "venv", "__pycache__", ".cache"})
MOST_ENTRIES = 10_000


@dataclass
class Survey:
    files: list[Path] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)
    unlisted: list[Path] = field(default_factory=list)
    is_whole: bool = True

    @property
    def paths(self) -> list[Path]:
        return [*self.files, *self.folders]


def survey(guard: PathGuard, most: int = 0, leave_out: Callable[[str], bool] = lambda _: False) -> Survey:
    """The shallowest entries first. Links, and whatever is hidden or blocked, are left out."""

    def is_wanted(path: str) -> bool:
        return not (guard.blocked.hold(path) or leave_out(path))

    roots = [
        root for root in (guard.here, *guard.writable_roots, *guard.read_only_roots) if root and is_wanted(str(root))
    ]
    found, pending = Survey(), deque(dict.fromkeys(roots))
    while pending:
        try:
            with os.scandir(folder := pending.popleft()) as entries:
                for entry in entries:
                    if len(found.files) + len(found.folders) >= (most or MOST_ENTRIES):
                        found.is_whole = False
                        return found
                    if entry.name.startswith(".") or entry.name in CLUTTER or not is_wanted(entry.path):
                        continue
                    if entry.is_file(follow_symlinks=False):
                        found.files.append(folder / entry.name)
                    elif entry.is_dir(follow_symlinks=False) and (inner := folder / entry.name) not in roots:
                        found.folders.append(inner)
                        pending.append(inner)
        except OSError:
            found.unlisted.append(folder)
    return found


def ending_in(given: str, paths: Iterable[Path]) -> list[Path]:
    ending = f"/{os.path.normpath(given)}".casefold()
    return [path for path in paths if str(path).casefold().endswith(ending)]
