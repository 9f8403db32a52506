"""What `langgraph.json` names. The dev server wants objects at module level, so they are made here alone."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

from langchain_core.runnables import RunnableConfig

from graph.assistant import Graph
from studio.dev.host import DevHost
from studio.dev.identity import identifying

_host = DevHost()
app = _host.app
auth = identifying()
checkpointer = _host.running


@asynccontextmanager
async def assistant(config: RunnableConfig) -> AsyncIterator[Graph]:
    """A run from Studio takes its turn with those from the gateway."""
    jarvis, options = app.state.jarvis, config.get("configurable", {})
    is_a_run = options.get("__is_for_execution__")
    thread_id = str(options.get("thread_id"))
    try:
        async with jarvis.conversations.lock(thread_id) if is_a_run else nullcontext():
            yield jarvis.graph
    finally:
        if is_a_run:
            await jarvis.eraser.finish(thread_id)


@asynccontextmanager
async def distillation(config: RunnableConfig) -> AsyncIterator[Graph]:
    schedule, is_a_run = app.state.jarvis.schedule, config.get("configurable", {}).get("__is_for_execution__")
    async with schedule.distilling if is_a_run else nullcontext():
        yield schedule.graph


@asynccontextmanager
async def watch(config: RunnableConfig) -> AsyncIterator[Graph]:
    yield app.state.jarvis.screen.watcher.graph
