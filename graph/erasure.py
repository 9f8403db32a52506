"""Carrying out what the owner asked to have forgotten, in every store, and checking that it is gone."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import RemoveMessage
from langchain_core.runnables import RunnableConfig
from langgraph.graph.message import REMOVE_ALL_MESSAGES

from graph.assistant import Graph
from graph.conversations import Conversations
from guards.approvals import Approvals
from guards.audit import Audit
from guards.models.departures import quotes
from guards.models.messages import KEY, record_of
from memory.conversations.transcript import Recorded
from memory.erasure.forgetting import Erasure
from memory.erasure.traces import Traces
from memory.store import Memory
from nodes import window
from nodes.assistant.summaries import Summarizer
from nodes.state import new_draft, no_work

Check = Callable[[Sequence[str]], Awaitable[str]]
"""Looks for the phrases, and tells the owner what is left."""


@dataclass(frozen=True)
class Eraser:
    memory: Memory
    conversations: Conversations
    graph: Graph
    approvals: Approvals
    audit: Audit
    summarizer: Summarizer
    check: Check
    drop_recent: Callable[[], Awaitable[None]]
    """Lets go of what is held in memory of recent runs."""
    _working: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def finish(self, thread_id: str | None = None) -> str:
        """The erasures asked for in a conversation, or all of them. The caller holds no conversation's lock."""
        if not await self.memory.forgetting.promised():
            return ""
        return await asyncio.shield(self._finish(thread_id))

    async def _finish(self, thread_id: str | None) -> str:
        reports = []
        async with self._working:
            for number, erasure in (await self.memory.forgetting.promised()).items():
                if thread_id in (None, erasure.thread_id):
                    await self._erase(erasure)
                    await self.memory.forgetting.fulfilled(number)
                    reports.append(await self.check(erasure.phrases))
        return "\n\n".join(reports)

    async def _erase(self, erasure: Erasure) -> None:
        checkpoints, traces = self.conversations.checkpoints, erasure.traces
        messages = await self.memory.forgetting.messages_of(erasure)
        threads = {each.thread_id for each in messages} | await checkpoints.threads_holding(traces.may_be_in)
        for thread_id in sorted(threads):
            async with self.conversations.lock(thread_id):
                await self._clean_checkpoints(
                    thread_id, [each for each in messages if each.thread_id == thread_id], erasure
                )
        requests = {each.message.reply_to or each.message.id for each in messages}
        said = [each.message.text for each in messages]

        def is_tainted(action_id: str, record: str) -> bool:
            owners = (action_id[:at] for at, mark in enumerate(action_id) if mark == ":")
            return not requests.isdisjoint(owners) or _states(traces, record)

        await self.approvals.erase_where(is_tainted)
        await self.audit.erase_where(lambda action_id, record: is_tainted(action_id, record) or quotes(record, said))
        await checkpoints.scrub()
        await self.memory.erase(erasure, messages)
        await self.drop_recent()

    async def _clean_checkpoints(self, thread_id: str, erased: list[Recorded], erasure: Erasure) -> None:
        """The cleaned state is saved before the rest is dropped, so a crash between loses nothing."""
        config: RunnableConfig = {"configurable": {"thread_id": thread_id}}
        checkpoints, traces = self.conversations.checkpoints, erasure.traces
        if not (state := (await self.graph.aget_state(config)).values).get("messages"):
            return await checkpoints.drop(thread_id)  # An import, or a distillation in Studio.
        ids = {each.message.id for each in erased}
        kept = [
            _without_paste(each) if f"{each.id}:pasted" in ids else each
            for turn in window.turns(state["messages"])
            for each in _without_tainted_steps(turn, ids, traces)
            if not ({turn[0].id, each.id} & ids or traces.are_stated_in(each.text))
        ]
        # A summary may put it in other words, so it goes if it covers any of them.
        in_view = {each.id for each in state["messages"]}
        folded = any(not {each.message.id.removesuffix(":pasted"), each.message.reply_to} & in_view for each in erased)
        summary = state.get("summary")
        cleaned = {
            "messages": [RemoveMessage(REMOVE_ALL_MESSAGES), *kept],
            "summary": None if folded or (summary and traces.are_mentioned_in(summary["text"])) else summary,
            "draft": new_draft(),
            **no_work(),
        }
        await self.approvals.cancel(thread_id)
        await self.graph.aupdate_state(config, cleaned, as_node="record")
        await checkpoints.aprune([thread_id])
        return await self.summarizer.erase(thread_id)


def _without_tainted_steps(turn: list[Any], erased: set[str], traces: Traces) -> list[Any]:
    """A turn's calls and results go together, and with any other part of it, which they may put in other words."""
    steps = [each for each in turn if each.type == "tool" or getattr(each, "tool_calls", None)]
    # All of each, since a model's thoughts and notes are kept beside its text.
    texts = [each.text for each in turn] + list(_strings_in([each.model_dump() for each in steps]))
    is_tainted = any(each.id in erased for each in turn) or any(map(traces.are_stated_in, texts))
    return [each for each in turn if not (is_tainted and each in steps)]


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(each)


def _without_paste(message: Any) -> Any:
    record = {name: value for name, value in record_of(message).items() if name != "context"}
    return message.model_copy(update={"additional_kwargs": {KEY: record}})


def _states(traces: Traces, record: str) -> bool:
    return traces.are_stated_in(json.dumps(json.loads(record), ensure_ascii=False).replace("\\n", "\n"))
