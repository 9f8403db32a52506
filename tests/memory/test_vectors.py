import asyncio
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from guards.errors import ModelError
from memory.indexes import vectors
from memory.indexes.vectors import VectorIndex
from tests.rig.embedder import HashingEmbedder
from tests.rig.shell import CHECKOUT


class Notes(dict):
    async def texts_after(self, number, limit):
        return [(each, text) for each, text in sorted(self.items()) if each > number][:limit]


class Pause:
    """Holds the embedder in the middle of its next batch."""

    def __init__(self, embedder):
        self.reached, self.over = asyncio.Event(), asyncio.Event()
        embedder.before_documents = self

    async def __call__(self):
        self.reached.set()
        await self.over.wait()


@pytest.fixture
def embedder():
    return HashingEmbedder()


@pytest.fixture
def notes():
    return Notes({number: f"quokka{number} note{number}" for number in range(1, 101)})


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "index"


@pytest.fixture
def opened(folder, notes, embedder):
    return lambda: VectorIndex.open(folder, notes, embedder)


@pytest.fixture
async def index(opened):
    async with opened() as index:
        yield index


@pytest.fixture
async def filled(opened, embedder):
    async with opened() as index:
        await index.catch_up()
    embedder.documents.clear()


async def closest(index, embedder, text):
    return next(iter(await index.nearest(embedder.vector(text), 3)), None)


def holding(folder, content):
    return {path.name for path in folder.rglob("*") if path.is_file() and content in path.read_bytes()}


async def test_chroma_finds_the_same_as_exact_comparison_and_holds_no_text(index, embedder, notes, folder):
    assert await index.catch_up()
    vector = embedder.vector("quokka7 note7 note8")
    exact = await index.similarities(vector, [7, 8, 999])
    assert exact == pytest.approx({number: embedder.vector(notes[number]) @ vector for number in (7, 8)}, abs=1e-5)
    assert await index.nearest(vector, 2) == pytest.approx(exact, abs=1e-5)
    assert "chroma.sqlite3" in holding(folder, b"SQLite")
    assert not holding(folder, b"quokka")


async def test_a_limit_is_kept_and_what_chroma_lacks_is_found(index, embedder, notes):
    await index.catch_up()
    notes.update({101: "heron", 102: "ibis", 103: "stork"})
    assert not await index.catch_up(2)
    assert (await index.count(), await closest(index, embedder, "ibis")) == (102, 102)
    assert await index.catch_up(1)


async def test_limited_calls_fill_chroma_too(index, folder, monkeypatch):
    monkeypatch.setattr(vectors, "COPY_BATCH", 10)
    while not await index.catch_up(40):
        pass
    with closing(sqlite3.connect(next(folder.rglob("chroma.sqlite3")))) as chroma:
        assert chroma.execute("SELECT count(*) FROM embeddings").fetchone() == (100,)


async def test_a_restart_keeps_chroma_and_embeds_nothing(filled, opened, embedder, folder):
    segments = set(folder.glob("*/*/"))
    async with opened() as index:
        assert await closest(index, embedder, "quokka5") == 5
        await index.catch_up()
        assert await closest(index, embedder, "quokka6") == 6
    assert segments and set(folder.glob("*/*/")) == segments
    assert not embedder.documents


async def test_an_erased_vector_is_in_no_file_and_the_rest_need_no_embedder(index, embedder, notes, folder):
    await index.catch_up()
    trace = embedder.vector(notes[7]).tobytes()[:32]
    assert len(holding(folder, trace)) > 1
    embedder.down = True
    await index.erase([7])
    assert not holding(folder, trace)
    assert await closest(index, embedder, "quokka8") == 8
    embedder.down = False
    await index.catch_up()
    assert len(embedder.documents) == 100
    assert 7 not in await index.nearest(embedder.vector(notes[7]), 200)
    assert not holding(folder, trace)


async def test_a_batch_in_flight_does_not_undo_an_erasure(index, embedder, notes, folder):
    pause = Pause(embedder)
    rebuild = asyncio.create_task(index.catch_up())
    await pause.reached.wait()
    await index.erase([7])
    pause.over.set()
    await rebuild
    assert await index.count() == 99
    assert not holding(folder, embedder.vector(notes[7]).tobytes()[:32])


async def test_a_limited_call_does_not_wait_for_a_rebuild(index, embedder):
    pause = Pause(embedder)
    rebuild = asyncio.create_task(index.catch_up())
    await pause.reached.wait()
    assert not await asyncio.wait_for(index.catch_up(5), 60)
    assert await index.count() == 5
    pause.over.set()
    assert await asyncio.gather(rebuild, index.catch_up()) == [True, True]
    assert await index.count() == 100


async def test_cancelling_at_any_point_loses_nothing(index, embedder):
    for step in range(40):
        task = asyncio.create_task(index.catch_up())
        await asyncio.sleep(step * 0.0005)
        task.cancel()
        await asyncio.wait([task])
    await index.catch_up()
    assert set(await index.nearest(embedder.vector("note1"), 200)) == set(range(1, 101))


