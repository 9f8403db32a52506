"""Telling the backbone, while it is idle, how the next prompt will begin."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from langchain_core.messages import AnyMessage, BaseMessage

from guards.models.guarded import GuardedModel, Messages
from guards.models.messages import Part, human
from guards.models.warming import Warmer
from nodes import window
from nodes.agent.prompt import guidance, with_tool_rules
from nodes.agent.toolset import Toolset
from nodes.agent.weak.model import StructuredToolsModel
from nodes.state import Passage, State, Summary
from persona.agents import DEFAULT_AGENT, EVERYDAY_TOOLS
from persona.core import Persona


@dataclass(frozen=True)
class PromptCache:
    persona: Persona
    toolset: Toolset
    warmer: Warmer
    now: Callable[[], datetime]

    def after_turn(self, state: State, messages: Sequence[AnyMessage]) -> None:
        """The next turn is taken to have the same agent and guidance as this one."""
        agent = self.toolset.agents[state["route"]["agent"]]
        if set(EVERYDAY_TOOLS).isdisjoint(agent.all_tools):  # Its prompt is short, and has replaced the long one.
            agent = self.toolset.agents[DEFAULT_AGENT]
        told = [guidance(agent, state, self.now())]
        self.expect(state.get("summary"), messages, agent.name, state.get("passages", ()), told)

    def expect(
        self,
        summary: Summary | None = None,
        messages: Sequence[AnyMessage] = (),
        agent: str = DEFAULT_AGENT,
        passages: Sequence[Passage] = (),
        told: Sequence[BaseMessage] = (),
    ) -> None:
        async def send(backbone: GuardedModel, question: Messages, **options: Any) -> BaseMessage:
            opening = with_tool_rules(await asyncio.to_thread(self.persona.opening))
            tools = self.toolset.shown(self.toolset.agents[agent], is_weak=backbone.deployment.is_weak)
            is_wrapped = backbone.deployment.is_weak and tools
            model = StructuredToolsModel.around(self.toolset.tools, backbone) if is_wrapped else backbone
            folders = [human(each["text"], Part.FOLDER) for each in passages if each["part"] == Part.FOLDER]
            likely = [*(() if is_wrapped else told), *folders, human(".", Part.REQUEST)]
            ending = [*(folders if is_wrapped else ()), *question] if question else likely
            prompt = [*opening, *window.history(summary, messages), *ending]
            return await model.bind_tools(tools).ainvoke(prompt, **options)

        self.warmer.keep(send)
