"""The two questions that learning puts to the backbone: what a message says, and what that does to a known fact."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from guards.models.guarded import Messages
from guards.models.messages import by_example
from guards.models.registry import Registry
from memory.facts.fact import AREAS, Claim
from memory.facts.reconcile import Verdict
from persona import learning
from persona.agents import Agent

MOST_FOUND, READING_TOKENS, VERDICT_TOKENS = 6, 1200, 30
Sentence = Annotated[str, Field(max_length=300)]
Name = Annotated[str, Field(max_length=80)]


class Remark(BaseModel):
    """With a name for what it leaves out, a small model keeps far less that it shouldn't."""

    quote: Sentence
    kind: Literal["passing", "request", "joke", "fiction", "wish", "news"]


class Statement(BaseModel):
    quote: Sentence
    kind: str
    fact: Sentence
    subject: Name
    relation: Name
    object: Name
    area: str = Field(json_schema_extra={"enum": list(AREAS)})
    keywords: Name


class Lasting(Statement):
    kind: Literal["fact"]
    since: Name | None


class Planned(Statement):
    kind: Literal["plan"]
    on: Name | None


class Reading(BaseModel):
    found: list[Lasting | Planned | Remark] = Field(max_length=MOST_FOUND)


class Comparison(BaseModel):
    both: Verdict


@dataclass(frozen=True)
class FactReader:
    agent: Agent
    registry: Registry

    async def read(self, text: str, known: Sequence[str] = (), before: str = "") -> list[Lasting | Planned]:
        asked = self._asking(learning.message(text, known, before))
        reading = await self.registry.decide(asked, Reading, READING_TOKENS)
        return [each for each in reading.found if not isinstance(each, Remark)]

    async def compare(self, earlier: Claim, later: Claim) -> Verdict:
        asked = self._asking(learning.pair(earlier.text, later.text))
        return (await self.registry.decide(asked, Comparison, VERDICT_TOKENS)).both

    def _asking(self, question: str) -> Messages:
        return by_example(f"{self.agent.brief} {learning.INSTRUCTIONS}", learning.EXAMPLES, question)
