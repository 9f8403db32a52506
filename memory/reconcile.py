"""Setting a claim against what is known: a repeat merges, a contradiction closes the older, and the rest coexist."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, replace

from memory.facts import Claim, Fact
from memory.language.changes import Bearing, bearing, is_plainly_a_switch, may_end_another, with_purpose_of
from memory.ledger import Ledger
from memory.recall import CANDIDATES, MOST_WORDS, Recall
from memory.words import content_words, exact_words

MOST_DOUBTS = 2
Judge = Callable[[Claim, Fact], Awaitable[bool]]
"""Says whether a claim replaces a fact, where the words leave that open."""


@dataclass(frozen=True)
class Outcome:
    fact: Fact
    is_new: bool
    closed: list[Fact]


@dataclass(frozen=True)
class Reconciler:
    ledger: Ledger
    recall: Recall

    async def switched_from(self, claim: Claim, judge: Judge | None = None) -> list[int]:
        """The fact that a claim such as "I switched to Zustand" ends without naming it. This may be slow."""
        if not may_end_another(claim):
            return []
        alike = [fact for fact in await self._alike(claim) if not fact.valid_to and fact.said_at <= claim.said_at]
        if any(bearing(claim, fact) in (Bearing.REPLACES, Bearing.REPEATS) for fact in alike):
            return []
        nearness = await self.recall.nearness(claim.text, [fact.id for fact in alike], CANDIDATES) or {}
        doubts = [
            fact
            for fact in await self.ledger.get({*nearness, *(fact.id for fact in alike)})
            if not fact.valid_to and fact.said_at <= claim.said_at and bearing(claim, fact) is Bearing.MAY_REPLACE
        ]
        doubts.sort(key=lambda each: -nearness.get(each.id, 0))
        peers = [fact for fact in doubts if fact.relation == claim.relation]
        plain = {
            fact: is_plainly_a_switch(claim, fact, nearness.get(fact.id, 0), alone=peers == [fact]) for fact in doubts
        }
        if any(plain.values()) or not judge:
            return [fact.id for fact in doubts if plain[fact]][:1]
        for fact in [each for each in doubts if plain[each] is None][:MOST_DOUBTS]:
            if await judge(claim, fact):
                return [fact.id]
        return []

    async def reword(self, claim: Claim, earlier: Collection[int]) -> Fact:
        """An edit. The facts that it closes are its history, which is forgotten with it."""
        outcome = await self.keep(claim, None, earlier, reworded=True)
        await self.ledger.note_rewording(outcome.fact.id, {*earlier, *(each.id for each in outcome.closed)})
        return outcome.fact

    async def keep(
        self, claim: Claim, source: int | None, switched_from: Collection[int] = (), *, reworded: bool = False
    ) -> Outcome:
        """Claims may come in any order, and more than once. The caller holds the memory's lock.

        If `reworded`, as in the wiki, a repeat in other words takes the place of the old ones.
        """
        alike = {fact.id: fact for fact in await self._alike(claim) + await self.ledger.get(switched_from)}.values()
        bearings = {fact: bearing(claim, fact) for fact in alike}
        if reworded:
            repeats = (fact for fact in alike if bearings[fact] is Bearing.REPEATS)
            bearings |= {
                fact: Bearing.REPLACES for fact in repeats if exact_words(fact.text) != exact_words(claim.text)
            }
        closed = [
            fact
            for fact in alike
            if (bearings[fact] is Bearing.REPLACES or fact.id in switched_from)
            and not fact.valid_to
            and fact.said_at <= claim.said_at
        ]
        closing = {
            fact.id: claim.valid_from if claim.valid_from > fact.valid_from else claim.said_at for fact in closed
        }
        for fact in alike:
            was_true_then = not fact.valid_to or claim.valid_to or claim.said_at < fact.valid_to
            if bearings[fact] is Bearing.REPEATS and was_true_then:
                closing.pop(fact.id, None)
                await self.ledger.repeat(fact, claim.said_at, source, closing)
                return Outcome(fact, False, [each for each in closed if each != fact])
        later = [fact for fact in alike if fact.said_at > claim.said_at and bearing(fact, claim) is Bearing.REPLACES]
        if later and not claim.valid_to:
            claim = replace(claim, valid_to=max(min(fact.valid_from for fact in later), claim.valid_from))
        if closed:
            claim = replace(
                claim, text=claim.text if reworded else with_purpose_of(claim, closed[0]), topic=closed[0].topic
            )
        return Outcome(await self.ledger.add(claim, source, closing), True, closed)

    async def _alike(self, claim: Claim) -> list[Fact]:
        words = content_words(f"{claim.text} {claim.quote}")[:MOST_WORDS]
        same_matter = await self.ledger.on_the_matter_of(claim)
        others = await self.ledger.holding(words, CANDIDATES) - {fact.id for fact in same_matter}
        # What seems to have been said in the future was said before the clock was put back.
        now, found = self.recall.now(), same_matter + await self.ledger.get(others)
        return [replace(fact, said_at=claim.said_at) if fact.said_at > now >= claim.said_at else fact for fact in found]
