import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nodes.errands.citations import Source, cited

from guards import network
from guards.models import tokens
from tests.rig.app import outcomes, prompt_text
from tests.rig.servers import call
from tests.rig.sites import allow
from tools.web import search
from tools.web.passages import most_relevant
from tools.web.sites import ADDRESS

SMALL = {"grounded_models": ["*"]}
ASKED = "look up when the Oban ferry leaves"
TIMETABLE = "Our boats have served the islands for a century, in every kind of weather that the sea can offer.\n"
TIMETABLE += "The Oban ferry leaves at 14:20 each day, and a ticket costs 9 pounds."


@pytest.fixture
async def app(start, home, web):
    web.ferry = web.publish("ferries.test", "Ferry times", TIMETABLE)
    allow(home, web, names=["ferries.test"])
    return await start(web=web.settings)


async def test_it_searches_reads_and_cites_only_what_bears_the_answer_out(app, ollama, web):
    ollama.say(
        "The Oban ferry leaves at 14:20 [3]. It carries 700 cars. According to the BBC it is late. "
        "See https://made-up.test/times.\n\nSources:\n- https://made-up.test"
    )
    events = await app.events(ASKED)
    reply = events[-1][1]
    assert web.queries == ["when the Oban ferry leaves"] and outcomes(reply) == ["done", "done"]
    assert reply["response"] == f"The Oban ferry leaves at 14:20. [1]\n\n[1] <{web.ferry}>"
    assert "don't bear out" in reply["notices"][0] and "Subscribe" not in prompt_text(ollama.answers[0])
    assert not any(word in str(events) for word in ("700", "BBC", "made-up"))


async def test_a_small_model_that_says_nothing_true_is_replaced_by_a_quotation(app, start, ollama, web):
    ollama.say("Penguins enjoy jazz.")
    reply = await (await start(SMALL, web=web.settings)).chat(ASKED)
    assert "14:20" in reply["response"] and "Penguins" not in reply["response"] and web.ferry in reply["response"]


async def test_while_the_web_is_off_it_says_how_to_turn_it_on(start, ollama):
    reply = await (await start()).chat("what's the weather in Leeds?")
    assert "jarvis enable web" in reply["response"] and ollama.answers == []


@pytest.mark.parametrize(
    ("answer", "fetches", "asks_again"), [("once", 1, True), ("always", 1, False), ("no", 0, True)]
)
async def test_an_unlisted_site_is_asked_about(app, home, web, answer, fetches, asks_again):
    allow(home, web)
    [question] = (await app.chat(ASKED))["pending"]
    assert question["wider_phrase"] == "always" and not any("ferries.test" in each for each in web.seen)
    reply = await app.chat(answer)
    assert sum("ferries.test" in each for each in web.seen) == fetches and reply["pending"] == []
    assert bool((await app.chat(ASKED, "other"))["pending"]) == asks_again


async def test_a_redirect_to_another_site_is_asked_about_and_one_to_this_machine_is_refused(app, web):
    reply = await app.chat(f"summarize {web.at('ferries.test', '/go?to=' + web.at('other.test'))}", agent="research")
    assert "other.test" in reply["pending"][0]["preview"]
    web.pages["/ferry-times"] = (web.at("ferries.test", "/go?to=http://10.0.0.1/"), "Oban ferry", "leaves")
    reply = await app.chat(ASKED, "other")
    assert outcomes(reply)[-1] == "refused" and reply["pending"] == []


async def test_a_query_with_private_content_is_shown_first(app, ollama, web):
    await app.chat("remember that my doctor is Dr Quillfeather")
    ollama.say(call("search_web", query="Quillfeather ferry"))
    reply = await app.chat(ASKED)
    assert "Quillfeather ferry" in reply["pending"][0]["preview"] and len(web.queries) == 1
    assert (await app.chat(ASKED, "spoken", channel="voice"))["pending"] and len(web.queries) == 1
    assert (await app.chat("look up why password=hunter2hunter fails", "keyed"))["pending"] and len(web.queries) == 1


async def test_the_weather_is_looked_up_for_the_owners_place_and_a_follow_up_keeps_its_subject(start, web):
    app = await start(web=web.settings | {"place": "Oban"})
    for asked in ("what's the weather?", "and tomorrow?", "what's the weather in Rome?"):
        await app.chat(asked)
    assert web.queries == ["what's the weather Oban", "what's the weather tomorrow Oban", "what's the weather in Rome"]


async def test_a_pdf_is_read(app, ollama, web):
    text = b"BT /F1 12 Tf 9 9 Td (The bridge opened in 1964) Tj ET"
    web.files["/a.pdf"] = (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font<</F1<</Subtype/Type1/BaseFont/Helvetica>>>>"
        b">>>>endobj\n4 0 obj<</Length %d>>stream\n%s\nendstream endobj\ntrailer<</Root 1 0 R>>\nstartxref\n0\n%%%%EOF"
    ) % (len(text), text)
    ollama.say("The bridge opened in 1964.")
    assert "1964. [1]" in (await app.chat(f"@research read {web.url}/a.pdf"))["response"]


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ((0, 429, {}), "limiting requests"),
        ((0, 503, {}), "Try again later"),
        ((0, 403, {}), "search.formats"),
        ((2, 200, {}), "did not answer"),
        ((0, 200, b"<html>"), "not a list of results"),
        ((0, 200, {"results": []}), "found nothing"),
        ((0, 200, {"results": [{"url": "javascript:x"}, {"title": None}]}), "found nothing"),
        ((0, 200, b" " * 6_000_000), "larger than"),
    ],
)
async def test_a_search_service_in_trouble_gets_a_plain_message(app, ollama, web, monkeypatch, fault, said):
    monkeypatch.setattr(network, "TIMEOUT_SECONDS", 1 if fault[0] else 30)
    web.fault = fault
    assert said in (await app.chat(ASKED))["response"] and ollama.answers == []


async def test_brave_is_given_its_key(app, start, web, monkeypatch):
    monkeypatch.setattr(search, "BRAVE", f"{web.url}/brave")
    app = await start(web={"enabled": True, "search": "brave"})
    assert "jarvis secret BRAVE_API_KEY" in (await app.chat(ASKED))["response"]
    monkeypatch.setenv("BRAVE_API_KEY", "the-key")
    assert outcomes(await app.chat(ASKED)) == ["done", "done"]


async def test_ddgs_that_cannot_get_through_gets_a_plain_message(start, web, monkeypatch):
    monkeypatch.setenv("DDGS_PROXY", web.url)  # Which is no proxy, so nothing goes further.
    assert "search engines" in (await (await start(web={"enabled": True})).chat(ASKED))["response"]


def test_the_passage_that_answers_survives_a_long_page():
    filler = [f"Paragraph {n} is about gardens and other pleasant matters." for n in range(5000)]
    filler.insert(random.Random(1).randrange(2000), "The ferry leaves at noon.")
    kept = most_relevant("\n".join(filler), "when does the ferry leave?", 100)
    assert "noon" in kept and tokens.count(kept) <= 100


WORDS = ["ferry", "leaves", "noon.", "42", "[1]", "[9]", "https://x.test/a", "[a](https://y.test)", "\n", "Sources:"]


@given(st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join), st.booleans())
def test_no_answer_cites_what_was_not_fetched(text, strict):
    answer = cited(text, [Source("https://real.test/p", "The ferry leaves at noon.")], "when?", strict=strict)
    assert set(ADDRESS.findall(answer.with_list())) <= {"https://real.test/p"} and "[9]" not in answer.text
    assert ("[1]" in answer.text) == bool(answer.sources)
