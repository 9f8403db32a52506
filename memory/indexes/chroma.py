"""Chroma, as a copy of the vector file that is quick to search and can be dropped at any time."""

import json
import logging
import shutil
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from langchain_core.embeddings import Embeddings

from guards.models.embedding import Vectors

if TYPE_CHECKING:
    from langchain_chroma import Chroma

PREFIX = "chroma-"
SEAL = "seal.json"

log = logging.getLogger(__name__)


class GivenVectors(Embeddings):
    """Hands Chroma vectors that are already made, so that it never sees a text."""

    def __init__(self) -> None:
        self.waiting: list[list[float]] = []

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        vectors, self.waiting = self.waiting, []
        return vectors

    def embed_query(self, text: str) -> list[float]:
        raise NotImplementedError("Search by vector.")


class ChromaCopy:
    """Every method blocks, and all belong on one thread. A copy serves one epoch of the vector file.

    Damaged files can crash Chroma or make it miss rows in silence. So closing seals the folder with a checksum, and a
    folder whose seal is missing or wrong is never opened.
    """

    def __init__(self, parent: Path) -> None:
        self._parent = parent
        self._epoch = ""
        self._reached = 0
        self._given = GivenVectors()
        self._client: Any = None
        self._store: Chroma | None = None

    def reached(self, epoch: str) -> int:
        """The last number that a search covers, which is 0 until the copy is opened."""
        return self._reached if epoch == self._epoch else 0

    def keep_only(self, epoch: str) -> None:
        if epoch != self._epoch:
            self._release()
            self._epoch = epoch
        for folder in self._parent.glob(f"{PREFIX}*"):
            if folder != self._folder:
                _remove(folder)

    def open(self, epoch: str) -> bool:
        if self._store is None and epoch == self._epoch:
            with self._dropped_on_failure():
                reached = self._break_seal()
                self._connect()
                self._reached = reached
        return self._store is not None

    def add(self, epoch: str, after: int, numbers: Sequence[int], vectors: Vectors) -> bool:
        """False if Chroma failed. Vectors that no longer follow on from what it holds are passed over."""
        if self._store is None or (epoch, after) != (self._epoch, self._reached):
            return True
        with self._dropped_on_failure():
            self._given.waiting = vectors.tolist()
            self._store.add_texts([""] * len(numbers), ids=[str(number) for number in numbers])
            self._reached = numbers[-1]
            self._blank_unused_files()
        return self._store is not None

    def nearest(self, epoch: str, vector: Vectors, limit: int) -> tuple[dict[int, float], int]:
        """Cosines by number, and the last number that the search covered."""
        if self._store is not None and self.reached(epoch):
            with self._dropped_on_failure():
                found = self._store.similarity_search_by_vector_with_relevance_scores(vector.tolist(), limit)
                self._blank_unused_files()
                return {int(str(document.id)): 1 - distance for document, distance in found}, self._reached
        return {}, 0

    def close(self) -> None:
        reached = self._reached
        self._release()
        if reached:
            with suppress(OSError):
                (self._folder / SEAL).write_text(json.dumps({"reached": reached, "checksum": _checksum(self._folder)}))

    @property
    def _folder(self) -> Path:
        return self._parent / f"{PREFIX}{self._epoch}"

    def _break_seal(self) -> int:
        with suppress(OSError, ValueError, TypeError, KeyError):
            seal = json.loads((self._folder / SEAL).read_text())
            (self._folder / SEAL).unlink()
            if seal["checksum"] == _checksum(self._folder):
                return int(seal["reached"])
        _remove(self._folder)
        return 0

    def _connect(self) -> None:
        import chromadb
        from chromadb.config import Settings
        from langchain_chroma import Chroma

        # Whatever is not given is read from the environment and from `.env`, where it could name a server.
        given: dict[str, Any] = {name: field.default for name, field in Settings.model_fields.items()}
        given |= {"_env_file": None, "anonymized_telemetry": False}
        self._client = chromadb.PersistentClient(self._folder, Settings(**given))
        self._store = Chroma(
            "vectors", self._given, client=self._client, collection_configuration={"hnsw": {"space": "cosine"}}
        )

    def _blank_unused_files(self) -> None:
        """Chroma starts its graph's files from uninitialised memory, which may hold anything that was just erased.

        They mean nothing until its first save of the graph, which overwrites them and writes the pickle.
        """
        for path in (*self._folder.glob("*/data_level0.bin"), *self._folder.glob("*/length.bin")):
            if not path.with_name("index_metadata.pickle").exists():
                with path.open("r+b") as file:
                    if (content := file.read()).strip(b"\0"):
                        file.seek(0)
                        file.write(bytes(len(content)))

    def _release(self) -> None:
        client, self._client, self._store, self._reached = self._client, None, None, 0
        if client is not None:
            client.close()

    @contextmanager
    def _dropped_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:  # A panic in Chroma's Rust is no `Exception`.
            log.warning("Chroma failed in %s, and will be filled again: %s", self._parent, error)
            self._release()
            shutil.rmtree(self._folder, ignore_errors=True)


def _checksum(folder: Path) -> int:
    checksum = 0
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                checksum = zlib.crc32(block, checksum)
    return checksum


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
