"""What the index takes of a file, and which files it may hold."""

import os
from functools import cached_property
from itertools import islice
from pathlib import Path

from guards.errors import JarvisError, Refused
from guards.markup import text_of
from guards.paths import PathGuard, Places
from guards.policy import Policy
from memory.documents.passages import Layout, passages_of
from memory.documents.store import Document, Entry
from tools.documents.reading import PICTURES, SLIDES, UNREAD_SCANS, WORKBOOKS, Abandon, has_ocr
from tools.files.csv_reading import is_table
from tools.files.documents import is_parsed, read_any
from tools.files.survey import CLUTTER

MOST_PASSAGES, MOST_OF_A_TABLE = 3000, 100
DATALESS = 0x40000000
"""macOS's flag on a file that reading would download."""
WEB_PAGES = (".html", ".htm")
NO_DOCUMENT = "is not a document or text, or is text of over 20 MB."
IN_PART = "is long, so only its start is indexed."


class Scope:
    """The allowed folders, less what is blocked or excluded. Nothing, if the policy has reads confirmed."""

    def __init__(self, policy: Policy, guard: PathGuard) -> None:
        self.policy, self.guard = policy, guard
        self.roots = [] if policy.confirmations.read else [*guard.writable_roots, *guard.read_only_roots]

    @cached_property
    def _excluded(self) -> Places:
        return Places(self.policy.not_indexed)

    def excludes(self, path: Path | str) -> bool:
        return not self.roots or self._excluded.hold(path)

    def is_current(self, path: Path, stamp: str) -> bool:
        """Whether what was read of a file may still be shown."""
        is_allowed = any(map(path.is_relative_to, self.roots)) and not self.guard.blocked.hold(path)
        return is_allowed and not self.excludes(path) and stamp_of(path) == stamp

    def is_hidden(self, path: Path) -> bool:
        return any(each.startswith(".") or each in CLUTTER for each in path.relative_to(self._root_of(path)).parts)

    def name_of(self, path: Path) -> str:
        """From its allowed folder on, since the folders above say nothing of a file."""
        root = self._root_of(path)
        return _storable(str(path.relative_to(root if root == self.guard.workspace else root.parent)))

    def _root_of(self, path: Path) -> Path:
        return max(filter(path.is_relative_to, self.roots), key=lambda each: len(each.parts))


def stamp_of(path: Path) -> str:
    try:
        found = os.lstat(path)
    except OSError:
        return ""
    return f"{found.st_size}:{found.st_mtime_ns}:{found.st_ctime_ns}"


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in PICTURES


def document_at(path: Path, scope: Scope, *, scans: bool, abandon: Abandon = None) -> Document:
    """A file that can't be read gives its problem, and no passage."""
    stamp, name = stamp_of(path), scope.name_of(path)
    try:
        if scope.guard.readable(path) != path:
            raise Refused(f"{path.name} has become a link.")
        if getattr(path.stat(), "st_flags", 0) & DATALESS:
            raise Refused(f"{path.name} is only in the cloud. Download it.")
        text = _storable(read_any(path, scans=scans, abandon=abandon))
    except OSError as error:
        return Document(path, name, Entry(stamp, problem=f"can't be read: {error.strerror}."))
    except JarvisError as error:
        is_known = is_parsed(path, scans=True) or isinstance(error, Refused)
        problem = _storable(str(error).removeprefix(f"{path.name} ")) if is_known else NO_DOCUMENT
        return Document(path, name, Entry(stamp, is_picture(path) and not (scans and has_ocr()), problem))
    text = text_of(text, headings=True) if path.suffix.lower() in WEB_PAGES else text
    most = MOST_OF_A_TABLE if is_table(path) else MOST_PASSAGES
    passages = list(islice(passages_of(text.strip(), _layout(path)), most + 1))
    unread = text.rpartition("\n")[2] if path.suffix.lower() == ".pdf" else ""
    if unread.startswith(UNREAD_SCANS):
        entry = Entry(stamp, not (scans and has_ocr()), f"has s{unread[2:-1]}")
    else:
        entry = Entry(stamp, problem=IN_PART * (len(passages) > most))
    return Document(path, name, entry, passages[:most])


def _layout(path: Path) -> Layout:
    if (suffix := path.suffix.lower()) == ".pdf":
        return "pages"
    if suffix in WORKBOOKS | SLIDES:
        return "sheets" if suffix in WORKBOOKS else "slides"
    return "headings" if is_parsed(path, scans=True) or suffix in (".md", ".markdown", *WEB_PAGES) else "lines"


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "")
