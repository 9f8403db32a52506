"""Two measures of how like each example a request is. Both give 1 for the same text, 0 for a stranger."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from guards.models.embedding import Vectors
from nodes.routing.words import tokenise

FRAGMENT_CHARS = 4
FRAGMENT_WEIGHT = 0.5
PAIR_WEIGHT = 0.6
TINY = 1e-6
NOWHERE = slice(0, 0)


def _features(text: str) -> dict[str, float]:
    """Words, pairs of words, and fragments, which carry over inflections and Hinglish's free spelling."""
    words = tokenise(text)
    features = dict.fromkeys(words, 1.0)
    features |= {f"{first} {second}": PAIR_WEIGHT for first, second in pairwise(["^", *words])}
    for word in words:
        padded = "<" + re.sub(r"(.)\1+", r"\1", word) + ">"
        for start in range(max(1, len(padded) - FRAGMENT_CHARS + 1)):
            features["~" + padded[start : start + FRAGMENT_CHARS]] = FRAGMENT_WEIGHT
    return features


class Wording:
    """TF-IDF cosine over normalised text. It needs no model."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._size = len(texts)
        postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for row, text in enumerate(texts):
            for feature, weight in _features(text).items():
                postings[feature].append((row, weight))
        # One flat array with a span for each feature: an array each would take several times the memory.
        self._spans: dict[str, slice] = {}
        rows: list[int] = []
        weights: list[float] = []
        for feature, found in postings.items():
            self._spans[feature] = slice(len(rows), len(rows) + len(found))
            rows += [row for row, _ in found]
            weights += [weight * self._rarity(len(found)) for _, weight in found]
        self._rows = np.array(rows, dtype=np.intp)
        self._weights = weights / np.sqrt(np.bincount(self._rows, np.square(weights)))[self._rows]

    def _rarity(self, examples_with_it: int) -> float:
        return math.log((self._size + 1) / (examples_with_it + 1)) + 1

    def likeness(self, text: str) -> Vectors:
        features = _features(text)
        spans = [self._spans.get(feature, NOWHERE) for feature in features]
        counts = [span.stop - span.start for span in spans]
        weights = [weight * self._rarity(count) for weight, count in zip(features.values(), counts, strict=True)]
        rows = np.concatenate([self._rows[span] for span in (NOWHERE, *spans)])
        theirs = np.concatenate([self._weights[span] for span in (NOWHERE, *spans)])
        total = np.bincount(rows, theirs * np.repeat(weights, counts), self._size)
        return (total / math.hypot(TINY, *weights)).astype(np.float32)


class Meaning:
    """Cosine of embeddings, measured from the examples' centre so that every embedder has the same scale."""

    def __init__(self, vectors: Vectors) -> None:
        self._centre = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
        self._directions = self._direction(vectors)

    def _direction(self, vectors: Vectors) -> Vectors:
        offsets = vectors - self._centre
        directions: Vectors = offsets / np.maximum(np.linalg.norm(offsets, axis=-1, keepdims=True), TINY)
        return directions

    def likeness(self, vectors: Vectors) -> Vectors:
        """For one vector or a row for each of several."""
        cosines = self._direction(vectors) @ self._directions.T
        # The square lets one close example count for more than many distant ones.
        sharpened: Vectors = cosines * (1 + cosines) / 2
        return sharpened
