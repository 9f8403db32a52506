"""How the backbone is asked to learn facts. The three questions share one prefix, for the prompt cache's sake."""

import json
from collections.abc import Sequence

INSTRUCTIONS = """\
Answer in JSON. There are three kinds of question.

Message: first say whether it is real life, or all irony, fiction or game, or wishing. If it is real life, say what \
it reveals of who the owner is: their home, work, health, tastes, habits, things, family and friends. It is often said \
in passing, or taken for granted. Look behind the request and behind today's event, for how things stand. Say whom \
each is about, give its relation and object, and say how long it matters. A change in their life matters from now on. \
What they ask for or feel today matters today only. Known and Before only help you to understand the message.

State: quote the words of the message that show it. Then state it in a short sentence that stands alone, in the \
owner's voice and the message's language, with the names and details that the message gives. Say how things are, and \
not what happened. Give its area ({areas}). Give its date in English if one is said.

Can both be true: say whether one person could truthfully say both sentences on the same day (possible), or the second \
contradicts the first (contradiction). Or else they say the same, or you are unsure."""


def message(text: str, known: Sequence[str] = (), before: str = "") -> str:
    lines = [*(f"Known: {each}" for each in known), *[f"Before: {before}"] * bool(before)]
    return "\n".join([*lines, f"Message: {text}"])


def state(asked: str, link: str) -> str:
    return f"{asked}\nState: {link}"


def pair(earlier: str, later: str) -> str:
    """Asked whether the earlier has ended, a small model ends one allergy for another."""
    return f'Can both be true at once? "{earlier}. {later}."'


def _json(**fields: object) -> str:
    return json.dumps(fields, ensure_ascii=False)


def _kind(kind: str, **more: object) -> str:
    return _json(**{"is": kind}, **more)


def _reveals(*links: str) -> str:
    def entry(subject: str, relation: str, value: str, matters: str) -> dict[str, str]:
        is_named = subject not in ("owner", "stranger")
        about = {"about": "someone close", "name": subject} if is_named else {"about": subject}
        return about | {"relation": relation, "object": value, "matters": matters}

    return _kind("real life", reveals=[entry(*each.split("|")) for each in links])


def _wording(quote: str, fact: str, area: str, date: str | None = None) -> str:
    return _json(quote=quote, fact=fact, area=area, date=date)


# Model-written, about nobody.
_UNCLE = message("My uncle Piet and I are off to the market, he keeps bees. what should I bring?")
_NURSE = message("Depuis mars je suis infirmière, et ma Clio tombe en panne avant chaque garde")
_FOUNDRY = message("the foreman at Tata says my first night shift went well! how do I sleep by day?")
_PLAYLISTS = message("need to move my playlists, how? dropped Spotify, Tidal it is")
_RECITAL = message("make that mail shorter pls. my recital is on 3 May so I can't come")
EXAMPLES = {
    message("how do I descale a kettle?"): _reveals("owner|asks about|kettle|today only"),
    _UNCLE: _reveals("owner|uncle|Piet|from now on", "Piet|keeps|bees|from now on"),
    state(_UNCLE, "Piet keeps bees"): _wording("he keeps bees", "My uncle Piet keeps bees", "hobbies"),
    message("sure, and I'm the king of Spain"): _kind("irony"),
    _NURSE: _reveals("owner|works as|infirmière|from now on", "owner|drives|Clio|from now on"),
    state(_NURSE, "owner works as infirmière"): _wording(
        "je suis infirmière", "Je suis infirmière", "work", date="March"
    ),
    state(_NURSE, "owner drives Clio"): _wording("ma Clio", "J'ai une Clio", "belongings"),
    message("if only I had a yacht, I'd sail off tomorrow"): _kind("wishing"),
    _FOUNDRY: _reveals("owner|works at|Tata|from now on"),
    state(_FOUNDRY, "owner works at Tata"): _wording("my first night shift", "I work at Tata", "work"),
    message("for my story: I'm a lighthouse keeper with one eye"): _kind("fiction or game"),
    message("Did you see that the mayor has resigned? tell the hall that I'm running late"): _reveals(
        "stranger|has|resigned|today only", "owner|is|late|today only"
    ),
    _PLAYLISTS: _reveals("owner|no longer uses|Spotify|from now on", "owner|uses|Tidal|from now on"),
    state(_PLAYLISTS, "owner no longer uses Spotify"): _wording(
        "dropped Spotify", "I no longer use Spotify", "software"
    ),
    message("我的膝盖有关节炎，今天又下雪了，在家做什么运动好？"): _reveals("owner|has|关节炎|from now on"),
    _RECITAL: _reveals("owner|has|recital on 3 May|for months"),
    state(_RECITAL, "owner has recital on 3 May"): _wording(
        "my recital is on 3 May", "My recital is on 3 May", "plans", date="3 May"
    ),
    pair("My salary is paid into ING", "My salary is paid into Bunq"): _json(both="contradiction"),
    pair("I play the oboe", "I play the drums"): _json(both="possible"),
    pair("I keep hens", "I have some hens"): _json(both="same"),
    pair("I sing in the Bach choir", "My choir is a gospel choir"): _json(both="unsure"),
    pair("I am saving up for a piano", "I have my piano tuned every spring"): _json(both="contradiction"),
    pair("I teach at Elm School", "I give a talk at Oak College in May"): _json(both="possible"),
}
