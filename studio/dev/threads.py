"""The dev server lists threads from a table of its own, which has to be told of our conversations."""

import asyncio
from contextlib import suppress
from uuid import UUID

import httpx
from starlette.types import ASGIApp, Receive, Scope, Send

from studio.wiring.jarvis import Jarvis

OWN_REQUEST = (b"x-jarvis-mirror", b"1")


class ThreadMirror:
    """Brings that table up to date before any request about threads."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._mirrored: set[str] = set()
        self._lock = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path", "").startswith("/threads/") and OWN_REQUEST not in scope["headers"]:
            async with self._lock:
                await self._mirror(scope["app"], scope["app"].state.jarvis)
        await self._app(scope, receive, send)

    async def _mirror(self, server: ASGIApp, jarvis: Jarvis) -> None:
        ours = set(filter(_is_uuid, await jarvis.stores.transcript.thread_ids()))
        if ours == self._mirrored:
            return
        headers = [OWN_REQUEST, (b"authorization", f"Bearer {jarvis.token}".encode())]
        transport = httpx.ASGITransport(server)
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1", headers=headers) as api:
            for thread in reversed(await jarvis.conversations.threads()):
                if thread.thread_id in ours and thread.thread_id not in self._mirrored:
                    metadata = {"graph_id": "assistant", "title": thread.title}
                    await api.post(
                        "/threads",
                        json={"thread_id": thread.thread_id, "metadata": metadata, "if_exists": "do_nothing"},
                    )
            for gone in self._mirrored - ours:
                await api.delete(f"/threads/{gone}")
        self._mirrored = ours


def _is_uuid(thread_id: str) -> bool:
    with suppress(ValueError):
        return str(UUID(thread_id)) == thread_id
    return False
