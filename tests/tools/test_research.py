import random
import re

import pytest
from ddgs import ddgs
from ddgs.exceptions import DDGSException
from hypothesis import given
from hypothesis import strategies as st

from guards import network
from guards.models import tokens
from nodes.assistant.citations import sources_line
from tests.rig.app import outcomes, prompt_text
from tests.rig.servers import call
from tests.rig.sites import Web, allow
from tools.web import search
from tools.web.passages import most_relevant, part_of
from tools.web.sites import ADDRESS

ASKED = "look up when the Oban ferry leaves"
SEARCH = call("search_web", query="Oban ferry")
TIMETABLE = "Our boats have served the islands for a century, in every kind of weather that the sea can offer.\n"
TIMETABLE += "The Oban ferry leaves at 14:20 each day, and a ticket costs 9 pounds."


@pytest.fixture
async def app(start, home, web):
    web.ferry = web.publish("ferries.test", "Ferry times", TIMETABLE)
    allow(home, web, names=["ferries.test"])
    return await start(web=web.settings)


@pytest.fixture
def ask(ollama):
    async def ask(app, *script, said=ASKED, thread="main", **fields):
        ollama.forget_script()
        ollama.say(*script)
        return await app.chat(said, thread, agent="research", **fields)

    return ask


def notices(reply):
    return " ".join(reply["notices"])


async def test_a_true_total_is_kept_and_the_page_that_was_read_is_cited(app, ask, ollama, web):
    answer = "It leaves at 14:20. Three tickets come to 27 pounds."
    reply = await ask(app, SEARCH, call("fetch_page", url=web.ferry), answer)
    assert web.queries == ["Oban ferry"] and outcomes(reply) == ["done", "done"]
    assert reply["response"] == f"{answer}\n\n[1] <{web.ferry}>" and reply["notices"] == []
    assert "9 pounds" in prompt_text(ollama.answers[-1]) and "Subscribe" not in prompt_text(ollama.answers[-1])


async def test_an_address_that_nothing_gave_is_pointed_out(app, ask, web):
    reply = await ask(app, SEARCH, f"See {web.ferry} and https://made-up.test/times.")
    assert "https://made-up.test/times, so it may be made up" in notices(reply) and web.ferry not in notices(reply)


async def test_a_result_is_still_in_view_and_a_clipped_page_can_be_read_again(app, ask, ollama, web):
    lines = [f"Sailing {number} calls at the island and waits there." for number in range(160)]
    url = web.publish("ferries.test", "All sailings", "\n".join(lines))
    await ask(app, call("fetch_page", url=url), said=f"read {url}")
    count = int(re.search(r"page 1 to (\d+)", ollama.answers[-1]["messages"][-1]["content"])[1])
    before = len(ollama.answers)
    await ask(app, *(call("fetch_page", url=url, page=page + 1) for page in range(count)), said="And the rest?")
    assert lines[0] in prompt_text(ollama.answers[before])
    pages = [each["result"] for each in (await app.state())["actions"]]
    assert count > 1 and re.findall(r"Sailing \d.*", "\n".join(pages)) == lines


async def test_while_the_web_is_off_it_says_how_to_turn_it_on(start, ask, ollama):
    app = await start()
    assert "jarvis enable web" in notices(await ask(app, SEARCH))
    assert "jarvis enable web" in notices(await ask(app, "It is sunny.", thread="other"))
    assert "search_web" not in [each["function"]["name"] for each in ollama.answers[0]["tools"]]


@pytest.mark.parametrize(
    ("answer", "fetches", "asks_again"), [("once", 1, True), ("always", 1, False), ("no", 0, True)]
)
async def test_an_unlisted_site_is_asked_about(app, ask, home, web, answer, fetches, asks_again):
    allow(home, web)
    script = SEARCH, call("fetch_page", url=web.ferry)
    [question] = (await ask(app, *script))["pending"]
    assert question["wider_phrase"] == "always" and not any("ferries.test" in each for each in web.seen)
    reply = await app.chat(answer)
    assert sum("ferries.test" in each for each in web.seen) == fetches and reply["pending"] == []
    assert bool((await ask(app, *script, thread="other"))["pending"]) == asks_again


async def test_a_redirect_to_another_site_is_asked_about_and_one_to_this_machine_is_refused(app, ask, web):
    url = web.at("ferries.test", "/go?to=" + web.at("other.test"))
    reply = await ask(app, call("fetch_page", url=url), said=f"summarize {url}")
    assert "other.test" in reply["pending"][0]["preview"]
    with Web() as unlisted:
        web.pages["/ferry-times"] = (url := web.at("ferries.test", f"/go?to={unlisted.url}/"), "Oban ferry", "leaves")
        reply = await ask(app, SEARCH, call("fetch_page", url=url), thread="other")
    assert outcomes(reply)[-1] == "refused" and reply["pending"] == [] and unlisted.seen == []


