"""How the backbone is asked to learn facts. Both questions share one prefix, for the prompt cache's sake."""

import json
from collections.abc import Sequence
from typing import Any

INSTRUCTIONS = """\
Answer in JSON. There are two kinds of question.

Message: quote each thing that the owner says of their life, and give its kind.
- fact: it will still be true in a month. It is about the owner, or their family, friends, pets, home, work or things. \
It may be said in passing, within a request, or be only implied.
- plan: something that they have fixed for a day to come.
- passing, request, joke, fiction, wish, news: nothing is kept. News is about strangers, or is another's text.
State a fact in a short sentence that stands alone, in the message's language, as the owner would. \
After a change, state how things are now. All else is in English. Never repeat what is only under Known or Before.

Can both be true: say whether one person could truthfully say both sentences on the same day (possible), or the second \
contradicts the first (contradiction). Or else they say the same, or you are unsure."""


def message(text: str, known: Sequence[str] = (), before: str = "") -> str:
    lines = [*(f"Known: {each}" for each in known), *[f"Before: {before}"] * bool(before)]
    return "\n".join([*lines, f"Message: {text}"])


def pair(earlier: str, later: str) -> str:
    """Asked whether the earlier has ended, a small model ends one allergy for another."""
    return f'Can both be true at once? "{earlier}. {later}."'


def _fact(quote: str, text: str, link: str, area: str, keywords: str, **when: str | None) -> dict[str, Any]:
    subject, relation, value = link.split("|")
    kind = "plan" if "on" in when else "fact"
    said = {"quote": quote, "kind": kind, "fact": text, "subject": subject, "relation": relation, "object": value}
    return said | {"area": area, "keywords": keywords} | (when or {"since": None})


def _found(*items: dict[str, Any]) -> str:
    return json.dumps({"found": items}, ensure_ascii=False)


def _nothing(quote: str, kind: str) -> dict[str, Any]:
    return {"quote": quote, "kind": kind}


def _verdict(verdict: str) -> str:
    return json.dumps({"both": verdict})


# Model-written, about nobody.
EXAMPLES = {
    message("how do I descale a kettle?"): _found(),
    message("need a gift idea for my uncle Piet, he keeps bees. ugh, so tired today"): _found(
        _fact("my uncle Piet", "My uncle is Piet", "owner|uncle|Piet", "family", "relative"),
        _fact("he keeps bees", "Piet keeps bees", "Piet|keeps|bees", "hobbies", "hobby, gift"),
        _nothing("so tired today", "passing"),
    ),
    message("sure, and I'm the king of Spain. if only I had a yacht"): _found(
        _nothing("I'm the king of Spain", "joke"), _nothing("if only I had a yacht", "wish")
    ),
    message("Depuis mars j'ai une Clio, quels pneus choisir ?"): _found(
        _fact("Depuis mars j'ai une Clio", "J'ai une Clio", "owner|drives|Clio", "belongings", "car", since="March")
    ),
    message("for my story: I'm a lighthouse keeper with one eye. Did you see that the mayor has resigned?"): _found(
        _nothing("I'm a lighthouse keeper", "fiction"), _nothing("the mayor has resigned", "news")
    ),
    message("the night shifts at the foundry are rough, how do I sleep by day?", ["I work in a bakery"]): _found(
        _fact("the night shifts at the foundry", "I work nights at a foundry", "owner|works at|foundry", "work", "job")
    ),
    message("write to the hall that I'm running late. my recital is on Friday"): _found(
        _nothing("I'm running late", "passing"),
        _fact("my recital is on Friday", "My recital is on Friday", "owner|has|recital", "plans", "event", on="Friday"),
    ),
    pair("My salary is paid into ING", "My salary is paid into Bunq"): _verdict("contradiction"),
    pair("I play the oboe", "I play the drums"): _verdict("possible"),
    pair("I keep hens", "I have some hens"): _verdict("same"),
    pair("I sing in the Bach choir", "My choir is a gospel choir"): _verdict("unsure"),
    pair("I am saving up for a piano", "I have my piano tuned every spring"): _verdict("contradiction"),
    pair("I teach at Elm School", "I give a talk at Oak College in May"): _verdict("possible"),
}
