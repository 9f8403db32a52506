"""Other machines that run models. One that the owner hasn't marked as their own counts as cloud."""

import asyncio
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Protocol

import httpx
from langchain_core.messages import AIMessageChunk, BaseMessage

from guards import keys
from guards.errors import BadReply, ModelError, Refused, ServerDown
from guards.models.calls import Options, Provider
from guards.models.ollama import Installed, NotInstalled, Ollama
from guards.models.settings import HostSettings, ModelSettings

# So that each request doesn't wait anew for a machine that is off.
REST_SECONDS = 30.0


class Server(Provider, Protocol):
    async def find(self, name: str) -> Installed: ...

    async def aclose(self) -> None: ...


class Host:
    def __init__(self, name: str, settings: HostSettings, models: ModelSettings) -> None:
        self.name, self.settings, self._models = name, settings, models
        self._server: Server | None = None
        self._down_until = 0.0

    async def find(self, name: str) -> Installed:
        with self._plain_errors(name):
            model = await (await self._connected()).find(name)
        return replace(model, host=self.name, remote=model.remote or not self.settings.own)

    async def stream(self, messages: list[BaseMessage], options: Options) -> AsyncGenerator[AIMessageChunk, None]:
        with self._plain_errors(options.model):
            async for chunk in (await self._connected()).stream(messages, options):
                yield chunk

    async def aclose(self) -> None:
        if self._server:
            await self._server.aclose()

    async def _connected(self) -> Server:
        self._server = self._server or await asyncio.to_thread(self._connect)
        return self._server

    def _connect(self) -> Server:
        host, seconds = self.settings, self._models.silence_timeout_seconds
        key = keys.secret(host.secret) if host.secret else ""
        if host.kind == "ollama":
            return Ollama(host.address, seconds, key=key)
        from guards.models.openai import OpenAIServer  # It takes a second to import.

        return OpenAIServer(host.address, seconds, key, vision=host.vision, has_templates=host.own)

    @contextmanager
    def _plain_errors(self, model: str) -> Iterator[None]:
        down = ModelError(f"The host {self.name} ({self.settings.address}) is down.")
        if time.monotonic() < self._down_until:
            raise down
        try:
            yield
        except NotInstalled:
            raise ModelError(f"The host {self.name} has no model called {model}. Check config.toml.") from None
        except (ModelError, Refused) as error:
            if isinstance(error, ServerDown) or isinstance(error.__cause__, httpx.TimeoutException):
                self._down_until = time.monotonic() + REST_SECONDS
                raise down from error
            kind = BadReply if isinstance(error, BadReply) else ModelError
            raise kind(f"The host {self.name} can't be used. {error}") from error
