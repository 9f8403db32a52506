"""Trimming a prompt to a model's context window. Ollama would cut it in silence."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from guards.errors import ModelError
from guards.models import tokens
from guards.models.messages import Message, Part, part_of, pictures_in, record_of

MESSAGE_OVERHEAD_TOKENS = 8
SHORTEST_REQUEST_TOKENS = 128
SHORTEST_STEP_TOKENS = 64
IMAGE_TOKENS = 600
MOST_FOR_TOOLS = 0.7
SHARE_FOR_MESSAGES = 5 / 12
"""Of a context window. The reply may take a quarter, and the tools a third."""
Tool = dict[str, Any]
# In the order in which they are given up.
DROPPED = {
    Part.HISTORY: "earlier turns",
    Part.EXAMPLE: "its examples",
    Part.FOLDER: "the list of your files",
    Part.EXCERPT: "passages from your files",
    Part.BACKGROUND: "your profile or the summary",
    Part.FACT: "what I remember",
}


def size(*messages: BaseMessage) -> int:
    return sum(
        tokens.count(each.text + _hidden_text(each)) + IMAGE_TOKENS * len(pictures_in(each)) + MESSAGE_OVERHEAD_TOKENS
        for each in messages
    )


def shortened(message: Message, limit: int) -> Message:
    """Its text within `limit` tokens. A message of calls loses its reasoning and the middle of long arguments."""
    update: dict[str, Any] = {"content": tokens.clip(message.text, limit)}
    if isinstance(message, AIMessage):
        update["tool_calls"] = [call | {"args": _clipped_values(call["args"], limit)} for call in message.tool_calls]
        update["additional_kwargs"] = {
            name: value for name, value in message.additional_kwargs.items() if name != "reasoning_content"
        }
    return message.model_copy(update=update)


def fitting_tools(messages: Sequence[BaseMessage], tools: Sequence[Tool], budget: int) -> Sequence[Tool]:
    """Beside a long persona, the first tools give way. Those that were chosen for the request come last."""
    room = budget - size(*(each for each in messages if part_of(each) is Part.INSTRUCTION))
    while tools[1:] and _size_of_tools(tools) > room * MOST_FOR_TOOLS:
        tools = tools[1:]
    return tools


def _size_of_tools(tools: Sequence[Tool]) -> int:
    return tokens.of_json(json.dumps(tools, separators=(",", ":"))) if tools else 0


def fitted(messages: Sequence[BaseMessage], tools: Sequence[Tool], budget: int) -> tuple[list[BaseMessage], list[str]]:
    """Within `budget` tokens, with a description of each thing left out."""
    budget -= _size_of_tools(tools)
    if size(*messages) <= budget:
        return list(messages), []
    trimmer = _Trimmer(messages)
    if (room := budget - trimmer.size(Part.INSTRUCTION)) < SHORTEST_REQUEST_TOKENS:
        raise ModelError(
            "The persona and the tools leave no room in the model's context window. "
            "Shorten JARVIS_CORE.md, or raise context_tokens in config.toml."
        )
    for_steps = room - min(trimmer.size(Part.REQUEST), room // 2) - SHORTEST_REQUEST_TOKENS
    losses = {
        "part of what the tools returned": trimmer.clip(Part.STEP, for_steps, SHORTEST_STEP_TOKENS)
        | trimmer.drop(Part.STEP, for_steps)
    }
    room -= trimmer.size(Part.STEP)
    losses["the middle of your message"] = trimmer.clip(Part.REQUEST, room - trimmer.least(Part.ATTACHMENT))
    room -= trimmer.size(Part.REQUEST)
    losses["the middle of the attached text"] = trimmer.clip(Part.ATTACHMENT, room)
    room -= trimmer.size(Part.ATTACHMENT)
    for part, what in DROPPED.items():
        losses[what] = trimmer.drop(part, room - sum(trimmer.size(other) for other in DROPPED if other is not part))
    return list(trimmer.kept.values()), [what for what, lost in losses.items() if lost]


class _Trimmer:
    """Each method takes from the oldest messages of a part first, and says whether it took anything."""

    def __init__(self, messages: Sequence[BaseMessage]) -> None:
        self.kept = dict(enumerate(messages))
        self._sizes = {at: size(message) for at, message in self.kept.items()}

    def size(self, part: Part) -> int:
        return sum(self._sizes[at] for at in self._places(part))

    def least(self, part: Part) -> int:
        return MESSAGE_OVERHEAD_TOKENS * len(self._places(part))

    def clip(self, part: Part, room: int, shortest: int = 0) -> bool:
        """The results of one batch of calls share what room there is."""
        before = self.size(part)
        for group in self._groups(part):
            group.sort(key=self._sizes.__getitem__)
            left = room - self.size(part) + sum(self._sizes[at] for at in group)
            for done, at in enumerate(group):
                if self._sizes[at] > (share := left // (len(group) - done)):
                    self.kept[at] = shortened(self.kept[at], max(share - MESSAGE_OVERHEAD_TOKENS, shortest))
                    self._sizes[at] = size(self.kept[at])
                left -= self._sizes[at]
        return self.size(part) < before

    def drop(self, part: Part, room: int) -> bool:
        """A turn goes whole, and so does a call with its results: they share a `group`."""
        before = len(self.kept)
        for group in self._groups(part):
            if self.size(part) > room:
                self.kept = {at: message for at, message in self.kept.items() if at not in group}
        return len(self.kept) < before

    def _groups(self, part: Part) -> list[list[int]]:
        runs = groupby(self._places(part), key=lambda at: record_of(self.kept[at]).get("group", at))
        return [list(run) for _, run in runs]

    def _places(self, part: Part) -> list[int]:
        return [at for at, message in self.kept.items() if part_of(message) is part]


def _hidden_text(message: BaseMessage) -> str:
    calls = [(call["name"], call["args"]) for call in message.tool_calls] if isinstance(message, AIMessage) else []
    reasoning = str(message.additional_kwargs.get("reasoning_content", ""))
    return json.dumps(calls, ensure_ascii=False) * bool(calls) + reasoning


def _clipped_values(arguments: dict[str, Any], limit: int) -> dict[str, Any]:
    texts = {name: value if isinstance(value, str) else json.dumps(value) for name, value in arguments.items()}
    return arguments | {name: tokens.clip(text, limit) for name, text in texts.items() if tokens.count(text) > limit}
