"""The steps that turn what the owner said into facts."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from typing_extensions import TypedDict

from guards import labels
from guards.errors import ModelError
from memory.language.reading import claim_of
from memory.language.statements import Statement, statements_in
from memory.language.worth import is_worth_keeping
from memory.store import Memory
from memory.transcript import Recorded
from memory.words import words_of
from nodes.assistant.commands import find_command
from nodes.distill.judge import Judge
from nodes.state import Update

BATCH_TURNS = 4
"""The most work that is lost when the owner interrupts."""


class Candidate(TypedDict):
    position: int
    quote: str
    text: str


class Tally(TypedDict, total=False):
    turns: int
    facts: int
    postponed: int
    """Turns that a model had to judge and couldn't. The next run tries them again."""
    problem: str | None


class DistilState(Tally, total=False):
    batch: list[int]
    """Positions in the transcript."""
    candidates: list[Candidate]
    unjudged: list[int]


@dataclass(frozen=True)
class DistilSteps:
    memory: Memory
    judge: Judge

    async def new_turns(self, state: DistilState) -> Update:
        after = max(state.get("batch") or [0])
        batch = [turn.position for turn in await self.memory.progress.undistilled(after, BATCH_TURNS)]
        fresh = {} if after else Tally(turns=0, facts=0, postponed=0, problem=None)
        return {"batch": batch, "candidates": [], "unjudged": [], **fresh}

    async def extract(self, state: DistilState) -> Update:
        """A fact is the owner's own sentence, so no model can make one up."""
        turns = await self.memory.transcript.at(state["batch"])
        candidates = [
            Candidate(position=turn.position, quote=each.quote, text=each.text)
            for turn in turns
            if not find_command(turn.message.text)
            for each in statements_in(turn.message.text)
        ]
        return {"candidates": candidates}

    async def verify(self, state: DistilState) -> Update:
        kept, unjudged, problem = [], set(), state["problem"]
        for candidate in state["candidates"]:
            verdict = is_worth_keeping(candidate["text"])
            try:
                if verdict or (verdict is None and await self.judge.is_lasting(candidate["text"])):
                    kept.append(candidate)
            except ModelError as error:
                unjudged.add(candidate["position"])
                problem = str(error)
        return {"candidates": kept, "unjudged": sorted(unjudged), "problem": problem}

    async def reconcile(self, state: DistilState) -> Update:
        """Safe to run twice, since a repeat merges."""
        await self.memory.read_wiki_edits()
        learned, unjudged, problem = 0, set(state["unjudged"]), state["problem"]
        for candidate in state["candidates"]:
            try:
                learned += await self._keep(candidate)
            except ModelError as error:
                unjudged.add(candidate["position"])
                problem = str(error)
        await self.memory.progress.distilled(state["batch"], unjudged)
        return {
            "candidates": [],
            "turns": state["turns"] + len(state["batch"]) - len(unjudged),
            "facts": state["facts"] + learned,
            "postponed": state["postponed"] + len(unjudged),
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

    async def _keep(self, candidate: Candidate) -> bool:
        if not (turn := await self._support(candidate)):
            return False
        said_at, private = datetime.fromisoformat(turn.message.time), labels.private(turn.message.labels)
        claim = claim_of(Statement(candidate["quote"], candidate["text"]), said_at, "distilled", tuple(private))
        switched_from = await self.memory.reconciler.switched_from(claim, self.judge.replaces)
        async with self.memory.lock:
            if not await self._support(candidate):  # It was forgotten while the model thought.
                return False
            return (await self.memory.reconciler.keep(claim, turn.position, switched_from)).is_new

    async def _support(self, candidate: Candidate) -> Recorded | None:
        """The turn, if the owner really said those words in it. State can be edited in Studio."""
        quote = " ".join(words_of(candidate["quote"]))
        turns = await self.memory.progress.learnable(candidate["position"])
        return next((turn for turn in turns if quote and quote in " ".join(words_of(turn.message.text))), None)
