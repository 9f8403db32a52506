"""The shape of the graph that distils turns into facts."""

from typing import Any, Literal

from langgraph.graph import END, START, StateGraph

from graph.assistant import Graph
from nodes.distill.steps import DistilState, DistilSteps, Tally

MOST_STEPS = 10_000_000


def build_distillation(steps: DistilSteps) -> Graph:
    """It needs no checkpointer to resume: the ledger knows which turns are done."""
    graph: StateGraph[Any, Any, Any, Any] = StateGraph(DistilState, output_schema=Tally)
    for name in ("given_facts", "next_turn", "extract", "reconcile", "chroma", "graphiti", "wiki"):
        graph.add_node(name, getattr(steps, name))
    graph.add_edge(START, "given_facts")
    graph.add_edge("given_facts", "next_turn")
    graph.add_conditional_edges("next_turn", _extract_or_index, ["extract", "chroma", "graphiti"])
    graph.add_edge("extract", "reconcile")
    graph.add_edge("reconcile", "next_turn")
    graph.add_edge(["chroma", "graphiti"], "wiki")
    graph.add_edge("wiki", END)
    return graph.compile(name="distillation").with_config(recursion_limit=MOST_STEPS)


async def _extract_or_index(state: DistilState) -> list[Literal["extract", "chroma", "graphiti"]]:
    return ["extract"] if state["position"] else ["chroma", "graphiti"]
