import pytest

from graph.erasure import Eraser
from guards.errors import StoreError
from persona.structured import intent, step
from tests.rig.app import outcomes, prompt_text, put
from tests.rig.memory import distil, files_with, forget, found, known, tell, turn
from tests.rig.reader import finding
from tests.rig.servers import Say, call


async def spread(app, ollama):
    """Leaves the fact in as many places as a real week would."""
    await app.chat("what is a monad?", "work")
    ollama.say("Quuxlib is a fine choice.")
    await app.chat("I use Quuxlib for state management and I live in Pune", "work")
    await distil(app)
    ollama.say("You use Quuxlib.", "As I said, Quuxlib.", "Four.")
    await app.chat("what do I use for state management?", "later")
    await app.chat("say again?", "later")
    await app.chat("what is two and two?", "later")
    await app.chat("what do you know about me?", "listing")
    ollama.say(call("show_wiki", page="coding"), "It lists Quuxlib.")
    assert outcomes(await app.chat("show me my coding wiki", "listing")) == ["done"]
    await app.chat("remember that I use Quuxlib for state management", "again")
    last_run = (await app.get("/conversations/work/runs"))["runs"][-1]
    await app.post("/conversations/work/fork", checkpoint_id=last_run["steps"][-1]["checkpoint_id"])
    await app.post("/memory/rebuild")


async def test_a_forgotten_phrase_is_in_no_file_and_never_comes_back(start, ollama, home):
    app = await start()
    await spread(app, ollama)
    assert {"memory.db", "transcript.db", "checkpoints.db", "actions.db", "audit.db", "wiki", "days", "indexes"} <= {
        name.split("/")[0].removesuffix("-wal") for name in files_with(home, "Quuxlib")
    }
    asked = await app.chat("forget that I use Quuxlib", "later")
    assert "The fact: I use Quuxlib for state management" in asked["response"]
    reply = await app.chat("yes", "later")
    assert "It is gone" in reply["response"] and "backups" in reply["response"]
    assert files_with(home, "Quuxlib") == []

    app = await start()
    await app.post("/memory/rebuild")
    await distil(app)
    assert files_with(home, "Quuxlib") == []
    assert await known(app, closed=True) == ["I live in Pune"]
    assert "Quuxlib" not in str([await found(app, "Quuxlib", kind=kind) for kind in ("facts", "turns")])
    assert (await app.get("/security/audit"))["verdict"]["valid"]
    await app.chat("go on", "later")
    assert "two and two" in prompt_text(ollama.answers[-1]) and "Quuxlib" not in prompt_text(ollama.answers[-1])


async def test_a_reply_that_used_it_goes_even_in_other_words(app, ollama, home):
    await tell(app, "I am allergic to peanuts")
    ollama.say("Avoid groundnuts, Sir.")
    await app.chat("what am I allergic to?")
    await forget(app, "that I am allergic to peanuts")
    assert files_with(home, "groundnuts") == []
    assert [each["text"] for each in await app.messages()] == ["what am I allergic to?", "[forgotten]"]


@pytest.mark.parametrize("what", ["that I use Vue", "that my shoe size", "that I live in Oslo", "fact 99", "that the"])
async def test_with_no_good_match_nothing_is_erased(app, what):
    await tell(app, "I use Redux", "I live in Pune")
    await app.chat("how do I use Vue with Vite?")
    reply = await app.chat(f"forget {what}")
    assert "erased nothing" in reply["response"] and not reply["pending"]
    assert len(await known(app)) == 2


async def test_a_refusal_keeps_it_and_the_refused_request_goes_with_a_later_one(app, home):
    await tell(app, "I use Quuxlib")
    await app.chat("forget that I use Quuxlib")
    assert outcomes(await app.chat("no")) == ["cancelled"]
    assert await known(app) == ["I use Quuxlib"]
    await forget(app, "fact 1")
    assert files_with(home, "Quuxlib") == []


async def test_what_is_not_yet_distilled_can_be_forgotten(app, home):
    await app.chat("I work at Quuxcorp")
    await forget(app, "that I work at Quuxcorp")
    await distil(app)
    assert await known(app) == [] == files_with(home, "Quuxcorp")


async def test_the_last_message_can_be_forgotten(app, home):
    await app.chat("is Quuxitis catching?")
    await forget(app, "what I just said", "main")
    assert files_with(home, "Quuxitis") == []
    assert (await app.chat("hello"))["response"] == "Very well."


async def test_other_mentions_are_left_and_reported_until_asked_for(app, home):
    await app.chat("explain middleware in Quuxlib", "general")
    await tell(app, "I use Quuxlib")
    assert "remain in:\n- other messages" in (await forget(app, "that I use Quuxlib"))["response"]
    assert (await app.messages("general"))[0]["text"] == "explain middleware in Quuxlib"
    await forget(app, "everything about Quuxlib")
    assert files_with(home, "Quuxlib") == []


