"""Asking the owner, and reading the answer."""

import re
from typing import Literal

from langgraph.types import interrupt

from guards import phrases
from guards.approvals import Entry
from nodes.state import ActionState, Answer, Pending, Update

KEY = re.compile(r"[0-9a-f]{32}")
Verdict = Literal["confirm", "cancel", "stale"]


async def confirm(state: ActionState) -> Update:
    """LangGraph runs this again on resume, so it does nothing but interrupt."""
    pending = state["pending"]
    assert pending is not None
    return {"answer": Answer(key=pending["confirmation_key"], value=interrupt(pending))}


def verdict(answer: Answer, received: int) -> Verdict:
    """A key, alone or as `confirmation_key`, or this step's phrase, confirms. An earlier key does nothing."""
    value = answer["value"]
    if isinstance(value, dict):
        value = value.get("confirmation_key", value.get("text"))
    if not isinstance(value, str):
        return "cancel"
    if KEY.fullmatch(value):
        return "confirm" if value == answer["key"] else "stale"
    return "confirm" if phrases.confirms(value, received) else "cancel"


def widens(answer: Answer, offered: str) -> bool:
    value = answer["value"] if isinstance(answer["value"], dict) else {"text": answer["value"]}
    return value.get("wider") is True or phrases.plain_words(str(value.get("text"))) in phrases.WIDER.get(offered, ())


def as_pending(entry: Entry) -> Pending:
    return Pending(
        confirmation_key=str(entry.key),
        thread_id=entry.thread_id,
        tool=entry.tool,
        arguments=entry.arguments,
        preview=entry.preview,
        phrase=phrases.phrase_for(entry.received, deletes="delete" in entry.tool),
        wider_phrase=None if entry.received else entry.wider or None,
        received_confirmations=entry.received,
        required_confirmations=entry.required,
        expires_at=entry.expires_at.isoformat(),
    )


def question(pending: Pending) -> str:
    step, steps = pending["received_confirmations"] + 1, pending["required_confirmations"]
    count = f" (confirmation {step} of {steps})" if steps > 1 else ""
    return f'{pending["preview"]}\n\nSay "{pending["phrase"]}" to go ahead{count}. Anything else cancels.'
