"""What a run tells its client while it works."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from langgraph.config import get_config, get_stream_writer

OWNER = "owner"
Kind = Literal[
    "token",
    "replace",
    "notice",
    "action",
    "pending",
    "done",
    "reminder",
    "routine",
    "suggestion",
    "screen",
    "mute",
    "talk",
    "hush",
    "update",
]


class Event(NamedTuple):
    kind: Kind
    data: Mapping[str, Any]


def emit(kind: Kind, **data: Any) -> None:
    # The words of agents that work side by side would be jumbled.
    if kind in ("token", "replace") and get_config()["configurable"].get("in_a_branch"):
        return
    get_stream_writer()({"event": kind, "data": data})


def current_thread() -> str:
    return str(get_config()["configurable"]["thread_id"])


def has_the_token() -> bool:
    """The dev server names the client of each run, and lets no client do so. Any other run came through the gateway."""
    return bool(get_config()["configurable"].get("langgraph_auth_user_id", OWNER) == OWNER)


def thread_if_any() -> str:
    """Outside a run there is none."""
    try:
        return current_thread()
    except (RuntimeError, KeyError):
        return ""
