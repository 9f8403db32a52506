"""What the examples say about a request.

Each measure of likeness gets a kernel ridge regression from examples to topics. Its leave-one-out
predictions come in closed form, and they set how far that measure is trusted in each script. So no
threshold belongs to one embedder, and an embedder that knows no Hindi, or returns noise, is not listened to.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from guards.models.embedding import Vectors
from nodes.routing.similarity import Meaning, Wording
from nodes.routing.words import head_and_tail
from persona.examples import Example, Topic

Rows = NDArray[np.intp]

ONE_AGENT_MAX = 8
RIDGE = 0.3
TRUST_LEVELS = np.arange(0.0, 12.0, 0.5).tolist()
# "Very like" means closer than this share of the examples are to their own nearest neighbours.
VERY_LIKE_QUANTILE = 0.9
# The owner's few examples face hundreds, so one that is nearly the closest counts as the closest.
OWNERS_ADVANTAGE = 1.4
OWNERS_LOG_ODDS = 3.0
# To overrule everything else, it has to be closer still.
NEARLY_CLOSEST = 0.9


@dataclass(frozen=True)
class Reading:
    chances: dict[Topic, float]
    """The probability of each destination (an agent, a team or a follow-up), under its likeliest topic."""
    owners_choice: Topic | None
    """Where the owner sent a request very like this one."""


@dataclass(frozen=True)
class Regression:
    coefficients: Vectors
    held_out: Vectors
    """What each example would score if it were not among the examples."""


def needs_team(topic: Topic) -> bool:
    return topic.score > ONE_AGENT_MAX


def _one_hot(labels: Sequence[int]) -> Vectors:
    return np.eye(max(labels) + 1, dtype=np.float32)[list(labels)]


def _regress(likeness: Vectors, labels: tuple[int, ...]) -> Regression:
    targets = _one_hot(labels)
    inverse = np.linalg.inv(likeness + RIDGE * np.eye(len(likeness), dtype=np.float32)).astype(np.float32, copy=False)
    coefficients = inverse @ targets
    return Regression(coefficients, targets - coefficients / np.diag(inverse)[:, None])


@lru_cache(maxsize=1)
def _fit_wording(texts: tuple[str, ...], labels: tuple[int, ...]) -> tuple[Wording, Vectors, Regression]:
    """Most of the work of fitting, and the same with an embedder as without."""
    wording = Wording(texts)
    likeness = np.stack([wording.likeness(text) for text in texts])
    return wording, likeness, _regress(likeness, labels)


def _is_latin(text: str) -> bool:
    letters = [letter for letter in head_and_tail(text) if letter.isalpha()]
    return 2 * sum("LATIN" in unicodedata.name(letter, "") for letter in letters) >= len(letters)


class ExampleModel:
    """Fitting takes a moment of CPU, so build it in a thread. Without `vectors` it goes by words alone."""

    def __init__(self, examples: Sequence[Example], vectors: Vectors | None = None) -> None:
        self._examples = examples
        self._topics = list(dict.fromkeys(example.topic for example in examples))
        labels = tuple(self._topics.index(example.topic) for example in examples)
        destinations = [(topic.agent, needs_team(topic)) for topic in self._topics]
        distinct = list(dict.fromkeys(destinations))
        # A row for each topic and a column for each destination, whose score is the sum of its topics' scores.
        self._leads_to = _one_hot([distinct.index(each) for each in destinations])
        self._destinations = self._leads_to.argmax(axis=1)[list(labels)]
        self._owners = np.array([example.owners for example in examples])
        self._wording, likeness, fit = _fit_wording(tuple(example.text for example in examples), labels)
        self._meaning = None if vectors is None else Meaning(vectors)
        self.dimensions = 0 if vectors is None else vectors.shape[1]

        measures, self._fits = [likeness], [fit]
        if self._meaning and vectors is not None:
            measures.append(self._meaning.likeness(vectors))
            self._fits.append(_regress(measures[-1], labels))
        latin = np.array([_is_latin(example.text) for example in examples])
        scripts = {each: np.flatnonzero(latin == each) for each in (True, False)}
        self._trust = {each: self._best_trust(rows) for each, rows in scripts.items()}
        self._very_like = {
            each: _very_like_threshold(measures, self._trust[each], rows) for each, rows in scripts.items()
        }

    def read(self, text: str, vector: Vectors | None = None) -> Reading:
        measures = [self._wording.likeness(text)]
        if self._meaning and vector is not None:
            measures.append(self._meaning.likeness(vector))
        latin = _is_latin(text)
        trust = self._trust[latin]
        scores = _weigh([each @ fit.coefficients for each, fit in zip(measures, self._fits, strict=True)], trust)
        log_odds = scores @ self._leads_to
        closeness = _weigh(measures, trust) / sum(trust)
        owners_choice = None
        if (row := self._owners_nearest(closeness)) is not None:
            log_odds[self._destinations[row]] += OWNERS_LOG_ODDS
            if closeness[row] > max(self._very_like[latin], NEARLY_CLOSEST * closeness.max()):
                owners_choice = self._examples[row].topic
        odds = np.exp(log_odds - log_odds.max())
        topics = [self._topics[each] for each in np.where(self._leads_to, scores[:, None], -np.inf).argmax(axis=0)]
        return Reading(dict(zip(topics, (odds / odds.sum()).tolist(), strict=True)), owners_choice)

    def _best_trust(self, rows: Rows) -> tuple[float, ...]:
        """The weight for each measure that best predicts these examples from the others."""
        held_out = [fit.held_out[rows] @ self._leads_to for fit in self._fits]

        def surprise(trust: tuple[float, ...]) -> float:
            evidence = _weigh(held_out, trust).astype(np.float64)
            right = evidence[np.arange(len(rows)), self._destinations[rows]]
            return float(np.sum(np.log(np.exp(evidence).sum(axis=1)) - right))

        # Words always count for something.
        choices: list[tuple[float, ...]] = list(product(TRUST_LEVELS[1:], *[TRUST_LEVELS] * (len(held_out) - 1)))
        return min(choices, key=surprise)

    def _owners_nearest(self, closeness: Vectors) -> int | None:
        """The row of the closest example, if that is one of the owner's."""
        row = int(np.argmax(np.where(self._owners, closeness * OWNERS_ADVANTAGE, closeness)))
        return row if self._owners[row] else None


def _weigh(scores: Sequence[Vectors], trust: Sequence[float]) -> Vectors:
    return np.asarray(sum(level * score for level, score in zip(trust, scores, strict=True)))


def _very_like_threshold(measures: Sequence[Vectors], trust: Sequence[float], rows: Rows) -> float:
    # The closest to an example is itself, so its neighbour is the second.
    neighbours = np.partition(_weigh([each[rows] for each in measures], trust), -2)[:, -2]
    return float(np.quantile(neighbours, VERY_LIKE_QUANTILE)) / sum(trust)
