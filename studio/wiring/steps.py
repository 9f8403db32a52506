"""The step that each node of the assistant graph runs, made from the parts of JARVIS."""

from functools import partial
from typing import TYPE_CHECKING

from graph.assistant import Steps
from graph.team import TeamSteps
from nodes.action.steps import ActionSteps
from nodes.agent.prepare import PrepareStep
from nodes.agent.screen import ScreenThinkStep
from nodes.agent.think import ThinkStep
from nodes.agent.weak.excerpts import ExcerptReader
from nodes.assistant.command import CommandStep
from nodes.assistant.file_sources import FileSources
from nodes.assistant.recall import RecallStep
from nodes.assistant.record import RecordStep
from nodes.assistant.review import ReviewStep
from nodes.assistant.route import RouteStep
from nodes.routing.router import TEAM_LEAD
from nodes.team.jobs import Foreman
from nodes.team.planning import Planner
from nodes.team.synthesis import Editor
from persona.agents import Agent
from studio.wiring.stores import Stores
from tools.screen import look_at_screen

if TYPE_CHECKING:
    from studio.wiring.jarvis import Jarvis


def assistant_steps(jarvis: "Jarvis") -> Steps:
    agents, executor, memory, now = jarvis.agents, jarvis.executor, jarvis.memory, jarvis.now
    review = ReviewStep(agents, executor.tools, jarvis.toolset.off, FileSources(jarvis.library, executor.load_guard))
    return Steps(
        route=_route(jarvis),
        command=CommandStep(jarvis.persona, jarvis.status, now),
        recall=RecallStep(jarvis.settings.memory, memory, jarvis.summarizer),
        prepare={name: _prepare(jarvis, agent) for name, agent in agents.items()},
        think={name: _think(jarvis, agent) for name, agent in agents.items()},
        action=ActionSteps(executor, jarvis.stores.transcript, now),
        team=_team(jarvis, review),
        review=review,
        record=RecordStep(executor, jarvis.prompt_cache, jarvis.summarizer, memory, now),
    )


def _route(jarvis: "Jarvis") -> RouteStep:
    records = jarvis.stores.transcript, jarvis.stores.approvals, jarvis.memory.progress
    return RouteStep(jarvis.router, *records, jarvis.screen.suggestions, jarvis.services.tone, jarvis.now)


def _prepare(jarvis: "Jarvis", agent: Agent) -> PrepareStep:
    load_guard, place = jarvis.executor.load_guard, jarvis.settings.web.place
    return PrepareStep(agent, jarvis.toolset, jarvis.library, jarvis.registry, load_guard, place)


def _think(jarvis: "Jarvis", agent: Agent) -> ThinkStep:
    reader = ExcerptReader(jarvis.executor.load_guard, jarvis.library)
    parts = agent, jarvis.persona, jarvis.registry, jarvis.toolset, reader, jarvis.stores.transcript, jarvis.switch
    rest = jarvis.settings.actions, partial(_reminders_set, jarvis.stores), jarvis.now
    if look_at_screen.name in agent.tools:
        return ScreenThinkStep(*parts, *rest, jarvis.screen.desk.sight)
    return ThinkStep(*parts, *rest)


def _team(jarvis: "Jarvis", review: ReviewStep) -> TeamSteps:
    lead = jarvis.agents[TEAM_LEAD]
    members = {name: agent for name, agent in jarvis.agents.items() if agent.routed or agent is lead}
    editor = Editor(lead, jarvis.agents["auditor"], jarvis.persona, jarvis.registry, jarvis.executor)
    return TeamSteps(Planner(lead, members, jarvis.registry), Foreman(review), editor)


async def _reminders_set(stores: Stores) -> list[str]:
    """Not those with a label, which a prompt would have to carry."""
    repeating = [each.reminder for each in await stores.routines.all() if each.reminder and not each.labels]
    return [*(each.text for each in await stores.reminders.all()), *repeating]
