"""One stream that keeps a page up to date. It sends whole states, so a page that joins late has missed nothing."""

import asyncio
import json
from collections.abc import AsyncIterator
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from guards.approvals import Entry
from nodes.action import confirm
from studio.gateway.runs import Running, is_stopping, server_sent
from studio.wiring.jarvis import Jarvis

routes = APIRouter(prefix="/console", tags=["Console"])
BUSY_SECONDS, IDLE_SECONDS = 0.05, 0.2


@routes.get("/feed", response_class=StreamingResponse)
async def feed(http: Request, jarvis: Running) -> StreamingResponse:
    """Server-sent `state` events, each with the parts that have changed. Reminders are delivered while it is open."""

    async def stream() -> AsyncIterator[str]:
        sent: dict[str, str] = {}
        version, questions = -1, list[Entry]()
        with jarvis.events.listening() as queue:
            while not (is_stopping() or http.app.state.restarts):
                while not queue.empty():  # They are among the news.
                    queue.get_nowait()
                if version != (version := jarvis.stores.changes()["questions"]):
                    questions = await jarvis.stores.approvals.pending()
                state = _state(jarvis, questions) | {"needs_restart": http.app.state.needs_restart}
                texts = {name: json.dumps(value) for name, value in state.items()}
                if changed := {name: state[name] for name, text in texts.items() if text != sent.get(name)}:
                    yield f"event: state\ndata: {json.dumps(changed)}\n\n"
                sent = texts
                await asyncio.sleep(BUSY_SECONDS if jarvis.activity.live else IDLE_SECONDS)

    return server_sent(stream())


@routes.delete("/news/{number}")
async def dismiss(number: int, jarvis: Running) -> dict[str, int]:
    """Take a reminder or a report that has arrived off every page."""
    jarvis.events.news.pop(number, None)
    return {"dismissed": number}


def _state(jarvis: Jarvis, questions: list[Entry]) -> dict[str, Any]:
    news = [
        {"number": number, "kind": kind} | {name: data.get(name) for name in ("message", "text", "thread_id")}
        for number, (kind, data) in jarvis.events.news.items()
    ]
    return {
        "changes": jarvis.stores.changes() | {"facts": jarvis.memory.browser.database.changes},
        "runs": [run.report() for run in jarvis.activity.live],
        "ended": {thread_id: run.report() for thread_id, run in jarvis.activity.ended.items()},
        "pending": [confirm.as_pending(each) for each in questions if not jarvis.stores.approvals.is_expired(each)],
        "news": news,
        "mode": jarvis.switch.mode,
        "install": (status := jarvis.installer.status) and asdict(status),
    }
