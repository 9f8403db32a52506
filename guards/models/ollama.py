"""The Ollama server's API, with its failures put into plain words."""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx
from langchain_core.messages import AIMessageChunk, BaseMessage
from ollama import ResponseError

from guards.errors import BadReply, ModelError, ServerDown
from guards.models.admission import Loaded
from guards.models.base import UNTRACED
from guards.models.calls import Options
from guards.models.chat_ollama import ExactChatOllama, call_arguments

FOREVER = -1
INVENTORY_SECONDS = 5.0


def canonical(name: str) -> str:
    """The name under which Ollama lists a model."""
    return (name if ":" in name.rsplit("/", 1)[-1] else f"{name}:latest").lower()


class NotInstalled(ModelError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} isn't installed; `jarvis setup` offers the models that suit this machine.")
        self.model = name


@dataclass(frozen=True)
class Installed:
    name: str
    digest: str
    size_bytes: int
    remote: bool
    """Whether it counts as cloud: Ollama forwards it to a service, or its host isn't the owner's own."""
    context_tokens: int | None
    capabilities: frozenset[str]
    host: str = ""
    """Which of the `[hosts]` has it, if this machine doesn't."""

    @property
    def label(self) -> str:
        return f"{self.name}@{self.host}" if self.host else self.name


def http_client(url: str, silence_seconds: float, key: str) -> httpx.AsyncClient:
    """It follows no redirect and ignores proxy variables, so prompts and the key go to this address alone."""
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    timeout = httpx.Timeout(silence_seconds, connect=5)
    has_tls = url.startswith("https")  # Reading the certificates is a large part of starting.
    return httpx.AsyncClient(base_url=url, headers=headers, timeout=timeout, trust_env=False, verify=has_tls)


class Ollama:
    """Building one reads certificate files, so do it off the event loop."""

    def __init__(
        self,
        url: str,
        silence_seconds: float,
        ensure_running: Callable[[], Awaitable[None]] | None = None,
        key: str = "",
    ) -> None:
        self.url = url
        self._silence_seconds = silence_seconds
        self._ensure_running = ensure_running
        self._http = http_client(url, silence_seconds, key)
        self._chat = ExactChatOllama.over(self._http)
        self._tags: dict[str, dict[str, Any]] = {}
        self._tags_read_at = -INVENTORY_SECONDS
        self._described: dict[tuple[str, str], Installed] = {}

    async def aclose(self) -> None:
        await self._http.aclose()

    async def version(self) -> str:
        return str((await self._request("GET", "/api/version"))["version"])

    async def names(self) -> list[str]:
        # Read raw, since the Python client drops `remote_host`.
        listing = (await self._request("GET", "/api/tags")).get("models") or []
        self._tags = {canonical(tag.get("name") or tag["model"]): tag for tag in listing}
        self._tags_read_at = time.monotonic()
        return [tag.get("name") or tag["model"] for tag in listing]

    async def find(self, name: str) -> Installed:
        key = canonical(name)
        if key not in self._tags or time.monotonic() - self._tags_read_at > INVENTORY_SECONDS:
            await self.names()
        if key not in self._tags:
            raise NotInstalled(name)
        tag = self._tags[key]
        identity = (name, tag.get("digest", ""))
        if identity not in self._described:
            self._described[identity] = await self._describe(name, tag)
        return self._described[identity]

    async def loaded(self) -> list[Loaded]:
        return [
            Loaded(
                canonical(model.get("name") or model["model"]),
                model.get("size", 0),
                model.get("size_vram", 0),
                model.get("expires_at", ""),
            )
            for model in (await self._request("GET", "/api/ps")).get("models") or []
        ]

    async def unload(self, name: str, patience_seconds: float = 30) -> None:
        """Returns once the memory is free. Ollama answers sooner, and lets a reply in progress finish."""
        await self._request("POST", "/api/generate", {"model": name, "keep_alive": 0, "stream": False})
        deadline = time.monotonic() + patience_seconds
        while any(model.name == canonical(name) for model in await self.loaded()):
            if time.monotonic() > deadline:
                raise ModelError(f"{name} is still in use by another program. Try again when that is done.")
            await asyncio.sleep(0.1)

    async def embed(self, name: str, texts: Sequence[str]) -> list[list[float]]:
        body = {"model": name, "input": list(texts), "keep_alive": FOREVER}
        return list((await self._request("POST", "/api/embed", body)).get("embeddings") or [])

    async def stream(self, messages: list[BaseMessage], options: Options) -> AsyncGenerator[AIMessageChunk, None]:
        if self._ensure_running:
            await self._ensure_running()
        finished = False
        with self._plain_errors():
            async for chunk in self._chat.astream(messages, UNTRACED, **call_arguments(options)):
                finished = finished or "finish_reason" in chunk.response_metadata
                yield chunk
        if not finished:
            raise self._down("stopped in mid-reply")

    async def _describe(self, name: str, tag: dict[str, Any]) -> Installed:
        remote = bool(tag.get("remote_host")) or canonical(name).endswith((":cloud", "-cloud"))
        # Even a question about a cloud model may be forwarded.
        details = {} if remote else await self._request("POST", "/api/show", {"model": name})
        facts = details.get("model_info") or {}
        return Installed(
            name=name,
            digest=tag.get("digest", ""),
            size_bytes=tag.get("size", 0),
            remote=remote or bool(details.get("remote_host")),
            context_tokens=facts.get(f"{facts.get('general.architecture')}.context_length"),
            capabilities=frozenset(details.get("capabilities") or ()),
        )

    async def _request(self, method: str, path: str, body: object = None) -> dict[str, Any]:
        if self._ensure_running:
            await self._ensure_running()
        with self._plain_errors():
            timeout = min(10, self._silence_seconds) if method == "GET" else self._silence_seconds
            response = await self._http.request(method, path, json=body, timeout=timeout)
            if response.is_error:
                raise ResponseError(response.text, response.status_code)
            return dict(response.json())

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (httpx.ConnectError, httpx.ConnectTimeout, ConnectionError) as error:
            raise self._down("can't be reached") from error
        except httpx.TimeoutException as error:
            raise ModelError(
                f"Ollama at {self.url} sent nothing for too long. "
                "Restart it, or raise silence_timeout_seconds in config.toml."
            ) from error
        except httpx.HTTPError as error:
            raise self._down("stopped in mid-reply") from error
        except ResponseError as error:
            reason = str(error.error).strip().rstrip(".")[:300]
            raise BadReply(f"Ollama failed: {reason}. Try again, or run `jarvis doctor`.") from error
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError) as error:
            raise BadReply(f"{self.url} did not answer as Ollama does. Check OLLAMA_HOST.") from error

    def _down(self, what: str) -> ServerDown:
        self._tags = {}
        remedy = "It will be restarted: ask again." if self._ensure_running else "Start it, then ask again."
        return ServerDown(f"Ollama at {self.url} {what}. {remedy}")
