import asyncio
import json
import os
import signal
import subprocess
import sys
from collections.abc import AsyncIterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pytest

from guards.dates.periods import Period
from guards.errors import StoreError
from memory.facts.fact import OWNER, Fact, Topic
from memory.relations import Relations, index

JANUARY, MARCH, APRIL, JUNE = (datetime(2026, month, 1, tzinfo=UTC) for month in (1, 3, 4, 6))


class Ledger:
    def __init__(self) -> None:
        self.rows: dict[int, tuple[int, Fact]] = {}
        self.revision = 0
        self.hold: asyncio.Event | None = None
        """Keeps the next reader waiting, with its rows already read."""

    def add(self, subject: str, relation: str, value: str, since: datetime = JANUARY) -> int:
        self.revision += 1
        fact = Fact(
            id=self.revision,
            text=f"{'I' if subject == OWNER else subject} {relation} {value}.",
            quote="",
            subject=subject,
            relation=relation,
            value=value,
            topic=Topic.PEOPLE,
            origin="told",
            said_at=since,
            valid_from=since,
            learned_at=since,
        )
        self.rows[fact.id] = (self.revision, fact)
        return fact.id

    def close(self, fact_id: int, at: datetime) -> None:
        self.revision += 1
        self.rows[fact_id] = (self.revision, replace(self.rows[fact_id][1], valid_to=at))

    async def changed_after(self, revision: int, limit: int) -> list[tuple[int, Fact]]:
        changes = sorted(row for row in self.rows.values() if row[0] > revision)[:limit]
        hold, self.hold = self.hold, None
        if hold:
            await hold.wait()
        return changes


@pytest.fixture
def ledger() -> Ledger:
    return Ledger()


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    return tmp_path / "relations"


@pytest.fixture
async def relations(folder: Path, ledger: Ledger) -> AsyncIterator[Relations]:
    async with Relations.open(folder, ledger) as opened:
        yield opened


def on_disk(folder: Path) -> bytes:
    return b"".join(path.read_bytes() for path in folder.rglob("*"))


async def test_history_is_searched_by_date(relations: Relations, ledger: Ledger) -> None:
    pune = ledger.add(OWNER, "live in", "Pune")
    await relations.catch_up()
    assert await relations.search("where do I live?", None, 5) == [pune]
    ledger.close(pune, APRIL.astimezone(timezone(timedelta(hours=5, minutes=30))))
    oslo = ledger.add(OWNER, "live in", "Oslo", since=APRIL)
    await relations.catch_up()
    assert await relations.search("where do I live?", None, 5) == [oslo]
    assert await relations.search("where did I live?", Period(MARCH, APRIL), 5) == [pune]
    assert await relations.search("where did I live?", Period(APRIL, JUNE), 5) == [oslo]
    assert set(await relations.search("where did I live?", Period(MARCH, JUNE), 5)) == {pune, oslo}
    assert await relations.count() == 2


async def test_facts_saved_together_keep_their_own_words_and_dates(relations: Relations, ledger: Ledger) -> None:
    ids = [ledger.add(f"Person{number}", f"verb{number}", "it") for number in range(20)]
    for number, fact_id in enumerate(ids):
        ledger.close(fact_id, MARCH + timedelta(number))
    await relations.catch_up()
    for number, fact_id in enumerate(ids):
        end = MARCH + timedelta(number)
        assert await relations.search(f"verb{number}", Period(end - timedelta(1), end), 5) == [fact_id]
        assert await relations.search(f"verb{number}", Period(end, JUNE), 5) == []


async def test_closed_facts_do_not_crowd_out_the_current_one(relations: Relations, ledger: Ledger) -> None:
    for number in range(30):
        ledger.close(ledger.add(OWNER, "use", f"tool{number}"), MARCH)
    current = ledger.add(OWNER, "use", "Zustand with a long list of middleware")
    await relations.catch_up()
    assert await relations.search("what do I use?", None, 1) == [current]


