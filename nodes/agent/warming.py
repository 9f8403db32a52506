"""Telling the backbone, while it is idle, how the next prompt will begin."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from langchain_core.messages import AnyMessage, BaseMessage

from guards.models.guarded import GuardedModel
from guards.models.messages import Part, human
from guards.models.warming import Prefix, Warmer
from nodes import window
from nodes.agent.excerpts import as_message
from nodes.agent.prompt import guidance, opening_with_tool_rules, prompt_for
from nodes.agent.toolset import Toolset
from nodes.agent.weak.model import StructuredToolsModel
from nodes.state import Passage, State, Summary
from persona.agents import DEFAULT_AGENT, EVERYDAY_TOOLS, Agent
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

    async def read(self, agent: Agent, state: State) -> None:
        opening = await opening_with_tool_rules(self.persona)
        prompt = prompt_for(state, opening, guidance(agent, state, self.now()))
        await self.warmer.read(prompt, self.toolset.shown(agent, state))

    def expect(
        self,
        summary: Summary | None = None,
        messages: Sequence[AnyMessage] = (),
        agent: str = DEFAULT_AGENT,
        passages: Sequence[Passage] = (),
        told: Sequence[BaseMessage] = (),
    ) -> None:
        async def expected(backbone: GuardedModel) -> Prefix:
            opening = await opening_with_tool_rules(self.persona)
            settled, request = [*opening, *window.history(summary, messages)], human(".", Part.REQUEST)
            tools = self.toolset.shown(self.toolset.agents[agent], is_weak=backbone.deployment.is_weak)
            folders = [as_message(each) for each in passages if each["part"] == Part.FOLDER]
            if backbone.deployment.is_weak and tools:  # Its prompt has the folders early, and the guidance late.
                wrapped = StructuredToolsModel.around(self.toolset.tools, backbone)
                return Prefix(wrapped.bind_tools(tools), [*settled, *folders], [request])
            return Prefix(backbone.bind_tools(tools), settled, [*told, *folders, request])

        self.warmer.keep(expected)
