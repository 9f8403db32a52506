import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodes import claims
from nodes.assistant.commands import find_command

CLAIMS = [
    "I've deleted the file.",
    "I have just sent the email, Sir.",
    "Your timer is set for ten minutes.",
    "The volume has been lowered.",
    "Sir, I have combined the three days into trip.txt.",
    "Done!",
    "No problem, I've **deleted** a.txt.",
    "Added milk to list.txt.",
    "I'll remind you at five.",
    "Maine message bhej diya hai.",
]
INNOCENT = [
    "I can't delete files.",
    "Nothing has been deleted.",
    "I have checked the list.",
    "Once the file has been saved, close it.",
    "To remove it, run `rm old.log`.",
    "```\n# I deleted the cache\n```",
]


@pytest.mark.parametrize("sentence", CLAIMS)
def test_a_claim_is_found_where_its_sentence_starts(sentence):
    assert claims.Record().first_claim(f"Certainly. {sentence}") == len("Certainly. ")


@pytest.mark.parametrize("sentence", INNOCENT)
def test_advice_and_denials_are_not_claims(sentence):
    assert claims.Record().first_claim(sentence) is None


@given(st.lists(st.sampled_from(CLAIMS + INNOCENT), max_size=5))
def test_what_is_released_only_grows_and_never_holds_a_claim(sentences):
    text, released = "\n".join(sentences), ""
    for end in range(len(text) + 1):
        now = claims.Record().releasable(text[:end])
        assert now.startswith(released)
        assert not any(claim[:-1] in now for claim in CLAIMS)
        released = now


@pytest.mark.parametrize(
    "text",
    [
        "what time is my meeting",
        "what is the status of my order",
        "what date is Easter",
        "don't go online",
        "sometimes",
    ],
)
def test_a_command_must_be_the_whole_request(text):
    assert find_command(text) is None


async def test_a_claim_about_the_owners_things_is_corrected_though_no_file_is_named(app, ollama):
    ollama.say("I have removed butter from your list.", "So your meeting has been moved.")
    assert "no action was taken" in (await app.chat("no more butter for my list", agent="receptionist"))["response"]
    assert (await app.chat("my meeting slipped", agent="receptionist"))["response"] == "So your meeting has been moved."
