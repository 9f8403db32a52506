"""What the owner means is the model's to decide. No code adds, drops or cuts what it chose."""

import pytest

from tests.rig.app import contents, on_disk, outcomes, prompt_text, put
from tests.rig.servers import call
from tools.files import survey


@pytest.mark.parametrize("said", ["Move a.txt to old. Actually, don't", "next week, move a.txt to old"])
async def test_a_models_choice_to_do_nothing_stands(app, ollama, workspace, said):
    put(workspace, files := {"a.txt": "a", "old/b.txt": "b"})
    ollama.say("I will leave it.")
    reply = await app.chat(said)
    assert (reply["response"], reply["actions"], contents(workspace)) == ("I will leave it.", [], files)


async def test_a_call_that_is_shown_as_an_example_is_not_run(app, ollama, workspace):
    example = 'Like this:\n```json\n{"name": "write_file", "arguments": {"path": "a.txt", "content": "x"}}\n```'
    ollama.say(example)
    reply = await app.chat("what does a tool call look like?", agent="file_manager")
    assert (reply["response"], reply["actions"], contents(workspace)) == (example, [], {})


async def test_a_repeat_after_a_new_result_is_made(app, ollama, workspace):
    put(workspace, {"a.txt": ""})
    ollama.say(*[call("append_file", path="a.txt", content="x"), call("list_files")] * 2)
    assert outcomes(await app.chat("carry on", agent="file_manager")) == ["done"] * 4
    assert contents(workspace) == {"a.txt": "x\nx\n"}


async def test_a_total_that_the_model_worked_out_is_kept(app, ollama, workspace):
    put(workspace, {"bills.txt": "gas 41\nwater 17"})
    ollama.say(call("read_file", path="bills.txt"), "They come to 58.")
    assert (await app.chat("add up bills.txt"))["response"] == "They come to 58."


async def test_an_earlier_result_stays_in_view_and_can_be_read_again_in_full(app, ollama, workspace):
    put(workspace, {"boats.txt": "\n".join(f"boat number {number} is blue" for number in range(120))})
    reading = call("read_file", path="boats.txt")
    ollama.say(reading, "The first is blue.", reading, "Blue too.")
    await app.chat("read boats.txt", agent="file_manager")
    assert outcomes(await app.chat("And the second one?", agent="file_manager")) == ["done"]
    clipped, whole = [each["content"] for each in ollama.answers[-1]["messages"] if each["role"] == "tool"]
    assert "number 1 is" in clipped and "number 60 is" not in clipped and "number 60 is" in whole


async def test_a_long_dictation_is_written_whole(app, ollama, workspace):
    text = " ".join(f"word{number}" for number in range(400))
    ollama.say(call("write_file", path="long.txt", content=text))
    await app.chat(f"write this to long.txt: {text}", agent="file_manager")
    assert text in prompt_text(ollama.answers[0]) and contents(workspace) == {"long.txt": text}


async def test_in_a_large_workspace_a_file_is_found_or_the_limit_is_told(use, workspace, monkeypatch):
    put(workspace, {f"notes/{number}.txt": "" for number in range(350)} | {"notes/deep/last.txt": "zebra"})
    assert "zebra" in (await use("read_file", path="last.txt"))["result"]
    monkeypatch.setattr(survey, "MOST_ENTRIES", 300)
    assert "I stopped looking" in (await use("read_file", path="last.txt"))["result"]
    assert "notes/deep/last.txt" in (await use("search_files", query="zebra"))["result"]


async def test_undo_names_and_cancels_the_last_reminder_and_leaves_what_came_before(app, use, workspace, clock):
    await use("write_file", "main", path="a.txt", content="x")
    await app.chat("set a timer for 5 minutes")
    [first] = await app.jarvis.stores.reminders.all()
    clock.advance(minutes=1)
    await app.chat("set a timer for 5 minutes")
    assert "09:36" in (await app.chat("Undo that"))["pending"][0]["preview"]
    await app.chat("yes")
    assert (await app.jarvis.stores.reminders.all(), contents(workspace)) == ([first], {"a.txt": "x"})


@pytest.mark.parametrize("when", [{"time": "10am, 9pm"}, {"time": "9pm", "repeat": "daily"}])
async def test_undo_cancels_all_that_one_call_set(app, use, when):
    await use("set_reminder", "main", text="pills: two", **when)
    assert (await app.confirm_all(await app.chat("undo")))[1] == 1
    assert await app.jarvis.stores.reminders.all() == await app.jarvis.stores.routines.all() == []


async def test_undo_after_what_cannot_be_undone_says_so_and_asks(app, use, workspace, clock):
    await use("write_file", "main", path="a.txt", content="x")
    await app.chat("set a timer for 5 minutes")
    await app.jarvis.stores.reminders.remove(*await app.jarvis.stores.reminders.all())  # As when it has rung.
    preview = (await app.chat("undo"))["pending"][0]["preview"]
    assert "can't be undone" in preview and "a.txt" in preview and contents(workspace) == {"a.txt": "x"}


async def test_an_undo_that_a_model_calls_is_shown_first(app, use, workspace):
    await use("write_file", "main", path="a.txt", content="x")
    asked = await use("undo", "main")
    assert "a.txt" in asked["pending"][0]["preview"] and contents(workspace) == {"a.txt": "x"}
    assert (outcomes(await app.chat("yes")), contents(workspace)) == (["done"], {})


async def test_a_model_remembers_the_owners_words_at_once_and_shows_its_own_first(app, ollama):
    ollama.say(call("remember", text="I keep bees"), "Noted.", call("remember", text="I live in Oslo"))
    assert outcomes(await app.chat("Don't lose this: I keep bees", agent="receptionist")) == ["done"]
    assert "Oslo" in (await app.chat("note where I live", agent="receptionist"))["pending"][0]["preview"]
    [fact] = await app.jarvis.memory.ledger.facts()
    assert "bees" in fact.text


async def test_a_model_forgets_only_after_a_preview_and_no_word_stays(app, ollama, home):
    await app.chat("remember that I keep zebrafinches")
    ollama.say(call("forget", what="I keep zebrafinches"), "I have forgotten your zebrafinches.")
    asked = await app.chat("wipe what you know of my birds", agent="receptionist")
    assert "zebrafinches" in asked["pending"][0]["preview"] and await app.jarvis.memory.ledger.facts()
    assert "zebrafinches" not in (await app.chat("yes"))["response"]
    assert await app.jarvis.memory.ledger.facts() == on_disk(home, "zebrafinch") == []
