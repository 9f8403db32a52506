import asyncio
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guards.errors import ModelError
from guards.files import read_toml
from nodes.routing import vectors
from nodes.routing.classifier import Classifier
from nodes.routing.vectors import BATCH_SIZE, VectorCache
from nodes.routing.words import tokenise
from persona.agents import BUILT_IN, SHARED, Agent
from persona.examples import FOLLOW_UP, load_examples
from persona.responses import ResponseType

AGENTS = {name: Agent(name=name, **fields) for name, fields in read_toml(BUILT_IN).items() if name != SHARED}
CLEAR_REQUESTS = {
    "who painted the Mona Lisa?": "receptionist",
    "remind me to email Sam": "receptionist",
    "what did we decide about the lease?": "receptionist",
    "read notes.txt": "file_manager",
    "what's in my downloads folder": "file_manager",
    "lösche die alte Datei": "file_manager",
    "turn the volume down": "system_control",
    "आवाज कम करो": "system_control",
    "fix the failing test in my project": "code_specialist",
    "what does this error mean?": "screen_vision_deep",
    "text Mum that I'm late": "communication",
    "Ravi ko message karo ki baarish ho rahi hai": "communication",
    "दिल्ली में मौसम कैसा है": "research",
    "order toothpaste from Amazon": "browser_shopping",
    "plan a trip to Peru": "orchestrator",
}


class WordEmbedder:
    """Counts words into buckets, so texts that share words are close."""

    def __init__(self, name="words", size=256):
        self.name, self.size, self.embedded, self.up = name, size, [], True

    async def identity(self):
        if not self.up:
            raise ModelError("down")
        return self.name

    async def embed(self, texts):
        await self.identity()
        await asyncio.sleep(0)
        self.embedded += texts
        return np.stack([self.vector(text) for text in texts])

    def vector(self, text):
        buckets = [zlib.crc32(word.encode()) % self.size for word in ["", *text.lower().split()]]
        counts = np.bincount(buckets, minlength=self.size)
        return (counts / np.linalg.norm(counts)).astype(np.float32)


def without_embedder(folder, agents=AGENTS):
    embedder = WordEmbedder()
    embedder.up = False
    return Classifier(agents, embedder, folder / "vectors")


@pytest.fixture(scope="module")
def words_only(tmp_path_factory):
    return without_embedder(tmp_path_factory.mktemp("routing"))


@pytest.mark.parametrize(("text", "agent"), CLEAR_REQUESTS.items())
async def test_words_alone_route_clear_requests(words_only, text, agent):
    guess = await words_only.classify(text)
    assert (guess.agent, guess.follows_up) == (agent, False)


async def test_it_is_sure_only_of_what_is_like_its_examples(words_only):
    assert (await words_only.classify("what's in my downloads folder")).sure
    assert not (await words_only.classify("zxqv")).sure


@pytest.mark.parametrize("text", ["and the fourth one?", "what about Delhi?", "make it shorter", "und der dritte?"])
async def test_a_continuation_follows_up_and_still_names_an_agent(words_only, text):
    guess = await words_only.classify(text)
    assert guess.follows_up
    assert guess.agent in AGENTS


@pytest.mark.parametrize("text", ["and what's the weather in Oslo?", "why do cats purr?", "now open Spotify"])
async def test_a_whole_request_does_not_follow_up(words_only, text):
    assert not (await words_only.classify(text)).follows_up


@pytest.mark.parametrize(
    ("text", "lowest", "highest"),
    [
        ("volume down", 1, 4),
        ("read notes.txt", 1, 4),
        ("weather in Oslo", 1, 4),
        ("explain in detail why the sky is blue", 1, 4),
        ("research heat pumps in depth", 5, 8),
        ("plan a trip to Peru", 5, 8),
        ("write a function to add two numbers", 7, 8),
        ("copy the invoices and then delete the originals", 1, 8),
        ("email Sam and Jo about the weather", 1, 8),
        ("research standing desks, save a summary to desks.md, then email it to Jo", 9, 9),
    ],
)
async def test_the_score_follows_the_effort(words_only, text, lowest, highest):
    assert lowest <= (await words_only.classify(text)).complexity_score <= highest


@pytest.mark.parametrize(
    ("text", "form"),
    {
        "what is the capital of Peru": "simple_fact",
        "name five rivers": "list",
        "should I learn French or German": "opinion",
        "compare cats and dogs": "comparison",
        "write a function to fix spelling": "code_writing",
        "explain this Python code": "code_explaining",
        "why does my code crash": "debugging",
        "delete old.log": "task_confirmation",
        "remind me to feed the fish at six": "task_confirmation",
        "which reminders do I have": "list",
        "cancel the meeting with Jo": "task_confirmation",
        "when is my meeting with Jo": "simple_fact",
        "latest news on Mars": "research_summary",
        "plan my move": "plan",
        "good morning!": "casual_chat",
        "how much battery do I have": "system_status",
    }.items(),
)
async def test_each_response_type_is_reached(words_only, text, form):
    assert (await words_only.classify(text)).response_type == form


def test_rating_needs_no_preparation(tmp_path):
    assert without_embedder(tmp_path).rate("code_specialist") == (7, ResponseType.CODE_WRITING)


async def test_the_owners_examples_win_for_requests_like_them_and_no_others(tmp_path):
    examples = ("remind me to water the tomatoes", "when should I prune the roses")
    agents = AGENTS | {"gardener": Agent(name="gardener", description="Plants", brief="Grow.", examples=examples)}
    for classifier in without_embedder(tmp_path, agents), Classifier(agents, WordEmbedder(), tmp_path / "v"):
        for text in *examples, "remind me to water the roses", "how do I prune roses":
            assert (await classifier.classify(text)).agent == "gardener"
        for text, agent in CLEAR_REQUESTS.items():
            assert (await classifier.classify(text)).agent == agent


