"""Gemini on Vertex AI. Only the registry calls this, after it has taken out all that is private."""

import asyncio
import json
import threading
import warnings
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import suppress
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessageChunk, BaseMessage

from guards.errors import ModelError
from guards.models.base import UNTRACED
from guards.models.calls import Options
from guards.models.ollama import Installed
from guards.models.settings import OnlineSettings, is_this_machine

MAX_REPLY_TOKENS = 32_768  # Its thinking counts too.
CONTEXT_TOKENS = 100_000
TYPES = ("string", "number", "integer", "boolean", "array", "object")
Piece = AIMessageChunk | Exception | None


class Vertex:
    def __init__(self, settings: OnlineSettings) -> None:
        self._settings = settings
        self._clients: dict[str, BaseChatModel] = {}

    async def connect(self, model: str) -> BaseChatModel:
        """Load the library and the credentials. Nothing is sent."""
        if not self._settings.project:
            raise ModelError("No Google Cloud project is set. Set VERTEX_PROJECT, or go offline.")
        if model not in self._clients:
            self._clients[model] = await asyncio.to_thread(self._build, model)
        return self._clients[model]

    async def find(self, name: str) -> Installed:
        await self.connect(name)
        return Installed(name, "", 0, True, CONTEXT_TOKENS, frozenset({"completion", "tools"}))

    async def stream(self, messages: list[BaseMessage], options: Options) -> AsyncGenerator[AIMessageChunk, None]:
        model, client, loop = options.model, await self.connect(options.model), asyncio.get_running_loop()
        pieces: asyncio.Queue[Piece] = asyncio.Queue()
        abandoned = threading.Event()

        def deliver(piece: Piece) -> None:
            loop.call_soon_threadsafe(pieces.put_nowait, piece)

        def chunks() -> Iterator[AIMessageChunk]:
            return client.stream(messages, UNTRACED, tools=[_declared(tool) for tool in options.tools] or None)

        # The REST transport streams only synchronously.
        threading.Thread(target=_pump, args=(chunks, deliver, abandoned), daemon=True).start()
        try:
            while (piece := await asyncio.wait_for(pieces.get(), self._settings.timeout_seconds)) is not None:
                if isinstance(piece, Exception):
                    raise ModelError(f"{model} failed: {_one_line(piece)}.") from piece
                if piece.response_metadata.get("finish_reason") == "MAX_TOKENS":
                    piece.response_metadata["finish_reason"] = "length"
                yield piece
        except TimeoutError:
            raise ModelError(f"{model} sent nothing for {self._settings.timeout_seconds:g} seconds.") from None
        finally:
            abandoned.set()

    def _build(self, model: str) -> BaseChatModel:
        """The one place that names ChatVertexAI, which takes seconds to import and is due to be replaced."""
        try:
            from google.auth.credentials import AnonymousCredentials
            from langchain_google_vertexai import ChatVertexAI
        except ImportError:
            raise ModelError("Online mode isn't installed. Run `jarvis mode online` to get it.") from None
        settings = self._settings
        place: dict[str, Any] = {"base_url": settings.endpoint} if settings.endpoint else {}
        if is_this_machine(settings.endpoint):
            place["credentials"] = AnonymousCredentials()  # type: ignore[no-untyped-call]
        try:
            with warnings.catch_warnings(action="ignore"):
                client = ChatVertexAI(
                    model=model,
                    project=settings.project,
                    location=settings.location,
                    api_transport="rest",
                    max_retries=0,
                    max_tokens=MAX_REPLY_TOKENS,
                    timeout=settings.timeout_seconds,
                    **place,
                )
                _ = client.prediction_client  # Looks the credentials up.
        except Exception as error:
            raise ModelError(
                f"Vertex AI can't be used: {_one_line(error)}. Try `gcloud auth application-default login`."
            ) from error
        return client


def _declared(tool: dict[str, Any]) -> dict[str, Any]:
    return tool | {"function": tool["function"] | {"parameters": _narrowed(tool["function"]["parameters"])}}


def _narrowed(schema: dict[str, Any]) -> dict[str, Any]:
    """To the part of JSON Schema that Vertex takes. One field outside it, as an MCP server's, fails every request."""
    kind = schema.get("type") if schema.get("type") in TYPES else "string"
    narrow = {"type": kind} | {key: schema[key] for key in ("description", "pattern", "required") if key in schema}
    if choices := schema.get("enum"):
        if kind == "string" and all(each and isinstance(each, str) for each in choices):
            narrow["enum"] = choices
        else:
            narrow["description"] = f"{schema.get('description', '')} One of {json.dumps(choices)}.".strip()
    if kind == "array":
        narrow["items"] = _narrowed(schema.get("items", {}))
    if kind == "object":
        narrow["properties"] = {name: _narrowed(field) for name, field in schema.get("properties", {}).items()}
    return narrow


def _pump(
    chunks: Callable[[], Iterator[AIMessageChunk]], deliver: Callable[[Piece], None], abandoned: threading.Event
) -> None:
    ending: Exception | None = None
    try:
        for chunk in chunks():
            if abandoned.is_set():
                return
            deliver(chunk)
    except Exception as error:
        ending = error
    with suppress(RuntimeError):  # The loop may have closed meanwhile.
        deliver(ending)


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
