"""The steps that turn what the owner said into facts."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from typing_extensions import TypedDict

from guards.errors import ModelError
from memory.facts.fact import Claim
from memory.store import Memory
from nodes.distill.claims import claim_from
from nodes.distill.learner import Learner
from nodes.distill.reader import Statement
from nodes.state import Update


class Tally(TypedDict, total=False):
    turns: int
    facts: int
    postponed: int
    """Turns and given facts that the model couldn't read. The next run tries them again."""
    problem: str | None


class DistilState(Tally, total=False):
    position: int | None
    """Of the turn in hand. One is all that is lost when the owner interrupts."""
    found: list[dict[str, Any]] | None
    """None if the model failed."""


@dataclass(frozen=True)
class DistilSteps:
    memory: Memory
    learner: Learner

    async def given_facts(self, state: DistilState) -> Update:
        """Those that were told, imported or written in the wiki."""
        await self.memory.read_wiki_edits()
        postponed, problem, last = 0, None, 0
        while fact := await self.memory.ledger.next_unread(last):
            try:
                await self.learner.read_fact(fact)
            except ModelError as error:
                postponed, problem = postponed + 1, str(error)
            await self.memory.progress.tried_reading(last := fact.id)
        return {"position": None, "turns": 0, "facts": 0, "postponed": postponed, "problem": problem}

    async def next_turn(self, state: DistilState) -> Update:
        turns = await self.memory.progress.undistilled(state["position"] or 0, 1)
        return {"position": turns[0].position if turns else None}

    async def extract(self, state: DistilState) -> Update:
        turns = await self.memory.progress.learnable(state["position"] or 0)
        try:
            return {"found": [each.model_dump() for turn in turns for each in await self.learner.read_turn(turn)]}
        except ModelError as error:
            return {"found": None, "problem": str(error)}

    async def reconcile(self, state: DistilState) -> Update:
        """Safe to run twice, since a repeat merges."""
        await self.memory.read_wiki_edits()
        position, learned, problem, has_failed = state["position"] or 0, 0, state["problem"], state["found"] is None
        for claim in await self._supported(position, state["found"] or []):
            try:
                learned += await self.learner.keep(claim, position)
            except ModelError as error:
                has_failed, problem = True, str(error)
        await self.memory.progress.distilled(position, postponed=has_failed)
        return {
            "found": [],
            "turns": state["turns"] + (not has_failed),
            "facts": state["facts"] + learned,
            "postponed": state["postponed"] + has_failed,
            "problem": problem,
        }

    async def chroma(self, state: DistilState) -> Update:
        with suppress(ModelError):  # Until the embedder is back, recall goes by words and says so.
            await self.memory.recall.index.catch_up()
        return {}

    async def graphiti(self, state: DistilState) -> Update:
        await self.memory.recall.relations.catch_up()
        return {}

    async def wiki(self, state: DistilState) -> Update:
        await self.memory.update_wiki()
        await self.memory.days.catch_up()
        await self.memory.progress.finish_distilling()
        return {}

    async def _supported(self, position: int, found: list[dict[str, Any]]) -> list[Claim]:
        """Checked only now, since the state can be edited in Studio."""
        items = [Statement.model_validate(each) for each in found]
        turns = await self.memory.progress.learnable(position)
        return [claim for turn in turns for each in items if (claim := claim_from(each, turn.message))]
