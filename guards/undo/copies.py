"""Copies of files, stored once each under their SHA-256."""

import hashlib
import os
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from guards.files import replacing

FLUSHED_ONE_BY_ONE = 100
CHUNK_BYTES = 1024**2
REMEMBERED = 200_000


class Item(NamedTuple):
    kind: Literal["file", "folder", "link"]
    content: str = ""
    """A file's hash, which is empty if it can't be read, or a link's target."""
    mode: int = 0
    modified_ns: int = 0

    def matches(self, other: "Item | None") -> bool:
        return other is not None and self[:3] == other[:3]


Items = dict[str, Item]


class Copies:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._hashes: dict[tuple[int, ...], str] = {}

    def keep(self, paths: Iterable[Path]) -> Items:
        """What is at each path now. A file's content is kept."""
        drafts: dict[str, Path] = {}
        items = {str(path): item for path in paths if (item := self._look(path, drafts))}
        # A copy gets its name only once it is safely on the disk. Flushing thousands one by one takes a minute.
        if len(drafts) > FLUSHED_ONE_BY_ONE:
            os.sync()
        else:
            for draft in drafts.values():
                with draft.open("rb") as file:
                    os.fsync(file.fileno())
        for digest, draft in drafts.items():
            draft.replace(self.path_of(digest))
        return items

    def look(self, path: Path) -> Item | None:
        return self.keep([path]).get(str(path))

    def _look(self, path: Path, drafts: dict[str, Path]) -> Item | None:
        try:
            found = path.lstat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        if stat.S_ISLNK(found.st_mode):
            return Item("link", str(path.readlink()))
        if stat.S_ISDIR(found.st_mode):
            return Item("folder", mode=stat.S_IMODE(found.st_mode))
        if not stat.S_ISREG(found.st_mode):
            return None
        if not os.access(path, os.R_OK):
            return Item("file", mode=stat.S_IMODE(found.st_mode))
        # The change time can't be set by a program, so an unchanged one means unchanged content.
        identity = (found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
        if identity not in self._hashes or not self.path_of(self._hashes[identity]).exists():
            if len(self._hashes) > REMEMBERED:
                self._hashes.clear()
            self._hashes[identity] = self._store(path, drafts)
        return Item("file", self._hashes[identity], stat.S_IMODE(found.st_mode), found.st_mtime_ns)

    def restore(self, path: Path, item: Item) -> None:
        """Replaces a file or link that is there, never writing through it."""
        if item.kind == "folder":
            path.mkdir(parents=True, exist_ok=True)
            path.chmod(item.mode)
            return
        with replacing(path) as draft:
            if item.kind == "link":
                draft.symlink_to(item.content)
            else:
                shutil.copyfile(self.path_of(item.content), draft)
                draft.chmod(item.mode)
                os.utime(draft, ns=(item.modified_ns, item.modified_ns))

    def path_of(self, digest: str) -> Path:
        return self._folder / digest

    def drop_all_but(self, wanted: Collection[str]) -> None:
        for copy in self._folder.glob("*"):
            if copy.name not in wanted:
                copy.unlink()

    def _store(self, path: Path, drafts: dict[str, Path]) -> str:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        hashing = hashlib.sha256()
        with path.open("rb") as source, tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as copy:
            while chunk := source.read(CHUNK_BYTES):
                hashing.update(chunk)
                copy.write(chunk)
        if (digest := hashing.hexdigest()) in drafts or self.path_of(digest).exists():
            Path(copy.name).unlink()
        else:
            drafts[digest] = Path(copy.name)
        return digest
