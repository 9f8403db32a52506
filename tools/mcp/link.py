"""The connection to one MCP server: opened when first needed, kept, and opened again if it has died."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import httpx

from guards.errors import JarvisError
from guards.keys import filled_in
from tools.mcp.config import Server
from tools.mcp.results import in_words

if TYPE_CHECKING:
    from mcp import ClientSession

START_SECONDS, CALL_SECONDS, PING_SECONDS = 90, 120, 5
MOST_TOOLS = 2000
# Without these, a server that drives a browser hides its window.
DISPLAY = ("DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR")


class Link:
    def __init__(self, name: str, server: Server, workspace: Path) -> None:
        self.name, self.server, self._workspace = name, server, workspace
        self._session: ClientSession | None = None
        self._holding: asyncio.Task[None] | None = None
        self._opening = asyncio.Lock()
        self._calls = 0
        self._may_differ = False

    def places_of(self, path: str) -> list[str]:
        """Where a path may lead. A relative one starts at the working folder, or at one that the server was given."""
        given = (self._expanded(each.rpartition("=")[2]) for each in (self.server.cwd, *self.server.args))
        folders = [self._workspace / each for each in given if os.path.isdir(self._workspace / each)]  # noqa: PTH112
        return list(dict.fromkeys(str(folder / self._expanded(path)) for folder in folders))

    @property
    def has_news(self) -> bool:
        """Whether its tools may have changed since they were listed, and it is free to say."""
        return self._may_differ and bool(self._session) and not self._calls

    async def list_tools(self) -> list[dict[str, Any]]:
        """One more than `MOST_TOOLS` at most, which shows that there are more."""
        from mcp.types import PaginatedRequestParams

        session, cursors = await self._live_session(), list[str]()
        tools: list[dict[str, Any]] = []
        self._may_differ = False
        try:
            async with asyncio.timeout(START_SECONDS):
                while len(tools) <= MOST_TOOLS:
                    page = await session.list_tools(
                        params=PaginatedRequestParams(cursor=cursors[-1]) if cursors else None
                    )
                    kept = {"name", "title", "description", "inputSchema", "annotations"}
                    tools += [each.model_dump(mode="json", include=kept, exclude_none=True) for each in page.tools]
                    if page.nextCursor is None or page.nextCursor in cursors:  # An empty one is a cursor too.
                        break
                    cursors.append(page.nextCursor)
        except Exception as error:
            raise self._failure("did not list its tools", error) from None
        return list({each["name"]: each for each in tools}.values())[: MOST_TOOLS + 1]

    async def call(self, tool: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        """Its text, and whether it went well. It is never tried twice, since it may have acted."""
        from mcp import McpError
        from mcp.types import INVALID_PARAMS

        calling = asyncio.ensure_future(_call(await self._live_session(), tool, arguments))
        self._calls += 1
        assert self._holding
        try:
            await asyncio.wait([calling, self._holding], timeout=CALL_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            if not calling.done():
                raise TimeoutError if self._session else ConnectionError("the connection closed")
            result = calling.result()
        except Exception as error:
            if isinstance(error, McpError) and error.error.code == INVALID_PARAMS:
                return f"The MCP server {self.name} refused the call: {error}", False
            raise self._failure("gave no result, and may or may not have acted", error) from None
        finally:
            calling.cancel()
            self._calls -= 1
        return in_words(result), not result["isError"]

    async def close(self) -> None:
        if holding := self._holding:
            self._closing.set()
            if not self._session:
                holding.cancel()
            await asyncio.wait([holding], timeout=2 * PING_SECONDS)
            holding.cancel()
        self._session = self._holding = None

    async def _live_session(self) -> "ClientSession":
        async with self._opening:
            # A server that is busy with a call may answer no ping.
            if not (self._session and (self._calls or await _answers(self._session))):
                await self.close()
                await self._open()
            assert self._session
            return self._session

    async def _open(self) -> None:
        connection = await asyncio.to_thread(self._connection)
        ready, self._closing = asyncio.get_running_loop().create_future(), asyncio.Event()
        self._holding = asyncio.create_task(self._hold(connection, ready))
        try:
            await asyncio.wait_for(ready, START_SECONDS)
        except Exception as error:
            await self.close()
            raise self._failure("did not start", error) from None

    async def _hold(self, connection: Any, ready: asyncio.Future[None]) -> None:
        """A session has to be entered and left by one task."""
        from langchain_mcp_adapters.sessions import create_session

        try:
            async with create_session(connection | {"session_kwargs": {"message_handler": self._hear}}) as session:
                await session.initialize()
                self._session, self._may_differ = session, True
                ready.set_result(None)
                await self._closing.wait()
        except Exception as error:
            if not ready.done():
                ready.set_exception(error)
        finally:
            if self._holding is asyncio.current_task():
                self._session = None

    async def _hear(self, message: Any) -> None:
        self._may_differ |= getattr(getattr(message, "root", None), "method", "") == "notifications/tools/list_changed"

    def _connection(self) -> dict[str, Any]:
        import langchain_mcp_adapters.sessions  # noqa: F401  It takes a second, so not on the event loop.

        server = self.server

        def filled(text: str) -> str:
            return self._expanded(filled_in(self._expanded(text)))

        if server.url:
            context = httpx.create_ssl_context()
            return {
                "transport": "sse" if server.type.lower() == "sse" else "streamable_http",
                "url": filled(server.url),
                "headers": {name: filled(value) for name, value in server.headers.items()},
                "httpx_client_factory": lambda **given: httpx.AsyncClient(**given, verify=context, trust_env=False),
            }
        display = {name: os.environ[name] for name in DISPLAY if name in os.environ}
        self._workspace.mkdir(parents=True, exist_ok=True)
        return {
            "transport": "stdio",
            "command": filled(server.command),
            "args": list(map(filled, server.args)),
            "env": display | {name: filled(value) for name, value in server.env.items()},
            "encoding_error_handler": "replace",
            "cwd": filled(server.cwd) or self._workspace,
        }

    def _expanded(self, text: str) -> str:
        text = text.replace("${workspaceFolder}", str(self._workspace)).replace("${userHome}", str(Path.home()))
        return os.path.expanduser(text)  # noqa: PTH111  Not every text is a path.

    def _failure(self, what: str, error: BaseException) -> JarvisError:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, httpx.HTTPStatusError):  # Its own words hold the address, which may hold a key.
            reason = f"it answered {error.response.status_code}"
        elif isinstance(error, FileNotFoundError):
            reason = f"{error.filename or self.server.command} was not found"
        else:
            reason = "it took too long" if isinstance(error, TimeoutError) else str(error)[:150] or type(error).__name__
        return JarvisError(f"The MCP server {self.name} {what}: {reason}. Try `jarvis mcp test {self.name}`.")


async def _call(session: "ClientSession", tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """The session's own `call_tool` drops a result that doesn't fit its schema, and never tells a server to stop."""
    from mcp import types

    request, number = types.CallToolRequestParams(name=tool, arguments=arguments), session._request_id
    try:
        result = await session.send_request(
            types.ClientRequest(types.CallToolRequest(params=request)), types.CallToolResult
        )
    except asyncio.CancelledError:
        stop = types.CancelledNotification(params=types.CancelledNotificationParams(requestId=number))
        with suppress(Exception):
            await asyncio.wait_for(session.send_notification(types.ClientNotification(stop)), PING_SECONDS)
        raise
    return result.model_dump(mode="json", exclude_none=True)


async def _answers(session: "ClientSession") -> bool:
    from mcp import McpError
    from mcp.types import METHOD_NOT_FOUND

    with suppress(Exception):
        try:
            await asyncio.wait_for(session.send_ping(), PING_SECONDS)
        except McpError as error:
            return error.error.code == METHOD_NOT_FOUND
        return True
    return False
