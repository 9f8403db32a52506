"""The index's files, and whether they can be trusted. For one thread only.

Kuzu can crash on a damaged file, and its word search misses rows after a kill. So a file is opened only if it matches
the seal that a clean stop left beside it. Any other is removed.
"""

import hashlib
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pydantic import BaseModel

from guards.dates.periods import Period
from guards.errors import StoreError
from guards.files import write_private
from memory.facts.fact import Fact
from memory.relations.loading import import_graphiti

if TYPE_CHECKING:
    from memory.relations.graph import Graph

FORMAT = 2
log = logging.getLogger(__name__)


class Lost(StoreError):
    """The index failed, and is now empty."""


class Position(NamedTuple):
    wipes: int
    revision: int


class Seal(BaseModel):
    format: int
    revision: int
    facts: int
    sha256: str


class Store:
    def __init__(self, folder: Path) -> None:
        self._folder, self._file, self._seal = folder, folder / "graph.kuzu", folder / "seal.json"
        self._graph: Graph | None = None
        self._facts = 0
        self.position = Position(0, 0)

    def inspect(self) -> None:
        if seal := self._unbroken_seal():
            self.position, self._facts = self.position._replace(revision=seal.revision), seal.facts
        else:
            self.wipe()

    def save(self, changes: list[tuple[int, Fact]], read_at: Position) -> bool:
        """Declines changes that were read before a wipe, which may hold erased text, or that another call saved."""
        if read_at != self.position or not changes:
            return False
        with self._opened() as graph:
            self._facts += graph.save([fact for _, fact in changes])
        self.position = read_at._replace(revision=changes[-1][0])
        return True

    def search(self, question: str, during: Period | None, limit: int) -> list[int]:
        if not self._facts or limit <= 0:
            return []
        with self._opened() as graph:
            return graph.search(question, during, limit)

    def linked(self, seeds: list[Fact], during: Period | None) -> dict[int, int]:
        if not self._facts:
            return {}
        with self._opened() as graph:
            return graph.linked(seeds, during)

    def count(self) -> int:
        return self._facts

    def wipe(self) -> None:
        self.position, self._facts = Position(self.position.wipes + 1, 0), 0
        with suppress(RuntimeError):
            self._close_graph()
        try:
            shutil.rmtree(self._folder)
        except FileNotFoundError:
            pass
        except OSError as error:
            raise StoreError(f"{self._folder} can't be removed: {error.strerror}. Remove it yourself.") from None

    def close(self) -> None:
        if self._graph:
            with suppress(RuntimeError, OSError):  # Without a seal, the next start rebuilds.
                self._close_graph()
                seal = Seal(format=FORMAT, revision=self.position.revision, facts=self._facts, sha256=self._digest())
                write_private(self._seal, seal.model_dump_json())

    @contextmanager
    def _opened(self) -> Iterator["Graph"]:
        try:
            self._graph = self._graph or self._open_graph()
            yield self._graph
        except (RuntimeError, OSError, ValueError, IndexError, MemoryError) as error:
            # Kuzu's messages can quote a fact, so only their kind goes any further.
            log.warning("The index of relations failed (%s), and will be rebuilt.", type(error).__name__)
            self.wipe()
            raise Lost(f"The index in {self._folder} can't be used. Check the disk's space and permissions.") from None

    def _open_graph(self) -> "Graph":
        if self.position.revision and not self._unbroken_seal():
            raise ValueError("The file has changed since it was inspected.")
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._seal.unlink(missing_ok=True)
        import_graphiti()
        from memory.relations.graph import Graph

        return Graph(self._file)

    def _close_graph(self) -> None:
        graph, self._graph = self._graph, None
        if graph:
            graph.close()

    def _unbroken_seal(self) -> Seal | None:
        try:
            seal = Seal.model_validate_json(self._seal.read_bytes())
            nothing_to_replay = not any(self._folder.glob(f"{self._file.name}.*"))
            return seal if seal.format == FORMAT and nothing_to_replay and seal.sha256 == self._digest() else None
        except (OSError, ValueError):
            return None

    def _digest(self) -> str:
        with self._file.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
