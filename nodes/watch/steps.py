"""The steps that turn a changed screen into an offer of help, or into nothing."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from pydantic import BaseModel
from typing_extensions import TypedDict

from guards.labels import Label
from guards.models import tokens
from guards.models.messages import by_example
from guards.models.registry import Registry
from nodes.state import Update
from persona import judging
from persona.agents import Agent
from vision.sight import Sight
from vision.suggestions import Suggestion, Suggestions
from vision.trouble import CERTAIN, Trouble, troubles_in

JUDGED_TOKENS, VERDICT_TOKENS = 160, 16
MOST_DISMISSED = 1000
ECHO_LINES = 8


class WatchState(TypedDict, total=False):
    troubles: list[dict[str, Any]]
    suggestion: str | None


class Verdict(BaseModel):
    kind: Literal["normal", "failure"]


@dataclass(frozen=True)
class WatchSteps:
    agent: Agent
    sight: Sight
    suggestions: Suggestions
    registry: Registry
    is_owner_busy: Callable[[], Awaitable[bool]]
    announce: Callable[[Suggestion], None]
    _dismissed: dict[str, None] = field(default_factory=dict)

    async def observe(self, state: WatchState) -> Update:
        try:
            pane = await asyncio.to_thread(self.sight.glance)
        except asyncio.CancelledError:
            self.sight.ocr.interrupt()
            raise
        return {"troubles": [asdict(each) for each in troubles_in(pane)] if pane else [], "suggestion": None}

    async def rank(self, state: WatchState) -> Update:
        """What lies near a known error is its echo, such as "make: *** Error 1"."""
        troubles = [Trouble(**each) for each in state["troubles"]]
        known = [each for each in troubles if not self.suggestions.is_new(each) or each.identity in self._dismissed]
        new = (
            each
            for each in troubles
            if all(each.line - old.line > ECHO_LINES for old in known if old.relevance >= each.relevance)
        )
        if not (best := next(new, None)):
            return {"troubles": []}
        if best.relevance < CERTAIN and not await self._shows_a_failure(best):
            self._dismissed[best.identity] = None
            if len(self._dismissed) > MOST_DISMISSED:
                del self._dismissed[next(iter(self._dismissed))]
            return {"troubles": []}
        return {"troubles": [asdict(best)]}

    async def suggest(self, state: WatchState) -> Update:
        """Never while a question is open: the "yes" would answer that."""
        if await self.is_owner_busy():
            return {}
        if suggestion := await asyncio.to_thread(self.suggestions.offer, Trouble(**state["troubles"][0])):
            self.announce(suggestion)
        return {"troubles": [], "suggestion": suggestion.text if suggestion else None}

    async def _shows_a_failure(self, trouble: Trouble) -> bool:
        examples = {text: json.dumps({"kind": kind}) for text, kind in judging.FAILURES.items()}
        prompt = by_example(self.agent.brief, examples, tokens.clip(trouble.excerpt, JUDGED_TOKENS))
        return (await self.registry.decide(prompt, Verdict, VERDICT_TOKENS, in_view=Label)).kind == "failure"
