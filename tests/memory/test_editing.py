"""Editing a fact, in the console or the wiki, and forgetting it afterwards."""

import sqlite3
from contextlib import closing

import pytest

from tests.rig.app import outcomes
from tests.rig.memory import exported, files_with, forget, found, known, tell
from tests.rig.servers import call

BACK_TO_FORMAT_1 = """
    DROP TABLE rewordings; DROP TRIGGER respelt; DROP TRIGGER settled; DROP TRIGGER unrivalled;
    DROP INDEX facts_by_quote; DROP INDEX facts_unread;
    DROP INDEX facts_by_rival; DROP INDEX facts_by_ender; PRAGMA user_version = 1;
""" + "".join(f"ALTER TABLE facts DROP {each};" for each in "area ended_at ended_by rival must_ask".split())


async def edit(app, number, text):
    return await app.http.patch(f"/memory/facts/{number}", json={"text": text})


@pytest.mark.parametrize("text", ["My sister zoe keeps bees", "My sister Zoë keeps BEES."])
async def test_a_fact_saved_unchanged_or_respelt_stays(app, home, text):
    await tell(app, "my sister zoe keeps bees")
    assert (await edit(app, 1, text)).json()["id"] == 1
    assert await known(app) == await known(app, closed=True) == [text] == await found(app, "who keeps bees?")
    assert (home.wiki / "user_profile.md").read_text().endswith(f"\n- {text}\n")
    await forget(app, "fact 1")
    assert files_with(home, "bees") == []


async def test_a_fact_in_fewer_words_is_still_current(app):
    await tell(app, "I use Redux for state")
    await edit(app, 1, "I use Redux")
    assert await known(app) == ["I use Redux"]


async def test_an_edit_from_a_stale_tab_is_a_conflict(app):
    await tell(app, "I keep bees")
    await edit(app, 1, "I breed goats")
    stale = await edit(app, 1, "I sail a dinghy")
    assert stale.status_code == 409 and "Reload" in stale.json()["detail"]
    assert await known(app) == ["I breed goats"]


async def in_the_console(app, home, old, new):
    [number] = [each["id"] for each in (await app.get("/memory/facts"))["facts"] if each["text"] == old]
    assert (await edit(app, number, new)).is_success


async def in_the_wiki(app, home, old, new):
    for page in home.wiki.iterdir():
        page.write_text(page.read_text().replace(old, new))
    assert new in await known(app)


@pytest.mark.parametrize("change", [in_the_console, in_the_wiki])
@pytest.mark.parametrize("stored", ["now", "in format 1"])
async def test_forgetting_an_edited_fact_takes_its_whole_history(start, home, clock, change, stored):
    app = await start()
    await tell(app, "I collect Quuxware", "I live in Pune", "I moved to Oslo")
    for old, new in [("I collect Quuxware", "I hoard Zorbplates"), ("I hoard Zorbplates", "I sell Frobcups")]:
        clock.advance(hours=1)
        await change(app, home, old, new)
    if stored != "now":
        await start.stop()
        with closing(sqlite3.connect(home.ledger)) as ledger:
            ledger.executescript(BACK_TO_FORMAT_1)
        app = await start()
    await app.post("/memory/rebuild")
    assert "Quuxware" in (await app.chat("forget that I sell Frobcups"))["response"]
    assert "It is gone" in (await app.chat("yes"))["response"]
    assert [files_with(home, word) for word in ("Quuxware", "Zorbplates", "Frobcups")] == [[], [], []]
    assert await known(app, closed=True) == ["I live in Pune", "I moved to Oslo"]


async def test_a_line_that_is_changed_and_moved_keeps_its_history_and_no_other(app, home):
    await tell(app, "my sister Zoe collects Quuxware", "my brother Tom lives in Leeds", "my aunt has a boat")
    page = home.wiki / "user_profile.md"
    page.write_text("- My brother Tom lives in Leeds\n- My sister Zoe sells Frobcups\n")
    await forget(app, "that Zoe sells Frobcups")
    assert await known(app, closed=True) == ["My brother Tom lives in Leeds", "My aunt has a boat"]


async def test_a_sign_that_is_corrected_in_the_wiki_is_corrected_in_the_fact(app, home):
    await tell(app, "my rent is $900")
    await in_the_wiki(app, home, "My rent is $900", "My rent is €900")
    assert await known(app, closed=True) == ["My rent is €900"]


async def test_a_history_survives_an_export_and_forgetting_an_old_wording_leaves_the_new(app, clock):
    await tell(app, "I collect Quuxware")
    clock.advance(hours=1)
    await edit(app, 1, "I sell Frobcups")
    facts = [each for each in await exported(app) if "fact" in each]
    await forget(app, "fact 1")
    assert await known(app, closed=True) == ["I sell Frobcups"]
    await forget(app, "fact 2")
    await app.post("/memory/import", facts=facts)
    await forget(app, "that I sell Frobcups")
    assert await known(app, closed=True) == []


@pytest.mark.parametrize("when", [{"span": "2 hours"}, {"time": "21:00", "repeat": "daily"}])
async def test_the_words_of_a_cancelled_reminder_are_in_no_file(app, ollama, home, when):
    ollama.say(call("set_reminder", text="feed Quuxbeast", **when), "Set.", call("cancel_reminder", which="Quuxbeast"))
    for request in ("remind me to feed Quuxbeast", "cancel that"):
        assert outcomes((await app.confirm_all(await app.chat(request, agent="receptionist")))[0]) == ["done"]
    assert "It is gone" in (await forget(app, "everything about Quuxbeast"))["response"]
    assert files_with(home, "Quuxbeast") == []
