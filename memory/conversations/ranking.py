"""Ordering past turns for a query. A turn is read with its neighbours, since an answer seldom repeats the question."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from guards.dates.periods import Period
from guards.dates.when import WEEKDAYS
from memory.conversations.candidates import Candidate, Term, holders
from memory.indexes.reranker import rerank

Scores = NDArray[np.float64]
Ranked = list[tuple[Candidate, float]]

WEIGHTS = {
    "meaning": 0.75,
    "words": 0.25,
    "words nearby": 0.75,
    "question before": 0.5,
    "thread": 0.5,
    "speaker": 2.5,
    "period": 2.5,
    "tells when": 2.0,
}
RERANKED, RERANKER_WEIGHT, BEFORE_CHARACTERS = 20, 0.4, 100
HALF_SCORE_AT = 5.0
# Below these spreads a difference is noise, which a handful of turns would otherwise blow up.
LEAST_COSINE_SPREAD, LEAST_RARITY_SPREAD = 0.05, 0.5

ASKS_WHEN = re.compile(r"^\W*when\b|\bhow long\b|\b(?:what|which) (?:day|date|month|year|time)\b", re.IGNORECASE)
TELLS_WHEN = re.compile(
    rf"\b(?:yesterday|today|tonight|tomorrow|ago|recently|last|next|(?:week|weekend|month|year)s?|{'|'.join(WEEKDAYS)}"
    r"|(?:19|20)\d\d)\b",
    re.IGNORECASE,
)
SAID_BY = {
    "owner": re.compile(r"\b(?:(?:did|have) i|i (?:said|told|asked|mentioned|wrote))\b", re.IGNORECASE),
    "model": re.compile(r"\b(?:(?:did|have) you|you (?:said|told|suggested|recommended|wrote))\b", re.IGNORECASE),
}


@dataclass(frozen=True)
class Query:
    text: str
    terms: Sequence[Term]
    speakers: Sequence[str]
    period: Period | None

    @property
    def in_speakers_words(self) -> str:
        """Ana wrote "my sister", not "Ana's sister"."""
        if not self.speakers:
            return self.text
        name = rf"\b(?:{'|'.join(map(re.escape, self.speakers))})\b(['’]s)?"
        return re.sub(name, lambda match: "my" if match[1] else "I", self.text, flags=re.IGNORECASE)


def scores(query: Query, pool: Sequence[Candidate], cosines: Mapping[int, float]) -> Scores:
    """For a pool that is not empty."""
    return np.asarray(sum(WEIGHTS[name] * values for name, values in signs(query, pool, cosines).items()))


def reranked(query: Query, ranked: Ranked, pool: Sequence[Candidate], reranker: Path) -> Ranked:
    """The best few change places. None loses by it, so all stay ahead of the rest."""
    best, openings = ranked[:RERANKED], {turn.number: turn.opening for turn in pool}

    def as_read(turn: Candidate) -> str:
        before = openings.get(turn.before[0], "")[-BEFORE_CHARACTERS:] if turn.before else ""
        return f"{before} {turn.speaker or turn.origin}: {turn.opening}"

    if not (logits := rerank(reranker, query.text, [as_read(turn) for turn, _ in best])):
        return ranked
    gains = [RERANKER_WEIGHT * (each - min(logits)) for each in logits]
    best = [(turn, score + gain) for (turn, score), gain in zip(best, gains, strict=True)]
    return sorted(best, key=lambda pair: -pair[1]) + ranked[RERANKED:]


def between_0_and_1(score: float) -> float:
    return (1 + math.tanh((score - HALF_SCORE_AT) / HALF_SCORE_AT)) / 2


def signs(query: Query, pool: Sequence[Candidate], cosines: Mapping[int, float]) -> dict[str, Scores]:
    rows = {turn.number: row for row, turn in enumerate(pool)}
    meaning = _meaning(pool, cosines)
    words, words_nearby = _words(query, pool, rows)
    relevance = (meaning + words) / 2
    asked = {turn.number: value for turn, value in zip(pool, relevance, strict=True) if {"?", "？"} & set(turn.opening)}
    origins = {origin for origin, pattern in SAID_BY.items() if pattern.search(query.text)}
    period, asks_when = query.period, bool(ASKS_WHEN.search(query.text))
    return {
        "meaning": meaning,
        "words": words,
        "words nearby": words_nearby,
        "question before": np.array([asked.get(turn.before[0], 0.0) if turn.before else 0.0 for turn in pool]),
        "thread": _best_of_thread(pool, relevance),
        "speaker": np.array([turn.origin in origins or _is_named(turn, query) for turn in pool], float),
        "period": np.array([bool(period and period.start <= turn.time < period.end) for turn in pool], float),
        "tells when": np.array([asks_when and bool(TELLS_WHEN.search(turn.opening)) for turn in pool], float),
    }


def _meaning(pool: Sequence[Candidate], cosines: Mapping[int, float]) -> Scores:
    """A turn that is not embedded yet counts as average."""
    average = sum(cosines.values()) / max(len(cosines), 1)
    return _standardised(np.array([cosines.get(turn.number, average) for turn in pool]), LEAST_COSINE_SPREAD)


def _words(query: Query, pool: Sequence[Candidate], rows: Mapping[int, int]) -> tuple[Scores, Scores]:
    """The weight of the query's words in each turn, and in each turn together with its neighbours."""
    own = np.zeros((len(pool), len(query.terms)))
    for column, term in enumerate(query.terms):
        own[:, column] = np.multiply(holders(term, pool), term.rarity)
    nearby = np.array(
        [own[[rows[n] for n in (*turn.before, turn.number, *turn.after) if n in rows]].max(axis=0) for turn in pool]
    )
    return _standardised(own.sum(axis=1), LEAST_RARITY_SPREAD), _standardised(nearby.sum(axis=1), LEAST_RARITY_SPREAD)


def _best_of_thread(pool: Sequence[Candidate], relevance: Scores) -> Scores:
    """By day as well, since one thread may go on for months."""
    sittings = [(turn.thread, turn.time.date()) for turn in pool]
    best: dict[object, float] = defaultdict(lambda: -np.inf)
    for sitting, value in zip(sittings, relevance, strict=True):
        best[sitting] = max(best[sitting], value)
    return np.array([best[sitting] for sitting in sittings])


def _is_named(turn: Candidate, query: Query) -> bool:
    return turn.speaker.casefold().partition(" ")[0] in query.speakers


def _standardised(values: Scores, least_spread: float) -> Scores:
    """Cosines and word weights have no common unit, and each embedding model has its own range."""
    return np.asarray((values - values.mean()) / max(float(values.std()), least_spread))
