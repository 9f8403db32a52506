"""Keeping the backbone loaded, with the current conversation in its prompt cache."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from langchain_core.messages import BaseMessage

from guards.errors import ModelError
from guards.models.guarded import GuardedModel, Messages
from guards.models.lanes import Lanes
from guards.models.machine import Machine
from guards.models.ollama import Installed, Ollama, canonical

AfterPrefix = Callable[..., Awaitable[BaseMessage]]
"""Calls a model as `ainvoke` does, with the expected start of the next prompt before the messages."""
WATCH_SECONDS = 8.0
JOB = "warm the prompt cache"


class Warmer:
    def __init__(
        self, backbone: str, ollama: Ollama, guard: Callable[[Installed], GuardedModel], lanes: Lanes, machine: Machine
    ):
        self._backbone = backbone
        self._ollama = ollama
        self._guard = guard
        self._lanes = lanes
        self._machine = machine
        self._send_prefix: AfterPrefix | None = None
        self._warmed_at: str | None = None
        self._may_warm_again = self._is_held = False
        self.is_wanted = True
        """Not while the backbone here only stands by for another machine's."""

    def keep(self, send_prefix: AfterPrefix) -> None:
        """From now on, this shows the backbone how the next prompt is expected to begin."""
        self._send_prefix, self._is_held = send_prefix, False
        self.displaced()

    def hold_off(self) -> None:
        """Until the next `keep`. While a tool runs or the owner reads a preview, the cache should hold that request."""
        self._is_held = True

    async def ask_aside(self, backbone: GuardedModel, question: Messages, **options: Any) -> BaseMessage:
        """After the cached prompt, which a question on its own would replace."""
        return await (self._send_prefix or GuardedModel.ainvoke)(backbone, question, **options)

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
        if self._send_prefix and not (self._is_held or model.remote):
            await self._send_prefix(self._guard(model), [], max_tokens=1)
            self._warmed_at = await self._last_use()

    async def _last_use(self) -> str | None:
        """Ollama moves a model's expiry at each use. None if it isn't loaded."""
        name = canonical(self._backbone)
        return next((model.expires_at for model in await self._ollama.loaded() if model.name == name), None)

    async def _has_room(self) -> bool:
        model = await self._ollama.find(self._backbone)
        return model.size_bytes <= (await asyncio.to_thread(self._machine.memory)).available_bytes
