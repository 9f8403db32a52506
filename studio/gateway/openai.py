"""OpenAI's chat API, so that existing apps can use JARVIS with its memory and guards."""

import json
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing
from dataclasses import asdict, replace
from functools import partial
from typing import Any
from uuid import uuid4

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse, Response

from graph.runner import Reply, Sink, ignore
from guards.errors import ModelError, NotFound
from guards.models.messages import by_example
from guards.models.tracing import ModelCall, observed_by
from nodes.assistant import request as requests
from nodes.events import Event
from studio.gateway.bodies import ChatBody
from studio.gateway.chat import request_of, run_chat
from studio.gateway.openai_bodies import ONLY_A_PICTURE, CompletionBody
from studio.gateway.runs import Running, events_of, server_sent, while_connected
from studio.wiring.jarvis import Jarvis

routes = APIRouter(prefix="/v1", tags=["OpenAI-compatible"])

ROUTED, PLAIN = "jarvis", "jarvis-plain"
PLAIN_TOKENS = 300
Run = Callable[[Sink], Awaitable[Reply]]


@routes.get("/models")
async def models(jarvis: Running) -> dict[str, Any]:
    """`jarvis`, one for each agent, and `jarvis-plain`, which has no tools or memory, for an app's titles and tags."""
    listed = [{"id": name, "object": "model", "created": 0, "owned_by": "jarvis"} for name in _agents_by_model(jarvis)]
    return {"object": "list", "data": listed}


@routes.post("/chat/completions")
async def complete(body: CompletionBody, http: Request, jarvis: Running) -> Response:
    """A confirmation is asked for in the reply, and answered by the next message."""
    if body.model not in (agents := _agents_by_model(jarvis)):
        raise NotFound(f"There is no model '{body.model[:60]}'. Use \"{ROUTED}\"; GET /v1/models lists the others.")
    (thread_id, answer), usage = await _prepared(body, agents[body.model], jarvis), list[ModelCall]()

    async def run(sink: Sink) -> Reply:
        with observed_by(usage.append):
            return await answer(sink)

    head = {"id": f"chatcmpl-{uuid4().hex}", "created": int(time.time()), "model": body.model}
    if body.stream:
        told = usage if body.stream_options and body.stream_options.include_usage else None
        return server_sent(_chunks(head | {"object": "chat.completion.chunk"}, events_of(thread_id, run), told))
    if (reply := await while_connected(http, run(ignore))).error and not reply.actions:
        raise ModelError(reply.error)
    message = {"role": "assistant", "content": _in_words(asdict(reply))}
    choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
    more = {"usage": _counts(usage), "jarvis": asdict(reply)}
    return JSONResponse(head | {"object": "chat.completion", "choices": choices} | more)


def _counts(calls: list[ModelCall]) -> dict[str, int]:
    read, written = sum(each.tokens_read for each in calls), sum(each.tokens_written for each in calls)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _agents_by_model(jarvis: Jarvis) -> dict[str, str | None]:
    return {ROUTED: None, PLAIN: None} | {
        f"{ROUTED}/{name}": name for name, each in jarvis.agents.items() if each.routed
    }


async def _prepared(body: CompletionBody, agent: str | None, jarvis: Jarvis) -> tuple[str, Run]:
    if body.model == PLAIN:
        text = "\n\n".join(each.text for each in body.messages)
        return "", partial(_plainly, jarvis, requests.Request(text).checked(jarvis.agents).text)
    picture = body.last.picture()
    thread_id, context = await body.thread(jarvis.stores.transcript)
    # An app doesn't say which of the earlier replies were private.
    given = ChatBody(
        message=body.last.text or ONLY_A_PICTURE * bool(picture),
        agent=agent,
        context=context,
        mode_override="offline" if context else None,
    )
    given.image = picture
    return thread_id, partial(run_chat, jarvis, thread_id, replace(await request_of(given, jarvis), style=body.style))


async def _plainly(jarvis: Jarvis, text: str, _: Sink) -> Reply:
    written = await jarvis.registry.write(by_example("Do as you are asked.", {}, text), PLAIN_TOKENS)
    return Reply(written, "", jarvis.settings.models.receptionist, 1, "offline", "", [], [], [], None)


def _in_words(reply: Mapping[str, Any]) -> str:
    remarks = (f"> {each}".replace("\n", "\n> ") for each in (*reply["notices"], reply["error"]) if each)
    return "\n\n".join(filter(None, (reply["response"], *remarks)))


async def _chunks(
    head: dict[str, Any], events: AsyncGenerator[Event, None], usage: list[ModelCall] | None
) -> AsyncIterator[str]:
    """What has been sent can't be taken back, so a replacement follows it."""

    def chunk(delta: dict[str, str], reason: str | None = None) -> str:
        return f"data: {json.dumps(head | {'choices': [{'index': 0, 'delta': delta, 'finish_reason': reason}]})}\n\n"

    yield chunk({"role": "assistant", "content": ""})
    text = sent = ""
    async with aclosing(events):
        async for kind, data in events:
            if kind == "done" and data["error"] and not data["actions"]:
                yield f"data: {json.dumps({'error': {'message': data['error'], 'type': 'server_error'}})}\n\n"
                return
            if kind in ("token", "replace", "done"):
                text = _in_words(data) if kind == "done" else text * (kind == "token") + data["text"]
            if not sent.startswith(text):
                yield chunk({"content": text.removeprefix(sent) if text.startswith(sent) else f"\n\n---\n\n{text}"})
                sent = text
    yield chunk({}, "stop")
    if usage is not None:
        yield f"data: {json.dumps(head | {'choices': [], 'usage': _counts(usage)})}\n\n"
    yield "data: [DONE]\n\n"