async def test_edges_are_followed_but_not_through_the_owner(relations: Relations, ledger: Ledger) -> None:
    manager, home = ledger.add("Ana", "manager", "Raj"), ledger.add("RAJ", "lives in", "Pune")
    sister, hobby = ledger.add(OWNER, "sister", "Ana"), ledger.add(OWNER, "play", "chess")
    job = ledger.add("my sister", "works at", "Bosch")
    await relations.catch_up()
    for seed, near in {manager: {home, sister}, sister: {manager, job}, job: {sister, manager}, hobby: set()}.items():
        assert await relations.linked([ledger.rows[seed][1]], None) == dict.fromkeys(near, seed)


async def test_a_fact_that_is_reopened_is_current_again(relations: Relations, ledger: Ledger) -> None:
    chess = ledger.add(OWNER, "play", "chess")
    for end, current in ((MARCH, []), (None, [chess])):
        ledger.close(chess, end)
        await relations.catch_up()
        assert await relations.search("chess", None, 5) == current


async def test_any_words_can_be_saved_and_asked(relations: Relations, ledger: Ledger) -> None:
    values = ["4217", "पुणे", 'O\'Neil "x" \\ $limit', "name", "half \ud83d pair\0", "2024-01-02", "", "[1, 2]"]
    ids = [ledger.add(OWNER, "noted", value) for value in values]
    await relations.catch_up()
    for question, fact_id in zip(["4217?", "पुणे।", "o'neil", "name", "pair*", "2024"], ids, strict=False):
        assert await relations.search(question, None, 5) == [fact_id]
    for question in ("", "?!", "what is it", "unheard " * 5000, "'); MATCH (n) DELETE n; //"):
        assert await relations.search(question, None, 5) == []


async def test_a_limit_bounds_the_work(relations: Relations, ledger: Ledger) -> None:
    for number in range(5):
        ledger.add(OWNER, "own", f"thing{number}")
    assert (await relations.catch_up(3), await relations.count()) == (False, 3)
    assert (await relations.catch_up(2), await relations.count()) == (True, 5)


async def test_a_limited_call_does_not_wait_for_a_rebuild(relations: Relations, ledger: Ledger) -> None:
    ledger.add(OWNER, "play", "chess")
    hold = ledger.hold = asyncio.Event()
    rebuild = asyncio.create_task(relations.catch_up())
    await asyncio.sleep(0)
    assert not await relations.catch_up(10)
    hold.set()
    assert await rebuild


