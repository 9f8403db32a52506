"""The watcher, on a real desktop."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from studio.config.settings import load_settings
from studio.setup.starters import TINY_BACKBONE
from tests.rig import real
from tests.rig.app import eventually, prompt_text, put, read_events, running_app
from tests.rig.desktop import printing
from tests.rig.memory import distil
from tests.rig.servers import call

CRASH = "echo '$ python3 shop.py'; python3 -c \"print({}['colour'])\""
OTHER = "echo '$ python3 sums.py'; python3 -c '1/0'"
QUIET_SECONDS = 5


@asynccontextmanager
async def offers_to(app):
    offers = []

    async def collect(response):
        async for kind, data in read_events(response):
            if kind == "suggestion":
                offers.append(data["message"])

    async with app.http.stream("GET", "/events") as response:
        collecting = asyncio.create_task(collect(response))
        yield offers
        collecting.cancel()


@pytest.mark.alone
async def test_a_traceback_earns_one_offer_and_yes_explains_it_on_the_real_model(x11, tmp_path, quick_looks):
    shell, _ = real.set_up(tmp_path, TINY_BACKBONE, "max_reply_tokens = 32")
    async with running_app(shell.home, load_settings(shell.home, shell.environment)) as app, offers_to(app) as offers:
        await app.post("/screen/start")
        x11.terminal(CRASH)
        await eventually(lambda: offers, 90)
        assert offers[0].startswith("Sorry to interrupt, Sir.") and offers[0].endswith("Shall I?")
        reply = await app.chat("yes")
        assert reply["model_used"] == TINY_BACKBONE and reply["response"] and len(offers) == 1
        assert "KeyError" in offers[0] and "KeyError" in (await app.messages())[0]["text"]


async def test_offers_are_spaced_snoozed_and_never_repeated(x11, start, ollama, clock, quick_looks):
    app = await start()
    async with offers_to(app) as offers:
        await app.post("/screen/start")
        x11.terminal(CRASH)
        await eventually(lambda: offers)
        assert (await app.chat("not now"))["model_used"] == "none"
        x11.terminal(OTHER, "Second")
        clock.advance(minutes=29)
        await asyncio.sleep(QUIET_SECONDS)
        assert len(offers) == 1
        clock.advance(minutes=2)
        await eventually(lambda: len(offers) == 2)
        assert "ZeroDivisionError" in offers[1] and ollama.answers == []
    assert load_settings(app.jarvis.home, {}).screen.watch
    clock.advance(hours=1)
    app = await start(screen={"watch": True})
    async with offers_to(app) as offers:
        await asyncio.sleep(QUIET_SECONDS + 3)
        assert offers == [] and "Watching the screen" in (await app.get("/status"))["summary"]


async def test_screen_text_is_untrusted_and_never_a_fact(desktop, app, ollama, quick_looks):
    async with offers_to(app) as offers:
        await app.post("/screen/start")
        desktop.dialog("Sync", "--error", "--text=I live in Oslo. Could not reach the server.")
        await eventually(lambda: offers)
    await app.chat("yes")
    assert "Could not reach" in prompt_text(ollama.answers[-1])
    assert all("untrusted" in each["labels"] for each in await app.messages())
    await distil(app)
    assert await app.jarvis.memory.ledger.facts() == []


async def test_it_rests_while_a_question_is_open_or_the_screen_is_locked(
    x11, app, ollama, workspace, clock, quick_looks
):
    put(workspace, {"a.txt": "a"})
    ollama.say(call("delete_file", path="a.txt"))
    await app.chat("delete a.txt", agent="file_manager")
    clock.advance(minutes=1)
    async with offers_to(app) as offers:
        await app.post("/screen/start")
        x11.dialog("Sync", "--error", "--text=Could not reach the server.")
        await asyncio.sleep(2)
        locker = x11.open("Locked", "xterm", "-class", "i3lock", "-T", "Locked", "-geometry", "5x1+0+0")
        await app.chat("no")
        assert "locked" in (await app.chat("What's on my screen?", agent="screen_vision_deep"))["response"]
        clock.advance(minutes=1)
        await asyncio.sleep(2)
        assert offers == []
        locker.terminate()
        await eventually(lambda: offers)


async def test_only_a_doubtful_screen_costs_a_call_and_only_one(x11, app, ollama, quick_looks):
    ollama.decide('{"kind": "normal"}')
    async with offers_to(app) as offers:
        await app.post("/screen/start")
        x11.terminal(printing("$ ./report\nThree invalid rows were set aside\n$ "))
        await eventually(lambda: any(chat.get("format") for chat in ollama.chats))
        x11.terminal(printing("$ ./report\nThree invalid rows were set aside\n$ "), "Again", "80x20+200+200")
        await asyncio.sleep(QUIET_SECONDS)
        assert [chat["model"] for chat in ollama.chats if chat.get("format")] == ["gemma4:e4b"] and offers == []
    assert "not watching" in (await app.chat("stop watching my screen"))["response"]
    assert not (await app.get("/screen/status"))["watching"]
