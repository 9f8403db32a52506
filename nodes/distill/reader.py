"""The questions that learning puts to the backbone: what a message reveals, in what words, and what that ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field, RootModel

from guards.labels import Label
from guards.models.calls import ModelRequest
from guards.models.messages import by_example
from guards.models.registry import Registry, Shape
from memory.facts.fact import AREAS, OWNER
from memory.facts.reconcile import Verdict
from persona import learning
from persona.agents import Agent

MOST_FOUND, READING_TOKENS, WORDING_TOKENS, VERDICT_TOKENS = 6, 600, 500, 30
Sentence = Annotated[str, Field(max_length=300)]
Name = Annotated[str, Field(max_length=80)]
Matters = Literal["today only", "for months", "from now on"]
"""Asked how long it lasts, a small model gives a day for a move or a new job."""


class Link(BaseModel):
    """Asked for a sentence first, a small model copies the day's event, and misses what it implies."""

    about: Literal["owner", "stranger"]
    relation: Name
    object: Name
    matters: Matters


class NamedLink(BaseModel):
    about: Literal["someone close"]
    name: Name
    relation: Name
    object: Name
    matters: Matters


class Earnest(BaseModel):
    kind: Literal["real life"] = Field(alias="is")
    # Allowed an empty list, a small model gives one for many requests that hold a fact.
    reveals: list[Link | NamedLink] = Field(max_length=MOST_FOUND, json_schema_extra={"minItems": 1})


class Unmeant(BaseModel):
    kind: Literal["irony", "fiction or game", "wishing"] = Field(alias="is")


class Reading(RootModel[Earnest | Unmeant]):
    pass


class Wording(BaseModel):
    quote: Sentence
    fact: Sentence
    area: str = Field(json_schema_extra={"enum": list(AREAS)})
    date: Name | None
    """When it began, or for a plan, when it is to be."""


class Statement(Wording):
    subject: Name
    relation: Name
    object: Name


class Comparison(BaseModel):
    both: Verdict


@dataclass(frozen=True)
class FactReader:
    agent: Agent
    registry: Registry

    async def read(self, text: str, known: Sequence[str] = (), before: str = "") -> list[Statement]:
        # A weak model restates the known facts in place of the new one. It meets them when it compares.
        asked = learning.message(text, () if await self.is_weak() else known, before)
        reading = (await self._ask(asked, Reading, READING_TOKENS)).root
        links = reading.reveals if isinstance(reading, Earnest) else []
        lasting = (each for each in links if each.matters != "today only" and each.about != "stranger")
        return [await self._worded(asked, each) for each in lasting]

    async def compare(self, earlier: str, later: str) -> Verdict:
        """A contradiction holds whichever is said first. If the model finds it only one way round, it is unsure."""
        verdict = await self._verdict(earlier, later)
        is_one_sided = verdict is Verdict.ENDED and await self._verdict(later, earlier) is not Verdict.ENDED
        return Verdict.UNSURE if is_one_sided else verdict

    async def is_weak(self) -> bool:
        return await self.registry.is_weak(ModelRequest())

    async def _verdict(self, first: str, second: str) -> Verdict:
        return (await self._ask(learning.pair(first, second), Comparison, VERDICT_TOKENS)).both

    async def _worded(self, asked: str, link: Link | NamedLink) -> Statement:
        subject = link.name if isinstance(link, NamedLink) else OWNER
        question = learning.state(asked, f"{subject} {link.relation} {link.object}")
        wording = await self._ask(question, Wording, WORDING_TOKENS)
        return Statement(subject=subject, relation=link.relation, object=link.object, **wording.model_dump())

    async def _ask(self, question: str, shape: type[Shape], max_tokens: int) -> Shape:
        instructions = learning.INSTRUCTIONS.format(areas=", ".join(AREAS))
        prompt = by_example(f"{self.agent.brief} {instructions}", learning.EXAMPLES, question)
        # A fact is marked as memory, so it may draw on nothing else that is private, untrusted or not to be learned.
        return await self.registry.decide(prompt, shape, max_tokens, in_view=[Label.MEMORY])
