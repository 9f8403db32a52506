import asyncio

from tests.rig.app import outcomes, read_events
from tests.rig.terminal import Terminal


async def test_they_are_set_listed_and_cancelled_without_a_model(app, ollama):
    await app.chat("set a timer for 4 minutes")
    await app.chat("set a timer for 2 hours")
    assert "Timer: 2 hours, 11:30 today" in (await app.chat("list my reminders"))["response"]
    assert outcomes(await app.chat("cancel timer 1")) == ["done"]
    assert "4 minutes" not in (await app.chat("list my timers"))["response"]
    assert not ollama.answers


async def test_one_survives_a_restart_and_reaches_every_client_once(start, use, clock):
    await use("set_reminder", text="stretch", span="10 minutes")
    app = await start()
    async with app.http.stream("GET", "/events") as first, app.http.stream("GET", "/events") as second:
        clock.advance(minutes=10)
        for kind, data in await asyncio.gather(anext(read_events(first)), anext(read_events(second))):
            assert (kind, data["text"]) == ("reminder", "stretch")
    assert (await app.chat("what time is it"))["notices"] == []


async def test_with_nobody_listening_it_comes_with_the_next_reply(app, use, clock):
    await use("set_reminder", text="stretch", span="10 minutes")
    clock.advance(hours=2)
    assert (await app.chat("what time is it"))["notices"] == ["Reminder (due Mon 09:40): stretch"]


def test_it_appears_in_the_terminal(shell):
    with Terminal(shell) as terminal:
        terminal.types("set a timer for 2 seconds\r")
        terminal.sees("Reminder: Timer: 2 seconds")
