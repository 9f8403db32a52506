"""What was private when it was said stays so, however it comes up again."""

import pytest

from tests.rig.app import on_disk, prompt_text, put
from tests.rig.servers import Say, call

SECRET = "zebra-4417"
ORDINARY = "What is the capital of Peru?"


@pytest.fixture
def sharing(start, vertex, workspace):
    """Starts JARVIS with all leave to share."""
    put(workspace, {"a.txt": "a", "n.txt": SECRET})

    async def sharing(mode="online", **actions):
        online = {"project": "trial", "endpoint": vertex.url, "share_tool_results": True, "share_memory": True}
        return await start(mode=mode, actions=actions, online=online)

    return sharing


async def fork(app, **fields):
    start = (await app.get("/conversations/main/runs"))["runs"][-1]["steps"][0]["checkpoint_id"]
    return await app.post("/conversations/main/fork", checkpoint_id=start, **fields)


@pytest.mark.parametrize("typed", ["list my reminders", "cancel reminder 1", "cancel reminder 9"])
async def test_a_spoken_reminder_stays_here(sharing, vertex, ollama, typed):
    app = await sharing()
    ollama.say(call("set_reminder", text=f"ring about {SECRET}", span="2 hours"))
    await app.job(f"remind me in 2 hours to ring about {SECRET}", "spoken", channel="voice")
    assert SECRET in (await app.job(typed))["response"]
    await app.chat(ORDINARY)
    assert "Peru" in vertex.received and SECRET not in vertex.received


async def test_a_fact_that_a_model_takes_from_speech_stays_here(sharing, vertex, ollama):
    app = await sharing("offline")
    await app.chat(f"my locker is {SECRET}", channel="voice")
    ollama.say(call("remember", text=f"my locker is {SECRET}"))
    await app.job("Please save my locker number for the future")
    await app.post("/mode", mode="online")
    await app.chat("Which is my locker?", "other")
    assert len((await app.get("/memory/facts"))["facts"]) == 1
    assert "locker" in vertex.received and SECRET not in vertex.received


async def test_a_local_answer_from_a_passage_stays_here(sharing, vertex, ollama, workspace):
    put(workspace, {"lease.txt": f"The door code of the flat in the lease is {SECRET}."})
    app = await sharing()
    vertex.queue.append(Say("quota", status=429))
    ollama.say(f"The door code is {SECRET}.")
    await app.chat("What is the door code of the flat in the lease?")
    await app.chat(ORDINARY)
    assert SECRET in prompt_text(ollama.answers[0]) and "Peru" in vertex.received and SECRET not in vertex.received


@pytest.mark.parametrize("by_key", [False, True])
async def test_a_yes_that_is_given_offline_keeps_the_rest_here(sharing, vertex, ollama, by_key):
    app = await sharing()
    vertex.queue.append(call("write_file", path="a.txt", content="b"))
    [question] = (await app.chat("@system_control overwrite the file"))["pending"]
    ollama.say(call("read_file", path="n.txt"))
    key, offline = question["confirmation_key"], {"mode_override": "offline"}
    reply = await (
        app.post("/security/confirm", confirmation_key=key, **offline) if by_key else app.chat("yes", **offline)
    )
    assert (reply["mode"], len(vertex.requests)) == ("offline", 1)
    assert (await app.chat(ORDINARY))["mode"] == "online" and SECRET not in vertex.received


async def test_a_job_that_goes_on_offline_stays_here(sharing, vertex, ollama):
    app = await sharing("offline", max_steps=2)
    ollama.say(call("read_file", path="n.txt"), call("list_files"))
    assert (await app.chat("@system_control tidy up my notes"))["unfinished"]
    await app.post("/mode", mode="online")
    assert (await app.chat("go on", mode_override="offline"))["mode"] == "offline" and not vertex.requests


async def test_an_offline_fork_stays_here_after_a_restart_and_as_history(sharing, vertex, ollama):
    await (app := await sharing()).chat(ORDINARY)
    ollama.say(call("read_file", path="n.txt"), call("delete_file", path="a.txt"))
    asked = await fork(app, mode_override="offline")
    reply, took = await (app := await sharing()).confirm_all(asked)
    assert (took, len(vertex.requests)) == (2, 1)
    assert (await app.chat("Who wrote Emma?", reply["thread_id"]))["mode"] == "online" and SECRET not in vertex.received


async def test_a_fork_of_what_was_said_while_learning_was_paused_is_not_learned(app):
    await app.chat("pause learning", "other")
    await app.chat("I work at Quuxcorp")
    await app.chat("resume learning", "other")
    await fork(app)
    assert "Quuxcorp" not in (await app.http.get("/memory/export")).text


async def test_what_is_forgotten_leaves_the_list_of_what_was_sent(sharing, home):
    app = await sharing()
    await app.chat("is Quuxitis catching?")
    assert "Quuxitis" in str(await app.get("/security/sent"))
    await app.job("forget what I just said")
    assert on_disk(home, "Quuxitis") == []


async def test_deleting_a_conversation_deletes_the_backup_that_an_update_made(app, home):
    await app.chat("hello")
    put(home.update_backup.parent, {home.update_backup.name: "packed"})
    await app.http.delete("/conversations/main")
    assert not home.update_backup.exists()


async def test_a_fact_that_is_typed_after_something_private_may_be_shared(app, ollama):
    await app.chat("list my reminders")
    ollama.say(call("remember", text="my locker is blue"))
    await app.job("Please save for the future: my locker is blue")
    assert [each["labels"] for each in (await app.get("/memory/facts"))["facts"]] == [[]]
