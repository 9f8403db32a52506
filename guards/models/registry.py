"""The one door to the models. Callers say what they need, and never learn how a fallback works."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage
from pydantic import BaseModel, ValidationError

from guards.errors import ModelError, ServerDown
from guards.models.base import NO_STREAM
from guards.models.calls import Listener, ModelRequest
from guards.models.departures import Departures
from guards.models.deployments import Deployments, Server
from guards.models.embedding import OllamaEmbedder
from guards.models.fallback import FallbackModel, Wrap
from guards.models.guarded import GuardedModel, Messages
from guards.models.hosts import Host
from guards.models.lanes import Lanes
from guards.models.machine import Machine
from guards.models.ollama import Installed, NotInstalled, Ollama
from guards.models.probe import Abilities, probe
from guards.models.residency import Residency
from guards.models.settings import LARGE, HostSettings, ModelSettings, OnlineSettings, Role
from guards.models.text_calls import after_thinking
from guards.models.vertex import Vertex
from guards.models.warming import Warmer

log = logging.getLogger(__name__)

Shape = TypeVar("Shape", bound=BaseModel)
ATTEMPTS, SEEING_TOKENS = 2, 300
NO_VISION = "No model here can see pictures. `jarvis enable vision` gets a small one."


class Registry:
    def __init__(
        self,
        settings: ModelSettings,
        online: OnlineSettings,
        ollama: Ollama,
        machine: Machine,
        probes: Mapping[str, Abilities],
        hosts: Mapping[str, HostSettings],
        departures: Departures | None,
        is_news: Callable[[str], bool],
    ) -> None:
        self._is_news = is_news
        self.settings = settings
        self._online = online
        self._ollama = ollama
        self._probes = probes
        self.hosts = {name: Host(name, host, settings) for name, host in hosts.items()}
        self._vertex = Vertex(online)
        self._residency = Residency(ollama, settings, machine)
        self._deployments = Deployments(settings, online, self._residency, probes, departures)
        self.lanes = Lanes(must_rest=lambda: not settings.background_on_battery and machine.on_battery())
        self.warmer = Warmer(settings.receptionist, ollama, partial(self._guarded, ollama), self.lanes, machine)
        self.warmer.is_wanted = not any(host.own and host.backbone for host in hosts.values())
        self.embedder = OllamaEmbedder(settings.embedding, ollama, self.lanes)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Do background work for as long as the block lasts, then give the models' memory back."""
        tasks = [asyncio.create_task(self.lanes.serve()), asyncio.create_task(self.warmer.watch())]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            await asyncio.gather(*(host.aclose() for host in self.hosts.values()))
            with suppress(ModelError, TimeoutError):
                await asyncio.wait_for(self._residency.release(), 3)

    def chat_model(self, request: ModelRequest, listener: Listener, wrap: Wrap | None = None) -> BaseChatModel:
        """The best model that may and can answer: cloud, own host, large, then backbone."""
        candidates = partial(self._candidates, request, listener)
        return FallbackModel(candidates=candidates, wrap=wrap, listener=listener, lanes=self.lanes)

    async def write(self, messages: Messages, max_tokens: int, **options: Any) -> str:
        """Text from the backbone, for JARVIS's own use. This never leaves the owner's machines."""
        with self.lanes.interactive():
            for host, name in self._hosted(ModelRequest(), own=True):
                try:
                    return await self._write(host, name, messages, max_tokens=max_tokens, **options)
                except ModelError as error:
                    log.info("%s This machine's backbone is used.", error)
            backbone = self.settings.receptionist
            return await self._write(self._ollama, backbone, messages, max_tokens=max_tokens, **options)

    async def decide(
        self, messages: Messages, shape: type[Shape], max_tokens: int, *, in_view: Iterable[str] | None = None
    ) -> Shape:
        """A reply of the given shape from the backbone. Ollama doesn't always enforce it, so it is checked.

        With `in_view` it keeps the prompt cache, and so sees the latest conversation as far as that has no other label.
        Only a shape with no free text may have every label in view.
        """
        for _ in range(ATTEMPTS):
            with suppress(ValidationError):
                return shape.model_validate_json(
                    await self.write(messages, max_tokens, schema=shape.model_json_schema(), in_view=in_view)
                )
        raise ModelError(f"{self.settings.receptionist} did not keep to the schema. Run `jarvis doctor`.")

    async def likely_model(self, request: ModelRequest) -> str:
        """The model that would answer a request with nothing private in it, memory permitting."""
        if request.online:
            for host, name in self._hosted(request, own=False):
                return f"{name}@{host.name}"
            if gemini := self._gemini(request):
                return gemini
        try:
            return (await self._likely_own(request)).label
        except ModelError:
            return self.settings.receptionist

    async def large_model(self, request: ModelRequest) -> str:
        """The one that this machine would have to make room for, if any."""
        with suppress(ModelError):
            model = await self._likely_own(request)
            return "" if model.host or self._residency.is_backbone(model.name) else model.name
        return ""

    async def is_weak(self, request: ModelRequest) -> bool:
        """Whether the owner's own model for a request needs help to call tools. False if there is none."""
        with suppress(ModelError):
            return self._deployments.is_weak(await self._likely_own(request))
        return False

    async def window_of(self, request: ModelRequest) -> int:
        """The context window of the owner's own model for a request."""
        is_large = bool(await self.large_model(request))
        return self.settings.large_context_tokens if is_large else self.settings.context_tokens

    async def answer(self, messages: Messages, model: str | None) -> BaseMessage:
        """With no tools, from one of the owner's own models."""
        return await self.chat_model(ModelRequest(model=model), Listener()).ainvoke(messages)

    async def can_see(self, request: ModelRequest) -> bool:
        return "vision" in (await self._likely_own(request)).capabilities

    async def see(self, messages: Messages, listener: Listener | None = None, *, online: bool = False) -> str:
        """The answer to a question about a picture."""
        model = self.chat_model(ModelRequest(online=online, sees=True), listener or Listener())
        return (await model.ainvoke(messages, max_tokens=SEEING_TOKENS)).text.strip()

    async def probe(self, name: str) -> tuple[Installed, Abilities]:
        with self.lanes.interactive():
            model = await self._ollama.find(name)
            if model.remote:
                raise ModelError(f"{name} runs in the cloud, so it is not tried.")
            return model, await probe(self._guarded(self._ollama, model))

    def abilities(self, model: Installed) -> Abilities | None:
        """What set-up found, unless the model has changed since."""
        return self._probes.get(model.digest)

    async def check_cloud(self) -> None:
        await self._vertex.connect(self._online.light_model)

    async def _candidates(
        self, request: ModelRequest, listener: Listener, failures: list[ModelError]
    ) -> AsyncIterator[GuardedModel]:
        for server, name in self._in_order(request):
            if failures and isinstance(failures[-1], ServerDown) and server is self._ollama:
                return
            if request.sees and await _is_blind(server, name):
                failures[:] = failures or [ModelError(NO_VISION)]
                continue
            if failures and await self._is_worth_telling(failures[-1]):
                stand_in = f"{name}@{server.name}" if isinstance(server, Host) else name
                listener.notice(f"{failures[-1]} {stand_in} answers.", once=isinstance(failures[-1], NotInstalled))
            try:
                model = await server.find(name)
            except ModelError as error:
                failures.append(error)
                continue
            think = request.role in self.settings.thinking_roles and not request.spoken
            deployment = self._deployments.of(server, model, online=request.online)
            think = think and not self._deployments.is_backbone(server, name)
            yield GuardedModel(name=model.label, deployment=deployment, listener=listener, think=think)

    async def _is_worth_telling(self, failure: ModelError) -> bool:
        """Most machines have no room for the large models, so one that the owner never chose is missed only once."""
        usual = {getattr(self.settings, each) for each in LARGE if each not in self.settings.model_fields_set}
        if isinstance(failure, NotInstalled) and failure.model in usual:
            return await asyncio.to_thread(self._is_news, failure.model)
        return True

    def _in_order(self, request: ModelRequest) -> list[tuple[Server, str]]:
        if request.sees:
            names = filter(None, (self._online.camera_model * request.online, self.settings.vision))
            return [*map(self._place_of, names), *self._in_order(ModelRequest())]
        places: list[tuple[Server, str]] = [*(self._hosted(request, own=False) if request.online else ())]
        places += [(self._vertex, gemini)] if (gemini := self._gemini(request)) else []
        places += self._hosted(request, own=True)
        if not self._residency.is_backbone(wanted := self._local_model(request)):
            places += [(self._ollama, wanted), *self._hosted(ModelRequest(), own=True)]
        return list(dict.fromkeys([*places, (self._ollama, self.settings.receptionist)]))

    def _place_of(self, model: str) -> tuple[Server, str]:
        name, _, where = model.rpartition("@")
        return (self.hosts[where], name) if where in self.hosts else (self._ollama, model)

    def _hosted(self, request: ModelRequest, *, own: bool) -> list[tuple[Host, str]]:
        if request.model:
            name, _, where = request.model.rpartition("@")
            offers = [(self.hosts[where], name)] if where in self.hosts else []
        else:
            offers = [(host, host.settings.model_for(self._role(request))) for host in self.hosts.values()]
        return [(host, name) for host, name in offers if name and host.settings.own == own]

    def _gemini(self, request: ModelRequest) -> str | None:
        if request.model:
            return request.model if request.model.startswith("gemini-") and ":" not in request.model else None
        has_another_cloud = any(not host.settings.own for host in self.hosts.values())
        is_meant = self._online.project or not has_another_cloud
        return self._online.model_for(request.score) if request.online and is_meant else None

    def _role(self, request: ModelRequest) -> Role:
        """A role that has no model of its own anywhere is the backbone's, wherever that runs."""
        is_hosted = any(host.settings.model_for(request.role) for host in self.hosts.values())
        has_a_model = is_hosted or not self._residency.is_backbone(self.settings.model_for(request.role))
        return request.role if has_a_model and request.score >= self.settings.large_from_score else Role.BACKBONE

    def _local_model(self, request: ModelRequest) -> str:
        if request.model and not self._gemini(request) and request.model.rpartition("@")[2] not in self.hosts:
            return request.model
        return self.settings.model_for(self._role(request))

    async def _likely_own(self, request: ModelRequest) -> Installed:
        servers: list[tuple[Server, str]] = [
            *self._hosted(request, own=True),
            (self._ollama, self._local_model(request)),
        ]
        servers += self._hosted(ModelRequest(), own=True)
        for server, name in servers:
            with suppress(ModelError):
                if not (model := await server.find(name)).remote:
                    return model
        return await self._ollama.find(self.settings.receptionist)

    def _guarded(self, server: Server, model: Installed) -> GuardedModel:
        deployment = self._deployments.of(server, model, online=False)
        return GuardedModel(name=model.label, deployment=deployment, tags=[NO_STREAM])

    async def _write(
        self, server: Server, name: str, messages: Messages, in_view: Iterable[str] | None = None, **options: Any
    ) -> str:
        if (model := await server.find(name)).remote:
            raise ModelError(f"{model.name} runs in the cloud. Set MODEL_RECEPTIONIST to a local model.")
        if "schema" in options and (able := self.abilities(model)) and not able.schemas:
            raise ModelError(f"{model.name} doesn't keep to a schema. Choose another backbone.")
        backbone = self._guarded(server, model)
        try:
            if in_view is None or server is not self._ollama:
                reply: BaseMessage = await backbone.ainvoke(messages, **options)
            else:
                reply = await self.warmer.ask_aside(backbone, messages, in_view, **options)
            return after_thinking(reply.text).strip()
        finally:
            self.warmer.displaced()


async def _is_blind(server: Server, name: str) -> bool:
    with suppress(ModelError):
        return "vision" not in (await server.find(name)).capabilities
    return False
