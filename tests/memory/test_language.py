from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.language.changes import Bearing, bearing, is_plainly_a_switch
from memory.language.reading import claim_of
from memory.language.statements import Statement, parts_of, statements_in
from memory.language.worth import is_worth_keeping
from memory.words import words_of

NOW = datetime(2027, 3, 15, 9, 30, tzinfo=UTC)
PIECES = (
    "I|my|and|,|.|?|she|Ana|Ana's|is|live in|moved|from|to|not|no longer|if|"
    "\"|'|\n|:|sister|use|for|Friday|7|मैं|remember"
)
TALK = st.lists(st.sampled_from(PIECES.split("|")) | st.text(max_size=4), max_size=25).map(" ".join)


def claim(text):
    return claim_of(Statement(text, text), NOW, "told")


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("I live in Pune and work at Infosys.", ["I live in Pune", "I work at Infosys"]),
        ("I live with my wife and my two kids", ["I live with my wife and my two kids"]),
        ("My flight to Rome is on 3 May", ["My flight to Rome is on 3 May"]),
        ("btw i'm vegan, what should I cook?", ["I'm vegan"]),
        ("Any gift ideas for my son Max? He is six.", ["My son is Max", "My son Max is six"]),
        ("Lactose intolerant here. What replaces cream?", ["I am lactose intolerant"]),
        ("I grew up in Goa, so skip the basics", ["I grew up in Goa"]),
        ("Homework question: I have 5 sisters.", []),
        ("We got a beagle. His name is Biscuit", ["We got a beagle", "My beagle is called Biscuit"]),
        ("moved to Oslo", ["I moved to Oslo"]),
        ("Do I live in Pune?", []),
        ("I live in Pune?", []),
        ("If I lived in Paris, I'd walk everywhere", []),
        ("Suppose I work at NASA. I am an astronaut.", []),
        ("Proofread this: I am the CEO of Acme.", []),
        ('She wrote "I have three kids and a boat".', []),
        ("Look:\n> I live in Rome\n```\nI use Perl\n```", []),
        ("Can you improve this bio? I live in Berlin.", []),
        ("Here is what Tom sent me\nI live in Berlin", []),
        ("Remember I'm vegan. What can I cook this evening?", ["I'm vegan"]),
        ("I live on Mars, just kidding", []),
        ("I live in Rome. " * 200, []),
    ],
)
def test_statements(said, expected):
    assert [each.text for each in statements_in(said)] == expected


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("I am allergic to nuts", True),
        ("I use 1Password as my password manager", True),
        ("My secretary is Ana", None),
        ("My password's hunter2", False),
        ("My bank PIN code is 4821", False),
        ("I am a nurse", None),
        ("I am tired today", False),
        ("I love it", False),
        ("Paris is the capital of France", False),
        ("My PIN is 4821", False),
        ("My card number is 4111 1111 1111 1111", False),
        ("My API key is sk-abcdefghijklmnop1234", False),
        ("My door code is 7731", False),
    ],
)
def test_worth(text, verdict):
    assert is_worth_keeping(text) is verdict


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("I live in Pune", "I'm living in Pune", Bearing.REPEATS),
        ("I live in Pune", "We just moved to Oslo", Bearing.REPLACES),
        ("I live in Pune", "I used to live in Goa", Bearing.NONE),
        ("I live in Pune", "My brother lives in Goa", Bearing.NONE),
        ("Main Delhi mein rehta hoon", "Ab main Mumbai mein rehta hoon", Bearing.REPLACES),
        ("My sister is called Ana", "My sister is called Maya", Bearing.NONE),
        ("My manager is Raj", "Helen is my new manager", Bearing.REPLACES),
        ("My girlfriend is Sara", "Sara and I broke up", Bearing.REPLACES),
        ("My rent is 1,200 euros", "My rent is 1,450 euros", Bearing.REPLACES),
        ("My blood type is A+", "My blood type is A-", Bearing.REPLACES),
        ("I prefer tea to coffee", "I prefer coffee to tea", Bearing.REPLACES),
        ("I work at Acme as a tester", "I work at Acme as a manager", Bearing.REPLACES),
        ("I work at Acme as a tester", "I work at Acme", Bearing.REPEATS),
        ("I take vitamin D", "I take vitamin A", Bearing.NONE),
        ("I use C++", "I use C#", Bearing.NONE),
        ("I live in Pune", "I live in a flat", Bearing.NONE),
        ("I work at Acme", "I work at night", Bearing.NONE),
        ("My sister lives in Pune", "My sister lives in Oslo", Bearing.NONE),
        ("I like sushi", "I don't like sushi", Bearing.REPLACES),
        ("I quit coffee", "I drink coffee again", Bearing.REPLACES),
        ("I work at Google", "I work at a soup kitchen on Sundays", Bearing.NONE),
        ("I run 5 km every day", "I run 8 km every day", Bearing.REPLACES),
        ("I use Redux", "I use Zustand now", Bearing.MAY_REPLACE),
        ("I take aspirin", "My doctor swapped my tablets for warfarin", Bearing.MAY_REPLACE),
        ("I live in Pune", "My parents moved to Goa", Bearing.NONE),
        ("My favourite film is Up", "Heat is now my favourite film", Bearing.REPLACES),
    ],
)
def test_bearing(old, new, expected):
    assert bearing(claim(new), claim(old)) is expected


def test_a_switch_ends_a_rival_and_no_other_tool():
    switch = claim("I switched to Zustand")
    verdicts = [is_plainly_a_switch(switch, claim(f"I use {name}"), 0, alone=True) for name in ("Redux", "Vim")]
    assert verdicts == [True, False]


@given(TALK)
def test_a_statement_always_quotes_what_was_said(said):
    for statement in statements_in(said) + parts_of(said):
        assert " ".join(words_of(statement.quote)) in " ".join(words_of(said))
        is_worth_keeping(statement.text)


@given(TALK)
def test_a_claim_never_replaces_itself(said):
    for statement in statements_in(said):
        made = claim_of(statement, NOW, "distilled")
        assert bearing(made, made) is Bearing.REPEATS
