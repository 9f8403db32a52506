"""The step that answers a plain request without a model, or hands it to a tool."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from guards import labels
from guards.labels import Label
from nodes import window
from nodes.agent.calls import new_call
from nodes.assistant import clock
from nodes.assistant.command_table import find_command
from nodes.events import emit
from nodes.state import State, Update
from persona.core import Persona

TURNED_DOWN = {"decline": "Very well{}.", "snooze": "Very well{}. I will keep quiet for a while."}


class Status(Protocol):
    async def describe(self, *, spoken: bool) -> str: ...


@dataclass(frozen=True)
class CommandStep:
    persona: Persona
    status: Status
    now: Callable[[], datetime]

    async def __call__(self, state: State) -> Update:
        request, draft, name = state["messages"][-1], state["draft"].copy(), str(state["route"]["command"])
        command, vocative = find_command(request.text), await asyncio.to_thread(self.persona.vocative)
        if not command or name in TURNED_DOWN:
            draft["text"] = TURNED_DOWN[name].format(vocative)
        elif name == "status":
            draft["text"] = await self.status.describe(spoken=window.is_spoken(request))
            draft["labels"] = labels.merge(draft["labels"], [Label.PRIVATE])
        elif name in clock.CLOCK_COMMANDS:
            draft["text"] = await asyncio.to_thread(clock.tell, command, self.now(), vocative)
        else:
            return {"calls": [new_call(request, [], name, command.arguments)]}
        emit("token", text=draft["text"])
        return {"draft": draft}
