"""The examples' embeddings, kept in a file so that only the first start pays for them."""

import asyncio
import base64
import hashlib
import json
import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from guards.errors import ModelError
from guards.files import write_private
from guards.models.embedding import Embedder, Vectors
from memory.indexes.vector_file import are_usable

FORMAT_VERSION = 1
BATCH_SIZE = 64

log = logging.getLogger(__name__)


async def embed_checked(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    vectors = np.asarray(await embedder.embed(texts), dtype=np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not are_usable(vectors):
        raise ModelError("The embedding model returned unusable vectors. Check MODEL_EMBEDDING.")
    return vectors


class VectorCache:
    """For one caller at a time. A call that is cancelled or fails keeps its finished batches for the next."""

    def __init__(self, embedder: Embedder, file: Path) -> None:
        self._embedder = embedder
        self._file = file
        self._identity: str | None = None
        self._known: dict[str, Vectors] = {}
        self._unsaved = False

    async def vectors(self, texts: Sequence[str], identity: str) -> Vectors:
        if identity != self._identity:
            self._known = await asyncio.to_thread(_load, self._file, identity)
            self._identity = identity
        await self._embed([text for text in dict.fromkeys(texts) if _digest(text) not in self._known])
        if len({len(vector) for vector in self._known.values()}) > 1:
            self.discard()
            raise ModelError("The embedding model changed the size of its vectors. Try again.")
        self._known = {key: self._known[key] for key in map(_digest, texts)}
        if self._unsaved:
            await asyncio.to_thread(_save, self._file, identity, dict(self._known))
            self._unsaved = False
        return np.stack([self._known[_digest(text)] for text in texts])

    def discard(self) -> None:
        """Embed everything anew next time, whatever the file holds for this embedder."""
        self._known = {}

    async def _embed(self, texts: Sequence[str]) -> None:
        for start in range(0, len(texts), BATCH_SIZE):
            batch = texts[start : start + BATCH_SIZE]
            vectors = await embed_checked(self._embedder, batch)
            self._known.update(zip(map(_digest, batch), vectors, strict=True))
            self._unsaved = True


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()


def _load(file: Path, identity: str) -> dict[str, Vectors]:
    """Nothing, if the file is missing, damaged, or from another version or embedder."""
    try:
        checksum, body = file.read_text(encoding="utf-8").split("\n", 1)
        if checksum != _digest(body):
            return {}
        stored = json.loads(body)
        if (stored["version"], stored["embedder"]) != (FORMAT_VERSION, identity):
            return {}
        return {key: np.frombuffer(base64.b64decode(data), "<f4") for key, data in stored["vectors"].items()}
    except (OSError, ValueError, KeyError):
        return {}


def _save(file: Path, identity: str, known: dict[str, Vectors]) -> None:
    vectors = {key: base64.b64encode(row.astype("<f4").tobytes()).decode() for key, row in known.items()}
    body = json.dumps({"version": FORMAT_VERSION, "embedder": identity, "vectors": vectors})
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_private(file, f"{_digest(body)}\n{body}")
    except OSError as error:
        log.warning("%s can't be written, so the next start will embed the examples again: %s", file, error)
