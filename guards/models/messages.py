"""LangChain messages that carry their labels and their part in a prompt, so that guards can filter and trim them."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from itertools import groupby
from typing import Any, TypeVar

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from guards import labels
from guards.labels import Label

KEY = "jarvis"
Message = TypeVar("Message", bound=BaseMessage)


class Part(StrEnum):
    """In the order of a prompt. Whatever changes comes late, so that the model's cache of the rest holds."""

    INSTRUCTION = "instruction"
    BACKGROUND = "background"
    EXAMPLE = "example"
    HISTORY = "history"
    FACT = "fact"
    FOLDER = "folder"
    EXCERPT = "excerpt"
    ATTACHMENT = "attachment"
    REQUEST = "request"
    STEP = "step"


# What a request can be answered without.
OPTIONAL = (Part.BACKGROUND, Part.HISTORY, Part.FACT, Part.FOLDER, Part.EXCERPT)


def record_of(message: BaseMessage) -> dict[str, Any]:
    record = message.additional_kwargs.get(KEY)
    return record if isinstance(record, dict) else {}


def with_record(message: Message, **changes: Any) -> Message:
    kwargs = message.additional_kwargs | {KEY: record_of(message) | changes}
    return message.model_copy(update={"additional_kwargs": kwargs})


def labels_of(*messages: BaseMessage) -> frozenset[str]:
    """A message of unknown origin, such as one written into the state in Studio, counts as private."""
    return frozenset(label for message in messages for label in record_of(message).get("labels", [Label.PRIVATE]))


def part_of(message: BaseMessage) -> Part:
    return Part(record_of(message).get("part", Part.INSTRUCTION))


def system(text: str, part: Part = Part.INSTRUCTION, marks: Iterable[str] = ()) -> BaseMessage:
    return with_record(SystemMessage(text), part=str(part), labels=labels.merge(marks))


def human(text: str, part: Part = Part.INSTRUCTION, marks: Iterable[str] = ()) -> BaseMessage:
    return with_record(HumanMessage(text), part=str(part), labels=labels.merge(marks))


def assistant(text: str) -> BaseMessage:
    return with_record(AIMessage(text), labels=[])


def picture(jpeg: bytes, marks: Iterable[str]) -> BaseMessage:
    block = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"}}
    return with_record(HumanMessage([block]), labels=labels.merge(marks))


def pictures_in(message: BaseMessage) -> list[dict[str, Any]]:
    blocks = () if isinstance(message.content, str) else message.content
    return [block for block in blocks if isinstance(block, dict) and block.get("type") == "image_url"]


def by_example(instruction: str, examples: Mapping[str, str], case: str) -> list[BaseMessage]:
    shown = (message for asked, answer in examples.items() for message in (human(asked), assistant(answer)))
    return [system(instruction), *shown, human(case, Part.REQUEST)]


def without_tool_calls(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """Results are told as text, which a model with no tools on offer can read too."""
    return [
        HumanMessage(f'{each.name} gave:\n"""\n{each.text}\n"""', additional_kwargs=each.additional_kwargs)
        if isinstance(each, ToolMessage)
        else each
        for each in messages
        if not (isinstance(each, AIMessage) and each.tool_calls)
    ]


def for_sending(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """Without our records, and with neighbours of one role joined, as most chat templates need."""
    sent: list[BaseMessage] = []
    for kind, group in groupby(messages, key=lambda message: message.type):
        run = list(group)
        if kind not in ("system", "human"):
            for each in run:
                kwargs = {name: value for name, value in each.additional_kwargs.items() if name != KEY}
                sent.append(each.model_copy(update={"additional_kwargs": kwargs}))
            continue
        text = "\n\n".join(filter(None, (each.text for each in run)))
        pictures = [block for each in run for block in pictures_in(each)]
        sent.append(type(run[0])(content=[{"type": "text", "text": text}, *pictures] if pictures else text))
    return sent
