"""Noticing a reply that says that something was done, when the record has nothing. A model does the reading."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from langchain_core.messages import AIMessage
from pydantic import BaseModel, ValidationError

from guards.errors import ModelError
from guards.models.calls import Listener
from nodes.agent.weak.prompt import choice_of
from nodes.reply import ReplyBuffer
from nodes.state import State
from persona.responses import ResponseType

VERDICT_TOKENS = 16


class Verdict(BaseModel):
    claims_action: bool


async def is_unfounded(
    state: State, answer: AIMessage, reply: ReplyBuffer, ask: Callable[..., Awaitable[AIMessage]]
) -> bool:
    """`ask` goes on from the reply, so the model has little to read. With no verdict, a task is marked as undone."""
    route = state["route"]
    is_a_task = route["response_type"] == ResponseType.TASK_CONFIRMATION
    is_plain_talk = route.get("sure") and not (is_a_task or state.get("passages") or state["actions"])
    if is_plain_talk or choice_of(answer) or any(each["changed"] for each in state["actions"]):
        return False
    with suppress(ModelError, ValidationError):
        if not reply.draft["cloud"]:
            verdict = await ask(Listener(), schema=Verdict.model_json_schema(), max_tokens=VERDICT_TOKENS)
            return Verdict.model_validate_json(verdict.text).claims_action
    reply.draft["undone"] = is_a_task and not state["actions"]
    return False