async def test_the_files_as_a_kill_leaves_them_are_enough(index, embedder, notes, folder, tmp_path):
    await index.catch_up()
    shutil.copytree(folder, tmp_path / "killed")
    async with VectorIndex.open(tmp_path / "killed", notes, embedder) as revived:
        await revived.catch_up()
        assert await closest(revived, embedder, "quokka9") == 9
    assert len(embedder.documents) == 100


@pytest.mark.parametrize("name", ["vectors.db", "chroma.sqlite3", "*.bin", "seal.json"])
@pytest.mark.parametrize("damage", ["overwritten", "cut short", "removed"])
async def test_damage_is_mended(filled, opened, embedder, folder, name, damage):
    paths = list(folder.rglob(name))
    assert paths
    for path in paths:
        content = path.read_bytes()
        path.write_bytes(b"\xff" * len(content) if damage == "overwritten" else content[: len(content) // 2])
        if damage == "removed":
            path.unlink()
    async with opened() as index:
        await index.catch_up()
        assert (await index.count(), await closest(index, embedder, "quokka9")) == (100, 9)
    assert bool(embedder.documents) == (name == "vectors.db")


@pytest.mark.parametrize(
    "change", ["PRAGMA user_version = 99", "DROP TABLE state", "UPDATE vectors SET vector = x'00' WHERE number = 9"]
)
async def test_another_format_is_rebuilt(filled, opened, embedder, folder, change):
    with closing(sqlite3.connect(folder / "vectors.db")) as file:
        file.executescript(change)
    async with opened() as index:
        assert await index.similarities(embedder.vector("quokka9"), [9]) == {}
        await index.catch_up()
        assert await closest(index, embedder, "quokka9") == 9


@pytest.mark.parametrize("dimensions", [256, 64])
async def test_another_model_never_meets_the_old_vectors(index, embedder, dimensions):
    await index.catch_up()
    embedder.name, embedder.dimensions = "other", dimensions
    assert await index.nearest(embedder.vector("quokka9"), 3) == {}
    await index.catch_up()
    assert await closest(index, embedder, "quokka9 note9") == 9


async def test_a_store_that_went_back_in_time_may_use_its_numbers_again(filled, opened, embedder, notes):
    for number in range(41, 101):
        del notes[number]
    async with opened() as index:
        notes[41] = "heron"
        await index.catch_up()
        assert (await index.count(), await closest(index, embedder, "heron")) == (41, 41)
    assert embedder.documents == ["heron"]


async def test_reset_drops_all_and_a_missing_embedder_is_reported(index, embedder):
    await index.catch_up()
    await index.reset()
    embedder.down = True
    with pytest.raises(ModelError):
        await index.catch_up()
    assert await index.count() == 0
    embedder.down = False
    await index.catch_up()
    assert await index.count() == 100


async def test_a_text_that_ollama_finds_too_long_is_shortened(app, ollama, folder, monkeypatch):
    def embed(http, body, usual=ollama._embed):
        if max(map(len, body["input"])) > 300:
            return http.reply({"error": "the input length exceeds the context length"}, 400)
        return usual(http, body)

    monkeypatch.setattr(ollama, "_embed", embed)
    async with VectorIndex.open(folder, Notes({1: "heron " * 999, 2: "ibis"}), app.jarvis.registry.embedder) as index:
        await index.catch_up()
        assert await index.count() == 2
    assert "search_document: ibis" in ollama.embedded


def run_apart(folder, steps, **variables):
    program = f"""
import asyncio, pathlib, sys
from memory.indexes.vectors import VectorIndex
from tests.memory.test_vectors import HashingEmbedder, Notes

async def main(notes=Notes(), embedder=HashingEmbedder()):
    opened = lambda: VectorIndex.open(pathlib.Path("index"), notes, embedder)
{steps}
asyncio.run(main())
"""
    environment = {"PYTHONPATH": str(CHECKOUT), "HOME": str(folder), **variables}
    done = subprocess.run([sys.executable, "-c", program], cwd=folder, env=environment, capture_output=True)
    assert (done.returncode, done.stderr.decode()) == (0, "")


def test_chroma_is_imported_late_and_ignores_its_surroundings(tmp_path):
    (tmp_path / ".env").write_bytes(b"CHROMA_API_IMPL=missing.Class\nNAME=x\n")
    steps = """
    async with opened() as index:
        await index.catch_up()
        assert "chromadb" not in sys.modules
        notes[1] = "heron"
        await index.catch_up()
    """
    run_apart(tmp_path, steps, CHROMA_SYSDB_IMPL="missing.Class", MIGRATIONS="none")
    assert list(tmp_path.glob("index/*/seal.json"))


def test_no_uninitialised_memory_reaches_the_disk(tmp_path):
    steps = """
    for size in (5, 5, 150, 1300, 1300, 2500):
        notes.update({number: f"note{number}" for number in range(1, size + 1)})
        async with opened() as index:
            await index.catch_up()
            assert list(await index.nearest(embedder.vector("note3"), 1)) == [3]
        files = filter(pathlib.Path.is_file, pathlib.Path("index").rglob("*"))
        assert not (leaks := [path.name for path in files if b"Z" * 16 in path.read_bytes()]), (size, leaks)
    """
    run_apart(tmp_path, steps, MALLOC_PERTURB_=str(ord("Z") ^ 0xFF))  # glibc then fills new memory with Z.
