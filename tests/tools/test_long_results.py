"""A tool says what it left out, and the way that it names leads to the rest."""

import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guards.models import tokens
from tests.rig.app import outcomes, put
from tests.rig.servers import call
from tests.rig.sites import allow
from tools.long_results import page_of

NUMBERS = [str(number) for number in range(1000, 1700)]


def following_the_notes(first, seen):
    def answer(chat):
        if (last := chat["messages"][-1])["role"] != "tool":
            return first
        seen.append(last["content"].partition(tokens.GAP)[0].partition("\n[")[0])
        if found := re.search(r"read_result with number=(\d+), start=(\d+)", last["content"]):
            assert "read_result" in [each["function"]["name"] for each in chat["tools"]]
            return call("read_result", number=int(found[1]), start=int(found[2]))
        return "That is all."

    return answer


@pytest.mark.system
@pytest.mark.parametrize("first", [call("read_file", path="line.txt"), call("run_command", command="cat line.txt")])
async def test_a_long_result_can_be_read_to_its_end_and_keeps_its_labels(start, ollama, workspace, first):
    app, seen = await start({"context_tokens": 32000}), []
    put(workspace, {"line.txt": " ".join(f"n{each}" for each in NUMBERS)})
    ollama.answer_by = following_the_notes(first, seen)
    assert (await app.chat("carry on", agent="system_control"))["response"] == "That is all."
    assert re.findall(r"n(\d{4})", "".join(seen))[: len(NUMBERS)] == NUMBERS
    original, *later = (await app.state())["actions"]
    assert later and all(each["labels"] == original["labels"] for each in later)
    ollama.answer_by = None
    ollama.say(call("read_result", number=1))
    assert outcomes(await app.chat("and again", agent="system_control")) == ["failed"]


@given(st.text("ab 1\n😀", max_size=400), st.integers(8, 40))
def test_pages_are_within_their_limit_and_add_up_to_the_text(text, limit):
    pages = []
    while (start := len("".join(pages))) < len(text):
        pages.append(page_of(text, start, limit))
        assert pages[-1] and tokens.count(pages[-1]) <= limit
    assert "".join(pages) == text


async def test_a_search_shows_the_hit_in_a_long_line_and_names_what_it_could_not_search(use, workspace):
    line = unicodedata.normalize("NFD", f"{'x ' * 500}the café opens at 9 {'y ' * 500}")
    put(workspace, {"a.txt": line, "node_modules/b.txt": "café", "c.pdf": "damaged", "d.jpg": "\0", ".env": ""})
    found = unicodedata.normalize("NFC", (await use("search_files", query="Café"))["result"])
    assert "the café opens at 9" in found and "didn't look inside: c.pdf, node_modules." in found
    assert "1 that I may not read" in (await use("list_files"))["result"]


async def test_what_is_round_a_pages_article_is_on_its_numbered_pages(use, web, home):
    allow(home, web)
    menu = "".join(f"<li><a href='/{each}'>Section {each}</a></li>" for each in range(60))
    article = "".join(f"<p>The bridge reopens in May, says report {each} of the council.</p>" for each in range(9))
    web.files["/a.html"] = (
        f"<html><nav><ul>{menu}</ul></nav><article>{article}</article><footer>Ring 555</footer>".encode()
    )
    first = (await use("fetch_page", url=f"{web.url}/a.html"))["result"]
    assert "reopens" in first and "Ring 555" not in first and "ask for page 1" in first
    assert "Ring 555" in (await use("fetch_page", url=f"{web.url}/a.html", page=1))["result"]
