"""Putting a request, and all that is known for it, into messages."""

import asyncio
from datetime import datetime

from langchain_core.messages import BaseMessage
from langgraph.config import get_config

from guards.labels import Label
from guards.models.calls import ModelRequest
from guards.models.messages import Part, human, labels_of, record_of, system, with_record
from guards.models.settings import Mode
from nodes import window
from nodes.agent.excerpts import as_message
from nodes.state import State
from persona import prompts
from persona.agents import Agent
from persona.core import Persona
from persona.responses import ResponseType


def model_request(agent: Agent, state: State, usual_mode: Mode) -> ModelRequest:
    request = state["messages"][-1]
    options, mode = get_config()["configurable"], record_of(request).get("mode")
    # Leave to go online was for the request as it was made, and not for a fork of it.
    if mode is None or (mode == "online" and options.get("forked")):
        mode = usual_mode
    is_online = mode == "online" and not options.get("offline")
    score, spoken = state["route"]["complexity_score"], window.is_spoken(request)
    model = options.get("model") or record_of(request).get("model")
    return ModelRequest(agent.role, score, online=is_online, spoken=spoken, model=model)


async def opening_with_tool_rules(persona: Persona) -> list[BaseMessage]:
    character, *background = await asyncio.to_thread(persona.opening)
    return [character, system(prompts.USING_TOOLS), *background]


def guidance(agent: Agent, state: State, now: datetime) -> BaseMessage:
    """It gives the request's time, so that it is the same at every step."""
    request, route = state["messages"][-1], state["route"]
    asked_at = datetime.fromisoformat(record_of(request).get("time") or now.isoformat()).astimezone(now.tzinfo)
    kind, spoken = ResponseType(route["response_type"]), window.is_spoken(request)
    text = prompts.guidance(agent, kind, asked_at, route.get("mood", []), spoken=spoken)
    text += prompts.style(record_of(request).get("style", ""))
    # After a handover to a private agent, the request itself is not marked.
    return human(text, marks=[Label.PRIVATE] * agent.private)


def prompt_for(state: State, opening: list[BaseMessage], *instructions: BaseMessage) -> list[BaseMessage]:
    *earlier, request = state["messages"]
    is_kept_here = bool(get_config()["configurable"].get("offline"))  # By an answer, a "go on" or a fork.
    marks, attachment = [*labels_of(request), *[Label.PRIVATE] * is_kept_here], window.attachment_of(request)
    return [
        *opening,
        *window.history(state.get("summary"), earlier),
        *instructions,
        *(human(prompts.recalled(each["text"]), Part.FACT, each["labels"]) for each in state["recalled"]),
        *map(as_message, state.get("passages", ())),
        *([human(attachment, Part.ATTACHMENT, marks)] if attachment else []),
        human(request.text, Part.REQUEST, marks),
        *(with_record(each, part=Part.STEP.value) for each in state.get("steps", ())),
    ]
