"""The questions that distillation puts to the backbone, where rules can't answer them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from guards.models.guarded import Messages
from guards.models.messages import by_example
from guards.models.registry import Registry
from memory.facts import Claim, Fact
from persona import judging
from persona.agents import Agent

VERDICT_TOKENS = 24


class Worth(BaseModel):
    kind: Literal["lasting", "passing"]


class Matter(BaseModel):
    kind: str = Field(json_schema_extra={"enum": [*dict.fromkeys(judging.MATTERS.values())]})


class Change(BaseModel):
    kind: Literal["replaces", "both"]


@dataclass(frozen=True)
class Judge:
    agent: Agent
    registry: Registry

    async def is_lasting(self, statement: str) -> bool:
        prompt = asking_kind(self.agent.brief, judging.WORTH, statement)
        return (await self.registry.decide(prompt, Worth, VERDICT_TOKENS)).kind == "lasting"

    async def replaces(self, new: Claim, old: Fact) -> bool:
        """A small model says "both" to almost any pair, but it can tell what each of the two is about."""
        matter = await self._matter_of(new.text)
        if matter != "other" and matter in judging.MATTERS.values():
            return matter == await self._matter_of(old.text)
        prompt = asking_kind(judging.CHANGE_QUESTION, judging.CHANGES, judging.pair(old.text, new.text))
        return (await self.registry.decide(prompt, Change, VERDICT_TOKENS)).kind == "replaces"

    async def _matter_of(self, statement: str) -> str:
        prompt = asking_kind(judging.MATTER_QUESTION, judging.MATTERS, statement)
        return (await self.registry.decide(prompt, Matter, VERDICT_TOKENS)).kind


def asking_kind(question: str, examples: Mapping[str, str], case: str) -> Messages:
    return by_example(question, {text: json.dumps({"kind": kind}) for text, kind in examples.items()}, case)
