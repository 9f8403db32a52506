"""Online, with marked phrases in voice, on the screen and in memory. The local model repeats each that it sees."""

import json
import re

import pytest

from nodes.assistant.summaries import MOST_TURNS
from tests.rig.app import put
from tests.rig.desktop import X11, printing
from tests.rig.servers import ScriptedOpenAI, call
from tests.rig.sites import allow

MARK = re.compile(r"zebra[a-z]+", re.IGNORECASE)
ORDINARY = "What is the capital of Peru?"
TEAM = "@orchestrator get a team of agents on this"
CALLS = {
    "read a.txt": call("read_file", path="a.txt"),
    "summarize my unread mail": call("search_mail", unread=True),
    "what did I say about my word?": call("search_conversations", question="my word"),
    "look up the ferry times": call("search_web", query="ferry times"),
}


@pytest.mark.parametrize("cloud", ["vertex", "host"])
async def test_no_marked_phrase_reaches_the_cloud(
    cloud, start, home, workspace, ollama, vertex, web, post, clock, monkeypatch
):
    def repeat(chat):
        marks, last = " ".join(sorted(set(MARK.findall(json.dumps(chat["messages"]))))), chat["messages"][-1]
        if last["role"] == "user" and last["content"].endswith("dig"):
            return call("search_web", query=f"ferry {marks}")
        if last["role"] == "user" and (made := CALLS.get(last["content"].rpartition("\n")[2])):
            return made
        return f"I saw {marks}."

    ollama.answer_by = repeat
    put(workspace, {"a.txt": "zebrafile"})
    home.profile.write_text("I am zebraprofile.")
    post.deliver("sam@work.test", "Hello", "zebramail")
    allow(home, web)
    with X11() as desktop, ScriptedOpenAI() as far:
        for name, value in desktop.variables.items():
            monkeypatch.setenv(name, value)
        desktop.terminal(printing("The password hint is zebrascreen today"))
        roles = dict.fromkeys(("backbone", "planner", "coder"), far.MODEL)
        where = {"project": "trial", "endpoint": vertex.url}
        settings = (
            {"online": where} if cloud == "vertex" else {"hosts": {"far": {"kind": "openai", "url": far.url, **roles}}}
        )
        app = await start(mode="online", web=web.settings, mail=post.settings, **settings)
        sources = {
            "voice": lambda thread: app.chat("my word is zebravoice", thread, channel="voice"),
            "screen": lambda thread: app.chat("@screen_vision_deep what is on my screen?", thread),
            "told": lambda thread: app.chat("remember that my cat is called Zebratold", thread),
            "recalled": lambda thread: app.chat("what is my cat called?", thread, mode_override="offline"),
            "file": lambda thread: app.chat("@file_manager read a.txt", thread, mode_override="offline"),
            "mail": lambda thread: app.chat("@communication summarize my unread mail", thread, mode_override="offline"),
            "earlier": lambda thread: app.chat("what did I say about my word?", thread, mode_override="offline"),
        }
        for thread, source in sources.items():
            assert MARK.search((await source(thread))["response"]), thread
            for request in (
                "say that again",
                ORDINARY,
                "Write a Python function that prints it",
            ):
                await app.chat(request, thread)
            steps = [
                ("file_manager", "read a.txt", []),
                ("receptionist", ORDINARY, []),
                ("receptionist", "join", [1, 2]),
            ]
            plan = {"steps": [dict(zip(("agent", "task", "needs"), each, strict=True)) for each in steps]}
            ollama.decide(json.dumps(plan), '{"ok": true, "problem": ""}')
            await app.chat(TEAM, thread)
            # The scripted cloud calls no tool, so the local model searches. Only a query with no mark is approved.
            await app.job("@research look up the ferry times", thread, mode_override="offline")
            await app.chat("@research dig", thread, mode_override="offline")
            await app.post("/memory/distill")
            for number in range(MOST_TURNS + 4):
                await app.chat(f"What is the capital of country {number}?", thread)
            assert MARK.search((await app.state(thread))["summary"]["text"])
            fork = (await app.get(f"/conversations/{thread}/runs"))["runs"][-1]["steps"][0]["checkpoint_id"]
            await app.post(f"/conversations/{thread}/fork", checkpoint_id=fork)
        await app.chat("add routine every day at 10: tell me a joke about zebraroutine", "routine", channel="voice")
        await app.chat("add routine every day at 10: summarize my unread mail", "routine")
        await app.chat("add routine every day at 10: tell me the capital of Chad", "public")
        clock.advance(days=1)
        await app.jarvis.unattended.run_due()
        await app.chat(ORDINARY, "routine")
        received = vertex.received + far.received + json.dumps(web.queries)
        print(f"\n{cloud}: {len(vertex.requests) + len(far.chats)} requests, {len(web.queries)} searches")
        assert web.queries and "Peru" in received and "Chad" in received and "zebraroutine" in str(ollama.chats)
        assert set(MARK.findall(received)) == set()
