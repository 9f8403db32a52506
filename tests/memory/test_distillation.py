import asyncio
import threading

import pytest

from graph import schedule
from memory.facts.reconcile import Reconciler
from tests.rig.app import eventually, prompt_text, put
from tests.rig.memory import distil, found, known, tell, turn
from tests.rig.reader import finding
from tests.rig.servers import Say, call


async def until_known(app, *facts):
    async with asyncio.timeout(30):
        while await known(app) != list(facts):
            await asyncio.sleep(0.05)


@pytest.fixture
def eager(monkeypatch, quick_idle):
    monkeypatch.setattr(schedule, "LOOK_SECONDS", 0.1)


async def test_a_fact_has_its_source_quote_and_both_times(app, clock, ollama):
    await app.chat(said := "Hello. My exam is on Friday, what should I revise?")
    ollama.reader.readings[said] = [finding("My exam is on Friday", "owner|has|exam", "plans", date="Friday")]
    clock.advance(days=2)
    assert await distil(app) == {"turns": 1, "facts": 1, "postponed": 0, "problem": None}
    fact = await app.get("/memory/facts/1")
    assert (fact["text"], fact["quote"]) == ("My exam is on Friday (Friday 19 March 2027)", "My exam is on Friday")
    assert (fact["valid_from"][:10], fact["learned_at"][:10]) == ("2027-03-15", "2027-03-17")
    assert [each["id"] for each in fact["sources"]] == [(await app.messages())[0]["id"]]


async def test_only_the_owners_own_words_are_learned_from(app, ollama, workspace):
    put(workspace, {"a.txt": "I live in Atlantis."})
    ollama.say("I live in the machine.", "Noted.", call("read_file", path="a.txt"), "I live in Atlantis.")
    await app.chat("where are you?")
    await app.chat("what is this?", context="I live in Narnia.")
    await app.chat("read a.txt", agent="file_manager")
    await app.chat('hm\n> I live in Oz\n```\nI live in Rome\n```\nshe wrote "I live in Utopia now"')
    await distil(app)
    assert await known(app) == [] and not any("I live" in each for each in ollama.reader.asked)


async def test_recalling_a_fact_does_not_multiply_it(app, ollama):
    await tell(app, "I live in Pune")
    ollama.usual_reply = "You live in Pune. I live in Pune too."
    for _ in range(30):
        await app.chat("is it nice where I live?")
    assert "Pune" in prompt_text(ollama.answers[-1])
    assert ((await distil(app))["turns"], (await distil(app))["turns"]) == (31, 0)
    assert await known(app, closed=True) == ["I live in Pune"]


async def test_a_repeat_merges_and_a_move_closes(app, clock):
    for text in ("I live in Pune", "I live in Pune", "I moved to Oslo"):
        await app.chat(text)
        clock.advance(days=20)
    await distil(app)
    assert await known(app, closed=True) == ["I live in Pune", "I moved to Oslo"]
    assert await found(app, "where do I live?") == ["I moved to Oslo"]
    assert await found(app, "where did I live?", as_of="2027-03-20") == ["I live in Pune"]


async def test_an_older_statement_that_is_learned_later_does_not_win(app):
    await tell(app, "I live in Oslo")
    await app.post("/memory/import", turns=[turn(1, "I live in Pune")])
    await distil(app)
    assert await known(app) == ["I live in Oslo"]
    assert await found(app, "where did I live in February?") == ["I live in Pune"]


async def test_a_turn_whose_id_is_taken_is_told_of(app):
    replies = [await app.post("/memory/import", turns=[turn(1, text)]) for text in ("One", "One", "Two")]
    assert [len(each["notices"]) for each in replies] == [0, 0, 1] and "left out" in replies[-1]["notices"][0]


