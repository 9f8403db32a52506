import asyncio
import json
import threading

import pytest

from graph import schedule
from memory.reconcile import Reconciler
from nodes.distill.judge import Worth
from tests.rig.app import eventually, prompt_text, put
from tests.rig.memory import distil, found, known, tell, turn
from tests.rig.servers import Say, call

LASTING, PASSING = '{"kind": "lasting"}', '{"kind": "passing"}'


def judged(ollama):
    return [chat["messages"][-1]["content"] for chat in ollama.chats if chat.get("format") == Worth.model_json_schema()]


async def until_known(app, *facts):
    async with asyncio.timeout(30):
        while await known(app) != list(facts):
            await asyncio.sleep(0.05)


@pytest.fixture
def eager(monkeypatch, quick_idle):
    monkeypatch.setattr(schedule, "LOOK_SECONDS", 0.1)


async def test_a_fact_has_its_source_quote_and_both_times(app, clock):
    await app.chat("Hello. My exam is on Friday, what should I revise?")
    clock.advance(days=2)
    assert await distil(app) == {"turns": 1, "facts": 1, "postponed": 0, "problem": None}
    fact = await app.get("/memory/facts/1")
    assert (fact["text"], fact["quote"]) == ("My exam is on Friday 19 March 2027", "My exam is on Friday")
    assert (fact["valid_from"][:10], fact["learned_at"][:10]) == ("2027-03-15", "2027-03-17")
    assert [each["id"] for each in fact["sources"]] == [(await app.messages())[0]["id"]]


async def test_only_the_owners_own_words_are_learned_from(app, ollama, workspace):
    put(workspace, {"a.txt": "I live in Atlantis."})
    ollama.say("I live in the machine.", "Noted.", call("read_file", path="a.txt"), "I live in Atlantis.")
    await app.chat("where are you?")
    await app.chat("what is this?", context="I live in Narnia.")
    await app.chat("read a.txt", agent="file_manager")
    await distil(app)
    assert await known(app) == []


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
    assert "I live in Pune" in await found(app, "where did I live before?")


async def test_an_older_statement_that_is_learned_later_does_not_win(app):
    await tell(app, "I live in Oslo")
    await app.post("/memory/import", turns=[turn(1, "I live in Pune")])
    await distil(app)
    assert await known(app) == ["I live in Oslo"]
    assert await found(app, "where did I live in February?") == ["I live in Pune"]


async def test_the_backbone_judges_only_what_the_rules_leave_open(app, ollama):
    await app.chat("I live in Pune. I am a nurse. I am hungry. My password is hunter2.")
    ollama.decide(LASTING, PASSING)
    await distil(app)
    assert judged(ollama) == ["I am a nurse", "I am hungry"]
    assert await known(app) == ["I live in Pune", "I am a nurse"]


async def test_the_backbone_settles_a_change_that_the_words_leave_open(app, ollama, clock):
    await tell(app, "I am a nurse at the harbour clinic")
    await app.chat("We are flying cargo planes for money now")
    ollama.decide(LASTING, '{"kind": "other"}', '{"kind": "replaces"}')
    await distil(app)
    assert await known(app) == ["We are flying cargo planes for money now"]


@pytest.mark.parametrize(("matter", "count"), [("occupation", 1), ("car", 2)])
async def test_two_statements_on_one_matter_are_a_change_and_on_two_they_coexist(app, ollama, matter, count):
    await tell(app, "I am a nurse at the harbour clinic")
    await app.chat("We are flying cargo planes for money now")
    ollama.decide(LASTING, json.dumps({"kind": matter}), '{"kind": "occupation"}')
    await distil(app)
    assert len(await known(app)) == count


@pytest.mark.parametrize("reply", [json.dumps(Worth.model_json_schema()), "It is lasting, I think."])
async def test_a_malformed_verdict_leaves_the_turn_pending_and_the_rest_go_on(app, ollama, reply):
    await app.chat("I am a nurse")
    await app.chat("I live in Pune")
    ollama.decide(reply, reply)
    tally = await distil(app)
    assert (tally["postponed"], await known(app)) == (1, ["I live in Pune"]) and "schema" in tally["problem"]
    assert (await app.get("/memory/stats"))["undistilled_turns"] == 1
    ollama.decide(LASTING)
    assert (await distil(app))["turns"] == 1
    assert await known(app) == ["I live in Pune", "I am a nurse"]


async def test_every_turn_of_a_long_day_is_handled_once_across_a_crash(start, monkeypatch):
    app, real, kept = await start(), Reconciler.keep, []
    await app.post("/memory/import", turns=[turn(n, f"I speak Lingo{n}") for n in range(150)])

    async def dying(*arguments):
        kept.append(await real(*arguments))
        if len(kept) == 70:
            raise SystemError
        return kept[-1]

    with monkeypatch.context() as patch, pytest.raises(SystemError):
        patch.setattr(Reconciler, "keep", dying)
        await app.jarvis.schedule.distil()
    app = await start()
    assert (await distil(app))["turns"] == 150 - 68
    assert await known(app, closed=True) == [f"I speak Lingo{n}" for n in range(150)]


async def test_a_fork_is_not_distilled_again(app, ollama):
    await app.chat("I am a nurse")
    steps = (await app.get("/conversations/main/runs"))["runs"][-1]["steps"]
    await app.post("/conversations/main/fork", checkpoint_id=steps[-1]["checkpoint_id"])
    ollama.decide(LASTING)
    assert (await distil(app))["turns"] == 1


async def test_a_candidate_without_support_in_its_turn_is_dropped(app):
    await app.chat("hello there")
    steps = app.jarvis.schedule.graph.nodes["reconcile"].bound
    invented = {"position": 1, "quote": "I live in Atlantis", "text": "I live in Atlantis"}
    counts = {"turns": 0, "facts": 0, "postponed": 0, "problem": None}
    assert (await steps.ainvoke({"batch": [1], "candidates": [invented], "unjudged": [], **counts}))["turns"] == 1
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
    await app.chat("I am a nurse")
    ollama.decide(Say("{", hold=threading.Event()))
    clock.advance(minutes=6)
    await eventually(lambda: judged(ollama))
    assert (await app.chat("hello"))["response"] == "Very well."
    await eventually(lambda: ollama.abandoned)
    ollama.decide(LASTING)
    clock.advance(minutes=6)
    await until_known(app, "I am a nurse")
