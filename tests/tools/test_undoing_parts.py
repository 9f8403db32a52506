"""Undo takes one change, a job or a part of one."""

import re

import pytest

from tests.rig.app import contents, outcomes, put
from tests.rig.servers import call

FILES = {"a.txt": "a\n", "b.txt": "b\n", "c.mp3": "c"}
AFTER = {"a.txt": "a\nmore\n", "b.txt": "b\nmore\n", "music/c.mp3": "c"}


@pytest.fixture(autouse=True)
async def two_jobs(app, ollama, workspace):
    put(workspace, FILES)
    ollama.say(*(call("append_file", path=name, content="more") for name in ("a.txt", "b.txt")), "Added.")
    await app.job("add more", agent="file_manager")
    ollama.say(call("move_file", source="c.mp3", destination="music/c.mp3"), "Moved.")
    await app.job("move it", agent="file_manager")
    assert contents(workspace) == AFTER


async def test_the_list_gives_numbers_that_undo_takes(app, workspace):
    listing = (await app.chat("What can be undone?"))["response"]
    _, older = re.findall(r"Job (\d+)", listing)
    await app.job(f"undo change {re.search(r'Change (.+): changed a.txt', listing)[1]}")
    assert contents(workspace) == AFTER | {"a.txt": "a\n"}
    await app.job(f"undo job {older}")
    assert contents(workspace) == AFTER | {"a.txt": "a\n", "b.txt": "b\n"}
    assert "a.txt" not in (await app.chat("what can be undone"))["response"]


async def test_a_pattern_finds_the_latest_job_that_fits_and_one_that_fits_none_changes_nothing(app, workspace):
    assert outcomes(await app.job('undo only "*.pdf"')) == ["failed"] and contents(workspace) == AFTER
    await app.job('undo only "B.TXT"')
    assert contents(workspace) == AFTER | {"b.txt": "b\n"}


async def test_a_move_whose_old_name_is_taken_is_not_called_undone(app, workspace):
    put(workspace, {"c.mp3": "another"})
    said = (await app.job("undo"))["response"]
    assert "did not move them back" in said and "music/c.mp3, which was c.mp3" in said
    assert "Undone" not in said and "changed since" not in said and contents(workspace) == AFTER | {"c.mp3": "another"}
