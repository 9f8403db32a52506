"""Which of many tools fit a request, by its words and its meaning."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from guards.errors import ModelError
from guards.models.embedding import Embedder
from memory.indexes.relevance import Gauge, word_scores
from memory.words import stems
from nodes.routing.vectors import VectorCache
from nodes.routing.words import head_and_tail
from tools.mcp.remote import words_in
from tools.tool import Tool

WORDS_WEIGHT, SERVER_WEIGHT = 0.6, 0.5


class ToolRanker:
    def __init__(self, tools: Mapping[str, Tool], embedder: Embedder, cache_file: Path) -> None:
        self._tools, self._embedder, self._gauge = tools, embedder, Gauge(embedder)
        self._cache, self._embedding = VectorCache(embedder, cache_file), asyncio.Lock()

    async def scores(self, query: str, tools: Sequence[Tool]) -> dict[str, float]:
        """Best first. Chance gives about 0, and a good fit about 1."""
        if not tools:
            return {}
        nearness, wanted = await self._nearness(query := head_and_tail(query)), stems(query)
        by_words = await asyncio.to_thread(lambda: word_scores(wanted, [_stems_of(_in_words(each)) for each in tools]))
        scores = {
            tool.name: nearness.get(tool.name, 0)
            + WORDS_WEIGHT * score
            + SERVER_WEIGHT * _is_of_a_named_server(tool, wanted)
            for tool, score in zip(tools, by_words, strict=True)
        }
        return dict(sorted(scores.items(), key=lambda item: -item[1]))

    async def _nearness(self, query: str) -> dict[str, float]:
        """For every tool, so that the cache holds them all. Without the embedding model, words decide."""
        every = [tool for tool in self._tools.values() if not tool.owner_only]
        with suppress(ModelError):
            vector, scale = await self._gauge.read(query)
            async with self._embedding:
                cosines = (
                    await self._cache.vectors(list(map(_in_words, every)), await self._embedder.identity()) @ vector
                )
            return {tool.name: scale.of(float(cosine)) for tool, cosine in zip(every, cosines, strict=True)}
        return {}


def _is_of_a_named_server(tool: Tool, wanted: frozenset[str]) -> bool:
    server, is_remote, _ = tool.name.partition("__")
    return bool(is_remote and _stems_of(_name_in_words(server)) & wanted)


def _in_words(tool: Tool) -> str:
    return f"{_name_in_words(tool.name)}: {tool.description}"


_name_in_words = lru_cache(maxsize=10_000)(words_in)
_stems_of = lru_cache(maxsize=10_000)(stems)
