"""Routes for past conversations. Under the dev server, /threads/{id} is LangGraph's, hence /conversations."""

import asyncio
from dataclasses import dataclass, replace
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.responses import Response
from pydantic import Field

from graph.replay import Run
from graph.runner import Reply
from guards.errors import NotFound
from guards.models.tracing import ModelCall
from memory.conversations.episodes import IMPORTED
from memory.conversations.threads import Thread
from memory.conversations.transcript import Message
from studio.gateway.bodies import Body, ForkBody, Text
from studio.gateway.runs import Running, answered
from tools.undoable import Undoable, undoable

routes = APIRouter(tags=["Conversations"])
Limit = Annotated[int, Query(ge=1, le=100_000)]
Offset = Annotated[int, Query(ge=0, le=10**9)]
Words = Annotated[Text, Query(max_length=500)]
GLIMPSE = 300


class TitleBody(Body):
    title: Annotated[Text, Field(pattern=r"\S", max_length=200)]


@dataclass(frozen=True)
class PastAction:
    request: str
    """The id of the owner's message."""
    tool: str
    arguments: dict[str, str]
    """The start of each."""
    outcome: str
    """As in a reply, or `started`."""
    problem: str


@dataclass(frozen=True)
class Threads:
    threads: list[Thread]


@dataclass(frozen=True)
class Conversation:
    thread_id: str
    title: str
    messages: list[Message]
    versions: list[str]
    """The ids of the versions that asking anew has made, oldest first, this one among them."""


@dataclass(frozen=True)
class Deeds:
    actions: list[PastAction]
    undoable: list[Undoable]


@dataclass(frozen=True)
class Runs:
    thread_id: str
    runs: list[Run]


@routes.get("/threads")
async def threads(
    jarvis: Running, limit: Limit = 100, offset: Offset = 0, query: Words = "", front: bool = False
) -> Threads:
    """Newest first. Each word of `query` is in the title or a message. `front` leaves out earlier versions."""
    return Threads(await jarvis.stores.transcript.threads.find(limit, offset, query, front=front))


@routes.get("/typed")
async def typed(jarvis: Running, limit: Limit = 200) -> dict[str, list[str]]:
    """What the owner typed lately, newest first. The terminal's history is this, so it has no file of its own."""
    return {"typed": await jarvis.stores.transcript.typed(limit)}


@routes.patch("/conversations/{name:path}")
async def rename(name: str, body: TitleBody, jarvis: Running) -> dict[str, str]:
    """Give a conversation a title."""
    thread_id, title = await jarvis.conversations.resolve(name), " ".join(body.title.split())
    await jarvis.stores.transcript.threads.rename(thread_id, title)
    return {"thread_id": thread_id, "title": title}


@routes.post("/conversations/{thread_id}/stop")
async def stop(thread_id: str, jarvis: Running) -> dict[str, bool]:
    """Cancel its run, whoever started it."""
    return {"stopped": jarvis.activity.stop(thread_id)}


@routes.get("/conversations/{name}/actions")
async def actions(name: str, jarvis: Running) -> Deeds:
    """What was tried in any version of it, and the command that undoes each change."""
    versions = await jarvis.stores.transcript.threads.versions(await jarvis.conversations.resolve(name))
    ids, (_, guard) = [each.thread_id for each in versions], await asyncio.to_thread(jarvis.executor.load_guard)
    tried = list(map(_past, await jarvis.stores.audit.actions(ids)))
    return Deeds(tried, await undoable(jarvis.services, jarvis.stores.approvals, guard, ids))


@routes.delete("/conversations/{name:path}")
async def delete(name: str, jarvis: Running, versions: bool = False) -> dict[str, str]:
    """Erase a conversation from every store, and with `versions` its other versions too."""
    thread_id = await jarvis.conversations.resolve(name)
    others = await jarvis.stores.transcript.threads.versions(thread_id) if versions else []
    await jarvis.conversations.delete(*{thread_id, *(each.thread_id for each in others)})
    return {"deleted": thread_id}


@routes.get("/conversations/{name}/runs")
async def runs(name: str, jarvis: Running) -> Runs:
    """The recent runs of a conversation, node by node."""
    thread_id = await jarvis.conversations.resolve(name)
    return Runs(thread_id, await jarvis.replay.runs(thread_id))


@routes.get("/conversations/{name}/runs/{checkpoint_id}")
async def model_calls(name: str, checkpoint_id: str, jarvis: Running) -> dict[str, list[ModelCall]]:
    """What models were given and gave back in one step."""
    if not (calls := jarvis.activity.calls_after(await jarvis.conversations.resolve(name), checkpoint_id)):
        raise NotFound("No model call of that step is held. They are kept only until a restart or an erasure.")
    return {"calls": calls}


@routes.post("/conversations/{name}/fork", response_model=Reply)
async def fork(name: str, body: ForkBody, http: Request, jarvis: Running) -> Response:
    """Run on from a checkpoint in a new conversation, on another model if one is named."""
    fork_id = await jarvis.replay.fork(await jarvis.conversations.resolve(name), body.checkpoint_id)

    async def run() -> Reply:
        reply = await jarvis.runner.run_on(fork_id, body.model, offline=bool(body.mode_override))
        if body.model in (None, reply.model_used) or reply.notices:
            return reply
        return replace(reply, notices=[f"{body.model} was not asked, since no model runs after that checkpoint."])

    return await answered(http, fork_id, run(), background=body.background)


# Last, since the id of an imported conversation may have a slash.
@routes.get("/conversations/{name:path}")
async def conversation(name: str, jarvis: Running) -> Conversation:
    """Every message of a conversation. `name` is its id, the start of that, or `last`."""
    is_imported = name.startswith(IMPORTED)
    thread_id = name if is_imported else await jarvis.conversations.resolve(name)
    versions = {each.thread_id: each.title for each in await jarvis.stores.transcript.threads.versions(thread_id)}
    if not (messages := await jarvis.stores.transcript.messages(thread_id)) and is_imported:
        raise NotFound("Nothing of that conversation has been imported.")
    return Conversation(thread_id, versions.get(thread_id, thread_id), messages, list(versions))


def _past(entry: dict[str, Any]) -> PastAction:
    given = {
        name: ", ".join(map(str, each)) if isinstance(each, list) else str(each)
        for name, each in entry.get("arguments", {}).items()
    }
    problem = entry.get("result", "")[:GLIMPSE] * (entry["event"] in ("failed", "refused"))
    glimpses = {name: text[:GLIMPSE] for name, text in given.items()}
    return PastAction(entry["action"].partition(":")[0], entry["tool"], glimpses, entry["event"], problem)
