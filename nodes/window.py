"""The window of messages in a checkpoint. Each is a LangChain message with our record of it attached."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, BaseMessage, HumanMessage

from guards import labels
from guards.models.messages import KEY, Part, labels_of, record_of, system, with_record
from memory.conversations.transcript import Message
from nodes.state import Summary
from persona import prompts


def to_window(message: Message, **extra: Any) -> AnyMessage:
    record = {
        "time": message.time,
        "channel": message.channel,
        "origin": message.origin,
        "labels": message.labels,
    }
    kind = HumanMessage if message.origin == "owner" else AIMessage
    return kind(message.text, id=message.id, additional_kwargs={KEY: record | extra})


def task_of(message: AnyMessage) -> str:
    """The id of the owner's request, which for a step of a team is not the step's own."""
    return str(record_of(message).get("task", message.id))


def owners_words(message: AnyMessage) -> str:
    return str(record_of(message).get("asked", message.text)) if isinstance(message, HumanMessage) else ""


def public_words(message: AnyMessage) -> str:
    """The owner's words, unless they are private."""
    return str(record_of(message).get("public", "" if labels.private(labels_of(message)) else owners_words(message)))


def is_spoken(message: AnyMessage) -> bool:
    return record_of(message).get("channel") == "voice"


def cwd_of(message: AnyMessage) -> str:
    return str(record_of(message).get("cwd", ""))


def attachment_of(message: AnyMessage) -> str:
    return prompts.attached(record_of(message).get("context", ""))


def turns(messages: Sequence[AnyMessage]) -> list[list[AnyMessage]]:
    """Each request, with the calls, results and reply that followed it."""
    grouped: list[list[AnyMessage]] = []
    for message in messages:
        if isinstance(message, HumanMessage):
            grouped.append([message])
        elif grouped:
            grouped[-1].append(message)
    return grouped


def history(summary: Summary | None, messages: Sequence[AnyMessage]) -> list[BaseMessage]:
    """The part of a prompt that grows from one turn to the next. A turn is as private as any message in it."""
    shown = [system(prompts.summary(summary["text"]), Part.BACKGROUND, summary["labels"])] if summary else []
    for request, *rest in (turn for turn in turns(messages) if turn[0].text.strip()):
        asked = HumanMessage("\n\n".join(filter(None, (attachment_of(request), request.text))))
        is_answered = rest and isinstance(rest[-1], AIMessage)
        record = {"part": str(Part.HISTORY), "group": request.id, "labels": labels.merge(labels_of(request, *rest))}
        ending = [] if is_answered else [AIMessage(prompts.NO_REPLY)]
        shown += [with_record(each, **record) for each in (asked, *rest, *ending)]
    return shown
