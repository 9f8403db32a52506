"""Noting in the audit log each prompt that leaves the machine, before it does."""

import json
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from langchain_core.messages import BaseMessage

from guards.audit import Audit
from guards.models.messages import Part, part_of, pictures_in

QUOTED_CHARACTERS = 500
OWN_HOST_SECONDS = 3600


@dataclass(frozen=True)
class Departures:
    audit: Audit
    current_thread: Callable[[], str]
    _noted: dict[str, float] = field(default_factory=dict)

    async def to_cloud(self, destination: str, model: str, messages: Sequence[BaseMessage]) -> None:
        def texts(part: Part, kind: str = "human") -> list[str]:
            return [each.text for each in messages if part_of(each) is part and each.type == kind]

        sent = {"model": model, "request": "".join(texts(Part.REQUEST))[:QUOTED_CHARACTERS]}
        sizes = {
            "earlier_turns": len(texts(Part.HISTORY)),
            "attached_characters": sum(map(len, texts(Part.ATTACHMENT))),
            "tool_results": len(texts(Part.STEP, "tool")),
        }
        if pictures := sum(len(pictures_in(each)) for each in messages):
            sizes["pictures"] = pictures
        await self.audit.write(
            "sent", "model", self.current_thread(), {"destination": destination, "arguments": sent} | sizes
        )

    async def to_own_host(self, destination: str, model: str) -> None:
        """It gets whatever a local model would, background work too, so one line stands for an hour's prompts."""
        if time.monotonic() > self._noted.get(model, -1):
            sent = {"model": model, "request": "Prompts, for an hour from now"}
            await self.audit.write("sent", "model", "", {"destination": destination, "arguments": sent})
            self._noted[model] = time.monotonic() + OWN_HOST_SECONDS


def quotes(record: str, texts: Iterable[str]) -> bool:
    """Whether a record of the audit log is of a prompt that had one of these for its request."""
    arguments = json.loads(record).get("arguments") or {}
    return "model" in arguments and any(arguments.get("request") == each[:QUOTED_CHARACTERS] for each in texts)
