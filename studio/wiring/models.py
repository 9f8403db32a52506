"""Wiring the model registry, which the daemon and set-up both need."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import partial

from guards.models.departures import Departures
from guards.models.machine import Machine
from guards.models.ollama import Ollama
from guards.models.probe import read_probes
from guards.models.registry import Registry
from guards.models.told import is_news
from studio.config.home import Home
from studio.config.settings import Settings
from studio.daemon.ollama_server import OllamaServer


@asynccontextmanager
async def open_registry(
    home: Home, settings: Settings, server: OllamaServer, machine: Machine, departures: Departures | None = None
) -> AsyncIterator[tuple[Registry, Ollama]]:
    restart = server.ensure_running if server.managed else None
    ollama = await asyncio.to_thread(Ollama, server.url, settings.models.silence_timeout_seconds, restart)
    probes = await asyncio.to_thread(read_probes, home.probes)
    registry = Registry(
        settings.models,
        settings.online,
        ollama,
        machine,
        probes,
        settings.hosts,
        departures,
        partial(is_news, home.told),
    )
    async with aclosing(ollama), registry.running():
        yield registry, ollama