async def test_the_fact_that_replaced_it_stays_without_its_name(app, home, clock, ollama):
    await tell(app, "I use Quuxlib")
    clock.advance(days=1)
    await app.chat(said := "I dropped Quuxlib for Zustand")
    ollama.reader.readings[said] = [finding(said, "owner|uses|Zustand", "software", "I switched to Zustand")]
    await distil(app)
    await forget(app, "that I use Quuxlib")
    assert await known(app, closed=True) == ["I switched to Zustand"]
    assert files_with(home, "Quuxlib") == []


async def test_what_has_to_be_left_is_named(app, home):
    await tell(app, "I use Quuxlib")
    home.profile.write_text("Tools: Quuxlib")
    reply = await forget(app, "that I use Quuxlib")
    assert "profile.md" in reply["response"] and "It is gone" not in reply["response"]
    assert files_with(home, "Quuxlib") == ["profile.md"]


async def test_a_summary_that_covers_it_goes(start, ollama, home):
    app = await start({"context_tokens": 2048})
    await tell(app, "I work at Quuxcorp")
    await app.chat("I work at Quuxcorp")
    ollama.usual_reply = "Employed by a firm beginning with Q."
    while not (await app.state()).get("summary"):
        await app.chat("tell me more " + "and more " * 100)
    await forget(app, "that I work at Quuxcorp")
    assert (await app.state())["summary"] is None
    assert files_with(home, "Quuxcorp") == []


@pytest.mark.parametrize("step", ["_clean_checkpoints", "_erase"])
async def test_it_finishes_after_a_crash(start, ollama, home, monkeypatch, step):
    app = await start()
    await spread(app, ollama)
    real = getattr(Eraser, step)

    async def dying(*arguments):
        await real(*arguments)
        raise StoreError("The power went.")

    with monkeypatch.context() as patch:
        patch.setattr(Eraser, step, dying)
        await app.chat("forget that I use Quuxlib")
        assert (await app.send("yes")).status_code == 503
    assert files_with(home, "Quuxlib")
    await start()
    assert files_with(home, "Quuxlib") == []


async def test_importing_the_same_file_again_brings_nothing_back(app, home):
    turns = [turn(1, "I work at Quuxcorp"), turn(2, "Quuxcorp is lucky to have you", speaker="assistant")]
    await app.post("/memory/import", turns=turns)
    await distil(app)
    await forget(app, "that I work at Quuxcorp")
    await app.post("/memory/import", turns=turns)
    assert files_with(home, "Quuxcorp") == []


async def test_deleting_a_conversation_takes_what_was_distilled_from_it_alone(app, home):
    await app.chat("I work at Quuxcorp and I live in Pune")
    await app.chat("remember that I drive a Volvo")
    await app.chat("I live in Pune", "another")
    await distil(app)
    await app.http.delete("/conversations/main")
    assert sorted(await known(app)) == ["I drive a Volvo", "I live in Pune"]
    assert files_with(home, "Quuxcorp") == []


async def test_talk_that_only_shares_its_words_stays(app, ollama, home):
    await tell(app, "I use Python", "my sister Ana uses Python")
    ollama.say("You can use Python's sorted().", "Python.")
    await app.chat("how to sort a list", "coding")
    await app.chat("what is this?", "pasting", context="Teams use Python a lot. Should we use Python or Go?")
    page = home.wiki / "coding.md"
    page.write_text(page.read_text() + (owners := "\n```\n# I use Python here\n```\n"))
    reply = await forget(app, "that I use Python")
    assert await known(app) == ["My sister Ana uses Python"]
    assert "[forgotten]" not in str([await app.messages(name) for name in ("coding", "pasting")])
    assert page.read_text().endswith(owners) and "coding.md" in reply["response"]


async def test_a_short_last_message_takes_nothing_else_with_it(app, ollama):
    ollama.say("Your tea is ordered.")
    await app.chat("order a drink", "other")
    await app.chat("pause learning")
    await app.chat("tea")
    await forget(app, "what I just said", "main")
    assert (await app.state("other"))["messages"][-1].text == "Your tea is ordered."


async def test_a_password_that_was_never_a_fact_can_be_forgotten(app, ollama, home):
    await app.chat("remember that my wifi password is hunter2blue")
    ollama.say(call("forget", what="my wifi password"))
    await forget(app, "my wifi password")
    assert files_with(home, "hunter2blue") == []


