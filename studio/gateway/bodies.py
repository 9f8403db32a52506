"""What clients send."""

import json
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Base64Bytes, BaseModel, ConfigDict, Field

from guards.errors import TooLarge
from guards.labels import Label
from guards.models.settings import Mode
from memory.conversations.transcript import Channel
from nodes.assistant.request import Request

MAX_CONTEXT_DEPTH = 20
PRIVATE_KEYS = {
    "screen": Label.SCREEN,
    "voice": Label.VOICE,
    "memory": Label.MEMORY,
    "private": Label.PRIVATE,
}


def _storable(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no store or model takes."""
    return text.encode(errors="replace").decode()


Text = Annotated[str, AfterValidator(_storable)]
# A count inside the pattern would compile to 11 MB.
ThreadId = Annotated[str, Field(pattern=r"^\w[\w.:@-]*$", max_length=100)]
Encoded = Annotated[Base64Bytes, Field(min_length=1)]


class Body(BaseModel):
    # A misspelt "channel" must not turn a voice turn into one that may leave the machine.
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class RouteBody(Body):
    message: Text


class ChatBody(RouteBody):
    model_config = ConfigDict(json_schema_extra={"examples": [{"message": "What time is it?"}]})

    thread_id: ThreadId | None = None
    """A conversation to go on with, or to start under this id."""
    agent: Text | None = None
    channel: Channel = "text"
    """A voice turn gets a spoken reply and never leaves the machine."""
    context: Text | dict[str, Any] | None = None
    """Material for the request. An object with a `screen`, `voice`, `memory` or `private` key stays local."""
    mode_override: Mode | None = None
    image: Encoded | None = None
    """A picture in base64. It is never stored, and never leaves the machine."""
    cwd: Text | None = Field(None, pattern=r"^/[^\x00]*$", max_length=4096)
    """The client's current folder, as an absolute path."""
    model: Text | None = Field(None, min_length=1, max_length=200)
    """The model to answer with, in place of the agent's."""

    def request(self) -> Request:
        context, labels = self.context or "", []
        if isinstance(context, dict):
            keys = " ".join(_keys(context)).lower()
            labels = [str(label) for word, label in PRIVATE_KEYS.items() if word in keys]
            context = _storable(json.dumps(context, ensure_ascii=False))
        return Request(
            self.message,
            self.agent or None,
            self.channel,
            context,
            self.mode_override,
            labels,
            cwd=self.cwd,
            model=self.model,
        )


class StartBody(ChatBody):
    background: bool = False
    """Answer 202 with the `thread_id` at once. The run then belongs to the daemon, and outlives the client."""
    replaces: Text | None = Field(None, max_length=200)
    """The id of an earlier request of this conversation, which is asked anew in a new version of it."""


class KeyBody(Body):
    background: bool = False
    confirmation_key: Text
    mode_override: Literal["offline"] | None = None


class ConfirmBody(KeyBody):
    wider: bool = False
    """Answer with the question's `wider_phrase`: "always" for a site, or "yes to all" for steps on the desktop."""


class ModeBody(Body):
    mode: Mode


class BackupBody(Body):
    file: Text = Field(pattern=r"^/[^\x00]+$", max_length=4096)
    """An absolute path."""
    passphrase: Text = Field("", max_length=1000)
    """If one is given, the file is encrypted."""


class ForkBody(Body):
    background: bool = False
    checkpoint_id: Text
    model: Text | None = Field(None, min_length=1, max_length=200)
    mode_override: Literal["offline"] | None = None


def _keys(context: dict[str, Any]) -> Iterator[str]:
    """At every level."""
    level: list[Any] = [context]
    for _ in range(MAX_CONTEXT_DEPTH + 1):
        containers = [each for each in level if isinstance(each, dict | list)]
        if not containers:
            return
        yield from (key for each in containers if isinstance(each, dict) for key in each)
        level = [inner for each in containers for inner in (each.values() if isinstance(each, dict) else each)]
    raise TooLarge(f"The context is nested more than {MAX_CONTEXT_DEPTH} deep. Flatten it.")
