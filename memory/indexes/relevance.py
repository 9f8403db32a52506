"""How near is near enough. Embedding models differ, so each is measured on the same few sentences."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from guards.models.embedding import Embedder, Vectors

PAIRS = (
    ("When is my interview?", "My job interview is on Tuesday 4 May"),
    ("What medicine do I take?", "I am on blood pressure tablets"),
    ("Which instrument do I play?", "I have played the violin since school"),
    ("What is my pet called?", "Our tortoise is called Shelby"),
    ("Which team do I support?", "I am a Liverpool fan"),
    ("How do I like my tea?", "I drink chai without sugar"),
    ("What laptop have I got?", "I own a ThinkPad X1"),
    ("Where are we going on holiday?", "We booked a trip to Crete"),
    ("What does my uncle do?", "My uncle Ben is a plumber"),
    ("Which flowers do I grow?", "I have roses and tulips in the garden"),
)


@dataclass(frozen=True)
class Scale:
    unrelated: float
    """The cosine that few unrelated sentences pass."""
    related: float
    """That of a typical question and its answer."""

    def of(self, cosine: float) -> float:
        """0 for as near as chance brings it, and 1 for as near as an answer."""
        return (cosine - self.unrelated) / max(self.related - self.unrelated, 0.05)


class Gauge:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._scales: dict[str, Scale] = {}

    async def read(self, text: str) -> tuple[Vectors, Scale]:
        """A query's vector, and the scale to judge its neighbours by."""
        if (identity := await self._embedder.identity()) not in self._scales:
            questions, facts = zip(*PAIRS, strict=True)
            cosines = await self._embedder.embed(questions) @ (await self._embedder.embed_documents(facts)).T
            crossed = cosines[~np.eye(len(PAIRS), dtype=bool)]
            self._scales[identity] = Scale(float(np.percentile(crossed, 95)), float(np.median(cosines.diagonal())))
        return (await self._embedder.embed([text]))[0], self._scales[identity]


def word_scores(wanted: frozenset[str], texts: Sequence[frozenset[str]]) -> list[float]:
    """From 0 to 1, by the stems that each text shares with a query. A rare one counts for more."""
    shared = [wanted & each for each in texts]
    holders = Counter(word for words in shared for word in words)
    rarity = {word: math.log(1 + len(texts) / count) for word, count in holders.items()}
    return weighted_word_scores(shared, rarity, len(texts))


def weighted_word_scores(shared: Sequence[frozenset[str]], rarity: Mapping[str, float], total: int) -> list[float]:
    """The same, for some texts out of a `total`."""
    scores = [sum(rarity[word] for word in words) for words in shared]
    # So that one shared word is not a perfect fit.
    scale = max([*scores, 2 * math.log(2 + total)])
    return [score / scale for score in scores]
