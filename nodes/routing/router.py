"""A first guess at the agent: a command, the owner's word, and then likeness to examples."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import create_model

from guards.errors import ModelError
from guards.labels import Label
from guards.models import tokens
from guards.models.calls import ModelRequest
from guards.models.messages import Part, human
from guards.models.registry import Registry
from nodes.action.naming import occurs_in
from nodes.assistant import clock
from nodes.assistant.command_table import find_command
from nodes.assistant.request import Request
from nodes.routing.classifier import ONE_AGENT_MAX, Classifier, Guess
from nodes.routing.settings import RoutingSettings
from nodes.routing.words import head_and_tail
from nodes.state import Route
from persona import prompts
from persona.agents import DEFAULT_AGENT, Agent
from persona.responses import ResponseType
from tools.mcp.servers import McpServers
from tools.place import allow_folder

TEAM_LEAD = "orchestrator"
SCREEN_AGENT = "screen_vision_deep"
CONTEXT_GLIMPSE = 300
ASKED_TOKENS = 200
CHOICE_TOKENS = 32


@dataclass(frozen=True)
class Router:
    settings: RoutingSettings
    agents: Mapping[str, Agent]
    classifier: Classifier
    registry: Registry
    mcp: McpServers

    async def route(self, request: Request, previous: Route | None) -> tuple[Route, bool]:
        """The route, and whether it was found without the embedding model that it wanted."""
        if request.picture:
            return self._rated(SCREEN_AGENT, "it comes with a picture") | {"chosen": True}, False
        if command := await self._command(request):
            return command, False
        text = "\n".join(filter(None, (request.text, request.context[:CONTEXT_GLIMPSE])))
        guess = await self.classifier.classify(text)
        follows_up = guess.follows_up and previous is not None and not request.context
        route = await self._route_for(request, text, guess, previous if follows_up else None)
        return route | {"follows_up": follows_up}, guess.words_only

    async def _route_for(self, request: Request, text: str, guess: Guess, continued: Route | None) -> Route:
        guessed = _route(guess.agent, guess.complexity_score, guess.response_type, guess.reason) | {"sure": guess.sure}
        if request.agent:
            route = guessed if guess.agent == request.agent else self._rated(request.agent, "")
            return route | {"reason": "you asked for this agent", "chosen": True}
        if continued and continued["agent"] in self.agents:
            route = self._rated(continued["agent"], "a follow-up stays with its agent")
            if continued["command"]:
                return route
            score = min(continued["complexity_score"], ONE_AGENT_MAX)  # "Why?" is no job for a team.
            return route | {"complexity_score": score, "response_type": continued["response_type"]}
        if not self.is_for_a_team(guess.agent, guess.complexity_score) and (keeper := await self._keeper(text, guess)):
            return self._rated(keeper, "it has the MCP server that the request names")
        if request.context and guess.agent == SCREEN_AGENT:
            return self._rated(DEFAULT_AGENT, "about the attached text")
        # For a weak model, one more call would cost more than a wrong guess does.
        if guess.sure or not self.settings.ask_when_unsure or await self.registry.is_weak(ModelRequest()):
            return guessed
        if chosen := await self._ask(text, guess):
            route = guessed if chosen == guess.agent else self._rated(chosen, "")
            guessed = route | {"reason": "the examples left doubt, and the backbone chose", "sure": False}
        return guessed | {"asked": True}

    def is_for_a_team(self, agent: str, score: int) -> bool:
        return agent == TEAM_LEAD and score >= self.settings.team_from_score

    async def _keeper(self, text: str, guess: Guess) -> str | None:
        await self.mcp.refresh()
        for name, link in self.mcp.links.items():
            if link.server.agents and occurs_in(name, head_and_tail(text)):
                return guess.agent if guess.agent in link.server.agents else link.server.agents[0]
        return None

    async def _command(self, request: Request) -> Route | None:
        command = None if request.context else find_command(request.text)
        place = command.arguments.get("place") if command else None
        if not command or (place and not await asyncio.to_thread(clock.zone_of, place)):
            return None
        if command.name in (*clock.CLOCK_COMMANDS, "status", allow_folder.name):
            holder: str | None = DEFAULT_AGENT
            kind = ResponseType.SYSTEM_STATUS if command.name == "status" else ResponseType.SIMPLE_FACT
        else:
            holder = next((agent.name for agent in self.agents.values() if command.name in agent.all_tools), None)
            kind = ResponseType.TASK_CONFIRMATION
        if holder is None or request.agent not in (None, holder):
            return None
        return _route(holder, 1, kind, "a plain command, which needs no model", command.name)

    def _rated(self, agent: str, reason: str) -> Route:
        return _route(agent, *self.classifier.rate(agent), reason)

    async def _ask(self, text: str, guess: Guess) -> str | None:
        question = prompts.choose_agent(self.agents[name] for name in guess.candidates)
        prompt = [human(question), human(tokens.clip(text, ASKED_TOKENS), Part.REQUEST)]
        one_of_them: Any = Literal[guess.candidates]
        shape = create_model("Choice", agent=one_of_them)
        try:
            choice = await self.registry.decide(prompt, shape, CHOICE_TOKENS, in_view=Label)
        except ModelError:
            return None  # The guess stands. If the model is really down, the answer will say so.
        return str(choice.model_dump()["agent"])


def declining(*, snoozes: bool) -> Route:
    reason = "it turns down an offer of help"
    return _route(DEFAULT_AGENT, 1, ResponseType.TASK_CONFIRMATION, reason, "snooze" if snoozes else "decline")


def _route(agent: str, score: int, kind: str, reason: str, command: str | None = None) -> Route:
    return Route(agent=agent, complexity_score=score, response_type=str(kind), reason=reason, command=command)
