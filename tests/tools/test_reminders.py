import asyncio
from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guards.errors import BadInput
from nodes.assistant.commands import find_command
from tests.rig.app import outcomes, read_events
from tests.rig.terminal import Terminal
from tools.when import resolve

MONDAY = datetime(2027, 3, 15, 9, 30, tzinfo=timezone(timedelta(hours=3, minutes=17)))


@pytest.mark.parametrize(
    ("said", "due", "text"),
    [
        ("set a timer for 4 minutes", "03-15 09:34", "Timer: 4 minutes"),
        ("set a 10 minute timer", "03-15 09:40", "Timer: 10 minute"),
        ("timer for 1 hour and 30 minutes", "03-15 11:00", "Timer: 1 hour and 30 minutes"),
        ("Please remind me in half an hour to stir the soup.", "03-15 10:00", "stir the soup"),
        ("remind me to ring Sam at five", "03-15 17:00", "ring Sam"),
        ("remind me at 9 to stretch", "03-15 21:00", "stretch"),
        ("remind me to book a table for 8 tomorrow at 6pm", "03-16 18:00", "book a table for 8"),
        ("remind me tomorrow to pay rent at 14:30", "03-16 14:30", "pay rent"),
        ("wake me up tomorrow at 6:15", "03-16 06:15", "Alarm"),
        ("remind me on Friday evening about the bins", "03-19 18:00", "the bins"),
        ("remind me next Monday to rest", "03-22 09:00", "rest"),
        ("remind me on 3 April to renew my visa", "04-03 09:00", "renew my visa"),
        ("das minute ka timer laga do", "03-15 09:40", "Timer: das minute ka"),
    ],
)
def test_plain_requests_are_read_without_a_model(said, due, text):
    arguments = find_command(said).arguments
    assert (f"{resolve(arguments['when'], MONDAY):%m-%d %H:%M}", arguments["text"]) == (due, text)


@pytest.mark.parametrize(
    "said",
    [
        "remind me what we said",
        "I slept for 8 hours",
        "remind me what happened on Friday",
    ],
)
def test_other_requests_are_left_to_the_model(said):
    assert find_command(said) is None


@given(
    st.lists(
        st.sampled_from(
            "in at on 0 5 12 99 999999 31 feb pm days minutes 5:70 tomorrow 2027-01-01 2028-02-29 noon".split()
        ),
        max_size=4,
    )
)
def test_a_time_is_in_the_future_or_an_error(words):
    try:
        assert resolve(" ".join(words), MONDAY) > MONDAY
    except BadInput as error:
        assert "time" in str(error) or "Say it like" in str(error)


async def test_they_are_set_listed_and_cancelled_without_a_model(app, ollama):
    await app.chat("set a timer for 4 minutes")
    await app.chat("remind me at 5pm to ring Sam")
    assert "ring Sam, 17:00 today" in (await app.chat("what reminders do I have?"))["response"]
    assert "Several fit" in (await app.chat("cancel my reminder"))["response"]
    assert outcomes(await app.chat("cancel the timer")) == ["done"]
    assert "Timer" not in (await app.chat("list my timers"))["response"]
    assert not ollama.answers


async def test_one_survives_a_restart_and_reaches_every_client_once(start, clock):
    await (await start()).chat("remind me in 10 minutes to stretch")
    app = await start()
    async with app.http.stream("GET", "/events") as first, app.http.stream("GET", "/events") as second:
        clock.advance(minutes=10)
        for kind, data in await asyncio.gather(anext(read_events(first)), anext(read_events(second))):
            assert (kind, data["text"]) == ("reminder", "stretch")
    assert (await app.chat("what time is it"))["notices"] == []


async def test_with_nobody_listening_it_comes_with_the_next_reply(app, clock):
    await app.chat("remind me in 10 minutes to stretch")
    clock.advance(hours=2)
    assert (await app.chat("what time is it"))["notices"] == ["Reminder (due Mon 09:40): stretch"]


def test_it_appears_in_the_terminal(shell):
    with Terminal(shell) as terminal:
        terminal.types("remind me in 2 seconds to stretch\r")
        terminal.sees("Reminder: stretch")
