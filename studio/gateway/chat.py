"""Routes that start or resume a run."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial
from uuid import uuid4

from fastapi import APIRouter, Request
from fastapi.responses import Response, StreamingResponse

from graph.runner import Reply, Sink, ignore
from guards.labels import Label
from guards.models.calls import ModelRequest
from memory.conversations.threads import BEHIND_THE_SCENES
from nodes.assistant import request as requests
from nodes.events import Event
from nodes.state import NO_MODEL, Pending
from studio.gateway.bodies import ChatBody, ConfirmBody, KeyBody, RouteBody, StartBody
from studio.gateway.runs import Running, answered, streamed
from studio.wiring.jarvis import Jarvis

routes = APIRouter(tags=["Chat"])


@dataclass(frozen=True)
class Routing:
    agent: str
    complexity_score: int
    model: str
    response_type: str
    reason: str


@dataclass(frozen=True)
class OpenQuestions:
    pending: list[Pending]


@routes.post("/chat", response_model=Reply)
async def chat(body: StartBody, http: Request, jarvis: Running) -> Response:
    """Answer one message."""
    request, thread_id = await request_of(body, jarvis), body.thread_id or str(uuid4())
    if thread_id.startswith(BEHIND_THE_SCENES):  # A button's words are not the owner's.
        request = replace(request, labels=[*request.labels, Label.UNLEARNED])
    if body.replaces:
        thread_id, request = await jarvis.versions.branch(thread_id, body.replaces, request)
    return await answered(http, thread_id, run_chat(jarvis, thread_id, request, ignore), background=body.background)


@routes.post("/chat/stream", response_class=StreamingResponse)
async def chat_stream(body: ChatBody, jarvis: Running) -> StreamingResponse:
    """Answer as server-sent events: `token`, `replace`, `notice`, `action`, `pending`, and last `done`."""
    request, thread_id = await request_of(body, jarvis), body.thread_id or str(uuid4())
    return streamed(thread_id, partial(run_chat, jarvis, thread_id, request))


@routes.post("/route")
async def route(body: RouteBody, jarvis: Running) -> Routing:
    """Say who would answer a message, without answering it."""
    request = requests.Request(body.message).checked(jarvis.agents)
    found, _ = await jarvis.router.route(request, None)
    agent, score = jarvis.agents[found["agent"]], found["complexity_score"]
    wanted = ModelRequest(agent.role, score, online=jarvis.switch.mode == "online" and not agent.private)
    model = NO_MODEL if found["command"] else await jarvis.registry.likely_model(wanted)
    return Routing(agent.name, score, model, found["response_type"], found["reason"])


@routes.get("/security/pending")
async def pending(jarvis: Running) -> OpenQuestions:
    """The actions that await a confirmation."""
    return OpenQuestions(await jarvis.runner.pending())


@routes.post("/security/confirm", response_model=Reply)
async def confirm(body: ConfirmBody, http: Request, jarvis: Running) -> Response:
    """Give one confirmation. Each key works once."""
    thread_id = await jarvis.runner.thread_of(key := body.confirmation_key)
    run = jarvis.runner.answer(key, confirmed=True, wider=body.wider, offline=bool(body.mode_override))
    return await answered(http, thread_id, run, background=body.background)


@routes.post("/security/cancel", response_model=Reply)
async def cancel(body: KeyBody, http: Request, jarvis: Running) -> Response:
    """Refuse an action."""
    thread_id = await jarvis.runner.thread_of(key := body.confirmation_key)
    run = jarvis.runner.answer(key, confirmed=False, offline=bool(body.mode_override))
    return await answered(http, thread_id, run, background=body.background)


async def request_of(body: ChatBody, jarvis: Jarvis) -> requests.Request:
    request, sight = body.request(), jarvis.screen.desk.sight
    request.checked(jarvis.agents)
    if not body.image:
        return request
    return replace(request, picture=sight.hold(await asyncio.to_thread(sight.read_picture, body.image)))


async def run_chat(jarvis: Jarvis, thread_id: str, request: requests.Request, sink: Sink) -> Reply:
    """Reminders that fell due with nobody listening arrive with the next reply."""
    reply = await jarvis.runner.chat(thread_id, request, sink)
    missed = [event.data["message"] for event in await jarvis.events.take_due()]
    for text in missed:
        sink(Event("notice", {"text": text}))
    return replace(reply, notices=reply.notices + missed)
