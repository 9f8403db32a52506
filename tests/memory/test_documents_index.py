"""The index of documents, apart from the files."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.documents import candidates
from memory.documents.index import DocumentIndex
from memory.documents.passages import PASSAGE_CHARACTERS, passages_of
from memory.documents.store import Document, Entry
from tests.rig.embedder import HashingEmbedder

PARTS = ["# Page 2\n", "## Rent\n", "```\n", "\n", "word ", "x" * 450, "It ends. " * 60, "\r", "\u2028", "。"]


@given(st.lists(st.sampled_from(PARTS), max_size=30).map("".join), st.sampled_from(["pages", "headings", "lines"]))
def test_passages_are_short_and_lose_nothing(text, layout):
    passages = [each.text for each in passages_of(text, layout)]
    assert "".join(passages) == text and max(map(len, passages)) <= PASSAGE_CHARACTERS


def test_a_comment_in_code_is_no_heading_and_a_bare_heading_joins_the_next():
    text = "# Lease\n## Rent\n900\n```\n# not one\n```\n## Pets\nnone\n"
    assert [each.place for each in passages_of(text, "headings")] == ['under "Rent"', 'under "Pets"']
    assert [each.place for each in passages_of("# a comment\n" * 70, "lines")] == ["line 1", "line 59"]


@pytest.fixture
def embedder():
    return HashingEmbedder()


@pytest.fixture
async def index(tmp_path, embedder):
    yield (index := DocumentIndex(tmp_path / "documents.db", embedder))
    await index.close()


def document(name, text):
    return Document(Path("/", name), name, Entry("1"), list(passages_of(text, "headings")))


async def found(index, query, under=None):
    return [str(each.path)[1:] for each in await index.search(query, 3, lambda *_: True, under)]


async def embed_all(index):
    while await index.embed_next(50):
        pass


async def test_meaning_and_old_common_words_are_found_among_more_than_is_read(index, monkeypatch):
    monkeypatch.setattr(candidates, "MATCHES_READ", 20)
    monkeypatch.setattr(candidates, "SHORTLIST", 20)
    filler = [document(f"f/{n}", f"{('red', 'green', 'blue')[n % 3]} number{n}") for n in range(300)]
    await index.put([document("a", "car"), document("b", "red green"), *filler])
    assert (await found(index, "green and red"))[0] == "b"
    await embed_all(index)
    assert (await found(index, "automobile"))[0] == "a"
    assert all(each.startswith("f/") for each in await found(index, "automobile", [Path("/f")]))
    await index.put([document("a", "boat"), document("c", "car")])
    assert (await found(index, "automobile"))[0] == "c"


async def test_only_a_changed_passage_is_embedded_again_unless_the_model_changes(index, embedder):
    await index.put([document("a", "# Lease\nrent\n# Pets\nnone\n# Keys\ntwo")])
    await embed_all(index)
    embedder.documents.clear()
    await index.put([document("a", "# Lease\nrent\n# Pets\na cat\n# Keys\ntwo")])
    await embed_all(index)
    assert embedder.documents == ["a\nLease\n# Pets\na cat\n"]
    embedder.name, embedder.dimensions = "other", 100
    assert await found(index, "cat") == ["a"] and await index.counts() == (1, 3, 0)


async def test_a_vector_of_a_text_that_changed_meanwhile_is_dropped(index, embedder):
    await index.put([document("a", "car")])

    async def change():
        await index.remove(["/a"])
        await index.put([document("b", "boat")])

    embedder.before_documents = change
    await index.embed_next(5)
    assert await index.counts() == (1, 1, 1)


@pytest.mark.parametrize(
    ("text", "query"), [("Kündigung", "kundigung"), ("मेरा किराया", "किराया"), ("租金是三千", "租金")]
)
async def test_words_are_found_in_any_script_without_the_embedder(index, embedder, text, query):
    embedder.down = True
    await index.put([document("a", text), document("b", "other")])
    assert await found(index, f'{query} " NEAR( * OR') == ["a"]


async def test_a_damaged_index_is_begun_anew(index, tmp_path):
    (tmp_path / "documents.db").write_bytes(b"junk" * 2000)
    await index.put([document("a", "car")])
    assert await found(index, "car") == ["a"]
