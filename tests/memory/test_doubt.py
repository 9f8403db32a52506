"""Facts in doubt, and reversing what was learned or ended."""

import pytest

from tests.rig.app import outcomes, prompt_text
from tests.rig.memory import distil, files_with, forget, found, known, tell
from tests.rig.reader import finding
from tests.rig.servers import Say

OLD, NEW = "I work at Initech", "I work at Quuxcorp"


async def learn_both(app, ollama, clock, verdict):
    ollama.reader.verdicts[OLD] = verdict
    for text in (OLD, NEW):
        await app.chat(text, text[-7:])
        clock.advance(days=20)
    await distil(app)


def questions(reply):
    return [each for each in reply["notices"] if "still hold" in each]


async def test_both_stay_marked_and_the_owner_is_asked_once_when_it_comes_up(app, ollama, clock):
    await learn_both(app, ollama, clock, "unsure")
    assert [each["rival"] for each in (await app.get("/memory/facts"))["facts"]] == [2, 1]
    assert not questions(await app.chat("how tall is a giraffe?"))
    assert not questions(await app.chat("where do I work?", "spoken", channel="voice"))
    [asked] = questions(await app.chat("where do I work?"))
    assert "fact 1 has ended" in asked and "in doubt" in prompt_text(ollama.answers[-1])
    assert not questions(await app.chat("where do I work?", "again"))


@pytest.mark.parametrize(("answer", "left"), [("fact 1 has ended", [NEW]), ("Fact 1 is still true.", [OLD, NEW])])
async def test_an_answer_settles_the_doubt(app, ollama, clock, answer, left):
    await learn_both(app, ollama, clock, "unsure")
    assert outcomes(await app.chat(answer)) == ["done"]
    facts = (await app.get("/memory/facts"))["facts"]
    assert [(each["text"], each["rival"]) for each in facts] == [(text, None) for text in left]


async def test_a_contradiction_that_is_found_only_one_way_round_is_a_doubt(app, ollama, clock):
    ollama.reader.verdicts[NEW] = "possible"
    await learn_both(app, ollama, clock, "contradiction")
    assert [each["rival"] for each in (await app.get("/memory/facts"))["facts"]] == [2, 1]


@pytest.mark.parametrize(("is_weak", "rivals"), [(True, [2, 1]), (False, [None])])
async def test_a_weak_model_sees_no_known_fact_as_it_reads_and_ends_none_for_a_relatives(
    start, ollama, clock, is_weak, rivals
):
    app = await start({"grounded_models": ["*"] * is_weak})
    ollama.reader.readings[NEW] = [finding(NEW, "owner|works at|Quuxcorp", "family")]
    await learn_both(app, ollama, clock, "contradiction")
    assert [each["rival"] for each in (await app.get("/memory/facts"))["facts"]] == rivals
    assert any("Known:" in each for each in ollama.reader.asked) != is_weak


async def test_forgetting_one_takes_the_question_too(app, ollama, clock, home):
    await learn_both(app, ollama, clock, "unsure")
    assert questions(await app.chat("where do I work?"))
    await forget(app, "fact 2")
    assert files_with(home, "Quuxcorp") == [] and (await app.get("/memory/facts/1"))["rival"] is None


async def test_what_was_learned_and_ended_lately_is_shown_and_a_wrong_fact_gives_the_old_one_back(
    app, ollama, clock, home
):
    await learn_both(app, ollama, clock, "contradiction")
    shown = (await app.chat("what have you learned lately?"))["response"]
    assert f"{OLD} (fact 1, ended" in shown and f"{NEW} (fact 2, learned" in shown
    await app.post("/memory/facts/2/revise", verdict="wrong")
    await distil(app)
    assert await known(app) == [OLD] == await found(app, "where do I work?", as_of="2027-04-10")
    assert "Quuxcorp" not in (page := (home.wiki / "user_profile.md").read_text()) and "Initech" in page
    assert (await app.http.post("/memory/facts/2/revise", json={"verdict": "ended"})).status_code == 409
    clock.advance(days=15)
    assert (await app.get("/memory/recent"))["facts"] == []


async def test_an_ending_is_reversed_and_a_model_must_ask_to(app, ollama, clock, use):
    await learn_both(app, ollama, clock, "contradiction")
    asked = await use("revise_fact", agent="receptionist", number=1, verdict="true")
    assert OLD in asked["pending"][0]["preview"] and await known(app) == [NEW]
    await app.confirm_all(asked)
    assert await known(app) == [OLD, NEW]


async def test_with_the_model_down_a_told_fact_is_kept_and_checked_later(app, ollama):
    await tell(app, "I live in Pune")
    ollama.reader.readings["I live in Oslo"] = Say("out of memory", status=500)
    assert "check later" in (await app.chat("remember that I live in Oslo"))["response"]
    ollama.reader.readings.clear()
    await distil(app)
    assert await known(app) == ["I live in Oslo"]


async def test_a_wrong_fact_that_has_ended_gives_back_nothing_older(app, clock):
    for town in ("Pune", "Delhi", "Goa"):
        await tell(app, f"I live in {town}")
        clock.advance(days=10)
    await app.chat("fact 2 is wrong")
    assert await known(app) == ["I live in Goa"]
    assert await found(app, "where do I live?", as_of="2027-03-30") == ["I live in Pune"]


async def test_two_facts_in_the_same_words_share_a_line_of_the_wiki(app, home):
    for message in ("remember that I row", "fact 1 has ended", "remember that I row", "fact 1 is still true"):
        await app.chat(message)
    assert str((await app.get("/memory/wiki"))["pages"]).count("I row") == 1
