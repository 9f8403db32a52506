"""Finding passages by words and meaning together. It works before everything is embedded, and without the embedder."""

import sqlite3
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from guards.errors import ModelError
from guards.models.embedding import Embedder, Vectors
from memory.documents import candidates
from memory.documents.candidates import Candidate, Signs
from memory.documents.passages import PASSAGE_CHARACTERS
from memory.documents.store import DocumentStore
from memory.indexes.relevance import Gauge, Scale, weighted_word_scores
from memory.indexes.vector_file import are_usable
from memory.words import stems

WORDS_WEIGHT = 0.6
ALL_WORDS = 0.7
"""Added in an explicit search: a name or a number is far in meaning from the passage that holds it."""
MOST_WORDS = 40
SMALL_BACKLOG, EMBEDDED_AT_ONCE = 64, 8
"""A search first embeds a small backlog whole, and of a large one only the passages that are best by words."""


@dataclass(frozen=True)
class Hit:
    path: Path
    place: str
    text: str
    is_whole: bool
    score: float
    """Chance scores about 0, and an answer about 1."""


class DocumentIndex(DocumentStore):
    def __init__(self, path: Path, embedder: Embedder) -> None:
        super().__init__(path)
        self._embedder, self._gauge, self._signs = embedder, Gauge(embedder), Signs()

    async def search(
        self,
        query: str,
        limit: int,
        is_shown: Callable[[Path, str], bool],
        under: Collection[Path] | None = None,
        *,
        is_explicit: bool = False,
    ) -> list[Hit]:
        """Each file's best passage, the best first. `is_shown` is given a file and the stamp that it was read with."""
        wanted = frozenset(sorted(stems(query), key=lambda word: (-len(word), word))[:MOST_WORDS])
        vector, scale = await self._meaning_of(query)

        def gather(connection: sqlite3.Connection) -> tuple[list[Candidate], list[float]]:
            within = None if under is None else candidates.numbers_under(connection, under)
            numbers, rarity, total = candidates.by_words(connection, wanted, within)
            if vector is not None:
                numbers += candidates.by_meaning(connection, vector, self._signs.shortlist(connection, vector, within))
            pool = candidates.read(connection, {*numbers, *sorted(within or ())[:1]})
            return pool, weighted_word_scores([wanted & each.stems for each in pool], rarity, total)

        pool, by_words = await self._run(gather)
        if not pool:
            return []
        scores = {each.number: WORDS_WEIGHT * score for each, score in zip(pool, by_words, strict=True)}
        if vector is not None and scale:
            await self._embed_now(sorted(pool, key=lambda each: -scores[each.number])[:EMBEDDED_AT_ONCE])
            for each in pool:
                scores[each.number] += 0 if each.vector is None else scale.of(float(each.vector @ vector))
        for each in pool if is_explicit and wanted else ():
            if wanted <= each.stems:
                scores[each.number] = max(scores[each.number], 0) + ALL_WORDS

        def best(connection: sqlite3.Connection) -> list[Hit]:
            hits, seen = list[Hit](), set[Path]()
            for each in sorted(pool, key=lambda each: -scores[each.number]):
                if len(hits) < limit and each.path not in seen and is_shown(each.path, each.stamp):
                    text, is_whole = candidates.widened(connection, each.number, PASSAGE_CHARACTERS)
                    hits.append(Hit(each.path, each.place, text, is_whole, scores[each.number]))
                seen.add(each.path)
            return hits

        return await self._run(best)

    async def passages(self, paths: Collection[Path]) -> list[Candidate]:
        return await self._run(
            lambda connection: candidates.read(connection, candidates.numbers_under(connection, paths))
        )

    async def embed_next(self, limit: int) -> bool:
        """False if there was nothing to embed."""
        if texts := await self.unembedded(limit):
            await self.use_model(await self._embedder.identity())
            await self._embed(texts)
        return bool(texts)

    async def _has_passages(self) -> bool:
        return await self._run(lambda connection: bool(connection.execute("SELECT 1 FROM passages").fetchone()))

    async def _meaning_of(self, query: str) -> tuple[Vectors | None, Scale | None]:
        with suppress(ModelError):
            if await self._has_passages():
                await self.use_model(await self._embedder.identity())
                if 0 < len(backlog := await self.unembedded(SMALL_BACKLOG + 1)) <= SMALL_BACKLOG:
                    await self._embed(backlog)
                return await self._gauge.read(query)
        return None, None

    async def _embed_now(self, found: Sequence[Candidate]) -> None:
        if new := [each for each in found if each.vector is None]:
            with suppress(ModelError):
                vectors = await self._embed({each.number: f"{each.context}\n{each.text}" for each in new})
                for each, vector in zip(new, vectors, strict=True):
                    each.vector = vector

    async def _embed(self, texts: dict[int, str]) -> Vectors:
        model, vectors = await self._embedder.identity(), await self._embedder.embed_documents(list(texts.values()))
        if not are_usable(vectors):
            raise ModelError("The embedding model returned unusable vectors. Check MODEL_EMBEDDING.")
        await self.add_vectors(model, texts, vectors)
        return vectors
