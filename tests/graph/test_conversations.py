"""Checkpoints, summaries, replay and forks."""

import sqlite3
import time
from contextlib import closing
from types import SimpleNamespace

from langgraph.checkpoint.base import id as ids

from guards.models import tokens
from nodes.assistant.summaries import FOLD_WITHOUT_MODEL, MOST_TURNS
from persona.prompts import SUMMARY_REQUEST
from tests.rig.app import eventually, on_disk, prompt_text
from tests.rig.servers import CODER, Say

WORDY = "A reply of some length. " * 20


def stored_bytes(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(
            "SELECT (SELECT sum(length(checkpoint)) FROM checkpoints) + (SELECT sum(length(value)) FROM writes)"
        ).fetchone()[0]


def summaries(ollama):
    return [chat for chat in ollama.answers if SUMMARY_REQUEST in prompt_text(chat)]


async def test_a_conversation_survives_a_restart(start, ollama):
    await (await start()).chat("my cat is called Miso")
    await (await start()).chat("hello again")
    assert "Miso" in prompt_text(ollama.answers[-1])


async def test_a_long_conversation_is_summarized_to_fit(start, ollama, machine):
    machine.battery = True  # So that nothing is summarized in the background.
    app, ollama.usual_reply = await start({"context_tokens": 2048}), WORDY
    for turn in range(20):
        await app.chat(f"@receptionist remark number {turn}")
    assert "remark number 0" in prompt_text(summaries(ollama)[0])
    assert "remark number 0" not in prompt_text(ollama.answers[-1])
    assert "Earlier in this conversation" in ollama.answers[-1]["messages"][0]["content"]
    assert max(tokens.count(prompt_text(chat)) for chat in ollama.answers) < 2048 - 512
    assert "remark number 18" in prompt_text(ollama.answers[-1])
    assert len(await app.messages()) == 40


async def test_given_a_pause_the_summary_costs_the_owner_no_wait(quick_idle, start, ollama):
    app, ollama.usual_reply = await start({"context_tokens": 4096}), WORDY
    ollama.answer_by = lambda chat: SUMMARY_REQUEST in prompt_text(chat) and "THE SUMMARY"
    for _ in range(6):
        await app.chat("@receptionist a remark")
    await eventually(lambda: ollama.warmings and "THE SUMMARY" in prompt_text(ollama.warmings[-1]))
    warmed = ollama.warmings[-1]["messages"][:-1]
    assert (await app.chat("@receptionist one more"))["notices"] == []
    assert ollama.answers[-1]["messages"][:-1] == warmed


async def test_if_the_summary_fails_the_owners_words_are_digested(start, ollama, machine):
    machine.battery = True
    app, ollama.usual_reply = await start({"context_tokens": 2048}), WORDY
    ollama.answer_by = lambda chat: SUMMARY_REQUEST in prompt_text(chat) and Say("no", status=500)
    for turn in range(5):
        await app.chat(f"@receptionist remark number {turn}")
    assert "The owner said: remark number 0" in ollama.answers[-1]["messages"][0]["content"]


async def test_the_checkpoints_stop_growing(start, home, ollama):
    app, ollama.usual_reply = await start({"context_tokens": 2048}, history={"replayable_runs": 10}), WORDY
    sizes = []
    for turn in range(1, 161):
        await app.chat("@receptionist hello", context="a big paste " * 15_000 if turn == 50 else None)
        if turn % 40 == 0:
            sizes.append(stored_bytes(home.checkpoints))
    assert sizes[-1] < sizes[0] * 1.3
    assert len((await app.get("/conversations/main/runs"))["runs"]) == 10


async def test_commands_alone_keep_the_window_bounded(app):
    for _ in range(2 * MOST_TURNS):
        await app.chat("what time is it")
    assert len((await app.state())["messages"]) <= 2 * MOST_TURNS * FOLD_WITHOUT_MODEL


async def test_a_pruned_conversation_goes_on_and_so_does_its_open_question(start, ollama):
    app = await start(history={"replayable_runs": 1})
    await app.chat("my cat is called Miso", "old")
    await app.chat("go online", "asking")
    for _ in range(12):
        await app.chat("what time is it")
    assert (await app.get("/conversations/old/runs"))["runs"] == []
    await app.chat("hello", "old")
    assert "Miso" in prompt_text(ollama.answers[-1])
    assert (await app.chat("yes", "asking"))["actions"][0]["outcome"] == "done"


async def test_threads_are_listed_newest_first_and_found_by_a_prefix(app):
    for thread in ("alpha-1", "alpha-2", "beta", "alpha-1"):
        await app.chat(f"hello from {thread}", thread)
    listed = [(each["thread_id"], each["messages"], each["title"]) for each in (await app.get("/threads"))["threads"]]
    assert listed == [
        ("alpha-1", 4, "hello from alpha-1"),
        ("beta", 2, "hello from beta"),
        ("alpha-2", 2, "hello from alpha-2"),
    ]
    assert [(await app.get(f"/conversations/{name}"))["thread_id"] for name in ("b", "last")] == ["beta", "alpha-1"]
    assert [(await app.http.get(f"/conversations/{name}")).status_code for name in ("alpha", "gamma")] == [422, 404]


async def test_a_deleted_conversation_is_gone_from_the_disk(app, home):
    await app.chat("my code word is zebra-4417", "doomed")
    await app.chat("hello", "kept")
    assert on_disk(home, "zebra-4417")
    await app.http.delete("/conversations/doomed")
    assert on_disk(home, "zebra-4417") == []
    assert [each["thread_id"] for each in (await app.get("/threads"))["threads"]] == ["kept"]


async def test_replay_shows_each_node_and_what_it_did(app):
    await app.chat("hello")
    (run,) = (await app.get("/conversations/main/runs"))["runs"]
    steps = {step["node"]: step for step in run["steps"]}
    assert run["request"] == "hello"
    inside = ["receptionist/prepare", "receptionist/think"]
    assert list(steps) == ["route", "recall", "receptionist", *inside, "review", "record"]
    assert steps["route"]["changed"]["route"]["agent"] == "receptionist"
    assert steps["receptionist/think"]["changed"]["draft"]["text"] == "Very well."


async def test_a_fork_from_any_checkpoint_runs_on_and_leaves_the_original(app, ollama):
    ollama.say("First.", "Second.", "Third.")
    for text in ("hello", "tell me a joke", "thank you"):
        await app.chat(text)
    original, ollama.usual_reply = await app.messages(), "Another way."
    for step in (await app.get("/conversations/main/runs"))["runs"][1]["steps"]:
        fork = await app.post("/conversations/main/fork", checkpoint_id=step["checkpoint_id"], model=CODER)
        answered_again = step["node"] not in ("review", "record")
        expected = "Another way." if answered_again else "Second."
        assert (fork["response"], fork["model_used"] == CODER) == (expected, answered_again), step["node"]
        texts = [message["text"] for message in await app.messages(fork["thread_id"])]
        assert texts == ["hello", "First.", "tell me a joke", expected]
        assert [message.text for message in (await app.state(fork["thread_id"]))["messages"]] == texts
    assert await app.messages() == original


async def test_a_clock_that_was_put_back_hides_no_turn(start, ollama, monkeypatch):
    await (await start()).chat("hello first")
    monkeypatch.setattr(ids, "_last_v6_timestamp", None)  # As in a new process.
    monkeypatch.setattr(ids, "time", SimpleNamespace(time_ns=lambda: time.time_ns() - 10**15))
    app = await start()
    await app.chat("hello second")
    await app.chat("hello third")
    assert "hello second" in prompt_text(ollama.answers[-1])
