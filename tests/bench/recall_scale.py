"""How the time of POST /memory/query grows with ten times the facts and turns.

python -m tests.bench.recall_scale

The text is generated, with word frequencies that follow Zipf's law. The embedder is a cheap one in this process, so
the times are JARVIS's own, and no model's constant share flatters the ratio. The score is the worse of the two.
"""

import asyncio
import json
import tempfile
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from statistics import median, quantiles
from unittest.mock import patch

import numpy as np

from guards.models.embedding import OllamaEmbedder
from studio.config.home import Home
from studio.config.telemetry import silence_telemetry
from tests.rig.app import PaperMachine, running_app
from tests.rig.servers import ScriptedOllama

SIZES = {"small": (1_000, 10_000), "large": (10_000, 100_000)}
QUERIES = 200
WARM_UP = 20
BATCH = 1_000
DIMENSIONS = 384
TURNS_A_THREAD = 20
START = datetime(2020, 1, 1, tzinfo=UTC)


class Language:
    def __init__(self):
        self._random = np.random.default_rng(0)
        syllables = ["".join(pair) for pair in product("bdfgklmnprtvz", "aou")]
        self._words = self._random.permutation(["".join(parts) for parts in product(syllables, repeat=3)])[:30_000]
        frequencies = 1 / np.arange(1, len(self._words) + 1)
        self._cumulative = np.cumsum(frequencies / frequencies.sum())
        self._rows = {str(word): row for row, word in enumerate(self._words)}
        self._vectors = self._random.standard_normal((len(self._words), DIMENSIONS), dtype=np.float32)

    def sentence(self, shortest, longest):
        draws = self._random.random(self._random.integers(shortest, longest + 1)) * self._cumulative[-1]
        return " ".join(self._words[np.searchsorted(self._cumulative, draws)])

    async def embed(self, texts):
        rows = [[self._rows.get(word, 0) for word in text.split()] or [0] for text in texts]
        vectors = np.array([self._vectors[each].sum(axis=0) for each in rows])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def turn(language, number):
    return {
        "id": str(number),
        "thread": str(number // TURNS_A_THREAD),
        "time": (START + timedelta(minutes=15 * number)).isoformat(),
        "speaker": "assistant" if number % 2 else "user",
        "text": language.sentence(5, 40),
    }


async def fill(app, language, facts, turns):
    for _ in range(0, facts, BATCH):
        await app.post("/memory/import", facts=[{"fact": language.sentence(5, 10)} for _ in range(BATCH)])
    for start in range(0, turns, BATCH):
        await app.post("/memory/import", turns=[turn(language, number) for number in range(start, start + BATCH)])


async def time_queries(apps, language):
    """Both sizes get each query in turn, so that whatever else the machine does falls on both."""
    milliseconds = defaultdict(list)
    for _ in range(WARM_UP + QUERIES):
        query = language.sentence(3, 8)
        for kind, (size, app) in product(("facts", "turns"), apps.items()):
            began = time.perf_counter()
            await app.post("/memory/query", query=query, top_k=5, kind=kind)
            milliseconds[kind, size].append((time.perf_counter() - began) * 1000)
    return {key: times[WARM_UP:] for key, times in milliseconds.items()}


def report(milliseconds):
    for (kind, size), times in milliseconds.items():
        print(f"{kind}, {size}: median {median(times):.1f} ms, 95th percentile {quantiles(times, n=20)[-1]:.1f} ms")
    ratios = {
        kind: round(median(milliseconds[kind, "large"]) / median(milliseconds[kind, "small"]), 2)
        for kind in ("facts", "turns")
    }
    print(json.dumps({"benchmark": "recall_scale", "score": max(ratios.values()), **ratios}))


async def main():
    silence_telemetry()
    language, apps = Language(), {}
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        ollama = stack.enter_context(ScriptedOllama())
        stack.enter_context(patch.multiple(OllamaEmbedder, embed=language.embed, embed_documents=language.embed))
        for size, (facts, turns) in SIZES.items():
            (home := Home(folder / size)).create()
            settings = {"models": {"host": ollama.url}, "actions": {"workspace": str(folder / "workspace")}}
            settings["memory"] = {"quiet_minutes": 0}
            apps[size] = await stack.enter_async_context(running_app(home, settings, machine=PaperMachine(ollama)))
            began = time.perf_counter()
            await fill(apps[size], language, facts, turns)
            print(f"{size}: {facts:,} facts and {turns:,} turns imported in {time.perf_counter() - began:.0f} s")
        report(await time_queries(apps, language))


if __name__ == "__main__":
    asyncio.run(main())
