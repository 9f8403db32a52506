"""LangGraph's SQLite checkpoints, pruned so that the file grows with the text and not with its square."""

import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import ChannelVersions, Checkpoint, CheckpointMetadata
from langgraph.checkpoint.base import id as ids

from graph.saver import BatchingSaver, starts_a_run
from graph.settings import HistorySettings
from guards.database import Database

# The tables are LangGraph's, which makes them itself. The version covers them and the shape of our state.
MIGRATIONS = ("SELECT 1",)
PRUNE_EVERY_RUNS = 10
STARTS_A_RUN = "checkpoint_ns = '' AND json_extract(CAST(metadata AS TEXT), '$.source') = 'input'"
# A subgraph's checkpoints come after its parent's, so an interrupted run keeps all that it needs to resume.
LATEST = "(SELECT max(checkpoint_id) FROM checkpoints WHERE thread_id = old.thread_id AND checkpoint_ns = '')"
WRITE_COLUMNS = "checkpoint_ns, checkpoint_id, task_id, task_path, idx, channel, type, value"
TABLES = ("writes", "checkpoints")

Eraser = Callable[[str], Awaitable[None]]


class Checkpoints(BatchingSaver):
    def __init__(
        self, database: Database, connection: sqlite3.Connection, settings: HistorySettings, erasers: Sequence[Eraser]
    ) -> None:
        super().__init__(database, connection)
        self._settings = settings
        self.erasers = list(erasers)
        self._runs = 0

    @classmethod
    @asynccontextmanager
    async def open(
        cls, path: Path, settings: HistorySettings, erasers: Sequence[Eraser]
    ) -> AsyncIterator["Checkpoints"]:
        """`erasers` are the other stores that must let go of a deleted conversation."""
        async with Database.open(path, MIGRATIONS) as database:
            saver = await database.run(lambda connection: cls(database, connection, settings, erasers))
            await saver._prepare()
            try:
                yield saver
            finally:
                await saver.write_held()

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        saved = await super().aput(config, checkpoint, metadata, new_versions)
        if starts_a_run(config, metadata):
            self._runs += 1
            if self._runs % PRUNE_EVERY_RUNS == 0:
                await self.write_held()  # So that this run is counted.
                await self.prune_old_runs()
        return saved

    async def prune_old_runs(self) -> None:
        """Before the latest runs, keep only each conversation's last checkpoint."""
        oldest_kept = await self._database.query(
            f"SELECT checkpoint_id FROM checkpoints WHERE {STARTS_A_RUN} ORDER BY checkpoint_id DESC LIMIT 1 OFFSET ?",
            self._settings.replayable_runs - 1,
        )
        if oldest_kept:
            await self._delete(f"checkpoint_id < ? AND checkpoint_id < {LATEST}", oldest_kept[0][0])

    async def aprune(self, thread_ids: Sequence[str], *, strategy: str = "keep_latest") -> None:
        for thread_id in thread_ids:
            if strategy == "keep_latest":
                await self._delete(f"thread_id = ? AND checkpoint_id < {LATEST}", str(thread_id))
            else:
                await self.adelete_thread(thread_id)

    async def adelete_for_runs(self, run_ids: Iterable[str]) -> None:
        of_the_run = "SELECT checkpoint_id FROM checkpoints WHERE json_extract(CAST(metadata AS TEXT), '$.run_id') = ?"
        for run_id in run_ids:
            await self._delete(f"checkpoint_id IN ({of_the_run})", str(run_id))

    async def adelete_thread(self, thread_id: str) -> None:
        await self.drop(thread_id)
        await self.scrub()
        for erase in self.erasers:
            await erase(str(thread_id))

    async def drop(self, thread_id: str) -> None:
        """From this store alone."""
        await super().adelete_thread(thread_id)

    async def scrub(self) -> None:
        await self._database.scrub()

    async def threads_holding(self, test: Callable[[str], bool]) -> set[str]:
        """By the text in their packed state."""

        def holds(packed: bytes | None) -> bool:
            return test((packed or b"").decode(errors="replace"))

        await self.write_held()
        await self._database.run(lambda connection: connection.create_function("holds", 1, holds))
        holding = """SELECT thread_id FROM checkpoints WHERE holds(checkpoint)
            UNION SELECT thread_id FROM writes WHERE holds(value)"""
        return {row[0] for row in await self._database.query(holding)}

    async def copy_until(self, source: str, target: str, first_id: str, last_id: str) -> None:
        """Start a new conversation with a stretch of another's checkpoints, ready to run on from the last."""
        await self._database.query(
            """INSERT INTO checkpoints SELECT ?2, checkpoint_ns, checkpoint_id, parent_checkpoint_id, type,
            checkpoint, metadata FROM checkpoints WHERE thread_id = ?1 AND checkpoint_id BETWEEN ?3 AND ?4""",
            *(source, target, first_id, last_id),
        )
        # The writes of a step that is to run again are left behind, or LangGraph would take it as done.
        await self._database.query(
            f"""INSERT INTO writes (thread_id, {WRITE_COLUMNS}) SELECT ?2, {WRITE_COLUMNS} FROM writes
            WHERE thread_id = ?1
            AND checkpoint_id IN (SELECT parent_checkpoint_id FROM checkpoints WHERE thread_id = ?2)""",
            *(source, target),
        )

    async def _prepare(self) -> None:
        # NORMAL survives a killed process. What a power cut could lose is still in the transcript.
        await self._database.query("PRAGMA synchronous=NORMAL")
        await self._database.run(lambda _: self.setup())
        await self._database.query(
            f"CREATE INDEX IF NOT EXISTS runs ON checkpoints (checkpoint_id) WHERE {STARTS_A_RUN}"
        )
        await self._keep_ids_in_order()
        await self.prune_old_runs()

    async def _keep_ids_in_order(self) -> None:
        """The latest checkpoint is the one whose id has the latest time, so a clock put back would hide new ones."""
        if latest := (await self._database.query("SELECT max(checkpoint_id) FROM checkpoints"))[0][0]:
            ids._last_v6_timestamp = max(ids._last_v6_timestamp or 0, ids.UUID(latest).time)  # type: ignore[assignment]

    async def _delete(self, condition: str, value: str) -> None:
        await self.write_held()
        for table in TABLES:
            await self._database.query(f"DELETE FROM {table} AS old WHERE {condition}", value)
