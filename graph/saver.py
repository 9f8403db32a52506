"""LangGraph's SQLite saver, writing several steps in one transaction wherever a crash could safely repeat them."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import WRITES_IDX_MAP, ChannelVersions, Checkpoint, CheckpointMetadata, CheckpointTuple
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from guards.database import Database, Result
from guards.errors import StoreError

NEXT_NODE = "branch:to:"
LONGEST_WAIT_SECONDS = 0.1
# These ask the owner and change things, so none of their steps waits.
CAREFUL_SUBGRAPHS = ("action:", "team:")


class Batch:
    """Stands in for a cursor, and holds the statements until the database is next used."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._statements: list[tuple[str, list[Sequence[object]]]] = []
        self._timer: asyncio.Task[None] | None = None

    def execute(self, sql: str, values: Sequence[object]) -> None:
        self.executemany(sql, [values])

    def executemany(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._statements.append((sql, list(rows)))
        self._timer = self._timer or asyncio.create_task(self._write_soon())

    async def write(self) -> None:
        await self.write_then(lambda _: None)

    async def write_then(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        statements, self._statements = self._statements, []
        if timer := self._timer:
            self._timer = None
            timer.cancel()

        def both(connection: sqlite3.Connection) -> Result:
            for sql, rows in statements:
                connection.executemany(sql, rows)
            connection.commit()
            return work(connection)

        return await self._database.run(both)

    async def _write_soon(self) -> None:
        await asyncio.sleep(LONGEST_WAIT_SECONDS)
        self._timer = None
        with suppress(StoreError):  # Each checkpoint is whole, and the run's next one reports the failure.
            await self.write()


class BatchingSaver(SqliteSaver):
    """The stock async saver goes to its thread four times for each step, which was a third of a turn's time."""

    def __init__(self, database: Database, connection: sqlite3.Connection) -> None:
        # Only LangChain's and Python's own types are ever read back.
        super().__init__(connection, serde=JsonPlusSerializer(allowed_msgpack_modules=None))
        self.batch = Batch(database)

    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[Any]:
        """A write is packed at once, on the event loop. A read is on the database's thread."""
        if transaction:
            yield self.batch
        else:
            with closing(self.conn.cursor()) as cursor:
                yield cursor

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await self.batch.write_then(lambda _: self.get_tuple(config))

    async def alist(self, config: RunnableConfig | None, **selection: Any) -> AsyncIterator[CheckpointTuple]:
        for saved in await self.batch.write_then(lambda _: [*self.list(config, **selection)]):
            yield saved

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        saved, upcoming = self.put(config, checkpoint, metadata, new_versions), next_nodes(checkpoint)
        ends_the_run = not (upcoming or namespace_of(config) or metadata.get("source") == "input")
        if ends_the_run or "think" in upcoming or _is_careful(config):
            await self.batch.write()
        return saved

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        self.put_writes(config, writes, task_id, task_path)
        # No checkpoint follows an interrupt or an error.
        if _is_careful(config) or any(channel in WRITES_IDX_MAP for channel, _ in writes):
            await self.batch.write()

    async def adelete_thread(self, thread_id: str) -> None:
        self.delete_thread(thread_id)
        await self.batch.write()


def next_nodes(checkpoint: Checkpoint) -> list[str]:
    return [each.removeprefix(NEXT_NODE) for each in checkpoint["channel_values"] if each.startswith(NEXT_NODE)]


def namespace_of(config: RunnableConfig) -> str:
    return str(config["configurable"].get("checkpoint_ns", ""))


def _is_careful(config: RunnableConfig) -> bool:
    return any(part.startswith(CAREFUL_SUBGRAPHS) for part in namespace_of(config).split("|"))
