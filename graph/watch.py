"""The graph that watches the screen, and when it runs."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

from langgraph.graph import END, START, StateGraph

from graph.assistant import Graph
from guards.errors import JarvisError
from guards.models.lanes import Lanes
from nodes.watch.steps import WatchState, WatchSteps
from vision.change import ChangeDetector
from vision.scene import ScreenError

log = logging.getLogger(__name__)

LOOK_SECONDS = 2.0
JOB = "watch the screen"
MOST_FAILURES = 3


def build_watch(steps: WatchSteps) -> Graph:
    """It has no checkpointer, so nothing that it reads is stored."""
    graph: StateGraph[Any, Any, Any, Any] = StateGraph(WatchState)
    for name in ("observe", "rank", "suggest"):
        graph.add_node(name, getattr(steps, name))
    graph.add_edge(START, "observe")
    for name, following in (("observe", "rank"), ("rank", "suggest")):
        graph.add_conditional_edges(name, _has_trouble, {True: following, False: END})
    graph.add_edge("suggest", END)
    return graph.compile(name="watch")


async def _has_trouble(state: WatchState) -> bool:
    return bool(state["troubles"])


class Watcher:
    def __init__(self, steps: WatchSteps, lanes: Lanes, save: Callable[[bool], None]) -> None:
        self.graph, self._steps, self._lanes, self._save = build_watch(steps), steps, lanes, save
        self._looking: asyncio.Task[None] | None = None
        self._is_queued = False
        self.problem: str | None = None
        """Why it stopped by itself."""

    @property
    def is_on(self) -> bool:
        return bool(self._looking and not self._looking.done())

    async def start(self) -> str:
        sight = self._steps.sight
        await asyncio.to_thread(sight.frame)  # It fails here, where the owner is told why.
        await asyncio.to_thread(self._save, True)
        self.resume()
        return "I am watching the screen, and will speak up if I see trouble. `jarvis screen stop` ends that."

    def resume(self) -> None:
        if not self.is_on:
            self.problem, self._looking = None, asyncio.create_task(self._keep_looking())

    async def stop(self) -> str:
        await self.pause()
        self.problem = None
        await asyncio.to_thread(self._save, False)
        return "I am not watching the screen."

    async def pause(self) -> None:
        if looking := self._looking:
            looking.cancel()
            await asyncio.wait([looking])

    async def _keep_looking(self) -> None:
        sight, detector, failures = self._steps.sight, ChangeDetector(), 0
        sight.keeps_watch, self._is_queued = True, False
        try:
            while True:
                try:
                    await self._look(detector)
                    failures = 0
                except JarvisError as error:
                    # Trying again after a refusal would put the desktop's question to the owner again.
                    if (failures := failures + 1) == MOST_FAILURES or sight.asks_leave:
                        self.problem = f"I have stopped watching the screen. {error}"
                        log.warning(self.problem)
                        return
                await asyncio.sleep(LOOK_SECONDS)
        finally:
            self._lanes.withdraw(JOB)
            self._steps.suggestions.withdraw()
            sight.keeps_watch = False
            await asyncio.to_thread(sight.rest)

    async def _look(self, detector: ChangeDetector) -> None:
        if self._is_queued or not await self._may_speak():
            return
        if await asyncio.to_thread(lambda: (shot := self._steps.sight.frame()) and detector.is_due(shot)):
            self._is_queued = True
            self._lanes.submit(JOB, lambda: self._run(detector))

    async def _may_speak(self) -> bool:
        return self._steps.suggestions.may_offer and not await self._steps.is_owner_busy()

    async def _run(self, detector: ChangeDetector) -> None:
        """The lanes start an interrupted job again, and by then the owner is talking."""
        try:
            if await self._may_speak():
                try:
                    is_settled = not (await self.graph.ainvoke({}))["troubles"]
                except JarvisError as error:  # The same frame would only fail again.
                    log.log(logging.DEBUG if isinstance(error, ScreenError) else logging.WARNING, "Watching: %s", error)
                    is_settled = True
                if is_settled:
                    detector.observed()
        finally:
            self._is_queued = False
