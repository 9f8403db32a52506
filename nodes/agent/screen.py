"""The think step of an agent that sees the screen: it looks first, and is always shown the latest look."""

from dataclasses import dataclass

from guards.errors import NotFound
from guards.labels import Label
from guards.models.calls import ModelRequest
from guards.models.messages import Part, part_of, record_of
from nodes import window
from nodes.agent.calls import new_call
from nodes.agent.think import ThinkStep
from nodes.reply import ReplyBuffer
from nodes.state import State, Update
from nodes.watch.describing import SEEN, nothing_to_go_on, showing
from tools.screen import look_at_screen
from vision.sight import Sight


@dataclass(frozen=True)
class ScreenThinkStep(ThinkStep):
    sight: Sight

    async def _next(self, state: State, reply: ReplyBuffer) -> Update:
        request, actions = state["messages"][-1], state["actions"]
        picture = record_of(request).get("picture")
        if window.attachment_of(request) and not picture:  # It is about that, and not the screen as it is now.
            return await self._decide(state, await self._prompt(state), [], reply)
        if not (
            picture or any(Label.SCREEN in each["labels"] or each["tool"] == look_at_screen.name for each in actions)
        ):
            return {"calls": [new_call(request, actions, look_at_screen.name, {})]}
        if actions and not _may_go_on(state):
            return {}
        try:
            view = self.sight.held(picture or window.task_of(request))
        except NotFound as error:
            reply.draft["error"] = str(error)
            return {}
        reply.inherit(SEEN)
        model = ModelRequest(self.agent.role, state["route"]["complexity_score"])
        seen = await showing(view, self.sight, self.registry, model, request.text, reply.notice)
        is_blind = not (seen or any(each["changed"] for each in actions))
        tools = [] if picture else self.toolset.shown(self.agent, state)
        messages = await self._prompt(state)
        at = next(at for at, each in enumerate(messages) if part_of(each) is Part.REQUEST)
        if not is_blind:
            return await self._decide(state, [*messages[:at], *seen, *messages[at:]], tools, reply)
        # With nothing in view it may still open an app, but whatever it says is made up.
        if tools and (wanted := await self._decide(state, messages, tools, ReplyBuffer(reply.draft, [], held=True))):
            return wanted
        reply.text(await nothing_to_go_on(view, self.registry, model))
        return {}


def _may_go_on(state: State) -> bool:
    """A name that wasn't found can be tried another way. After a refusal or a broken step, nothing goes on."""
    last = state["actions"][-1]
    was_a_miss = last["outcome"] == "failed" and not last["changed"] and last["tool"] != look_at_screen.name
    return last["outcome"] == "done" or was_a_miss
