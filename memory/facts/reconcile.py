"""Setting a claim against what is known. A model gives the verdicts, and this applies them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from memory.facts.fact import OWNER, Claim, Fact
from memory.facts.ledger import Bearing, Ledger
from memory.facts.recall import CANDIDATES, MOST_WORDS, Recall
from memory.words import content_words, exact_words, stems

MOST_COMPARED = 3
LEAST_RELATED = 0.2
"""On the gauge's scale."""


class Verdict(StrEnum):
    """On the earlier of two statements, given the later. The values say whether both can be true."""

    STANDS = "possible"
    ENDED = "contradiction"
    UNSURE = "unsure"
    REPEATED = "same"


Verdicts = Mapping[int, Verdict]


@dataclass(frozen=True)
class Outcome:
    fact: Fact
    is_new: bool
    closed: list[Fact]


@dataclass(frozen=True)
class Reconciler:
    ledger: Ledger
    recall: Recall

    async def related(self, claim: Claim, own_id: int | None = None) -> list[Fact]:
        """The current facts that it is likeliest to end or repeat, by its matter, its meaning and its words.

        Facts that came after `own_id` are set against it as they are read themselves.
        """
        alike = {fact.id for fact in await self.ledger.on_the_matter_of(claim)}
        alike |= await self.ledger.holding(content_words(claim.searched_text)[:MOST_WORDS], CANDIDATES)
        nearness, words = await self.recall.nearness(claim.text, alike, CANDIDATES) or {}, stems(claim.searched_text)
        scores = {
            fact: max(nearness.get(fact.id, 0), 0)
            + len(words & stems(fact.searched_text)) / max(len(words), 1)
            + bool(claim.relation and fact.relation == claim.relation)
            + bool(claim.area and fact.area == claim.area) / 2
            for fact in await self.ledger.get(alike | set(nearness))
            if not fact.valid_to and (own_id is None or fact.id < own_id) and _may_concern_the_same(claim, fact)
        }
        best = sorted(scores, key=lambda fact: (-scores[fact], -fact.id))
        return [fact for fact in best[:MOST_COMPARED] if scores[fact] >= LEAST_RELATED]

    async def repeated_by(self, claim: Claim, source: int | None) -> Fact | None:
        """One in the very same words that was true then, or that an earlier reading of the same turn gave."""
        alike = await self.ledger.get(await self.ledger.holding_all(content_words(claim.text)[:MOST_WORDS]))
        for fact in alike + (await self.ledger.learned_from(source) if source else []):
            was_true_then = not fact.valid_to or claim.valid_to or claim.said_at < fact.valid_to
            is_read_again = _reading_of(fact) == _reading_of(claim)
            if (is_read_again and claim.relation) or (
                was_true_then and exact_words(fact.text) == exact_words(claim.text)
            ):
                return fact
        return None

    def in_order(self, claim: Claim, fact: Fact) -> tuple[Claim, Claim]:
        """What seems to have been said in the future was said before the clock was put back."""
        return (claim, fact) if claim.said_at < fact.said_at <= self.recall.now() else (fact, claim)

    async def keep(self, claim: Claim, source: int | None, verdicts: Verdicts | None = None) -> Outcome:
        """Claims may come in any order, and more than once. The caller holds the memory's lock."""
        judged = await self._still_current(verdicts or {})
        # A small model calls much a repeat that is not.
        same = (
            fact
            for fact, verdict in judged.items()
            if verdict is Verdict.REPEATED and stems(claim.value or claim.text) <= stems(f"{fact.text} {fact.value}")
        )
        if known := await self.repeated_by(claim, source) or next(same, None):
            ends = self._bearing(claim, {fact: each for fact, each in judged.items() if fact.id != known.id}).ends
            await self.ledger.repeat(known, claim.said_at, source, Bearing(ends))
            return Outcome(known, False, await self.ledger.get(ends))
        bearing = self._bearing(claim, judged)
        return Outcome(await self.ledger.add(claim, source, bearing), True, await self.ledger.get(bearing.ends))

    async def take_reading(self, fact: Fact, reading: Claim, verdicts: Verdicts) -> Outcome:
        """Of a fact that was kept in the owner's words before a model had read them. The caller holds the lock."""
        if await self.ledger.get([fact.id]) != [fact]:  # It was edited or forgotten while the model thought.
            return Outcome(fact, False, [])
        bearing = Bearing() if fact.valid_to else self._bearing(reading, await self._still_current(verdicts))
        await self.ledger.take_reading(fact, reading, bearing)
        return Outcome(await self.ledger.numbered(fact.id), True, await self.ledger.get(bearing.ends))

    async def reword(self, claim: Claim, earlier: Collection[int]) -> Fact:
        """An edit. The facts that it closes are its history, which is forgotten with it."""
        outcome = await self.keep(claim, None, dict.fromkeys(earlier, Verdict.ENDED))
        await self.ledger.note_rewording(outcome.fact.id, earlier)
        return outcome.fact

    async def _still_current(self, verdicts: Verdicts) -> dict[Fact, Verdict]:
        return {fact: verdicts[fact.id] for fact in await self.ledger.get(verdicts) if not fact.valid_to}

    def _bearing(self, claim: Claim, verdicts: Mapping[Fact, Verdict]) -> Bearing:
        bearing = Bearing()
        for fact, verdict in verdicts.items() if not claim.valid_to else ():
            earlier, later = self.in_order(claim, fact)
            if verdict is Verdict.UNSURE:
                bearing = replace(bearing, rivals=[*bearing.rivals, fact.id])
            elif verdict is Verdict.ENDED and earlier is fact:
                bearing = replace(bearing, ends={**bearing.ends, fact.id: _end_of(earlier, later)})
            elif verdict is Verdict.ENDED:
                bearing = replace(bearing, ended_by=(fact.id, _end_of(earlier, later)))
        return bearing


def _reading_of(claim: Claim) -> tuple[object, ...]:
    return claim.quote, claim.subject, claim.value or claim.relation, claim.said_at


def _end_of(earlier: Claim, later: Claim) -> datetime:
    return later.valid_from if later.valid_from > earlier.valid_from else later.said_at


def _may_concern_the_same(one: Claim, other: Claim) -> bool:
    """A sister's move ends nothing that is said of the owner alone."""

    def names(claim: Claim, subject: str) -> bool:
        return subject != OWNER and stems(subject) <= stems(f"{claim.searched_text} {claim.subject}")

    is_unread = not (one.relation and other.relation)
    return is_unread or one.subject == other.subject or names(one, other.subject) or names(other, one.subject)
