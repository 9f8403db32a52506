"""What a tool is: one function that plans an action. The executor judges its paths, asks the owner, and acts."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from guards.risk import Risk
from guards.undo.journal import Move
from tools.arguments import Parameters, Signature
from tools.settings import Service


@dataclass(frozen=True)
class Result:
    text: str
    ok: bool = True
    then: tuple[str, dict[str, Any]] | None = None
    """A call that follows from this one. It passes the gate like any other."""
    labels: Sequence[str] = ()
    """Those of the private or untrusted content that it holds."""
    found: Sequence[str] = ()
    """The names of tools that the model is shown from now on."""
    for_owner: str = ""
    """Given to the owner whole, in place of a reply."""
    tokens: int = 0
    """What it had a model read and write."""
    is_partial: bool = False
    """It stopped at the job's budget, and goes on from there when it is called again."""
    undo: Sequence[dict[str, Any]] = ()
    """What `undo` needs to reverse a change that is not to files. Each has a `kind`."""


@dataclass(frozen=True)
class Wider:
    """More of the same, which the owner may approve along with an action."""

    phrase: str
    offer: str
    grant: Callable[[], None]


@dataclass(frozen=True)
class Plan:
    preview: str
    """Exactly what will happen, for the owner to approve."""
    act: Callable[[], str | Result | Awaitable[str | Result]]
    """Runs in a thread, unless it gives something to await."""
    risk: Risk | None = None
    """If it differs from what the tool declares."""
    fingerprint: str = ""
    """Stands for whatever the preview leaves unsaid. If it changes, the owner is asked again."""
    changes: Sequence[Path] = ()
    """What is kept beforehand, for undo."""
    moves: Sequence[Move] = ()
    network: bool = False
    destination: str = ""
    """Where it sends something, if that is off this machine."""
    asks: bool = False
    """It takes a confirmation, whatever its risk."""
    wider: Wider | None = None
    controls: bool = False
    """It sends input to the desktop."""
    slow: bool = False
    """It changes no file and may take long, so other actions need not wait for it."""


Planner = Callable[..., Plan | Awaitable[Plan]]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    plan: Planner
    parameters: Signature
    risk: Risk
    untrusted: bool
    owner_only: bool
    public: bool = False
    private: bool = False
    needs: Service | None = None
    repeatable: bool = False
    quotes_owner: bool = False
    remote: bool = False
    """Whether it is an MCP server's."""

    def for_model(self) -> dict[str, Any]:
        function = {"name": self.name, "description": self.description, "parameters": self.parameters.schema()}
        return {"type": "function", "function": function}


def tool(
    risk: Risk = Risk.DANGEROUS,
    *,
    cues: str = "",
    deeds: str = "",
    untrusted: bool = False,
    owner_only: bool = False,
    public: bool = False,
    private: bool = False,
    needs: Service | None = None,
    repeatable: bool = False,
    quotes_owner: bool = False,
) -> Callable[[Planner], Tool]:
    """Make a tool of a function that takes a `Context` and the model's arguments, and changes nothing itself.

    cues, deeds: accepted from tools that were written with them, and not used.
    untrusted: its result holds other people's text.
    owner_only: it is reached by the table of commands, and never by a model.
    public: its result comes from the open web, so it is not private.
    private: its result never goes to a cloud model, even if the owner shares those of tools.
    needs: it is refused until the owner has turned this on.
    repeatable: the same call may do something new each time, as pressing Next does.
    quotes_owner: it takes only the owner's words, so their being there doesn't show that the call was wanted.
    """

    def declare(plan: Planner) -> Tool:
        return Tool(
            name=plan.__name__,
            description=inspect.getdoc(plan) or "",
            plan=plan,
            parameters=Parameters(plan),
            risk=risk,
            untrusted=untrusted,
            owner_only=owner_only,
            public=public,
            private=private,
            needs=needs,
            repeatable=repeatable,
            quotes_owner=quotes_owner,
        )

    return declare
