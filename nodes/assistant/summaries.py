"""Folding a conversation's oldest turns into a summary, so that the window and the checkpoints stay bounded."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from langchain_core.messages import AnyMessage, BaseMessage, RemoveMessage

from guards import labels
from guards.errors import ModelError
from guards.models import tokens
from guards.models.fitting import SHARE_FOR_MESSAGES, size
from guards.models.messages import Part, human, labels_of
from guards.models.registry import Registry
from nodes import window
from nodes.agent.warming import PromptCache
from nodes.state import Summary, Update
from persona import prompts
from persona.core import Persona

MOST_TURNS = 32
INSTRUCTION_TOKENS = 600
SUMMARY_TOKENS = 256
DIGEST_LINE_TOKENS = 32
READY_KEPT = 16
# Shares of a full window.
KEPT_AFTER_FOLD = 0.35
FOLD_WHEN_IDLE = 0.75
FOLD_WITHOUT_MODEL = 1.5


@dataclass(frozen=True)
class Fold:
    summary: Summary
    covered: tuple[str, ...]

    def update(self) -> Update:
        return {"summary": self.summary, "messages": [RemoveMessage(each) for each in self.covered]}


class Summarizer:
    def __init__(self, persona: Persona, registry: Registry, cache: PromptCache) -> None:
        self._cache = cache
        self._persona = persona
        self._registry = registry
        self._window_tokens = int(registry.settings.context_tokens * SHARE_FOR_MESSAGES) - INSTRUCTION_TOKENS
        self._ready: dict[str, Fold] = {}

    @property
    def longest_message_tokens(self) -> int:
        return self._window_tokens * 5 // 8

    def fullness(self, messages: Sequence[AnyMessage]) -> float:
        return max(
            size(*window.history(None, messages)) / self._window_tokens, len(window.turns(messages)) / MOST_TURNS
        )

    def ready(self, thread_id: str, messages: Sequence[AnyMessage]) -> Fold | None:
        """A summary written in the background, if the window still starts with the turns that it covers."""
        fold = self._ready.get(thread_id)
        if fold and fold.covered == tuple(message.id for message in messages[: len(fold.covered)]):
            return fold
        return None

    async def erase(self, thread_id: str) -> None:
        """Let go of a deleted conversation, so that it is never sent to a model again."""
        self._ready.pop(thread_id, None)
        self._registry.lanes.withdraw(f"summarize {thread_id}")
        self._cache.expect()

    def fold_when_idle(self, thread_id: str, summary: Summary | None, messages: Sequence[AnyMessage]) -> None:
        async def job() -> None:
            if fold := await self.fold(summary, messages):
                self._ready.pop(thread_id, None)
                self._ready = dict(list(self._ready.items())[-READY_KEPT:]) | {thread_id: fold}
                self._cache.expect(fold.summary, messages[len(fold.covered) :])

        self._registry.lanes.submit(f"summarize {thread_id}", job)

    async def fold(self, summary: Summary | None, messages: Sequence[AnyMessage]) -> Fold | None:
        """Summarize on the backbone, or as a digest if that fails."""
        if not (oldest := self._oldest(messages)):
            return None
        opening = await asyncio.to_thread(self._persona.opening)
        prompt = [*opening, *window.history(summary, oldest), human(prompts.SUMMARY_REQUEST, Part.REQUEST)]
        with suppress(ModelError):
            if text := await self._registry.write(prompt, SUMMARY_TOKENS):
                return _fold(text, prompt, oldest)
        return self.digest(summary, messages)

    def digest(self, summary: Summary | None, messages: Sequence[AnyMessage]) -> Fold | None:
        """A summary without a model: the start of each thing that the owner said."""
        if not (oldest := self._oldest(messages)):
            return None
        said = (tokens.clip(turn[0].text, DIGEST_LINE_TOKENS) for turn in window.turns(oldest))
        lines = [summary["text"] if summary else "", *(f"The owner said: {text}" for text in said)]
        return _fold("\n".join(lines).strip(), window.history(summary, oldest), oldest)

    def _oldest(self, messages: Sequence[AnyMessage]) -> Sequence[AnyMessage]:
        """All but the newest turns. The very last one always stays."""
        starts = [index for index, message in enumerate(messages) if message.type == "human"]
        cut = starts.pop() if starts else 0
        while starts and self.fullness(messages[starts[-1] :]) <= KEPT_AFTER_FOLD:
            cut = starts.pop()
        return messages[:cut]


def _fold(text: str, source: Sequence[BaseMessage], covered: Sequence[AnyMessage]) -> Fold:
    summary = Summary(text=tokens.clip(text, 2 * SUMMARY_TOKENS), labels=labels.merge(labels_of(*source)))
    return Fold(summary, tuple(str(message.id) for message in covered))
