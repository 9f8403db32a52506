"""What a kill would find on the disk, although checkpoints are written in batches."""

import asyncio
import sqlite3
from contextlib import closing

from langgraph.checkpoint.sqlite import SqliteSaver

from graph.saver import next_nodes
from guards.audit import Audit
from memory.conversations.transcript import Transcript
from tests.rig.servers import call


def next_on_disk(home):
    with closing(sqlite3.connect(home.checkpoints)) as connection:
        return next_nodes(next(SqliteSaver(connection).list(None, limit=1)).checkpoint)


async def test_a_step_with_an_effect_starts_only_once_its_checkpoint_is_on_the_disk(app, home, ollama, monkeypatch):
    seen = []

    def watch(owner, name):
        original = getattr(owner, name)

        async def watched(*arguments):
            seen.extend(next_on_disk(home))
            return await original(*arguments)

        monkeypatch.setattr(owner, name, watched)

    watch(Transcript, "add")
    watch(Audit, "write")
    script = iter([call("write_file", path="a.txt", content="hello"), "Written."])
    ollama.answer_by = lambda _: seen.extend(next_on_disk(home)) or next(script)
    await app.chat("write hello to a.txt", agent="system_control")
    assert list(dict.fromkeys(seen)) == ["route", "think", "act", "record"]
    assert seen.count("think") == 2 and next_on_disk(home) == []


async def test_a_write_that_fails_ends_its_own_run_and_no_other(app, home):
    with closing(sqlite3.connect(home.checkpoints)) as connection:
        connection.execute(
            """CREATE TRIGGER failing BEFORE INSERT ON checkpoints WHEN new.thread_id = 'unlucky'
            BEGIN SELECT abs(-9223372036854775808); END"""
        )
    failed, other = await asyncio.gather(app.send("hello", "unlucky"), app.send("hello", "other"))
    assert (failed.status_code, other.status_code) == (503, 200)
    assert "checkpoints.db can't be used" in failed.json()["detail"]
    assert len((await app.state("other"))["messages"]) == 2
