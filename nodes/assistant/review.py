"""The step that holds a reply to the record: what was not done, and where an answer came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from langgraph.types import Command

from guards.risk import Risk
from nodes import window
from nodes.assistant.citations import sources_line, unfounded_addresses
from nodes.assistant.file_sources import FileSources, Source
from nodes.reply import ReplyBuffer
from nodes.routing.classifier import ONE_AGENT_MAX
from nodes.state import Route, State, Update
from persona.agents import Agent
from tools.camera import look_through_camera
from tools.settings import Service
from tools.steering import STEERING, hand_over
from tools.tool import Tool

NOTHING_CHANGED = "Nothing was changed."


@dataclass(frozen=True)
class ReviewStep:
    agents: Mapping[str, Agent]
    tools: Mapping[str, Tool]
    off: Mapping[Service, str]
    file_sources: FileSources

    async def __call__(self, state: State) -> Command[Literal["recall", "record"]]:
        if route := self._handed_over(state):
            return Command(goto="recall", update={"route": route})
        return Command(goto="record", update=self.checked(state, await self.file_sources(state)))

    def checked(self, state: State, files: Sequence[Source] = ()) -> Update:
        """The model's sentences stay as they are. What the record knows better is added."""
        reply, actions = ReplyBuffer.of(state), state["actions"]
        reply.shown = text = reply.draft["text"]
        if not text or reply.draft["error"]:
            return reply.update()
        agent = self.agents[state["route"]["agent"]]
        # If the agent was a guess and files fit, the request was more likely about them.
        is_about_files = state["route"].get("sure") is False and any(
            "path" in each for each in state.get("passages", ())
        )
        if agent.lacks and not is_about_files and all(each["tool"] in STEERING for each in actions):
            ways = dict.fromkeys(self.off.get(needs, "") for name in agent.tools if (needs := self.tools[name].needs))
            nothing = f"I can't reach {agent.lacks}, so nothing was looked up or done there."
            reply.notice(" ".join(filter(None, (nothing, *ways))))
        tried = any(each["tool"] in self.tools and self.tools[each["tool"]].risk is not Risk.READ for each in actions)
        if (tried or reply.draft.get("undone")) and not any(each["changed"] for each in actions):
            reply.text(f"\n\n{NOTHING_CHANGED}")
        # A failure of one line is quoted when the reply is recorded.
        if actions and actions[-1]["outcome"] == "failed" and "\n" in actions[-1]["result"]:
            reply.notice(f"The last step, {actions[-1]['tool']}, failed.")
        for still in (each for each in actions if each["tool"] == look_through_camera.name):
            if still["outcome"] == "done" and (account := still["result"].partition("\n")[0]) not in text:
                reply.text(f"\n\n{account}")
        if addresses := unfounded_addresses(text, state):
            reply.notice(f"Nothing that I read gave the address {addresses[0][:100]}, so it may be made up.")
        if sources := sources_line(text, actions, files, spoken=window.is_spoken(state["messages"][-1])):
            reply.text(f"\n\n{sources}")
            reply.draft["cited"] = sources * bool(files)
        return reply.update()

    def _handed_over(self, state: State) -> Route | None:
        last = state["actions"][-1] if state["actions"] else None
        if not last or last["tool"] != hand_over.name or last["outcome"] != "done":
            return None
        if (agent := self.agents[last["arguments"]["agent"]]).name == state["route"]["agent"]:
            return None
        return state["route"] | {
            "agent": agent.name,
            "complexity_score": min(agent.complexity, ONE_AGENT_MAX),
            "response_type": str(agent.response_type),
            "reason": f"{state['route']['agent']} handed it over",
        }
