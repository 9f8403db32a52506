"""The step in which an agent's model answers, or calls tools."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from guards.errors import ModelError
from guards.models.calls import Listener, ModelRequest
from guards.models.fitting import size
from guards.models.messages import human, with_record
from guards.models.registry import Registry
from guards.models.text_calls import new_id
from guards.settings import ActionSettings
from memory.conversations.transcript import Transcript
from nodes.agent import claims
from nodes.agent.calls import new_call, without_repeats
from nodes.agent.condensing import condensed
from nodes.agent.prompt import guidance, model_request, opening_with_tool_rules, prompt_for
from nodes.agent.toolset import Toolset
from nodes.agent.weak.excerpts import ExcerptReader
from nodes.agent.weak.model import StructuredToolsModel
from nodes.agent.weak.prompt import choice_of
from nodes.budget import limit_reached, spent
from nodes.events import current_thread
from nodes.reply import ReplyBuffer, reply_message
from nodes.state import Call, State, Update
from nodes.window import cwd_of
from persona import prompts
from persona.agents import Agent
from persona.core import Persona
from tools.context import ModeSwitch
from tools.forgetting import forget
from tools.screen import look_at_screen
from tools.steering import hand_over

ENDS_THE_TURN = ("cancelled", "expired", "unknown")
MOST_CALLS_AT_ONCE = 200


@dataclass(frozen=True)
class ThinkStep:
    agent: Agent
    persona: Persona
    registry: Registry
    toolset: Toolset
    read_excerpts: ExcerptReader
    transcript: Transcript
    switch: ModeSwitch
    limits: ActionSettings
    reminders: Callable[[], Awaitable[list[str]]]
    now: Callable[[], datetime]

    async def __call__(self, state: State) -> Update:
        reply = ReplyBuffer.of(state, afresh=True)
        wanted: Update = {"calls": []}
        began = time.monotonic()
        try:
            if not await self._is_over(state, reply):
                wanted |= _going_on(state) or await self._next(state, reply)
        except ModelError as error:
            reply.draft["error"] = str(error)
        except asyncio.CancelledError:
            # A cancelled run writes no checkpoint, so the next one takes this from the transcript.
            if reply.shown:
                await self.transcript.add(current_thread(), [reply_message(state, reply.draft, self.now())])
            raise
        written = size(*wanted.get("steps", ())[-1:]) * bool(wanted["calls"])
        return (
            reply.update() | wanted | {"spent": spent(state, steps=1, seconds=time.monotonic() - began, tokens=written)}
        )

    async def _is_over(self, state: State, reply: ReplyBuffer) -> bool:
        """With no more from the model, the record speaks for itself."""
        if not state["actions"]:
            return False
        last, asked = state["actions"][-1], [each for each in state.get("steps", ()) if isinstance(each, AIMessage)]
        if (
            last["outcome"] in ENDS_THE_TURN
            or last.get("for_owner")
            or not (asked or last["tool"] == look_at_screen.name)
        ):
            return True
        # A capable model goes through the wrapper too, for one step, after a reply that was empty.
        is_weak = any(each.get("by_weak_model") for each in state["actions"]) and await self._may_be_weak(state)
        if last["outcome"] == "done":
            is_handed_over = last["tool"] == hand_over.name and last["arguments"]["agent"] != self.agent.name
            is_last = is_weak and asked and choice_of(asked[-1]).get("is_last")
            # A reply after forgetting could only say the words again.
            if is_handed_over or last["tool"] == forget.name or is_last:
                return True
        if limit := limit_reached(state, self.limits, is_weak=is_weak):
            reply.notice(f"I stopped after {limit}, the most for one go.")
            reply.draft["unfinished"] = True
        return bool(limit)

    async def _may_be_weak(self, state: State) -> bool:
        """The backbone stands in for any other."""
        request = model_request(self.agent, state, self.switch.mode)
        return await self.registry.is_weak(request) or await self.registry.is_weak(ModelRequest())

    async def _next(self, state: State, reply: ReplyBuffer) -> Update:
        request = model_request(self.agent, state, self.switch.mode)
        kept: Update = {}
        # A second prompt would cost a weak model its cache, which takes minutes to fill.
        if not (is_weak := await self.registry.is_weak(request)) and state.get("steps"):
            window = await self.registry.window_of(request)
            kept["steps"] = await condensed(state["steps"], state["messages"][-1].text, window, self.registry)
            state = state | {"steps": kept["steps"]}
        tools = self.toolset.shown(self.agent, state, is_weak=is_weak)
        return kept | await self._decide(state, await self._prompt(state), tools, reply)

    async def _prompt(self, state: State) -> list[BaseMessage]:
        opening = await opening_with_tool_rules(self.persona)
        instructions = [guidance(self.agent, state, self.now())]
        instructions += [human(prompts.PRIVATE_PARTS)] * model_request(self.agent, state, self.switch.mode).online
        return prompt_for(state, opening, *instructions)

    async def _decide(
        self, state: State, messages: list[BaseMessage], tools: list[dict[str, Any]], reply: ReplyBuffer
    ) -> Update:
        ask = partial(self._ask, state, tools)
        answer = await ask(messages, reply)
        judge = partial(ask, [*messages, answer, human(prompts.CLAIM_QUESTION)])
        if not answer.tool_calls and await claims.is_unfounded(state, answer, reply, judge):
            answer = await ask([*messages, answer, human(prompts.NOTHING_WAS_DONE)], reply)
            reply.draft["undone"] = True
        if choice := choice_of(answer):
            reply.draft["undone"] = choice["wants_a_change"]
            reply.draft["files"] = choice["files"]
        if not answer.tool_calls:
            return {}
        reply.withdraw()
        if len(answer.tool_calls) > MOST_CALLS_AT_ONCE:
            reply.notice(
                f"Only the first {MOST_CALLS_AT_ONCE} of {len(answer.tool_calls):,} calls were made. Ask again."
            )
        if calls := without_repeats(answer.tool_calls[:MOST_CALLS_AT_ONCE], state["actions"], self.toolset.tools):
            return _calling(state, answer.model_copy(update={"tool_calls": calls}))
        if not state["actions"][-1]["changed"]:
            await ask([*messages, human(prompts.REPEATED)], reply, tool_choice="none")
        return {}

    async def _ask(
        self, state: State, tools: list[dict[str, Any]], messages: list[BaseMessage], listener: Listener, **options: Any
    ) -> AIMessage:
        request = model_request(self.agent, state, self.switch.mode)
        self.registry.warmer.hold_off()
        is_a_guess = state["route"].get("sure") is False and not state["route"].get("chosen")
        wrap = partial(
            StructuredToolsModel.around,
            self.toolset.tools,
            read_excerpts=replace(self.read_excerpts, cwd=cwd_of(state["messages"][-1])),
            reminders=self.reminders,
            findable=[each.name for each in self.toolset.findable(self.agent)],
            is_a_guess=is_a_guess,
            follows_up=state["route"].get("follows_up", False),
        )
        answer = await self.registry.chat_model(request, listener, wrap).bind_tools(tools).ainvoke(messages, **options)
        return with_record(answer, group=answer.id, labels=sorted(listener.source.labels if listener.source else ()))


def _going_on(state: State) -> Update:
    """A call that the budget cut short is made again, in its place among the steps."""
    if not (state["actions"] and (last := state["actions"][-1]).get("is_partial")):
        return {}
    steps = list(state["steps"])
    while steps[-1].type == "tool":
        steps.pop()
    call = new_call(state["messages"][-1], state["actions"], last["tool"], last["arguments"])
    return {"calls": [call | {"call_id": last["call_id"], "by_weak_model": last["by_weak_model"]}], "steps": steps}


def _calling(state: State, answer: AIMessage) -> Update:
    calls: list[Call] = []
    # A handover ends this agent's turn only as the last action.
    for each in sorted(answer.tool_calls, key=lambda each: each["name"] == hand_over.name):
        each["id"] = each["id"] or new_id()
        call = new_call(state["messages"][-1], [*state["actions"], *calls], each["name"], each["args"])
        calls.append(call | {"call_id": str(each["id"]), "by_weak_model": bool(choice_of(answer))})
    return {"calls": calls, "steps": [*state.get("steps", ()), answer]}
