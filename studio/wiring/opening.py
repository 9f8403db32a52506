"""Opening JARVIS, starting its chores, and closing it again. The daemon and the dev server both run this."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import datetime
from typing import Any

from guards import network
from guards.errors import JarvisError, ModelError
from guards.models.departures import Departures
from guards.models.machine import Machine, ThisMachine
from guards.network import Resolver
from memory.store import Places, open_memory
from nodes.events import thread_if_any
from nodes.routing.router import Router
from studio.config.file import furnish
from studio.config.home import Home
from studio.config.settings import Settings
from studio.daemon.ollama_server import OllamaServer
from studio.wiring.jarvis import Jarvis
from studio.wiring.models import open_registry
from studio.wiring.reach import tend_journal
from studio.wiring.stores import check_formats, open_stores

Clock = Callable[[], datetime]


def local_time() -> datetime:
    return datetime.now().astimezone()


@asynccontextmanager
async def open_jarvis(home: Home, settings: Settings, **parts: Any) -> AsyncIterator[Jarvis]:
    """The caller holds the data folder's lock."""
    async with open_parts(home, settings, **parts) as jarvis, AsyncExitStack() as stack:
        await jarvis.eraser.finish()  # One that a crash cut short.
        with suppress(JarvisError):
            await jarvis.executor.permissions()
        jarvis.prompt_cache.expect()
        for chore in (
            _prepare_router(jarvis.router),
            jarvis.unattended.keep_running(),
            jarvis.indexer.run(),
            jarvis.events.deliver_reminders(),
            tend_journal(jarvis.executor),
            jarvis.schedule.run(),
            jarvis.updater.keep_current(),
        ):
            stack.callback(asyncio.create_task(chore).cancel)
        await stack.enter_async_context(jarvis.screen.running(watching=settings.screen.watch))
        stack.push_async_callback(jarvis.speech.close)
        stack.push_async_callback(_cancel, jarvis.background)
        yield jarvis


@asynccontextmanager
async def open_parts(
    home: Home,
    settings: Settings,
    *,
    now: Clock = local_time,
    machine: Machine | None = None,
    resolver: Resolver = network.resolve,
) -> AsyncIterator[Jarvis]:
    machine = machine or ThisMachine()
    await asyncio.to_thread(check_formats, home)
    await asyncio.to_thread(furnish, home)
    await asyncio.to_thread(_find_own_sandbox, settings)
    async with AsyncExitStack() as stack:
        stores = await open_stores(stack, home, settings.history, now)
        server = await asyncio.to_thread(OllamaServer, home, settings)
        stack.push_async_callback(asyncio.to_thread, server.stop)
        departures = Departures(stores.audit, thread_if_any)
        registry, ollama = await stack.enter_async_context(open_registry(home, settings, server, machine, departures))
        places = Places(home.ledger, home.indexes, home.wiki, home.days, settings.reranker_folder)
        memory = await stack.enter_async_context(open_memory(places, stores.messages, registry.embedder, now))
        jarvis = Jarvis(home, settings, stores, memory, registry, ollama, server, machine, resolver, now)
        stack.push_async_callback(jarvis.library.index.close)
        stack.push_async_callback(registry.lanes.stop)  # Before the stores that its jobs use are closed.
        await asyncio.to_thread(jarvis.assemble)
        stack.push_async_callback(jarvis.executor.mcp.close)
        stack.push_async_callback(jarvis.executor.services.browser.close)
        yield jarvis


async def _cancel(tasks: set[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


async def _prepare_router(router: Router) -> None:
    with suppress(ModelError):  # The first request tries again, and tells the owner.
        await router.classifier.prepare()


def _find_own_sandbox(settings: Settings) -> None:
    if not shutil.which("bwrap") and (folder := settings.sandbox_prefix / "bin").is_dir():
        os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), str(folder)])
