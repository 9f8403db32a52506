"""Reading a run back node by node, and forking a new conversation from any of its checkpoints."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from uuid import uuid4

from langgraph.checkpoint.base import CheckpointTuple

from graph.activity import Activity
from graph.checkpoints import Checkpoints
from graph.saver import namespace_of, next_nodes, starts_a_run
from guards.errors import BadInput, NotFound
from memory.conversations.transcript import Transcript

ASKING = {"confirm", "confirm_again"}
SHOWN = ("route", "summary", "recalled", "passages", "tools", "calls", "pending", "actions", "draft")
SHORTEST_ID = 4


@dataclass(frozen=True)
class ReplayStep:
    checkpoint_id: str
    """The state just before the node ran. A fork from here runs it again."""
    node: str
    started_at: str
    seconds: float | None
    """None if the node didn't finish."""
    changed: dict[str, Any]
    model_calls: int = 0
    """Of those that are still held."""


@dataclass(frozen=True)
class Run:
    request: str
    started_at: str
    steps: list[ReplayStep]


@dataclass(frozen=True)
class Replay:
    checkpoints: Checkpoints
    transcript: Transcript
    activity: Activity

    async def runs(self, thread_id: str) -> list[Run]:
        """The runs that have not been pruned, oldest first."""

        def counted(step: ReplayStep) -> ReplayStep:
            return replace(step, model_calls=len(self.activity.calls_after(thread_id, step.checkpoint_id)))

        runs = (_describe(run) for run in await self._runs(thread_id) if len(run) > 1)
        return [replace(run, steps=list(map(counted, run.steps))) for run in runs]

    async def fork(self, thread_id: str, checkpoint: str) -> str:
        """Copy a conversation up to a checkpoint, named by any unique part of its id. The original stays."""
        found = [
            (run, saved)
            for run in await self._runs(thread_id)
            for saved in run
            if len(checkpoint) >= SHORTEST_ID and checkpoint in saved.checkpoint["id"]
        ]
        if not found:
            raise NotFound(f"This conversation has no checkpoint '{checkpoint[:60]}'. `jarvis replay` lists them.")
        if len(found) > 1:
            raise BadInput(f"{len(found)} checkpoints match '{checkpoint}'. Give more of the id.")
        (run, chosen), fork_id = found[0], str(uuid4())
        # A question is bound to its own conversation, so the fork starts at the step that asks it.
        if ASKING.intersection(next_nodes(chosen.checkpoint)) and chosen.parent_config:
            asker = chosen.parent_config["configurable"]["checkpoint_id"]
            chosen = next(saved for saved in run if saved.checkpoint["id"] == asker)
        await self.checkpoints.copy_until(thread_id, fork_id, run[0].checkpoint["id"], chosen.checkpoint["id"])
        latest = next(saved for saved in reversed(run[: run.index(chosen) + 1]) if not namespace_of(saved.config))
        known = {message.id for message in latest.checkpoint["channel_values"].get("messages", [])}
        messages = await self.transcript.messages(thread_id)
        if last := max((index + 1 for index, message in enumerate(messages) if message.id in known), default=0):
            await self.transcript.add(fork_id, messages[:last])
        return fork_id

    async def _runs(self, thread_id: str) -> list[list[CheckpointTuple]]:
        newest_first = [saved async for saved in self.checkpoints.alist({"configurable": {"thread_id": thread_id}})]
        runs: list[list[CheckpointTuple]] = []
        for saved in reversed(newest_first):
            if not runs or starts_a_run(saved.config, saved.metadata):
                runs.append([])
            runs[-1].append(saved)
        return runs


def _describe(run: list[CheckpointTuple]) -> Run:
    successors = {saved.parent_config["configurable"]["checkpoint_id"]: saved for saved in run if saved.parent_config}
    steps = [
        _step(saved, node, successors.get(saved.checkpoint["id"]))
        for saved in run
        for node in next_nodes(saved.checkpoint)
        if saved.metadata.get("source") != "input"
    ]
    messages = run[1].checkpoint["channel_values"].get("messages")
    return Run(messages[-1].text if messages else "", run[0].checkpoint["ts"], steps)


def _step(before: CheckpointTuple, node: str, after: CheckpointTuple | None) -> ReplayStep:
    path = "/".join([*(part.split(":")[0] for part in namespace_of(before.config).split("|") if part), node])
    if after is None:
        return ReplayStep(before.checkpoint["id"], path, before.checkpoint["ts"], None, {})
    old, new = before.checkpoint["channel_values"], after.checkpoint["channel_values"]
    took = datetime.fromisoformat(after.checkpoint["ts"]) - datetime.fromisoformat(before.checkpoint["ts"])
    changed = {name: new[name] for name in SHOWN if new.get(name) and new[name] != old.get(name)}
    if node == "route":
        changed = {"route": new["route"]}
    return ReplayStep(before.checkpoint["id"], path, before.checkpoint["ts"], round(took.total_seconds(), 3), changed)
