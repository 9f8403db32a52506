"""`@path` in the chat: completing one, and turning it into a path that means the same to the daemon."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

MENTION = re.compile(r'(?<!\S)@(?:"([^"]+)"|([^\s"]*[^\s".,;:!?)]))')
BEING_TYPED = re.compile(r'(?<!\S)@(?:"([^"]*)|([^\s"]*))$')
MOST_OFFERED = 200


def completions(typed: str, folders: Sequence[Path]) -> Iterator[tuple[str, int]]:
    """Each with the number of characters that it replaces."""
    if not (found := BEING_TYPED.search(typed)):
        return
    parent, slash, start = (found[1] or found[2] or "").rpartition("/")
    names: set[str] = set()
    for folder in folders:
        with suppress(OSError), os.scandir(folder / os.path.expanduser(parent + slash)) as entries:  # noqa: PTH111
            fitting = (each for each in entries if each.name.casefold().startswith(start.casefold()))
            names |= {each.name + "/" * each.is_dir() for each in fitting if start or not each.name.startswith(".")}
    for name in sorted(filter(str.isprintable, names))[:MOST_OFFERED]:
        path = parent + slash + name
        yield "@" + ('"' + path + '"' * (not name.endswith("/")) if " " in path else path), len(found[0])


def with_paths(text: str, folders: Sequence[Path], agents: Collection[str]) -> str:
    """A mention of something that exists becomes its whole path, or its path in the workspace, which is the last."""

    def path(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        places = (folder / os.path.expanduser(name) for folder in folders)  # noqa: PTH111
        if (not found.start() and name.lower() in agents) or not (place := next(filter(os.path.lexists, places), None)):
            return found[0]
        meant = str(place.relative_to(folders[-1]) if place.is_relative_to(folders[-1]) else place)
        return f'"{meant}"' if " " in meant else meant

    return MENTION.sub(path, text)
