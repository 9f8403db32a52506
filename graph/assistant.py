"""The shape of the assistant graph and its subgraphs."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from langgraph.graph import END, START, StateGraph
from langgraph.types import Command

from graph.team import Graph as Graph
from graph.team import TeamSteps, build_team
from guards.errors import BadInput
from nodes.action.confirm import confirm
from nodes.action.steps import ActionSteps
from nodes.agent.prepare import PrepareStep
from nodes.assistant.recall import RecallStep
from nodes.assistant.route import RouteStep
from nodes.state import ActionState, Input, State, Update, Work

Step = Callable[..., Awaitable[Update]]


@dataclass(frozen=True)
class Steps:
    route: RouteStep
    command: Step
    recall: RecallStep
    prepare: Mapping[str, PrepareStep]
    think: Mapping[str, Step]
    """By agent."""
    action: ActionSteps
    team: TeamSteps
    review: Callable[..., Awaitable[Command[Any]]]
    record: Step


def build_assistant(steps: Steps) -> Graph:
    """Compiled without a checkpointer, since the daemon and the dev server each add their own."""
    graph = StateGraph(State, input_schema=Input)
    graph.add_node("route", steps.route, input_schema=State)
    graph.add_node("command", steps.command)
    graph.add_node("action", action := build_action(steps.action))
    graph.add_node("recall", steps.recall)
    graph.add_node("review", steps.review, destinations=("recall", "record"))
    graph.add_node("record", steps.record)
    agents = {name: build_agent(name, steps.prepare[name], think, action) for name, think in steps.think.items()}
    graph.add_node("team", build_team(steps.team, agents))
    for name, agent in agents.items():
        if name in graph.nodes:
            raise BadInput(
                f"An agent can't be called '{name}', which is a step of the graph. Rename it in agents.toml."
            )
        graph.add_node(name, agent)
        graph.add_edge(name, "review")
    graph.add_edge(START, "route")
    graph.add_conditional_edges("route", _command_or_recall)
    graph.add_conditional_edges("command", _action_or_record)
    graph.add_conditional_edges("recall", _chosen_agent, [*agents, "team"])
    graph.add_conditional_edges("action", _action_or_record)
    graph.add_edge("team", "record")  # Its auditor is its review.
    graph.add_edge("record", END)
    return graph.compile(name="assistant")


def build_agent(name: str, prepare: Step, think: Step, action: Graph) -> Graph:
    graph = StateGraph(State, output_schema=Work)
    graph.add_node("prepare", prepare)
    graph.add_node("think", think)
    graph.add_node("action", action)
    graph.add_edge(START, "prepare")
    graph.add_edge("prepare", "think")
    graph.add_conditional_edges("think", _after_think)
    graph.add_conditional_edges("action", _after_action)
    return graph.compile(name=name)


def build_action(steps: ActionSteps) -> Graph:
    graph = StateGraph(ActionState, input_schema=State, output_schema=Work)
    graph.add_node("check", steps.check)
    graph.add_node("confirm", confirm)
    graph.add_node("confirm_again", confirm)
    graph.add_node("act", steps.act)
    graph.add_edge(START, "check")
    graph.add_conditional_edges("check", _after_check)
    graph.add_edge("confirm", "check")
    graph.add_edge("confirm_again", "check")
    graph.add_conditional_edges("act", _after_act)
    return graph.compile(name="action")


# These are async only because LangGraph would otherwise send each one to a thread.


async def _command_or_recall(state: State) -> Literal["command", "recall", "__end__"]:
    if state["draft"]["error"]:
        return "__end__"
    return "command" if state["route"]["command"] else "recall"


async def _action_or_record(state: State) -> Literal["action", "record"]:
    return "action" if state["calls"] else "record"


async def _chosen_agent(state: State) -> str:
    return "team" if state["route"].get("team") else state["route"]["agent"]


async def _after_think(state: State) -> Literal["action", "__end__"]:
    return "action" if state["calls"] else "__end__"


async def _after_action(state: State) -> Literal["action", "think"]:
    return "action" if state["calls"] else "think"


async def _after_check(state: ActionState) -> Literal["confirm", "confirm_again", "act", "__end__"]:
    if pending := state["pending"]:
        return "confirm_again" if pending["received_confirmations"] else "confirm"
    return "act" if state["ready"] else "__end__"


async def _after_act(state: ActionState) -> Literal["check", "__end__"]:
    return "check" if state["ready"] else "__end__"
