"""What goes into a call to a model, and who hears of it."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from langchain_core.messages import AIMessageChunk, BaseMessage

from guards.models.settings import Role


@dataclass(frozen=True)
class ModelRequest:
    """What a request needs. The registry picks the model."""

    role: Role = Role.BACKBONE
    score: int = 1
    online: bool = False
    spoken: bool = False
    model: str | None = None
    """The owner's own choice, which is still subject to every guard."""
    sees: bool = False
    """Only a model with vision will do."""


@dataclass(frozen=True)
class Options:
    """One call's settings, which each provider puts in its own terms."""

    model: str
    tools: Sequence[dict[str, Any]]
    schema: dict[str, Any] | None
    think: bool
    max_tokens: int
    context_tokens: int
    keep_alive_seconds: int
    threads: int = 0


@runtime_checkable
class Provider(Protocol):
    def stream(self, messages: list[BaseMessage], options: Options) -> AsyncGenerator[AIMessageChunk, None]:
        """Raises only `ModelError`. A reply that was cut off has the `finish_reason` "length"."""


@dataclass(frozen=True)
class Source:
    """Who is answering, and the labels that the answer inherits from what they were shown."""

    model: str
    cloud: bool
    labels: frozenset[str]


class Listener:
    """Hears of a reply as it is made. This one is for replies that nobody watches."""

    source: Source | None = None

    def begin(self, source: Source) -> None:
        """A model starts to answer. Any text before this is void."""
        self.source = source

    def text(self, text: str) -> None:
        pass

    def withdraw(self) -> None:
        """The text so far is void."""

    def notice(self, text: str, *, once: bool = False) -> None:
        """Something that the owner should know; with `once`, one time in a conversation."""
