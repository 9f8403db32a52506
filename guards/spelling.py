"""Names on a disk that, like a Mac's, ignores letter case and how accents are encoded."""

import os
import unicodedata
from functools import lru_cache
from pathlib import Path


def folded(path: str | Path) -> str:
    """The same for all that such a disk takes for one name."""
    return folded_text(str(path)).rstrip("/")


def folded_text(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def as_stored(path: Path) -> Path:
    """An absolute path, with each part that exists spelt as its folder lists it. So one file has one path."""
    found = Path(path.anchor)
    for name in path.parts[1:]:
        found /= _stored_name(found, name)
    return found


def is_stored(path: Path) -> bool:
    """Whether it exists in exactly this spelling."""
    return os.path.lexists(path) and path.name in (each.name for each in path.parent.iterdir())


def _stored_name(folder: Path, name: str) -> str:
    others = {name.swapcase(), unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)} - {name}
    if not (any(os.path.lexists(folder / each) for each in others) and os.path.lexists(folder / name)):
        return name
    try:
        found = folder.stat()
        alike = _listing(folder, (found.st_ino, found.st_mtime_ns, found.st_ctime_ns)).get(folded(name), [name])
    except PermissionError:
        return name
    return name if name in alike else alike[0]


@lru_cache(maxsize=64)
def _listing(folder: Path, _version: tuple[int, ...]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for each in folder.iterdir():
        names.setdefault(folded(each.name), []).append(each.name)
    return names