async def test_an_earlier_request_that_missed_goes_too(app, ollama, home):
    await tell(app, "I live in Quuxville")
    ollama.say(
        call("forget", what="my flat in Quuxville"), "I found no such fact.", call("forget", what="where I live")
    )
    assert outcomes(await app.chat("forget my flat in Quuxville")) == ["failed"]
    await forget(app, "where I live")
    assert files_with(home, "Quuxville") == []


async def test_everything_about_me(app):
    await tell(app, "I live in Pune", "Zoë works at Initech")
    await forget(app, "everything about Zoe")
    assert await known(app) == ["I live in Pune"]
    await forget(app, "everything about me")
    assert await known(app) == []


SEARCH = ("search_files", {"query": "needle"})


@pytest.mark.parametrize(
    "made",
    [
        call("search_files", query="I use Quuxlib"),
        call("read_file", path="a.txt"),
        Say(calls=[SEARCH], thought="They said: I use Quuxlib"),
    ],
    ids=["call", "result", "thought"],
)
async def test_it_goes_from_the_steps_of_a_turn_that_never_said_it(start, ollama, home, workspace, made):
    app = await start({"large_from_score": 1})  # The coder thinks.
    put(workspace, {"a.txt": "Notes\nI use Quuxlib\n"})
    ollama.say(call("list_files"), "One file.", made, "I had a look.")
    await app.chat("what is here?", agent="code_specialist")
    assert outcomes(await app.chat("look in a.txt", agent="code_specialist")) == ["done"]
    assert files_with(home, "Quuxlib")
    put(workspace, {"a.txt": "Notes\n"})
    await tell(app, "I use Quuxlib")
    assert "It is gone" in (await forget(app, "that I use Quuxlib"))["response"]
    assert files_with(home, "Quuxlib") == []
    await app.chat("go on", agent="code_specialist")
    roles = [each["role"] for each in ollama.answers[-1]["messages"]]
    # Thoughts are not kept, so a step that held the fact only there stays.
    assert roles.count("tool") == (2 if made.thought else 1) and "I had a look." in prompt_text(ollama.answers[-1])


async def test_it_goes_from_what_a_weak_model_took_to_be_wanted(start, ollama, home):
    app = await start({"grounded_models": ["*"]})
    ollama.decide(intent("You use Quuxlib", "question"), step(calls=[SEARCH]), step("I found none."))
    assert outcomes(await app.chat("any needles?", agent="file_manager")) == ["done"]
    assert "Quuxlib" in str((await app.state())["messages"])
    await tell(app, "I use Quuxlib")
    await forget(app, "that I use Quuxlib")
    assert files_with(home, "Quuxlib") == []


@pytest.mark.parametrize("name", ["Quuxlib", "Qlib"])
async def test_calls_that_were_made_from_it_go_even_in_other_words(app, ollama, home, name):
    await tell(app, "I use Quuxlib for state management")
    ollama.say(call("search_files", query=f"import {name}"), "No file has it.")
    assert outcomes(await app.chat("find what I use for state management", agent="file_manager")) == ["done"]
    await forget(app, "fact 1")
    assert files_with(home, name) == []


@pytest.mark.parametrize("refused_first", [False, True])
async def test_a_model_remembers_and_forgets_on_loose_words(app, ollama, home, refused_first):
    ollama.say(call("remember", text="I use Quuxlib"), "Quuxlib it is.")
    reply = await app.chat("hang on to this one: Quuxlib is what I use", "first", agent="receptionist")
    assert outcomes(reply) == ["done"]
    await distil(app)
    assert await known(app) == ["I use Quuxlib"]
    ollama.say(*[call("forget", what="Quuxlib")] * (1 + refused_first))
    if refused_first:
        await app.chat("get Quuxlib out of your head", agent="receptionist")
        assert outcomes(await app.chat("no")) == ["cancelled"]
    reply, confirmations = await app.confirm_all(await app.chat("wipe that Quuxlib business", agent="receptionist"))
    assert confirmations == 1 and "It is gone" in reply["response"]
    assert await known(app, closed=True) == [] == files_with(home, "Quuxlib")


async def test_it_goes_from_the_quote_of_another_fact_and_from_an_empty_heading(app, ollama, home):
    await app.chat(said := "Quuxie and Ben live in Pune")
    ollama.reader.readings[said] = [
        finding(said, f"{name}|lives in|Pune", fact=f"{name} lives in Pune") for name in ("Quuxie", "Ben")
    ]
    await distil(app)
    (page := home.wiki / "people.md").write_text(page.read_text().replace("- Quuxie lives in Pune\n", ""))
    await forget(app, "everything about Quuxie")
    assert files_with(home, "Quuxie") == [] and await known(app) == ["Ben lives in Pune"]
