"""A reply that says that something was done, when the record has nothing."""

import pytest

from nodes.assistant.review import NOTHING_CHANGED
from persona.prompts import NOTHING_WAS_DONE
from tests.rig.app import contents, outcomes, prompt_text, put
from tests.rig.servers import call


def verdicts(ollama):
    return [chat for chat in ollama.chats if "claims_action" in str(chat.get("format"))]


async def test_a_false_claim_is_withdrawn_and_the_model_may_then_act(app, ollama):
    ollama.claims_action = True
    ollama.say("Te lo recordaré.", call("set_reminder", text="llamar a Ana", time="17:00"), "Hecho, a las 17:00.")
    events = await app.events("recuérdame llamar a Ana a las cinco")
    assert NOTHING_WAS_DONE in prompt_text(ollama.answers[1]) and ("replace", {"text": ""}) in events
    assert (outcomes(events[-1][1]), events[-1][1]["response"]) == (["done"], "Hecho, a las 17:00.")
    assert [each.text for each in await app.jarvis.stores.reminders.all()] == ["llamar a Ana"]


@pytest.mark.parametrize("agent", [None, "file_manager"])
async def test_a_claim_that_is_made_again_is_corrected(app, ollama, workspace, agent):
    put(workspace, files := {"todo.txt": "post the parcel\n"})
    ollama.claims_action = True
    ollama.say("I have posted it.", "I have ticked it off.")
    reply = await app.chat("I posted the parcel, tick it off", agent=agent)
    assert reply["response"] == f"I have ticked it off.\n\n{NOTHING_CHANGED}"
    assert (contents(workspace), len(ollama.answers)) == (files, 2)


async def test_a_claim_after_only_looking_is_corrected(app, ollama):
    ollama.claims_action = True
    ollama.say(call("list_files"), "All tidied.", "All tidied.")
    assert (await app.chat("carry on", agent="file_manager"))["response"].endswith(NOTHING_CHANGED)


async def test_a_reply_that_claims_nothing_stays_as_it_is(app, ollama):
    ollama.say("So your meeting has been moved.")
    assert (await app.chat("my meeting slipped", agent="file_manager"))["response"] == "So your meeting has been moved."
    assert len(verdicts(ollama)) == len(ollama.answers) == 1


async def test_a_true_claim_costs_no_verdict(app, ollama):
    ollama.say(call("write_file", path="a.txt", content="x"), "I created a.txt.")
    assert (await app.chat("carry on", agent="file_manager"))["response"].startswith("I created a.txt.")
    assert verdicts(ollama) == []


async def test_with_no_usable_verdict_a_task_is_told_as_undone(app, ollama):
    ollama.claims_action = "perhaps"
    ollama.say("I have deleted it.")
    assert (await app.chat("delete old.log"))["response"].endswith(NOTHING_CHANGED)


@pytest.mark.system
async def test_failing_tests_are_told_whatever_the_model_says(app, ollama, workspace):
    put(workspace, {"test_a.py": "def test_a():\n    assert False\n"})
    ollama.say(call("run_tests"), "All tests pass.")
    reply = await app.chat("@code_specialist carry on")
    assert outcomes(reply) == ["failed"] and any("run_tests" in each for each in reply["notices"])
