"""The terms on which each model is used, which depend on where it runs."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial

from guards.errors import ModelError
from guards.models import privacy, vertex
from guards.models.calls import Listener
from guards.models.departures import Departures
from guards.models.guarded import Deployment, Messages
from guards.models.hosts import Host
from guards.models.ollama import FOREVER, Installed, Ollama
from guards.models.probe import Abilities
from guards.models.residency import Residency
from guards.models.settings import ModelSettings, OnlineSettings, is_this_machine
from guards.models.vertex import Vertex

Server = Ollama | Host | Vertex


@dataclass(frozen=True)
class Deployments:
    settings: ModelSettings
    online: OnlineSettings
    residency: Residency
    probes: Mapping[str, Abilities]
    departures: Departures | None

    def of(self, server: Server, model: Installed, *, online: bool) -> Deployment:
        settings, is_backbone = self.settings, self.is_backbone(server, model.name)
        # The same for every call to a model, since Ollama reloads it when this changes.
        window = settings.context_tokens if is_backbone else settings.large_context_tokens
        is_vertex = isinstance(server, Vertex)
        return Deployment(
            model,
            server,
            context_tokens=vertex.CONTEXT_TOKENS if is_vertex else min(window, model.context_tokens or window),
            reply_tokens=settings.max_reply_tokens,
            timeout_seconds=settings.reply_timeout_seconds,
            keep_alive_seconds=FOREVER if is_backbone else settings.unload_after_seconds,
            is_weak=self.is_weak(model),
            clear=partial(self._cleared, model, online),
            depart=partial(self._log_departure, server, model),
            # Another machine looks after its own memory.
            holding=partial(self.residency.holding, model) if isinstance(server, Ollama) else nullcontext,
            threads=settings.threads * isinstance(server, Ollama),
        )

    def is_backbone(self, server: Server, name: str) -> bool:
        return name == server.settings.backbone if isinstance(server, Host) else self.residency.is_backbone(name)

    def is_weak(self, model: Installed) -> bool:
        able = self.probes.get(model.digest)
        by_setting = any(fnmatch(model.name.lower(), pattern.lower()) for pattern in self.settings.grounded_models)
        return by_setting or not (model.remote or "tools" in model.capabilities) or bool(able and not able.tools)

    def _cleared(self, model: Installed, online: bool, messages: Messages, listener: Listener) -> Messages:
        if model.remote and not online:
            raise ModelError(f"{model.label} runs in the cloud and JARVIS is offline. `jarvis mode online` allows it.")
        return privacy.for_cloud(self.online, model.label, messages, listener) if model.remote else messages

    async def _log_departure(self, server: Server, model: Installed, messages: Messages) -> None:
        if not self.departures:
            return
        if isinstance(server, Vertex):
            await self.departures.to_cloud(self.online.endpoint or "Vertex AI", model.label, messages)
        elif model.remote:
            address = server.settings.address if isinstance(server, Host) else "Ollama's cloud"
            await self.departures.to_cloud(address, model.label, messages)
        elif isinstance(server, Host):
            await self.departures.to_own_host(server.settings.address, model.label)
        elif not is_this_machine(server.url):
            await self.departures.to_own_host(server.url, model.label)