async def test_a_query_with_private_content_is_shown_first(app, ask, web):
    await app.chat("remember that my doctor is Dr Quillfeather")
    reply = await ask(app, SEARCH, call("search_web", query="Quillfeather ferry"))
    assert "Quillfeather ferry" in reply["pending"][0]["preview"] and len(web.queries) == 1
    assert (await ask(app, SEARCH, thread="spoken", channel="voice"))["pending"] and len(web.queries) == 1
    keyed = "why password=hunter2hunter fails"
    reply = await ask(app, call("search_web", query=keyed), said=f"look up {keyed}", thread="keyed")
    assert reply["pending"] and len(web.queries) == 1


async def test_the_model_is_told_the_owners_place_and_may_search_for_it(start, ask, ollama, web):
    app = await start(web=web.settings | {"place": "Tobermory"})
    await app.chat("remember that my doctor is Dr Quillfeather", "other")
    await ask(app, call("search_web", query="weather Tobermory"), said="what's the weather?")
    assert "Tobermory" in prompt_text(ollama.answers[0]) and web.queries == ["weather Tobermory"]


async def test_a_pdf_is_read(app, ask, ollama, web):
    text = b"BT /F1 12 Tf 9 9 Td (The bridge opened in 1964) Tj ET"
    web.files["/a.pdf"] = (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font<</F1<</Subtype/Type1/BaseFont/Helvetica>>>>"
        b">>>>endobj\n4 0 obj<</Length %d>>stream\n%s\nendstream endobj\ntrailer<</Root 1 0 R>>\nstartxref\n0\n%%%%EOF"
    ) % (len(text), text)
    await ask(app, call("fetch_page", url=f"{web.url}/a.pdf"), said=f"read {web.url}/a.pdf")
    assert "The bridge opened in 1964" in prompt_text(ollama.answers[-1])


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
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_search_service_in_trouble_gets_a_plain_message(app, ask, web, monkeypatch, fault, said):
    monkeypatch.setattr(network, "TIMEOUT_SECONDS", 1 if fault[0] else 30)
    web.fault = fault
    reply = await ask(app, SEARCH)
    assert said in (await app.state())["actions"][0]["result"]
    assert said == "found nothing" or said in notices(reply)


async def test_brave_is_given_its_key(app, ask, start, web, monkeypatch):
    monkeypatch.setattr(search, "BRAVE", f"{web.url}/brave")
    app = await start(web={"enabled": True, "search": "brave"})
    assert "jarvis secret BRAVE_API_KEY" in notices(await ask(app, SEARCH))
    monkeypatch.setenv("BRAVE_API_KEY", "the-key")
    assert outcomes(await ask(app, SEARCH)) == ["done"]


async def test_ddgs_that_cannot_get_through_gets_a_plain_message(start, ask, web, monkeypatch):
    def unreachable(*_, **__):
        raise DDGSException("error sending request")

    monkeypatch.setenv("DDGS_PROXY", web.url)  # Which is no proxy, so nothing can go further.
    monkeypatch.setattr(ddgs.DDGS, "text", unreachable)
    assert "search engines" in notices(await ask(await start(web={"enabled": True}), SEARCH))


def test_the_passage_that_answers_survives_a_long_page():
    filler = [f"Paragraph {n} is about gardens and other pleasant matters." for n in range(5000)]
    filler.insert(random.Random(1).randrange(2000), "The ferry leaves at noon.")
    kept = most_relevant("\n".join(filler), "when does the ferry leave?", 100)
    assert "noon" in kept and tokens.count(kept) <= 100


@given(st.text("ab .!\n語", max_size=900).map(lambda text: text * 4))
def test_the_pages_of_a_text_hold_all_of_it(text):
    count = int(re.search(r"(\d+)\.]$", part_of(text, "", 1200, 1))[1])
    pages = [part_of(text, "", 1200, page + 1).rpartition("[Page")[0] for page in range(count)]
    assert "".join("".join(pages).split()) == "".join(text.split())
    assert all(tokens.count(page) <= 1200 for page in pages)


WORDS = ["ferry", "leaves", "noon.", "42", "[1]", "[9]", "https://x.test/a", "[a](https://y.test)", "\n", "Sources:"]


@given(st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join))
def test_the_sources_are_what_was_fetched_whatever_the_reply_or_the_page_says(text):
    actions = [
        {"tool": "fetch_page", "outcome": "done", "result": f"https://real.test/p:\n{text}"},
        {"tool": "fetch_page", "outcome": "failed", "result": "https://failed.test/p:\nNot found"},
    ]
    assert ADDRESS.findall(sources_line(text, actions, [], spoken=False)) == ["https://real.test/p"]
