"""LangGraph's SQLite saver, writing several steps in one transaction wherever a crash could safely repeat them."""

import sqlite3
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import WRITES_IDX_MAP, ChannelVersions, Checkpoint, CheckpointMetadata, CheckpointTuple
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from guards.database import Database

NEXT_NODE = "branch:to:"
# These can safely run twice, so the checkpoint before one may wait for the next.
HARMLESS_NODES = {"recall", "prepare", "review"}


class Batch(list[tuple[str, list[Sequence[object]]]]):
    """Stands in for a cursor, and keeps the statements."""

    def execute(self, sql: str, values: Sequence[object]) -> None:
        self.executemany(sql, [values])

    def executemany(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self.append((sql, list(rows)))

    def run(self, connection: sqlite3.Connection) -> None:
        for sql, rows in self:
            connection.executemany(sql, rows)


class BatchingSaver(SqliteSaver):
    """The stock async saver goes to its thread about eight times a step, which is a quarter of a turn's time."""

    def __init__(self, database: Database, connection: sqlite3.Connection) -> None:
        # Only LangChain's and Python's own types are ever read back.
        super().__init__(connection, serde=JsonPlusSerializer(allowed_msgpack_modules=None))
        self._database = database
        self._held = defaultdict[str, Batch](Batch)
        """By conversation, so that a write that fails ends the run that it belongs to."""
        self._filling = Batch()

    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[Any]:
        """A write is packed at once, on the event loop. A read is on the database's thread."""
        if transaction:
            yield self._filling
        else:
            with closing(self.conn.cursor()) as cursor:
                yield cursor

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        await self.write_held(_thread_of(config))
        return await self._database.run(lambda _: self.get_tuple(config))

    async def alist(self, config: RunnableConfig | None, **selection: Any) -> AsyncIterator[CheckpointTuple]:
        await self.write_held(_thread_of(config) if config else None)
        for saved in await self._database.run(lambda _: [*self.list(config, **selection)]):
            yield saved

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        self._filling = self._held[_thread_of(config)]
        saved, upcoming = self.put(config, checkpoint, metadata, new_versions), next_nodes(checkpoint)
        if not (metadata.get("source") == "input" or (upcoming and HARMLESS_NODES.issuperset(upcoming))):
            await self.write_held(_thread_of(config))
        return saved

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        self._filling = self._held[_thread_of(config)]
        self.put_writes(config, writes, task_id, task_path)
        # No checkpoint follows an interrupt or an error, and a team's next one waits for its slowest member.
        if namespace_of(config).startswith("team:") or any(channel in WRITES_IDX_MAP for channel, _ in writes):
            await self.write_held(_thread_of(config))

    async def adelete_thread(self, thread_id: str) -> None:
        self._filling = self._held[str(thread_id)] = Batch()
        self.delete_thread(thread_id)
        await self.write_held(str(thread_id))

    async def write_held(self, thread_id: str | None = None) -> None:
        """Of one conversation, or of all."""
        for each in [*self._held] if thread_id is None else [thread_id]:
            if batch := self._held.pop(each, None):
                await self._database.run(batch.run)


def next_nodes(checkpoint: Checkpoint) -> list[str]:
    return [each.removeprefix(NEXT_NODE) for each in checkpoint["channel_values"] if each.startswith(NEXT_NODE)]


def starts_a_run(config: RunnableConfig, metadata: CheckpointMetadata) -> bool:
    return metadata.get("source") == "input" and not namespace_of(config)


def namespace_of(config: RunnableConfig) -> str:
    return str(config["configurable"].get("checkpoint_ns", ""))


def _thread_of(config: RunnableConfig) -> str:
    return str(config["configurable"]["thread_id"])
