"""Finding the facts that bear on a request: by meaning, by words, and through the graph."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime

from guards.dates.periods import Period, period_in
from guards.errors import ModelError
from memory.facts.fact import OWNER, Fact
from memory.facts.ledger import Ledger
from memory.indexes.relevance import Gauge
from memory.indexes.vectors import VectorIndex
from memory.relations import Relations
from memory.words import content_words, stems

LONGEST_QUERY = 600
MOST_WORDS = 12
CANDIDATES = 30
FRESH_FACTS = 32
"""As many as are indexed on the spot. More are left to the background, and found by their words meanwhile."""
ENOUGH = 0.65
MOST_FOLLOWED = 2
SHARE_OF_A_LINK = 0.6
"""A fact that is linked to a good one gains so much of that one's score."""
WEIGHT_OF_PERIOD = 0.5


@dataclass(frozen=True)
class Recalled:
    hits: list[tuple[Fact, float]]
    words_only: bool = False

    @property
    def facts(self) -> list[Fact]:
        return [fact for fact, _ in self.hits]


@dataclass(frozen=True)
class Recall:
    ledger: Ledger
    index: VectorIndex
    relations: Relations
    gauge: Gauge
    now: Callable[[], datetime]

    async def search(self, query: str, limit: int, as_of: Period | None = None) -> Recalled:
        """The facts of `as_of`. Without it the current ones, and before them those of a period that the query names."""
        if not await self.ledger.revision():
            return Recalled([])
        query, pool = query[:LONGEST_QUERY], max(limit, CANDIDATES)
        during, asked = as_of or self._past_in(query), stems(query)
        found = await self.ledger.holding(content_words(query)[:MOST_WORDS], pool)
        if during:
            await self.relations.catch_up(FRESH_FACTS)
            found.update(await self.relations.search(query, during, pool))
        nearness = await self.nearness(query, found, pool)
        facts = await self.ledger.get(found | set(nearness or ()))

        def score(fact: Fact) -> float:
            share = len(asked & stems(fact.searched_text)) / max(len(asked), 1)
            return max((nearness or {}).get(fact.id, 0), 0) + share

        scores = {fact: score(fact) for fact in facts if fact.holds(during) or not (as_of or fact.valid_to)}
        if during:  # A date in a query takes a share of its words and its meaning, which no fact has.
            scores |= {
                fact: own + WEIGHT_OF_PERIOD * min(own / ENOUGH, 1)
                for fact, own in scores.items()
                if fact.holds(during)
            }
            if any(fact.valid_to for fact in _best(scores, 1)):  # It is about the past, then.
                scores = {fact: own for fact, own in scores.items() if fact.holds(during)}
        followed = [fact for fact in _best(scores, MOST_FOLLOWED) if await self._leads_on(fact)]
        for fact, seed in await self._linked_to(followed, during):
            gained = min(score(fact) + SHARE_OF_A_LINK * scores[seed], 0.99 * scores[seed])
            scores[fact] = max(scores.get(fact, 0), gained)
        return Recalled([(fact, round(scores[fact], 3)) for fact in _best(scores, limit)], nearness is None)

    async def nearness(self, text: str, also: Collection[int], limit: int) -> dict[int, float] | None:
        """Of the nearest facts and of some others, on the gauge's scale. None if the embedder is down."""
        try:
            vector, scale = await self.gauge.read(text)
            await self.index.catch_up(FRESH_FACTS)
        except ModelError:
            return None
        cosines = await self.index.nearest(vector, limit) | await self.index.similarities(vector, also)
        return {number: scale.of(cosine) for number, cosine in cosines.items()}

    async def _leads_on(self, fact: Fact) -> bool:
        """Most facts join the owner to something of which no more is known, and the graph is slow to say so."""
        return fact.subject != OWNER or await self.ledger.has_subject(fact.value, fact.relation)

    async def _linked_to(self, seeds: list[Fact], during: Period | None) -> list[tuple[Fact, Fact]]:
        if not seeds:
            return []
        await self.relations.catch_up(FRESH_FACTS)
        links, by_id = await self.relations.linked(seeds, during), {fact.id: fact for fact in seeds}
        return [(fact, by_id[links[fact.id]]) for fact in await self.ledger.get(links) if fact.holds(during)]

    def _past_in(self, query: str) -> Period | None:
        """Not today or this week, of which the current facts tell."""
        period = period_in(query, now := self.now())
        return period if period and (period.end <= now or (period.end - period.start).days > 7) else None


def _best(scores: dict[Fact, float], limit: int) -> list[Fact]:
    good = (fact for fact, score in scores.items() if score >= ENOUGH)
    return sorted(good, key=lambda fact: (-scores[fact], -fact.id))[:limit]
