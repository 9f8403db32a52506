"""A bounded look over the folders that may be read."""

import os
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from guards.paths import PathGuard

CLUTTER = frozenset({".git", "node_modules", ".venv", "venv", "__pycache__", ".cache"})
MOST_ENTRIES = 10_000


@dataclass
class Survey:
    files: list[Path] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)
    is_whole: bool = True

    @property
    def paths(self) -> list[Path]:
        return [*self.files, *self.folders]


def survey(guard: PathGuard) -> Survey:
    """The shallowest entries first. Links, and whatever is hidden or blocked, are left out."""
    roots = [
        root
        for root in (guard.here, *guard.writable_roots, *guard.read_only_roots)
        if root and not guard.blocked.hold(root)
    ]
    found, pending = Survey(), deque(dict.fromkeys(roots))
    while pending:
        with suppress(OSError), os.scandir(pending.popleft()) as entries:
            for entry in entries:
                if len(found.files) + len(found.folders) >= MOST_ENTRIES:
                    found.is_whole = False
                    return found
                if entry.name.startswith(".") or entry.name in CLUTTER or guard.blocked.hold(entry.path):
                    continue
                if entry.is_file(follow_symlinks=False):
                    found.files.append(Path(entry.path))
                elif entry.is_dir(follow_symlinks=False) and (folder := Path(entry.path)) not in roots:
                    found.folders.append(folder)
                    pending.append(folder)
    return found


def ending_in(given: str, paths: Iterable[Path]) -> list[Path]:
    ending = f"/{os.path.normpath(given)}".casefold()
    return [path for path in paths if str(path).casefold().endswith(ending)]
