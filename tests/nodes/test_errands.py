"""Reading loosely worded errands, and leaving alone what only sounds like one."""

import pytest
from nodes.errands.browsing import SITE
from nodes.errands.dictation import letter_in
from nodes.errands.goals import goals_of, value_for
from nodes.routine_commands import routine_command
from nodes.routing.errands import errand_in

from guards.errors import NotFound
from persona.agents import load_agents
from tools.toolbox import built_in_tools


@pytest.mark.parametrize(
    ("said", "agent"),
    [
        ("my dishwasher flashes E27, can you look up what that means", "research"),
        ("Is lanternwort safe for cats? Source please.", "research"),
        ("When does the Oban pool open?", "research"),
        ("Reply to Priya and tell her yes", "communication"),
        ("what've I got on tomorrow", "communication"),
        ("I still miss Sarah since the divorce", None),
        ("I'm scared Tom will find out about it", None),
        ("Did Shakespeare write Hamlet?", None),
        ("how do I get back to sleep", None),
        ("what does git@github.com mean", None),
    ],
)
def test_an_errand_amid_talk(home, said, agent):
    agents = {
        name: each.model_copy(update={"lacks": ""}) for name, each in load_agents(home.agents, built_in_tools()).items()
    }
    assert (errand_in(said, "receptionist", agents) or [None])[0] == agent


@pytest.mark.parametrize(
    ("said", "to", "sends", "words"),
    [
        ("Email Sam's wife that I'm late", "", True, "I'm late"),
        ("Email a@x.test, not b@x.test, that I'm late", "", True, "I'm late"),
        ("Email Sam and b@x.test that I'm late", "b@x.test, Sam", True, "I'm late"),
        ("Sam says Priya needs it. Email her that it is ready", "", True, "It is ready"),
        ("Email Sam that the subject is closed, thanks", "Sam", True, "The subject is closed, thanks"),
        (
            "Email Sam that it is done. The draft is on your desk.",
            "Sam",
            True,
            "It is done. The draft is on your desk.",
        ),
        ("Email Sam that I'm late but don't send it yet", "Sam", False, "I'm late"),
    ],
)
def test_a_letter_goes_only_to_whom_it_is_plainly_for(said, to, sends, words):
    letter = letter_in(said)
    assert (letter.to, letter.sends, letter.words) == (to, sends, words)


@pytest.mark.parametrize(
    "said",
    [
        "Add the kettle to my cart, I'll pay later",
        "Add the kettle to my cart but no checkout",
        "Check out the price of the kettle",
        "check the status of order 123",
        "Find the contact phone number",
    ],
)
def test_nothing_is_bought_or_sent_that_was_not_asked_for(said):
    assert not {each.text for each in goals_of(said)} & {"check out", "submit"}


@pytest.mark.parametrize(
    "said", ["Buy the kettle if it is under $20", "Remove the mug from my cart", "cancel order 123"]
)
def test_what_a_small_model_cannot_judge_is_not_begun(said):
    with pytest.raises(NotFound):
        goals_of(said)


def test_names_sites_and_times_are_found_where_they_stand():
    assert value_for("Name", "Buy it for Ada Marsh, 4 Larch Avenue, in time for Christmas please") == "Ada Marsh"
    assert SITE.search("a mug from www.shop.co.uk today")[0] == "www.shop.co.uk"
    assert routine_command("Remind me every day to take pills at 9pm")[1]["schedule"] == "every day at 9pm"
