"""The graph that reads a request ahead. It starts from a conversation's last checkpoint, and writes none."""

from dataclasses import dataclass

from langchain_core.runnables import RunnableConfig
from langgraph.graph import START, StateGraph

from graph.assistant import Graph
from guards.models.lanes import Lanes
from nodes.assistant.read_ahead import ReadAheadStep
from nodes.assistant.request import Request
from nodes.state import State


def build_read_ahead(step: ReadAheadStep) -> Graph:
    return StateGraph(State).add_node("read", step).add_edge(START, "read").compile(name="read_ahead")


@dataclass(frozen=True)
class ReadAhead:
    graph: Graph
    assistant: Graph
    lanes: Lanes

    def start(self, thread_id: str, request: Request) -> None:
        config: RunnableConfig = {"configurable": {"thread_id": thread_id}}

        async def job() -> None:
            saved = await self.assistant.aget_state(config)
            if not saved.next:  # Or the cache holds a run that is going on, or awaits an answer.
                messages = [*saved.values.get("messages", []), request.to_window()]
                await self.graph.ainvoke(saved.values | {"messages": messages}, config)

        self.lanes.try_at_once("read ahead", job)
