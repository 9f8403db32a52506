"""A capable model's calls that come together, come again, or are turned down."""

import pytest

from guards.models.tokens import GAP
from persona.structured import intent, step
from tests.rig.app import contents, outcomes, put
from tests.rig.servers import Say, call

AGENT = "file_manager"


async def test_a_failed_call_may_come_again_after_its_remedy(app, ollama, workspace):
    put(workspace, {"todo.txt": "milk\neggs\n", "done.txt": "old\n"})
    add = ("append_file", {"path": "done.txt", "content": "milk", "under": "Shopping"})
    remove = ("edit_file", {"path": "todo.txt", "old": "milk", "new": ""})
    remedy = ("append_file", {"path": "done.txt", "content": "Shopping:"})
    ollama.say(Say(calls=[add, remove]), Say(calls=[remedy, add, add, remove]), "Moved.")
    await app.job("move milk from todo.txt to Shopping in done.txt", agent=AGENT)
    assert contents(workspace) == {"todo.txt": "eggs\n", "done.txt": "old\nShopping:\nmilk\n"}


async def test_a_plan_is_no_reason_to_make_a_change_again(app, ollama, workspace):
    put(workspace, {"log.txt": ""})
    add = ("append_file", {"path": "log.txt", "content": "paid"})
    ollama.say(Say(calls=[add, ("set_plan", {"steps": ["add"], "done": 1})]), Say(calls=[add]), "Added.")
    await app.job("add paid to log.txt", agent=AGENT)
    assert contents(workspace) == {"log.txt": "paid\n"}


@pytest.mark.parametrize("more", [[], [("list_files", {})]])
async def test_every_result_that_is_for_the_owner_is_shown(app, ollama, workspace, more):
    put(workspace, {"a.txt": "Hello"})
    calls = [("apply_to_each", {"instruction": each, "path": "a.txt", "show": True}) for each in ("French", "German")]
    ollama.say(Say(calls=calls + more), "Bonjour", "Hallo", "Here they are.")
    assert (await app.chat("show me a.txt in French and German", agent=AGENT))["response"].endswith("Bonjour\n\nHallo")


async def test_one_empty_reply_does_not_end_a_job(app, ollama, workspace):
    ollama.say(call("make_folder", path="a"), "", call("make_folder", path="c"), "All three.")
    ollama.decide(intent("", "change"), step(calls=[("make_folder", {"path": "b"})]))
    await app.job("make folders a, b and c", agent=AGENT)
    assert sorted(each.name for each in workspace.iterdir()) == ["a", "b", "c"]


async def test_what_was_turned_down_stays_whole_and_a_clipped_text_is_never_written(app, ollama, workspace):
    put(workspace, {"a.txt": "old"})
    letter = "\n".join(f"Line {number} of the letter says something of use." for number in range(50))
    ollama.say(call("write_file", path="a.txt", content=letter), call("write_file", path="b.txt", content=f"a{GAP}z"))
    await app.chat("write the letter to a.txt", agent=AGENT)
    assert outcomes(await app.chat("no, use b.txt", agent=AGENT)) == ["refused"]
    [seen] = (each for message in ollama.answers[1]["messages"] for each in message.get("tool_calls") or ())
    assert seen["function"]["arguments"]["content"] == letter and contents(workspace) == {"a.txt": "old"}
