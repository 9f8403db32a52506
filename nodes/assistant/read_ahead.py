"""Having the backbone read a spoken request during the pause that ends it. Nothing is recorded or done."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

from guards.models.calls import ModelRequest
from guards.models.registry import Registry
from nodes.agent.prepare import PrepareStep
from nodes.agent.prompt import model_request
from nodes.agent.warming import PromptCache
from nodes.assistant.recall import RecallStep
from nodes.assistant.request import Request
from nodes.assistant.route import RouteStep
from nodes.state import State, Update, new_draft, no_work
from tools.screen import look_at_screen


@dataclass(frozen=True)
class ReadAheadStep:
    route: RouteStep
    recall: RecallStep
    prepare: Mapping[str, PrepareStep]
    cache: PromptCache
    registry: Registry

    async def __call__(self, state: State) -> Update:
        """Only if the run will begin with this very prompt, since any other would cost it the cache."""
        *earlier, incoming = state["messages"]
        if self.recall.will_fold(earlier) or await self.registry.is_weak(ModelRequest()):
            return {}
        route, _ = await self.route.decide(Request.from_window(incoming), state.get("route"), earlier)
        state = cast(State, {**state, **no_work(), "route": route, "draft": new_draft()})
        prepare = self.prepare[route["agent"]]
        if route["command"] or route["team"] or route.get("asked") or look_at_screen.name in prepare.agent.tools:
            return {}
        if await self.registry.large_model(model_request(prepare.agent, state, "offline")):
            return {}
        state["recalled"] = await self.recall.likely(incoming.text)
        await self.cache.read(prepare.agent, cast(State, {**state, **await prepare(state)}))
        return {}
