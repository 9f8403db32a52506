"""Data folders as each format left them. `folders/` holds a backup of each, which is never changed."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from guards.errors import StoreError
from studio.upkeep import backup
from studio.wiring.stores import migrations_of
from tests.rig.app import contents, outcomes, prompt_text, put
from tests.rig.memory import found, known
from tests.rig.servers import call

FOLDERS = sorted(Path(__file__).with_name("folders").glob("*.tar.gz"))
FIRST_TOOL = '''
from tools.kit import Context, JarvisError, NewPath, Plan, Risk, tool

@tool(Risk.WRITE, cues="recipe", deeds="created started")
def NAME(context: Context, path: NewPath, dish: str) -> Plan:
    """Start a recipe in a new file."""
    return Plan(f"Start {dish}", lambda: f"Wrote {path.write_text(f'# {dish}')} letters.", changes=[path])
'''


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda path: path.name)
async def test_it_opens_whole(folder, home, start, ollama, clock):
    backup.unpack(folder, home.path)
    clock.moment = datetime(2027, 3, 16, 11, tzinfo=UTC)
    app = await start()
    assert await known(app, closed=True) == ["I live in Pune", "I moved to Oslo", "I am allergic to peanuts"]
    assert (
        "I moved to Oslo" in await found(app, "where do I live")
        and "Crete" in (await found(app, "Crete", kind="turns"))[0]
    )
    assert "Oslo" in str((await app.get("/memory/wiki"))["pages"]) and "Crete" not in str(await app.messages())
    assert (log := await app.get("/security/audit"))["verdict"]["valid"] and all(
        each["details"] for each in log["entries"]
    )
    assert "dentist" in (await app.chat("list my reminders", "new"))["response"]
    assert [each["request"] for each in (await app.get("/routines"))["routines"]] == ["delete list.txt"]
    [change] = app.jarvis.executor.services.journal.changes()
    assert [
        app.jarvis.executor.services.journal.copies.path_of(each.content).read_text() for each in change.before.values()
    ] == ["eggs\n"]
    assert len((await app.get("/conversations/main/runs"))["runs"]) == 5
    await app.chat("hello again")
    assert "hello from format one" in prompt_text(ollama.answers[-1]) and "I am Ada" in prompt_text(ollama.answers[-1])
    [parked] = (await app.get("/security/pending"))["pending"]
    assert outcomes(await app.post("/security/cancel", confirmation_key=parked["confirmation_key"])) == ["cancelled"]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda path: path.name)
async def test_a_conversation_left_waiting_on_a_confirmation_goes_on(folder, home, start, ollama, clock, workspace):
    """Format 1's first checkpoints have no `steps`, `passages` or `tools`, and their calls have a `clause`."""
    backup.unpack(folder, home.path)
    put(workspace, {"list.txt": "eggs\n"})
    clock.moment = datetime(2027, 3, 16, 11, tzinfo=UTC)
    app = await start()
    [parked] = (await app.get("/security/pending"))["pending"]
    assert not {"steps", "passages", "tools"} & set(await app.state(parked["thread_id"]))
    reply, confirmations = await app.confirm_all({"pending": [parked]})
    assert confirmations >= 2 and outcomes(reply) == ["done"] and "list.txt" in reply["response"]
    assert contents(workspace) == {}
    assert (await app.chat("hello", parked["thread_id"]))["response"] == "Very well."


async def test_one_from_a_newer_format_is_refused_untouched(home, start):
    backup.unpack(FOLDERS[-1], home.path)
    home.profile.unlink()
    for path, migrations in migrations_of(home).items():
        original = path.read_bytes()
        with closing(sqlite3.connect(path)) as store:
            store.execute(f"PRAGMA user_version = {len(migrations) + 1}")
        before = {each: each.read_bytes() for each in home.path.rglob("*") if each.is_file()}
        with pytest.raises(StoreError, match=f"{path.name} has format .* left untouched"):
            await start()
        assert {each: each.read_bytes() for each in home.path.rglob("*") if each.is_file()} == before
        path.write_bytes(original)


@pytest.mark.parametrize("name", ["start_recipe", "query_table", "hand_over", "find_tools", "read_result"])
async def test_an_owners_tool_from_the_first_release_runs_whatever_its_name(home, start, ollama, workspace, name):
    home.tools.write_text(FIRST_TOOL.replace("NAME", name))
    home.agents.write_text(f'[chef]\ndescription = "Recipes"\nbrief = "Cook."\ntools = ["read_file", "{name}"]')
    app = await start()
    await app.chat("hello", agent="chef")
    [offered] = [
        each["function"] for each in ollama.answers[-1]["tools"] if "recipe" in each["function"]["description"]
    ]
    ollama.say(call(offered["name"], path="soup.md", dish="Soup"))
    assert outcomes(await app.chat("start a soup", agent="chef")) == ["done"]
    assert contents(workspace) == {"soup.md": "# Soup"}
