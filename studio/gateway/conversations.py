"""Routes for past conversations. Under the dev server, /threads/{id} is LangGraph's, hence /conversations."""

from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import Response

from graph.replay import Run
from graph.runner import Reply
from memory.conversations.transcript import Message, Thread
from studio.gateway.bodies import ForkBody
from studio.gateway.runs import Running, whole

routes = APIRouter(tags=["Conversations"])
Limit = Annotated[int, Query(ge=1, le=100_000)]


@dataclass(frozen=True)
class Threads:
    threads: list[Thread]


@dataclass(frozen=True)
class Conversation:
    thread_id: str
    messages: list[Message]


@dataclass(frozen=True)
class Runs:
    thread_id: str
    runs: list[Run]


@routes.get("/threads")
async def threads(jarvis: Running, limit: Limit = 100) -> Threads:
    """The conversations, newest first."""
    return Threads(await jarvis.conversations.threads(limit))


@routes.get("/typed")
async def typed(jarvis: Running, limit: Limit = 200) -> dict[str, list[str]]:
    """What the owner typed lately, newest first. The terminal's history is this, so it has no file of its own."""
    return {"typed": await jarvis.stores.transcript.typed(limit)}


@routes.get("/conversations/{name}")
async def conversation(name: str, jarvis: Running) -> Conversation:
    """Every message of a conversation. `name` is its id, the start of that, or `last`."""
    thread_id = await jarvis.conversations.resolve(name)
    return Conversation(thread_id, await jarvis.stores.transcript.messages(thread_id))


@routes.delete("/conversations/{name}")
async def delete(name: str, jarvis: Running) -> dict[str, str]:
    """Erase a conversation from every store."""
    thread_id = await jarvis.conversations.resolve(name)
    await jarvis.conversations.delete(thread_id)
    return {"deleted": thread_id}


@routes.get("/conversations/{name}/runs")
async def runs(name: str, jarvis: Running) -> Runs:
    """The recent runs of a conversation, node by node."""
    thread_id = await jarvis.conversations.resolve(name)
    return Runs(thread_id, await jarvis.replay.runs(thread_id))


@routes.post("/conversations/{name}/fork", response_model=Reply)
async def fork(name: str, body: ForkBody, http: Request, jarvis: Running) -> Response:
    """Run on from a checkpoint in a new conversation, on another model if one is named."""
    fork_id = await jarvis.replay.fork(await jarvis.conversations.resolve(name), body.checkpoint_id)

    async def run() -> Reply:
        reply = await jarvis.runner.run_on(fork_id, body.model)
        if body.model in (None, reply.model_used) or reply.notices:
            return reply
        return replace(reply, notices=[f"{body.model} was not asked, since no model runs after that checkpoint."])

    return await whole(http, run())
