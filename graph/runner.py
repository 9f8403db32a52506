"""Running the assistant graph: one request is one run, and one run at a time in a conversation."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command, StateSnapshot, StreamMode

from graph.activity import Activity, LiveRun
from graph.assistant import Graph
from graph.conversations import Conversations
from graph.erasure import Eraser
from guards import phrases
from guards.approvals import Approvals
from guards.control import Control
from guards.errors import Conflict, NotFound
from guards.models.lanes import Lanes
from guards.models.settings import Mode
from memory.schedules.routines import Routines
from nodes.action import confirm
from nodes.assistant.request import Request
from nodes.assistant.route import SUPERSEDED
from nodes.events import Event
from nodes.state import Outcome, Pending

Sink = Callable[[Event], None]
INTERRUPTED = "The reply was interrupted by voice, or stopped in the console. Ask again if you still want it."
STREAMS: list[StreamMode] = ["custom", "values", "tasks"]


@dataclass(frozen=True)
class ActionReport:
    tool: str
    arguments: dict[str, Any]
    outcome: Outcome


@dataclass(frozen=True)
class Reply:
    response: str
    agent_used: str
    model_used: str
    complexity_score: int
    mode: Mode
    """Online only if a cloud model wrote the reply."""
    thread_id: str
    notices: list[str]
    actions: list[ActionReport]
    pending: list[Pending]
    error: str | None
    """Why the reply is missing or cut short."""
    mood: list[str] = field(default_factory=list)
    """What sets the tone: `frustrated`, `hurried`, `late` or `brief`."""
    unfinished: bool = False
    """The job stopped at its budget, and "go on" continues it."""


def ignore(_: Event) -> None:
    pass


class Runner:
    def __init__(
        self,
        graph: Graph,
        approvals: Approvals,
        conversations: Conversations,
        eraser: Eraser,
        control: Control,
        routines: Routines,
        activity: Activity,
        lanes: Lanes,
    ) -> None:
        self._lanes = lanes
        self._activity = activity
        self._routines = routines
        self._control = control
        self._graph = graph
        self._approvals = approvals
        self._lock = conversations.lock
        self._eraser = eraser
        self._unseen: set[str] = set()
        """Questions that followed an answer given elsewhere, while the chat still showed the one before."""
        self._options: dict[str, dict[str, object]] = {}
        """By conversation, what holds until its request has ended, past any questions."""

    async def chat(self, thread_id: str, request: Request, sink: Sink = ignore) -> Reply:
        """A message answers the question that is open, if there is one, or else cancels it."""
        if phrases.is_stop(request.text):  # Before waiting for the very run that is to be stopped.
            await asyncio.to_thread(self._control.revoke)
        return await self._followed(thread_id, partial(self._chat, thread_id, request), sink)

    async def answer(
        self, key: str, *, confirmed: bool, wider: bool = False, offline: bool = False, sink: Sink = ignore
    ) -> Reply:
        resume = {"confirmation_key": key, "wider": wider} if confirmed else {"cancel": True}
        thread_id = await self.thread_of(key)
        if offline:
            self._keep_offline(thread_id)
        return await self._followed(thread_id, partial(self._answer, thread_id, key, resume), sink)

    async def answer_elsewhere(self, key: str, *, confirmed: bool) -> Reply:
        reply = await self.answer(key, confirmed=confirmed)
        self._unseen |= {each["confirmation_key"] for each in reply.pending if not each["received_confirmations"]}
        return reply

    async def revoke_control(self) -> bool:
        """A step that awaits its confirmation is cancelled too. Says whether there was anything to revoke."""
        threads = await asyncio.to_thread(self._control.revoke)
        for thread_id in threads:
            for entry in await self._approvals.pending(thread_id):
                with suppress(NotFound):
                    await self.answer(str(entry.key), confirmed=False)
        return bool(threads)

    async def run_on(self, thread_id: str, model: str | None, sink: Sink = ignore, *, offline: bool = False) -> Reply:
        """Go on from a conversation's last checkpoint, as after a fork."""

        async def run(sink: Sink) -> Reply:
            async with self._lock(thread_id):
                self._options[thread_id] = {"forked": True, "model": model, "offline": offline}
                return await self._run(thread_id, None, sink)

        return await self._followed(thread_id, run, sink)

    async def resume(self, thread_id: str) -> Reply | None:
        """Finish a run that was cut short, from its finished steps."""
        async with self._lock(thread_id):
            is_unfinished = (await self._graph.aget_state({"configurable": {"thread_id": thread_id}})).next
            return await self._run(thread_id, None, ignore) if is_unfinished else None

    async def pending(self) -> list[Pending]:
        return [confirm.as_pending(entry) for entry in await self._approvals.open_questions()]

    def _keep_offline(self, thread_id: str) -> None:
        """An answer or a "go on" that is given offline keeps the rest of its request here."""
        self._options.setdefault(thread_id, {})["offline"] = True

    async def _followed(self, thread_id: str, run: Callable[[Sink], Awaitable[Reply]], sink: Sink) -> Reply:
        """Any client can see how it is doing, and stop it. It has a task of its own, so that its caller goes on."""

        async def follow() -> Reply:
            with self._activity.following(thread_id) as live:

                def tell(event: Event) -> None:
                    live.take(event)
                    sink(event)

                reply = await self._then_erase(thread_id, run(tell), tell, live)
                live.error, live.unfinished = reply.error, reply.unfinished
                return reply

        try:
            return await asyncio.create_task(follow())
        except asyncio.CancelledError:
            if (caller := asyncio.current_task()) and caller.cancelling():
                raise
            raise Conflict(INTERRUPTED) from None

    async def _then_erase(self, thread_id: str, run: Awaitable[Reply], sink: Sink, live: LiveRun) -> Reply:
        """What a run was asked to forget is erased once it has written its last checkpoint."""
        try:
            reply = await run
        except asyncio.CancelledError:
            self._control.end(thread_id)
            raise
        finally:
            report = await self._eraser.finish(thread_id)
        if report:
            live.notices = [report]  # It is in no message, and the others may hold what was erased.
            sink(Event("token", {"text": f" {report}"}))
        return replace(reply, response=f"{reply.response} {report}") if report else reply

    async def _chat(self, thread_id: str, request: Request, sink: Sink) -> Reply:
        # A message sent before the question was asked is no answer to it, however long it queued.
        asked = {entry.key for entry in await self._approvals.pending(thread_id)}
        async with self._lock(thread_id):
            notices = []
            if request.mode == "offline":
                self._keep_offline(thread_id)
            if waiting := await self._approvals.pending(thread_id):
                is_answer = phrases.is_answer(request.text) and not request.context
                # "Stop" is for all of a team's work, and "no" for the one question.
                is_stop = phrases.is_stop(request.text)
                if is_answer and waiting[0].key in self._unseen and phrases.confirms(request.text, 0):
                    self._unseen.discard(str(waiting[0].key))
                    return await self._run(thread_id, None, sink)  # Which asks again.
                if is_answer and waiting[0].key in asked:
                    said = {str(each.key): {"text": request.text} for each in (waiting if is_stop else waiting[:1])}
                    return await self._run(thread_id, await self._resuming(thread_id, said), sink, leaving=is_stop)
                refusals = {str(each.key): {"cancel": True} for each in waiting}
                await self._run(thread_id, await self._resuming(thread_id, refusals), ignore, leaving=True)
                notices.append(SUPERSEDED)
                sink(Event("notice", {"text": SUPERSEDED}))
            elif phrases.is_go_on(request.text) and await self._was_cut_short(thread_id):
                return await self._run(thread_id, None, sink)
            self._options[thread_id] = {"offline": request.mode == "offline"}
            reply = await self._run(thread_id, {"messages": [request.to_window()]}, sink)
            return replace(reply, notices=notices + reply.notices)

    async def _answer(self, thread_id: str, key: str, resume: Mapping[str, object], sink: Sink) -> Reply:
        async with self._lock(thread_id):
            await self.thread_of(key)  # A double click waits here, and then finds the key spent.
            return await self._run(thread_id, await self._resuming(thread_id, {key: resume}), sink)

    async def _resuming(self, thread_id: str, answers: Mapping[str, object]) -> Command[Any] | None:
        """Each answer goes to the interrupt that holds its key, since a team may have several open."""
        open_ones = (await self._graph.aget_state({"configurable": {"thread_id": thread_id}})).interrupts
        keys = {each.id: each.value["confirmation_key"] for each in open_ones}
        by_id = {name: answers[key] for name, key in keys.items() if key in answers}
        # A crash can come between asking and saving that it was asked. Running on asks again.
        return Command(resume=by_id) if by_id else None

    async def _was_cut_short(self, thread_id: str) -> bool:
        """Of a team or a job. A reply that was only words is in the conversation, and the model goes on from it."""
        state = await self._graph.aget_state({"configurable": {"thread_id": thread_id}}, subgraphs=True)
        inner = (task.state.values for task in state.tasks if isinstance(task.state, StateSnapshot))
        return "team" in state.next or any(each.get("steps") for each in inner)

    async def thread_of(self, key: str) -> str:
        for entry in await self._approvals.pending():
            if entry.key == key:
                return entry.thread_id
        raise NotFound("That question has been answered, cancelled or withdrawn. Ask again if you still want it.")

    async def _run(self, thread_id: str, start: Any, sink: Sink, **options: object) -> Reply:
        config: RunnableConfig = {
            "configurable": {"thread_id": thread_id, **self._options.get(thread_id, {}), **options}
        }
        state: dict[str, Any] = {}
        pending: dict[str, Pending] = {}
        stream = self._graph.astream(start, config, stream_mode=STREAMS, subgraphs=True, durability="sync")
        part: Any
        async with AsyncExitStack() as stack:
            stack.enter_context(self._lanes.held())
            is_marked = False
            async for part in stream:
                place, mode, data = part
                in_a_team = bool(place) and place[0].startswith("team:")
                if in_a_team and not is_marked:  # So that a crash, which leaves the mark, is followed by a resume.
                    is_marked = True
                    await self._routines.begin(thread_id)
                    stack.push_async_callback(self._routines.dismiss, thread_id)
                if mode == "custom":
                    sink(Event(data["event"], data["data"]))
                elif mode == "tasks":
                    self._activity.note_task(data)
                # An interrupt is reported again by each enclosing graph, with that graph's older state.
                elif interrupts := data.get("__interrupt__"):
                    pending |= {each.value["confirmation_key"]: each.value for each in interrupts}
                elif not (in_a_team and len(place) > 1):
                    state |= data
        in_order = (
            [pending[each.key] for each in await self._approvals.pending(thread_id) if each.key in pending]
            if pending
            else []
        )
        for item in in_order:
            sink(Event("pending", item))
        if not in_order:
            self._options.pop(thread_id, None)
        return _reply(thread_id, state, in_order)


def _reply(thread_id: str, state: dict[str, Any], pending: list[Pending]) -> Reply:
    draft, route = state["draft"], state["route"]
    after_it = f" After this, {len(pending) - 1} more will be put to you." * (len(pending) > 1)
    return Reply(
        response=confirm.question(pending[0]) + after_it if pending else draft["text"],
        agent_used=route["agent"],
        model_used=draft["model"],
        complexity_score=route["complexity_score"],
        mode="online" if draft["cloud"] else "offline",
        thread_id=thread_id,
        notices=draft["notices"],
        actions=[ActionReport(each["tool"], each["arguments"], each["outcome"]) for each in state["actions"]],
        pending=pending,
        error=draft["error"],
        mood=route.get("mood", []),
        unfinished=draft.get("unfinished", False),
    )