async def test_the_owners_example_is_not_taken_for_a_follow_up(tmp_path):
    agents = AGENTS | {"research": AGENTS["research"].model_copy(update={"examples": ("and the markets?",)})}
    guess = await without_embedder(tmp_path, agents).classify("and the markets?")
    assert (guess.agent, guess.sure, guess.follows_up) == ("research", True, False)


async def test_an_agent_that_is_not_routed_is_never_offered(tmp_path):
    agents = AGENTS | {"file_manager": AGENTS["file_manager"].model_copy(update={"routed": False})}
    guess = await without_embedder(tmp_path, agents).classify("delete old.log")
    assert guess.agent == "receptionist"
    assert "file_manager" not in guess.candidates


@pytest.mark.parametrize(
    "junk",
    [
        lambda _: np.full(16, 0.25),
        lambda _: np.zeros(16),
        lambda _: np.full(16, np.nan),
        lambda text: np.random.default_rng(zlib.crc32(text.encode())).uniform(-0.2, 0.2, 64),
    ],
    ids=["constant", "zero", "nan", "noise"],
)
async def test_junk_vectors_do_not_override_words(tmp_path, junk):
    embedder = WordEmbedder()
    embedder.vector = junk
    classifier = Classifier(AGENTS, embedder, tmp_path / "vectors")
    assert {text: (await classifier.classify(text)).agent for text in CLEAR_REQUESTS} == CLEAR_REQUESTS


async def test_it_follows_an_embedder_that_stops_returns_and_changes(tmp_path):
    embedder = WordEmbedder()
    classifier = Classifier(AGENTS, embedder, tmp_path / "vectors")
    embedder.up = False
    with pytest.raises(ModelError):
        await classifier.prepare()
    for embedder.up in False, True, False, True:
        assert (await classifier.classify("weather email folder")).words_only is not embedder.up
    embedder.size = 128
    assert [(await classifier.classify("weather email folder")).words_only for _ in range(2)] == [True, False]


async def test_cancelled_and_concurrent_preparation_embeds_each_example_once(tmp_path):
    embedder = WordEmbedder()
    classifier = Classifier(AGENTS, embedder, tmp_path / "vectors")
    first = asyncio.create_task(classifier.prepare())
    while len(embedder.embedded) < 2 * BATCH_SIZE:
        await asyncio.sleep(0)
    first.cancel()
    await asyncio.gather(classifier.prepare(), classifier.prepare())
    assert sorted(embedder.embedded) == sorted(example.text for example in load_examples(AGENTS))


async def embedded_on_start(file, texts, identity="words"):
    embedder = WordEmbedder()
    found = await VectorCache(embedder, file).vectors(texts, identity)
    assert np.array_equal(found, [embedder.vector(text) for text in texts])
    return embedder.embedded


async def test_the_cache_is_keyed_by_text_embedder_and_format(tmp_path, monkeypatch):
    file = tmp_path / "cache" / "vectors"
    assert await embedded_on_start(file, ["a", "b"]) == ["a", "b"]
    assert await embedded_on_start(file, ["b", "c"]) == ["c"]
    assert await embedded_on_start(file, ["b"], "another") == ["b"]
    monkeypatch.setattr(vectors, "FORMAT_VERSION", 0)
    assert await embedded_on_start(file, ["b"], "another") == ["b"]


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda _: b"\xff\n\xfe", lambda data: data[:-9], lambda data: data.replace(b"AA", b"AB")],
)
async def test_a_damaged_cache_is_rebuilt(tmp_path, damage):
    file = tmp_path / "vectors"
    await embedded_on_start(file, ["a"])
    file.write_bytes(damage(file.read_bytes()))
    assert await embedded_on_start(file, ["a"]) == ["a"]
    assert await embedded_on_start(file, ["a"]) == []


async def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    assert await embedded_on_start(tmp_path, ["a"]) == ["a"]


@pytest.mark.parametrize("unit", ["a", " ", "and ", "first then ", "/a.", "a-", "क", "\ufdfa", "\ud800", "please "])
async def test_only_the_ends_of_a_huge_input_are_read(words_only, unit):
    ends = unit * 1000
    buried = f"x{ends} send an email to Sam ```python {ends}x"
    assert await words_only.classify(buried) == await words_only.classify(f"x{ends * (100_000 // len(ends))}x")


@settings(max_examples=100, derandomize=True, deadline=None)
@given(text=st.text() | st.lists(st.sampled_from(" ".join(CLEAR_REQUESTS).split())).map(" ".join))
def test_any_text_gets_a_valid_guess(words_only, text):
    guess = asyncio.run(words_only.classify(text))
    assert guess.candidates[0] == guess.agent
    assert 2 <= len(set(guess.candidates)) <= 3
    assert all(AGENTS[name].routed for name in guess.candidates)
    assert (7 if guess.agent == "code_specialist" else 1) <= guess.complexity_score <= 10


def test_every_routed_agent_has_built_in_examples_under_a_heading():
    examples = load_examples(AGENTS)
    assert {example.topic.agent for example in examples} == {
        FOLLOW_UP,
        *(name for name in AGENTS if AGENTS[name].routed),
    }
    assert all(example.topic.response_type for example in examples)
    assert not [example.text for example in examples if example.text.startswith("[")]  # A mistyped heading.


def test_a_devanagari_word_is_not_split_at_its_vowel_signs():
    assert tokenise("किताब खोलो।") == ["किताब", "खोलो"]


def test_the_nukta_is_optional():
    assert tokenise("फ\u093cाइल \u095eाइल") == ["फाइल", "फाइल"]
