"""Which passages of the owner's files fit a request. What was read is kept in memory, and never on disk."""

import asyncio
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from guards.errors import JarvisError, ModelError
from guards.models.embedding import Embedder, Vectors
from guards.paths import PathGuard
from memory.indexes.relevance import Gauge, word_scores
from memory.words import stems
from tools.files.documents import is_parsed, read_any
from tools.files.tables import is_table

PASSAGE_CHARACTERS, MOST_PASSAGES = 700, 8
MOST_FILES, LARGEST_FILE = 1000, 300_000
READING_SECONDS = 0.5
MOST_EMBEDDED = 64
WORDS_WEIGHT = 0.6
NEAR_ENOUGH, PLAINLY_NEAR = 0.4, 0.7


@dataclass(eq=False)
class Excerpt:
    path: Path
    name: str
    text: str
    is_whole: bool
    words: frozenset[str]
    vector: Vectors | None = None


class FileRanker:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder, self._gauge = embedder, Gauge(embedder)
        self._known: dict[Path, tuple[object, list[Excerpt]]] = {}
        self._identity = ""
        self._ranking = asyncio.Lock()

    async def best(
        self, query: str, files: Sequence[Path], named: Collection[Path], guard: PathGuard
    ) -> list[tuple[Excerpt, float]]:
        """Each file's best passage, the best first. Chance scores about 0, and an answer about 1."""
        async with self._ranking:
            wanted = stems(query)
            excerpts = await asyncio.to_thread(self._read, files, named, wanted, guard)
            by_words = zip(excerpts, word_scores(wanted, [each.words for each in excerpts]), strict=True)
            likely = sorted(by_words, key=lambda pair: (pair[0].path not in named, -pair[1]))[:MOST_EMBEDDED]
            nearness = await self._nearness(query, [each for each, _ in likely])
        scored = [(each, near + WORDS_WEIGHT * score) for (each, score), near in zip(likely, nearness, strict=True)]
        best: dict[Path, tuple[Excerpt, float]] = {}
        for each, score in sorted(scored, key=lambda pair: -pair[1]):
            best.setdefault(each.path, (each, score))
        return list(best.values())

    def _read(
        self, files: Sequence[Path], named: Collection[Path], wanted: frozenset[str], guard: PathGuard
    ) -> list[Excerpt]:
        """Files whose names fit go first. What there is no time for is read for a later request."""
        fitting = {path for path in files if any(word in str(path).casefold() for word in wanted)}
        deadline, known = time.monotonic() + READING_SECONDS, {}
        for path in sorted(files, key=lambda path: (path not in named, path not in fitting))[:MOST_FILES]:
            is_worth_it = path in fitting or not is_parsed(path)
            with suppress(OSError):
                found = path.stat()
                stamp = (found.st_mtime_ns, found.st_ctime_ns, found.st_size)
                if path in self._known and self._known[path][0] == stamp:
                    known[path] = self._known[path]
                elif time.monotonic() < deadline and found.st_size <= LARGEST_FILE and is_worth_it:
                    known[path] = stamp, _excerpts_of(path, guard.show(path))
        self._known = known
        return [each for _, excerpts in known.values() for each in excerpts]

    async def _nearness(self, query: str, excerpts: Sequence[Excerpt]) -> list[float]:
        """Without the embedding model, words decide."""
        if not excerpts:
            return []
        with suppress(ModelError):
            if (identity := await self._embedder.identity()) != self._identity:
                self._identity = identity
                for each in (each for _, known in self._known.values() for each in known):
                    each.vector = None
            if new := [each for each in excerpts if each.vector is None]:
                vectors = await self._embedder.embed_documents([f"{each.name}\n{each.text}" for each in new])
                for each, row in zip(new, vectors, strict=True):
                    each.vector = row
            vector, scale = await self._gauge.read(query)
            return [scale.of(float(cosine)) for cosine in np.array([each.vector for each in excerpts]) @ vector]
        return [0.0] * len(excerpts)


def best_passage(query: str, path: Path, name: str) -> Excerpt | None:
    """By words alone."""
    with suppress(OSError):
        if path.stat().st_size <= LARGEST_FILE and (excerpts := _excerpts_of(path, name)):
            return excerpts[int(np.argmax(word_scores(stems(query), [each.words for each in excerpts])))]
    return None


def _excerpts_of(path: Path, name: str) -> list[Excerpt]:
    try:
        text = read_any(path).strip()
    except JarvisError:
        return []
    most = 1 if is_table(path) else MOST_PASSAGES
    parts, rest = list[str](), text
    while len(parts) < most and (rest or not parts):
        end = len(rest) if len(rest) <= PASSAGE_CHARACTERS else rest.rfind("\n", 0, PASSAGE_CHARACTERS) + 1
        parts.append(rest[: end or PASSAGE_CHARACTERS].strip())
        rest = rest[end or PASSAGE_CHARACTERS :]
    return [Excerpt(path, name, part, part == text, stems(f"{name} {part}")) for part in parts]