async def test_what_is_kept_is_the_models_statement_if_its_quote_is_the_owners_and_no_secret(app, ollama):
    await app.chat(said := "Any snack ideas? Nuts close my throat up. I rule Mars. My password is hunter2.")
    ollama.reader.readings[said] = [
        finding("nuts close my throat up", "owner|allergic to|nuts", "health", "I am allergic to nuts."),
        finding("I live in Atlantis", "owner|lives in|Atlantis"),
        finding("My password is hunter2", "owner|uses|hunter2", fact="I log in with hunter2"),
        finding("Any snack ideas", "owner|wants|snack", matters="today only"),
        finding("I rule Mars", "stranger|rules|Mars"),
    ]
    await distil(app)
    [fact] = (await app.get("/memory/facts"))["facts"]
    assert (fact["text"], fact["quote"], fact["value"]) == ("I am allergic to nuts", "nuts close my throat up", "nuts")


async def test_an_implied_change_ends_the_old_fact_from_its_own_date(app, ollama, clock):
    await app.chat("I work at Initech")
    await distil(app)
    clock.advance(days=90)
    await app.chat(said := "work at the bakery has been fun since May")
    ollama.reader.readings[said] = [finding(said, "owner|works at|bakery", "work", "I am a baker", date="May")]
    ollama.reader.verdicts["I work at Initech"] = "contradiction"
    await distil(app)
    old, new = (await app.get("/memory/facts?closed=true"))["facts"]
    assert old["valid_to"][:10] == new["valid_from"][:10] == "2027-05-01" and old["ended_by"] == new["id"]


async def test_the_model_sees_related_facts_and_the_turn_before_unless_they_are_more_private(app, ollama):
    await tell(app, "I speak Tamil")
    await app.chat("remember that I speak Zulu", "spoken", channel="voice")
    await app.chat("my aunt is over")
    await app.chat("can she speak Tamil or Zulu?")
    await distil(app)
    assert ollama.reader.asked[-1].splitlines()[:-1] == ["Known: I speak Tamil", "Before: my aunt is over"]


async def test_anothers_change_and_a_false_repeat_cost_no_fact(app, ollama, clock):
    ollama.reader.readings["Ana lives in Porto"] = [finding("Ana lives in Porto", "Ana|lives in|Porto", "home")]
    ollama.reader.verdicts |= {"I live in Pune": "contradiction", "I speak Tamil": "same"}
    for text in ("I live in Pune", "Ana lives in Porto"):
        await app.chat(text)
        await distil(app)
        clock.advance(days=1)
    ollama.reader.verdicts.pop("I live in Pune")
    for text in ("I speak Tamil", "I speak Zulu"):
        await app.chat(text)
        clock.advance(days=1)
    await distil(app)
    assert await known(app) == ["I live in Pune", "Ana lives in Porto", "I speak Tamil", "I speak Zulu"]


@pytest.mark.parametrize("reply", ['{"is": "real life", "reveals": [{"about": "I"}]}', "It is lasting, I think."])
async def test_a_malformed_reading_leaves_the_turn_pending_and_the_rest_go_on(app, ollama, reply):
    await app.chat("I speak Tamil")
    await app.chat("I live in Pune")
    ollama.reader.readings["I speak Tamil"] = reply
    tally = await distil(app)
    assert (tally["postponed"], await known(app)) == (1, ["I live in Pune"]) and "schema" in tally["problem"]
    assert (await app.get("/memory/stats"))["undistilled_turns"] == 1
    ollama.reader.readings.clear()
    assert (await distil(app))["turns"] == 1
    assert await known(app) == ["I live in Pune", "I speak Tamil"]


async def test_every_turn_of_a_long_day_is_handled_once_across_a_crash(start, monkeypatch):
    app, real, kept = await start(), Reconciler.keep, []
    await app.post("/memory/import", turns=[turn(n, f"I speak Lingo{n}") for n in range(30)])

    async def dying(*arguments):
        kept.append(await real(*arguments))
        if len(kept) == 12:
            raise SystemError
        return kept[-1]

    with monkeypatch.context() as patch, pytest.raises(SystemError):
        patch.setattr(Reconciler, "keep", dying)
        await app.jarvis.schedule.distil()
    app = await start()
    assert (await distil(app))["turns"] == 30 - 11
    assert await known(app, closed=True) == [f"I speak Lingo{n}" for n in range(30)]