async def test_cancelled_and_concurrent_calls_save_each_fact_once(
    relations: Relations, ledger: Ledger, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(index, "BATCH", 4)
    ids = [ledger.add("Ana", "owns", f"thing{number}") for number in range(30)]
    for ticks in range(6):
        task = asyncio.create_task(relations.catch_up())
        await asyncio.sleep(ticks / 1000)
        task.cancel()
    await asyncio.gather(relations.catch_up(5), relations.catch_up(7), relations.catch_up(), relations.catch_up())
    assert sorted(await relations.search("Ana", None, 100)) == ids
    assert await relations.count() == 30


async def test_a_reset_leaves_no_erased_text(relations: Relations, ledger: Ledger, folder: Path) -> None:
    kept, saved = ledger.add(OWNER, "play", "chess"), ledger.add(OWNER, "use", "zebrafish")
    await relations.catch_up()
    assert b"zebrafish" in on_disk(folder)
    in_flight = ledger.add(OWNER, "keep", "zebrafish")
    hold = ledger.hold = asyncio.Event()
    late = asyncio.create_task(relations.catch_up())
    await asyncio.sleep(0)
    del ledger.rows[saved], ledger.rows[in_flight]
    await relations.reset()
    assert not folder.exists()
    hold.set()
    assert await late
    assert b"zebrafish" not in on_disk(folder)
    assert await relations.search("chess zebrafish", None, 5) == [kept]


async def test_a_clean_stop_keeps_the_index(folder: Path, ledger: Ledger) -> None:
    for count in range(1, 4):
        async with Relations.open(folder, ledger) as relations:
            assert await relations.count() == count - 1
            ledger.add(OWNER, "play", f"game{count}")
            await relations.catch_up()
            assert len(await relations.search("play", None, 5)) == count
    async with Relations.open(folder, Ledger()) as relations:
        assert await relations.count() == 0, "An older ledger was restored."


async def test_an_unused_index_rests_and_wakes(
    relations: Relations, ledger: Ledger, folder: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(index, "REST_AFTER_SECONDS", 0)
    chess = ledger.add(OWNER, "play", "chess")
    await relations.catch_up()
    async with asyncio.timeout(30):
        while not (folder / "seal.json").exists():
            await asyncio.sleep(0.01)
    ledger.rows.clear()  # So that a rebuild would show.
    assert await relations.search("chess", None, 5) == [chess]


@pytest.mark.parametrize("harm", ["overwrite", "truncate", "remove", "format", "seal"])
async def test_damage_leads_to_a_rebuild(folder: Path, ledger: Ledger, harm: str) -> None:
    chess = ledger.add(OWNER, "play", "chess")
    async with Relations.open(folder, ledger) as relations:
        await relations.catch_up()
    file, seal = folder / "graph.kuzu", folder / "seal.json"
    data = file.read_bytes()
    {
        "overwrite": lambda: file.write_bytes(data[:4096] + b"\xff" * (len(data) - 4096)),
        "truncate": lambda: file.write_bytes(data[:5000]),
        "remove": file.unlink,
        "format": lambda: seal.write_text(json.dumps(json.loads(seal.read_text()) | {"format": 99})),
        "seal": lambda: seal.write_bytes(b"\xff"),
    }[harm]()
    async with Relations.open(folder, ledger) as relations:
        assert await relations.count() == 0
        assert await relations.catch_up()
        assert await relations.search("chess", None, 5) == [chess]


async def test_damage_after_the_start_is_mended_by_the_search(
    folder: Path, ledger: Ledger, caplog: pytest.LogCaptureFixture
) -> None:
    chess = ledger.add(OWNER, "play", "chess")
    caplog.set_level("DEBUG")
    async with Relations.open(folder, ledger) as relations:
        await relations.catch_up()
    async with Relations.open(folder, ledger) as relations:
        (folder / "graph.kuzu").write_bytes(b"junk")
        assert await relations.search("chess", None, 5) == [chess]
    assert "rebuilt" in caplog.text
    assert "chess" not in caplog.text


async def test_a_folder_that_cannot_be_made_is_told(folder: Path, ledger: Ledger) -> None:
    ledger.add(OWNER, "play", "chess")
    async with Relations.open(folder / "inner", ledger) as relations:
        folder.write_text("in the way")
        with pytest.raises(StoreError, match="inner"):
            await relations.catch_up()


CHILD = """
import asyncio, os, runpy, sys
from pathlib import Path

tests = runpy.run_path(sys.argv[1])
reached = []
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and reached.append(event))

async def main():
    ledger = tests["Ledger"]()
    async with tests["Relations"].open(Path(sys.argv[2]), ledger) as relations:
        await relations.catch_up(), await relations.search("chess", None, 5), await relations.count()
        early = "kuzu" in sys.modules or "graphiti_core" in sys.modules
        while True:
            ledger.add("Ana", "owns", f"thing{ledger.revision}")
            await relations.catch_up(), await relations.search("Ana", None, 5)
            print(early, "STRAY" in os.environ, reached, flush=True)

asyncio.run(main())
"""


async def test_a_process_keeps_to_itself_and_can_be_killed(folder: Path, ledger: Ledger, tmp_path: Path) -> None:
    (tmp_path / ".env").write_text("STRAY=1\n")
    environment = {"HOME": str(tmp_path), "PYTHONPATH": str(Path(__file__).parents[2]), "PATH": os.defpath}
    command = [sys.executable, "-c", CHILD, __file__, str(folder)]
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout
        lines = [child.stdout.readline() for _ in range(3)]
        child.send_signal(signal.SIGKILL)
    assert lines == ["False False []\n"] * 3
    assert {path.name for path in tmp_path.iterdir()} == {".env", "relations"}, "No extension was installed."
    ids = [ledger.add("Ana", "owns", f"thing{number}") for number in range(10)]
    async with Relations.open(folder, ledger) as relations:
        assert await relations.catch_up()
        assert sorted(await relations.search("owns", None, 20)) == ids
