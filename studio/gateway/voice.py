"""Routes for a client that listens and speaks. Its requests go to /chat, on the voice channel."""

import asyncio
import base64
import json
from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import Field

from nodes.assistant.request import MAX_MESSAGE_CHARACTERS, Request
from nodes.assistant.triage import Verdict
from studio.desktop.presence import Microphone
from studio.gateway.bodies import Body, Encoded, Text, ThreadId
from studio.gateway.runs import Running, server_sent

routes = APIRouter(prefix="/voice", tags=["Voice"])


class InThread(Body):
    thread_id: ThreadId


class HeardBody(InThread):
    text: Annotated[Text, Field(max_length=5000)]


class InterruptBody(InThread):
    heard: Annotated[Text, Field(max_length=MAX_MESSAGE_CHARACTERS)]
    """The start of the reply, as far as it was spoken."""


class StateBody(Body):
    state: Microphone


class SoundBody(Body):
    audio: Encoded
    """A recording in base64."""


class SpeakBody(Body):
    text: Annotated[Text, Field(max_length=MAX_MESSAGE_CHARACTERS)]


class LoadBody(Body):
    download: bool = False


@routes.post("/load")
async def load(body: LoadBody, jarvis: Running) -> dict[str, str]:
    """Get ready to transcribe and speak. Without `download`, it answers 409 if a model is missing."""
    return {"engine": await jarvis.speech.ask("download" if body.download else "load")}


@routes.post("/transcribe")
async def transcribe(body: SoundBody, jarvis: Running) -> dict[str, str]:
    """What is said in a recording, which is not kept."""
    return {"text": await jarvis.speech.ask("transcribe", base64.b64encode(body.audio).decode())}


@routes.post("/speak", response_class=StreamingResponse)
async def speak(body: SpeakBody, jarvis: Running) -> StreamingResponse:
    """A server-sent `sound` for each clause, with a `wav` in base64."""
    await jarvis.speech.ask("load")
    clauses = await jarvis.speech.ask("split", body.text)

    async def sounds() -> AsyncIterator[str]:
        for clause in clauses:
            yield f"event: sound\ndata: {json.dumps({'wav': await jarvis.speech.ask('say', clause)})}\n\n"

    return server_sent(sounds())


@routes.post("/triage")
async def triage(body: HeardBody, jarvis: Running) -> Verdict:
    """Whether speech without the wake word was meant for JARVIS."""
    return await jarvis.triage.judge(body.text, body.thread_id)


@routes.post("/expect", status_code=202)
async def expect(body: HeardBody, jarvis: Running) -> dict[str, str]:
    """A request that will follow unless the speaker goes on. The backbone may read it now; nothing is kept."""
    request = Request(body.text, channel="voice", mode="offline").checked(jarvis.agents)
    jarvis.read_ahead.start(body.thread_id, request)
    return {"expected": request.text}


@routes.post("/interrupt")
async def interrupt(body: InterruptBody, jarvis: Running) -> dict[str, bool]:
    """Cancel the conversation's run, and keep only what was heard of its reply."""
    return {"shortened": await jarvis.interrupter.cut_short(body.thread_id, body.heard)}


@routes.post("/state")
async def state(body: StateBody, jarvis: Running) -> dict[str, str]:
    """Say what the microphone is doing, for the desktop to show."""
    jarvis.presence.hear(body.state)
    # So that the daemon's listener stays muted through a restart.
    await asyncio.to_thread(
        jarvis.home.muted.touch if body.state == "muted" else partial(jarvis.home.muted.unlink, True)
    )
    return {"state": jarvis.presence.state}
