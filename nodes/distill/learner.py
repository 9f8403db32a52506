"""Learning one thing: the model is asked with no lock held, and its verdicts are then applied under the lock."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from guards import labels
from guards.labels import Label
from guards.phrases import is_answer
from memory.conversations.transcript import Message, Recorded
from memory.facts.fact import Claim, Fact, Topic, as_given
from memory.facts.reconcile import Outcome, Verdict
from memory.store import Memory
from memory.wording import glimpse
from memory.words import words_of
from nodes.assistant.command_table import find_command
from nodes.distill.claims import as_read, own_words
from nodes.distill.reader import FactReader, Statement

PART_CHARACTERS, BEFORE_CHARACTERS = 1500, 200
SAME_SITTING = timedelta(hours=1)


@dataclass(frozen=True)
class Learner:
    memory: Memory
    reader: FactReader

    async def read_turn(self, turn: Recorded) -> list[Statement]:
        message, found = turn.message, list[Statement]()
        if find_command(message.text) or is_answer(message.text):
            return []
        before = await self._said_before(turn)
        for part in textwrap.wrap(own_words(message.text), PART_CHARACTERS):
            related = await self.memory.reconciler.related(
                as_given(part, datetime.fromisoformat(message.time), "distilled")
            )
            known = [fact.text for fact in related if _may_inform(fact.labels, message)]
            found += await self.reader.read(part, known, before) if words_of(part) else []
        return found

    async def keep(self, claim: Claim, position: int) -> bool:
        """Whether it was new."""
        reconciler = self.memory.reconciler
        verdicts = {} if await reconciler.repeated_by(claim, position) else await self._verdicts(claim)
        async with self.memory.lock:
            if not await self.memory.progress.learnable(position):  # It was forgotten while the model thought.
                return False
            return (await reconciler.keep(claim, position, verdicts)).is_new

    async def read_fact(self, fact: Fact) -> Outcome:
        """One that was kept as the owner gave it. Its words stay."""
        found = await self.reader.read(fact.text)
        reading = as_read(fact, found[0] if found else None)
        verdicts = {} if fact.valid_to else await self._verdicts(reading, fact.id)
        async with self.memory.lock:
            return await self.memory.reconciler.take_reading(fact, reading, verdicts)

    async def _verdicts(self, claim: Claim, own_id: int | None = None) -> dict[int, Verdict]:
        reconciler = self.memory.reconciler
        return {
            fact.id: await self._compare(claim, fact)
            for fact in await reconciler.related(claim, own_id)
            if not (claim.origin == "distilled" and fact.said_at == claim.said_at and fact.origin == "distilled")
        }

    async def _compare(self, claim: Claim, fact: Fact) -> Verdict:
        earlier, later = self.memory.reconciler.in_order(claim, fact)
        verdict = await self.reader.compare(earlier.text, later.text)
        # A weak model takes a relative's move for the owner's.
        is_across = claim.relation and fact.relation and (claim.topic is Topic.PEOPLE) != (fact.topic is Topic.PEOPLE)
        return Verdict.UNSURE if verdict is Verdict.ENDED and is_across and await self.reader.is_weak() else verdict

    async def _said_before(self, turn: Recorded) -> str:
        """Which may tell who "she" is."""
        if not (earlier := await self.memory.transcript.owners_turn_before(turn)):
            return ""
        gap = datetime.fromisoformat(turn.message.time) - datetime.fromisoformat(earlier.time)
        is_shown = gap <= SAME_SITTING and _may_inform(earlier.labels, turn.message)
        return glimpse(own_words(earlier.text), BEFORE_CHARACTERS) * is_shown


def _may_inform(marks: Iterable[str], turn: Message) -> bool:
    """The model sees nothing more private than the turn, since its facts take only the turn's labels."""
    return set(labels.private(marks)) <= {Label.MEMORY, *turn.labels}
