"""Keeping the index of documents current, in the background. All that it has done is in the index, so it can stop."""

import asyncio
import logging
import threading
import time
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from guards.errors import JarvisError, ModelError
from guards.models.lanes import Lanes
from guards.paths import GuardLoader
from memory.documents.index import DocumentIndex
from memory.documents.store import Document
from tools.documents.entries import Scope, document_at, is_picture, stamp_of
from tools.documents.reading import has_ocr
from tools.files.survey import survey

log = logging.getLogger(__name__)

JOB = "index documents"
MOST_ENTRIES, MOST_IN_A_BATCH = 500_000, 100
LOOK_SECONDS, SCAN_EVERY_SECONDS, REST_PER_SECOND_OF_SCAN = 5.0, 30.0, 100
TURN_SECONDS, BATCH_SECONDS, EMBED_BATCH = 20.0, 0.5, 16
"""After a turn, other background work gets one, and the battery is looked at."""


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str


@dataclass(frozen=True)
class Progress:
    folders: list[str]
    excluded: list[str]
    files: int
    files_to_read: int
    passages: int
    passages_to_embed: int
    skipped: list[Skipped]
    """Files of which some or all is left out."""
    problem: str


class Indexer:
    def __init__(self, index: DocumentIndex, load_guard: GuardLoader, policy_file: Path, lanes: Lanes) -> None:
        self._index, self._load_guard, self._policy_file, self._lanes = index, load_guard, policy_file, lanes
        self._unread, self._problem = dict[Path, None](), ""
        self._unlisted, self._is_whole = list[Path](), True
        self._policy_stamp, self._scan_due = "", 0.0
        self._scanning = asyncio.Lock()

    async def run(self) -> None:
        self._policy_stamp = stamp_of(self._policy_file.resolve())
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            try:
                # A revoked folder doesn't wait for the mains, or for a request to end.
                if self._has_policy_changed():
                    self._lanes.withdraw(JOB)
                    await self.scan()
                    self._hurry()
                elif not self._scan_due:
                    self._hurry()
                elif time.monotonic() >= self._scan_due:
                    self._submit()
            except JarvisError as error:
                log.warning("The index of documents could not be updated: %s", error)

    async def scan(self) -> Scope:
        """Removes what has gone or may no longer be held, and lists what is to be read."""
        async with self._scanning:
            began, self._policy_stamp = time.monotonic(), stamp_of(self._policy_file.resolve())
            self._scan_due = began + SCAN_EVERY_SECONDS
            scope, known, can_scan = await self.scope(), await self._index.entries(), has_ocr()

            def compare() -> list[Path]:
                """Takes out of `known` all that is still there."""
                found, unread = survey(scope.guard, MOST_ENTRIES, scope.excludes), []
                self._unlisted, self._is_whole = found.unlisted, found.is_whole
                for path in found.files:
                    entry = known.pop(str(path), None)
                    if not entry or entry.stamp != stamp_of(path) or (entry.awaits_ocr and can_scan):
                        unread.append(path)
                return sorted(unread, key=is_picture)

            self._unread = dict.fromkeys(await asyncio.to_thread(compare))
            if known:
                await self._index.remove(known)
            self._scan_due = max(self._scan_due, began + REST_PER_SECOND_OF_SCAN * (time.monotonic() - began))
            return scope

    async def scope(self) -> Scope:
        return Scope(*await asyncio.to_thread(self._load_guard))

    async def progress(self) -> Progress:
        scope = await self.scan()
        self._submit()
        (files, passages, unembedded), entries = await self._index.counts(), await self._index.entries()
        problems = {path: each.problem for path, each in entries.items() if each.problem}
        problems |= {str(each): "is a folder that is missing, or that I may not list." for each in self._unlisted}
        skipped = [Skipped(scope.guard.show(Path(path)), reason) for path, reason in sorted(problems.items())]
        problem = self._problem * bool(unembedded)
        if not self._is_whole:
            problem = f"Only the first {MOST_ENTRIES:,} files and folders are indexed. Exclude some."
        if not scope.roots:
            problem = "Nothing is indexed, since the policy has reads confirmed."
        folders, excluded = list(map(str, scope.roots)), list(scope.policy.not_indexed)
        return Progress(folders, excluded, files, len(self._unread), passages, unembedded, skipped, problem)

    async def rebuild(self) -> None:
        self._lanes.withdraw(JOB)
        await self._index.clear()
        self._scan_due = 0.0

    async def work(self, seconds: float) -> bool:
        """True if there is more to do. Words come first, being quick, and photos last."""
        deadline = time.monotonic() + seconds
        is_due = time.monotonic() >= self._scan_due or self._has_policy_changed()
        scope = await (self.scan() if is_due else self.scope())
        while time.monotonic() < deadline and not self._has_policy_changed():
            are_photos_next = not self._unread or is_picture(next(iter(self._unread)))
            if are_photos_next and await self._embed_some():
                continue
            if not self._unread:
                return False
            await self._read_some(scope)
        return True

    def _has_policy_changed(self) -> bool:
        return self._policy_stamp != stamp_of(self._policy_file.resolve())

    def _submit(self) -> None:
        if not self._lanes.has(JOB):
            self._lanes.submit(JOB, self._take_a_turn)

    def _hurry(self) -> None:
        """A question about a new folder may come at once, and warming a slow model takes minutes."""
        if not self._lanes.has(JOB):
            self._lanes.submit_first(JOB, self._take_a_turn)

    async def _take_a_turn(self) -> None:
        if await self.work(TURN_SECONDS):
            self._lanes.submit(JOB, self._take_a_turn)

    async def _embed_some(self) -> bool:
        try:
            self._problem = ""
            return await self._index.embed_next(EMBED_BATCH)
        except ModelError as error:
            self._problem = f"Only words are searched for now. {error}"
            return False

    async def _read_some(self, scope: Scope) -> None:
        next_up, abandon = list(islice(self._unread, MOST_IN_A_BATCH)), threading.Event()

        def read() -> list[Document]:
            deadline, documents = time.monotonic() + BATCH_SECONDS, []
            for path in next_up:
                documents.append(document_at(path, scope, scans=True, abandon=abandon))
                if abandon.is_set() or time.monotonic() > deadline:
                    break
            return documents

        try:
            documents = await asyncio.to_thread(read)
        finally:
            abandon.set()  # A request has come, and a scanned page would take a core from it.
        # A scan may have come between, and ruled some out.
        await self._index.put([each for each in documents if each.path in self._unread])
        for each in documents:
            self._unread.pop(each.path, None)
