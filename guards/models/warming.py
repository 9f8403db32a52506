"""Keeping the backbone loaded, with the current conversation in its prompt cache."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import Runnable

from guards.errors import ModelError
from guards.models.fitting import SHARE_FOR_MESSAGES, size
from guards.models.guarded import GuardedModel, Messages
from guards.models.lanes import Lanes
from guards.models.machine import Machine
from guards.models.messages import Part, human, labels_of, record_of, with_record
from guards.models.ollama import Installed, Ollama, canonical

WATCH_SECONDS = 8.0
JOB = "warm the prompt cache"
ASIDE = "Set any conversation above aside. What follows is another task, which uses no tool."


@dataclass(frozen=True)
class Prefix:
    """How the next prompt is expected to begin."""

    model: Runnable[Any, BaseMessage]
    """With its tools, which a template puts first."""
    messages: Messages
    ending: Messages
    """A guess at what follows them."""


Expectation = Callable[[GuardedModel], Awaitable[Prefix]]


class Warmer:
    def __init__(
        self, backbone: str, ollama: Ollama, guard: Callable[[Installed], GuardedModel], lanes: Lanes, machine: Machine
    ):
        self._backbone = backbone
        self._ollama = ollama
        self._guard = guard
        self._lanes = lanes
        self._machine = machine
        self._expected: Expectation | None = None
        self._warmed_at: str | None = None
        self._may_warm_again = self._is_held = False
        self.is_wanted = True
        """Not while the backbone here only stands by for another machine's."""

    def keep(self, expected: Expectation) -> None:
        self._expected, self._is_held = expected, False
        self.displaced()

    def hold_off(self) -> None:
        """Until the next `keep`. While the owner reads a preview, the cache should hold that request."""
        self._is_held = True

    async def ask_aside(
        self, backbone: GuardedModel, question: Messages, in_view: Iterable[str], **options: Any
    ) -> BaseMessage:
        """After the cached prompt, which a question on its own would replace, as far as its labels are `in_view`."""
        has_examples = any(each.type == "ai" for each in question)
        if not self._expected or (has_examples and backbone.deployment.is_weak):  # It can follow only one set.
            return await backbone.ainvoke(question, **options)
        prefix, allowed, shown = await self._expected(backbone), set(in_view), Messages()
        aside = [human(ASIDE)] * has_examples + question
        room = backbone.deployment.context_tokens * SHARE_FOR_MESSAGES - size(*aside)
        for _, group in groupby(prefix.messages, key=lambda each: record_of(each).get("group")):
            if (room := room - size(*(turn := list(group)))) < 0 or not labels_of(*turn) <= allowed:
                break
            shown += turn
        if not shown:
            return await backbone.ainvoke(question, **options)
        # A template would move a system message to the top, and long instructions would push tools out.
        asked = (
            human(each.text, Part.REQUEST, labels_of(each))
            if each.type == "system"
            else with_record(each, part=Part.REQUEST.value)
            for each in aside
        )
        return await prefix.model.ainvoke([*shown, *asked], **options)

    async def read(self, messages: Messages, tools: Sequence[dict[str, Any]]) -> None:
        """The whole of a prompt that is about to be sent."""
        if self.is_wanted and not (model := await self._ollama.find(self._backbone)).remote:
            await self._guard(model).bind_tools(tools).ainvoke(messages, max_tokens=1)

    def displaced(self) -> None:
        self._may_warm_again = True
        self._submit()

    async def watch(self) -> None:
        """Warm again when another program has used or unloaded the backbone, and has then left it alone.

        Only once after each use of our own, since the other may be a second JARVIS that does the same.
        """
        previous = None
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            with suppress(ModelError):
                last_use = await self._last_use()
                is_due = self._may_warm_again and last_use == previous and not self._lanes.has(JOB)
                if is_due and (last_use != self._warmed_at if last_use else await self._has_room()):
                    self._may_warm_again = False
                    self._submit()
                previous = last_use

    def _submit(self) -> None:
        if self.is_wanted:
            self._lanes.submit(JOB, self._warm)

    async def _warm(self) -> None:
        model = await self._ollama.find(self._backbone)
        if self._expected and not (self._is_held or model.remote):
            prefix = await self._expected(self._guard(model))
            await prefix.model.ainvoke([*prefix.messages, *prefix.ending], max_tokens=1)
            self._warmed_at = await self._last_use()

    async def _last_use(self) -> str | None:
        """Ollama moves a model's expiry at each use. None if it isn't loaded."""
        name = canonical(self._backbone)
        return next((model.expires_at for model in await self._ollama.loaded() if model.name == name), None)

    async def _has_room(self) -> bool:
        model = await self._ollama.find(self._backbone)
        return model.size_bytes <= (await asyncio.to_thread(self._machine.memory)).available_bytes
