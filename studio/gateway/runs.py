"""Tying a run to an HTTP request, so that a client that leaves cancels it, or leaving it to the daemon."""

import asyncio
import json
import signal
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from dataclasses import asdict
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.responses import JSONResponse, Response, StreamingResponse

from graph.runner import INTERRUPTED, Reply, Sink
from guards.errors import Conflict
from nodes.events import Event
from nodes.state import NO_MODEL
from studio.gateway.errors import explain
from studio.wiring.jarvis import Jarvis

CLIENT_LEFT = 499


async def _jarvis(request: Request) -> Jarvis:
    jarvis: Jarvis = request.app.state.jarvis
    return jarvis


Running = Annotated[Jarvis, Depends(_jarvis)]


async def while_connected(request: Request, run: Awaitable[Reply]) -> Reply:
    # The body has been read, so the next message is the disconnect.
    running, leaving = asyncio.ensure_future(run), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([running, leaving], return_when=asyncio.FIRST_COMPLETED)
    finally:
        running.cancel()
        leaving.cancel()
    if not running.done():
        raise HTTPException(CLIENT_LEFT)
    if running.cancelled():
        raise Conflict(INTERRUPTED)
    return running.result()


async def whole(request: Request, run: Awaitable[Reply]) -> Response:
    if (reply := await while_connected(request, run)).error:
        return JSONResponse({"detail": reply.error, **asdict(reply)}, 503)
    return JSONResponse(asdict(reply))


async def in_the_background(jarvis: Jarvis, work: Awaitable[object]) -> None:
    async def run() -> None:
        try:
            await work
        except Exception as error:
            explain(error)  # Which logs what is unexpected.

    jarvis.background.add(task := asyncio.create_task(run()))
    task.add_done_callback(jarvis.background.discard)
    await asyncio.sleep(0)  # So that it has begun before the client hears.


async def answered(http: Request, thread_id: str, run: Awaitable[Reply], *, background: bool) -> Response:
    if not background:
        return await whole(http, run)
    await in_the_background(http.app.state.jarvis, run)
    return JSONResponse({"thread_id": thread_id}, 202)


def is_stopping() -> bool:
    """The dev server waits for its streams without limit, so they have to end themselves."""
    server = getattr(signal.getsignal(signal.SIGTERM), "__self__", None)
    return bool(getattr(server, "should_exit", False))


async def events_of(thread_id: str, run: Callable[[Sink], Awaitable[Reply]]) -> AsyncGenerator[Event, None]:
    """The last is `done`, whatever happens. Closing it cancels the run."""
    queue: asyncio.Queue[Event] = asyncio.Queue()

    async def work() -> None:
        try:
            reply = await run(queue.put_nowait)
        except (Exception, asyncio.CancelledError) as error:
            why = explain(error)[1] if isinstance(error, Exception) else INTERRUPTED
            reply = Reply("", "", NO_MODEL, 1, "offline", thread_id, [], [], [], why)
        queue.put_nowait(Event("done", asdict(reply)))

    working = asyncio.create_task(work())
    try:
        while (event := await queue.get()).kind != "done":
            yield event
        yield event
    finally:
        working.cancel()


def streamed(thread_id: str, run: Callable[[Sink], Awaitable[Reply]]) -> StreamingResponse:
    async def lines() -> AsyncIterator[str]:
        async with aclosing(events_of(thread_id, run)) as events:
            async for event in events:
                yield f"event: {event.kind}\ndata: {json.dumps(event.data)}\n\n"

    return server_sent(lines())


def server_sent(lines: AsyncIterator[str]) -> StreamingResponse:
    return StreamingResponse(lines, media_type="text/event-stream", headers={"Cache-Control": "no-store"})