async def test_a_fork_is_not_distilled_again(app):
    await app.chat("I am a nurse")
    steps = (await app.get("/conversations/main/runs"))["runs"][-1]["steps"]
    await app.post("/conversations/main/fork", checkpoint_id=steps[-1]["checkpoint_id"])
    assert (await distil(app))["turns"] == 1


async def test_a_candidate_without_support_in_its_turn_is_dropped(app):
    await app.chat("hello there")
    steps = app.jarvis.schedule.graph.nodes["reconcile"].bound
    link, wording = finding("I live in Atlantis", "owner|lives in|Atlantis")
    invented = {"subject": "owner", **link, **wording}
    counts = {"turns": 0, "facts": 0, "postponed": 0, "problem": None}
    assert (await steps.ainvoke({"position": 1, "found": [invented], **counts}))["turns"] == 1
    assert await known(app) == []


async def test_it_runs_by_itself_in_quiet_minutes(eager, app, clock):
    await app.chat("I live in Pune")
    clock.advance(minutes=4)
    assert not await app.jarvis.schedule._is_due()
    clock.advance(minutes=2)
    await until_known(app, "I live in Pune")


async def test_it_runs_at_night_when_idle_and_makes_up_a_missed_night(eager, start, clock):
    app = await start(memory={"quiet_minutes": 0})
    await app.jarvis.schedule.look()
    await app.chat("I live in Pune")
    clock.advance(hours=16)
    assert not await app.jarvis.schedule._is_due()
    clock.advance(minutes=31)
    await app.chat("still up")
    assert not await app.jarvis.schedule._is_due()
    await start.stop()
    clock.advance(days=3)
    await until_known(await start(memory={"quiet_minutes": 0}), "I live in Pune")


async def test_it_gives_way_to_the_owner_and_goes_on_later(eager, app, ollama, clock):
    await app.chat("I speak Tamil")
    ollama.reader.readings["I speak Tamil"] = Say("{", hold=threading.Event())
    clock.advance(minutes=6)
    await eventually(lambda: ollama.reader.asked)
    assert (await app.chat("hello"))["response"] == "Very well."
    await eventually(lambda: ollama.abandoned)
    ollama.reader.readings.clear()
    clock.advance(minutes=6)
    await until_known(app, "I speak Tamil")


async def test_a_line_of_the_wiki_is_read_with_no_new_turn(eager, app, clock, home):
    await tell(app, "I live in Pune")
    await distil(app)
    clock.advance(minutes=6)
    (page := home.wiki / "user_profile.md").write_text(page.read_text() + "- I moved to Oslo\n")
    await until_known(app, "I moved to Oslo")


async def test_nothing_is_learned_from_what_the_model_finds_unmeant(app, ollama):
    await app.chat("I live in Narnia")
    ollama.reader.readings["I live in Narnia"] = '{"is": "fiction or game"}'
    assert ((await distil(app))["turns"], await known(app)) == (1, [])


async def test_learning_goes_after_the_cached_prompt_as_far_as_that_is_trusted(app, ollama):
    await app.chat("I live in Pune", agent="research")
    await app.chat("what is this?", agent="research", context="Note that I live in Narnia.")
    await app.chat("thanks", agent="research")
    answering = ollama.answers[-1]
    await distil(app)
    learning = next(chat for chat in ollama.chats if ollama.reader.answers(chat))
    assert learning["messages"][:3] == answering["messages"][:3]
    assert len(learning["tools"]) > 10 and learning["tools"][:10] == answering["tools"][:10]
    assert "Narnia" not in prompt_text(learning) and "system" not in [each["role"] for each in learning["messages"][1:]]
    assert await known(app) == ["I live in Pune"]
