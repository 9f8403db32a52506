"""What a tool is given to work with."""

import math
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Protocol

from langchain_core.messages import BaseMessage

from guards.approvals import Entry
from guards.models.calls import Listener
from guards.models.registry import Shape
from guards.models.settings import Mode
from guards.paths import PathGuard
from guards.policy import Policy
from guards.redaction import hide_secrets
from guards.settings import ActionSettings
from guards.undo.journal import Journal
from memory.conversations.threads import Thread
from memory.facts.fact import Fact
from memory.facts.reconcile import Outcome
from memory.schedules.reminders import Reminders
from memory.schedules.routines import Routines
from memory.store import Memory
from memory.words import stems
from persona.instructions import Instructions
from persona.tone import Tone
from tools.browser.session import Browser
from tools.calendar.calendars import Calendars
from tools.desktop.operator import Desk
from tools.documents.library import Library
from tools.jobs.parts import FinishedParts
from tools.long_results import LongResults
from tools.mail.mailbox import Mailbox
from tools.settings import Service
from tools.web.sites import Web
from vision.camera import Camera


class ModeSwitch(Protocol):
    clouds: str

    @property
    def mode(self) -> Mode: ...

    async def set(self, mode: Mode) -> str: ...


class Conversations(Protocol):
    async def threads(self) -> list[Thread]: ...

    async def delete(self, thread_id: str) -> None: ...


class Decide(Protocol):
    async def __call__(self, messages: list[BaseMessage], shape: type[Shape], max_tokens: int) -> Shape:
        """The backbone's answer under a schema."""


class See(Protocol):
    async def __call__(self, messages: list[BaseMessage], listener: Listener, *, online: bool) -> str:
        """The answer of a model with vision."""


class Watcher(Protocol):
    async def start(self) -> str: ...

    async def stop(self) -> str: ...


@dataclass(frozen=True)
class Services:
    settings: ActionSettings
    journal: Journal
    reminders: Reminders
    memory: Memory
    library: Library
    read_fact: Callable[[Fact], Awaitable[Outcome]]
    """Has the backbone set a given fact against what is known."""
    profile: Callable[[], str]
    switch: ModeSwitch
    conversations: Conversations
    desk: Desk
    watcher: Watcher
    camera: Camera
    see: See
    web: Web
    browser: Browser
    mail: Mailbox
    calendar: Calendars
    skills: Path
    routines: Routines
    tone: Tone
    off: Mapping[Service, str]
    last_change: Callable[..., Awaitable[Entry | None]]
    """What was last done in a conversation."""
    find_tools: Callable[[str, str], Awaitable[Sequence[tuple[str, str]]]]
    """The names and descriptions of an agent's tools that fit some words."""
    now: Callable[[], datetime]
    allow: Callable[[Path], None]
    instructions: Instructions
    parts: FinishedParts
    ask_model: Callable[[list[BaseMessage], str | None], Awaitable[BaseMessage]]
    """One of the owner's own: that which is named, or else the backbone."""
    decide: Decide
    part_tokens: int
    """How much of a text it can take at once, with room to write as much again."""
    long_results: LongResults = field(default_factory=LongResults)


@dataclass(frozen=True)
class Context:
    services: Services
    policy: Policy
    paths: PathGuard
    thread_id: str
    task: str
    """The id of the request."""
    typed: str
    """The owner's own words in this conversation."""
    granted: tuple[Path, ...]
    step: str = ""
    """The same as `task`, except in a team, where each step has its own id."""
    request: str = ""
    public_words: str = ""
    """Those of the owner's words that are not private."""
    is_exposed: bool = True
    """Whether the model has seen anything private or untrusted."""
    search_results: str = ""
    labels: frozenset[str] = frozenset()
    """Those of all that the model has seen."""
    agent: str = ""
    colleagues: Sequence[str] = ()
    """The agents that the request may be handed to."""
    from_owner: bool = False
    """Whether the call is from the table of commands, and not from a model."""
    attachment: str = ""
    model: str | None = None
    """The owner's choice for this request."""
    online: bool = False
    said: str = ""
    """The owner's own words in this request. A routine has none."""
    seconds_left: float = math.inf
    tokens_left: float = math.inf
    tell: Callable[[str], None] = lambda _: None
    """Shows progress to the owner."""
    abandon: threading.Event = field(default_factory=threading.Event)
    """Set when the owner cancels the request."""

    def is_public(self, text: str) -> bool:
        """Whether it can be sent out without carrying anything private."""
        is_typed = stems(text) <= stems(f"{self.public_words} {self.services.web.settings.place}")
        return hide_secrets(text) == text and (is_typed or not self.is_exposed)

    def is_typed(self, text: str) -> bool:
        return stems(text) <= stems(self.typed)
