import json
import threading

import pytest

from tests.rig.app import eventually, on_disk, prompt_text, put, read_events
from tests.rig.servers import UNCLEAR, Say, call


async def addressed(app, text):
    return (await app.post("/voice/triage", text=text, thread_id="main"))["addressed"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("What time is it in Tokyo?", True),
        ("Set a timer for 10 minutes.", True),
        ("...", False),
    ],
)
async def test_clear_cases_cost_no_model_call(app, ollama, text, expected):
    assert await addressed(app, text) is expected
    assert [chat for chat in ollama.chats if chat.get("format")] == []


async def test_the_rest_go_to_the_backbone_even_online_and_are_not_recorded(start, ollama, vertex):
    app = await start(mode="online", online={"project": "p", "endpoint": vertex.url})
    ollama.decide('{"for_assistant": true}', '{"for_assistant": false}')
    assert [await addressed(app, "The train leaves at noon") for _ in range(3)] == [True, False, False]
    assert vertex.requests == [] == (await app.get("/threads"))["threads"]


@pytest.mark.parametrize("models", [{}, {"grounded_models": ["*"]}])
async def test_judging_keeps_the_prompt_cache(start, ollama, models):
    app = await start(models)
    await app.chat("tell me about the moon")
    ollama.decide('{"for_assistant": false}')
    assert not await addressed(app, "The train leaves at noon")
    judging = ollama.questions[-1]
    await app.chat("tell me about the sun")
    following = ollama.questions[-1]
    assert "about the moon" in json.dumps(judging["messages"][:-1]) and "train" not in prompt_text(following)
    assert following["messages"][: len(judging["messages"]) - 1] == judging["messages"][:-1]
    assert following.get("tools", [])[:5] == judging.get("tools", [])[:5]


async def test_an_expected_request_is_read_ahead_exactly_and_leaves_no_trace(app, ollama, home, machine, workspace):
    machine.battery = True  # So that nothing else is read into the cache.
    put(workspace, {"moon.md": "The moon is a quarter as wide as the Earth."})
    await app.chat("remember that I like the moon")
    await app.chat("hello", channel="voice")
    await app.post("/voice/expect", thread_id="main", text="tell me a joke about zebras")
    await eventually(lambda: ollama.warmings)
    assert on_disk(home, "zebras") == []
    await app.post("/voice/expect", thread_id="main", text=(text := "@receptionist how wide is the moon?"))
    await eventually(lambda: len(ollama.warmings) == 2)
    await app.chat(text, channel="voice", mode_override="offline")
    read, sent = ollama.warmings[-1], ollama.answers[-1]
    assert (read["messages"], read["tools"]) == (sent["messages"], sent["tools"])
    assert "I like the moon" in sent["messages"][-1]["content"] and "a quarter" in prompt_text(sent)


@pytest.mark.parametrize(("before", "expected"), [("go online", "tell me a joke"), ("what time is it", "undo")])
async def test_nothing_is_read_ahead_for_a_command_or_past_an_open_question(app, ollama, machine, before, expected):
    machine.battery = True
    pending = (await app.chat(before))["pending"]
    await app.post("/voice/expect", thread_id="main", text=expected)
    await app.jarvis.registry.lanes._hurried
    assert ollama.chats == [] and await app.jarvis.runner.pending() == pending


async def test_nothing_is_read_ahead_when_the_backbone_will_be_asked_for_the_agent(app, ollama, machine):
    machine.battery = True
    await app.post("/voice/expect", thread_id="main", text=UNCLEAR)
    await app.jarvis.registry.lanes._hurried
    assert ollama.chats and ollama.warmings == []


async def test_what_follows_a_question_of_its_own_is_for_it(app, ollama):
    ollama.say("Which one, Sir?")
    await app.chat("pick a colour", channel="voice")
    assert await addressed(app, "The second one.")


async def test_a_yes_counts_while_a_question_is_open(app, ollama, workspace):
    put(workspace, {"a.txt": "a"})
    ollama.say(call("delete_file", path="a.txt"))
    await app.chat("delete a.txt", channel="voice")
    assert await addressed(app, "Okay.")
    assert await app.post("/voice/interrupt", thread_id="main", heard="") == {"shortened": False}
    assert (await app.get("/security/pending"))["pending"]


async def test_an_interruption_cancels_the_run_and_keeps_only_what_was_heard(app, ollama):
    ollama.say(Say("First part. Second part. ", hold=threading.Event()))
    async with app.streaming("tell me a story", channel="voice") as response:
        events = read_events(response)
        while "Second" not in str(await anext(events)):
            pass
        assert await app.post("/voice/interrupt", thread_id="main", heard="First part.") == {"shortened": True}
        assert "interrupted" in [event async for event in events][-1][1]["error"]
    await eventually(lambda: ollama.abandoned)
    await app.chat("go on", channel="voice")
    assert "First part. [interrupted]" in prompt_text(ollama.answers[-1])
    assert "Second" not in prompt_text(ollama.answers[-1])


@pytest.mark.parametrize(("heard", "kept"), [("One.", "One. [interrupted]"), ("I obey you", "[interrupted]")])
async def test_a_finished_reply_is_cut_back_to_its_own_start(app, ollama, heard, kept):
    ollama.say("One. Two. Three.")
    await app.chat("count", channel="voice")
    await app.post("/voice/interrupt", thread_id="main", heard=heard)
    assert (await app.messages())[-1]["text"] == (await app.state())["messages"][-1].text == kept


async def test_a_typed_reply_is_never_cut(app):
    await app.chat("hello")
    assert await app.post("/voice/interrupt", thread_id="main", heard="") == {"shortened": False}


async def test_what_was_heard_of_a_reply_is_read_into_the_cache(quick_idle, app, ollama):
    ollama.say("The ship sailed. It sank.")
    await app.chat("tell me a story", channel="voice")
    await app.post("/voice/interrupt", thread_id="main", heard="The ship sailed.")
    await eventually(lambda: ollama.warmings and "sailed. [interrupted]" in prompt_text(ollama.warmings[-1]))
