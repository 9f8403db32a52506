"""What a weak model is told when it calls tools under a schema. The examples are model-written."""

import json
from typing import Any

QUESTION, CHANGE, REMINDER, NOTHING = KINDS = ("question", "change", "reminder", "nothing")
ASK_KIND = 'What kind of message is this? "{request}"'
SAID = "Owner: {request}"
RESULT = "Result of {tool}:\n{result}"
MORE_TOOLS = "More tools:"
INSTRUCTIONS = """\
Answer in JSON: a short note on what is needed, then either "calls" to use tools or a "reply" to the owner.
A reply does nothing: only calls do. Never guess what a file holds. Copy paths exactly. Touch only the files that are meant.
A message is one of four kinds:
- question: they want to know or see something.
- change: they want something written, edited, fixed, moved, deleted, sent or done, even by a hint or on a condition.
- reminder: they want a reminder, timer or alarm.
- nothing: small talk, a request that they took back or put off, or what someone else wants.

Tools:"""


def step(note: str, reply: str | None = None, calls: list[tuple[str, dict[str, Any]]] | None = None) -> str:
    made = [{"name": name, "arguments": arguments} for name, arguments in calls or ()]
    body = {"note": note} | ({"calls": made} if made else {"reply": reply})
    return json.dumps(body, ensure_ascii=False, separators=(",", ":"))


def _said(request: str, files: dict[str, str]) -> str:
    shown = [f'{name}:\n"""\n{text}\n"""' for name, text in files.items()]
    return "\n\n".join([*shown, SAID.format(request=request)])


_BAND = {"band/gear.txt": "amp: lent to Noor\nspare strings\ncapo"}
STEP_EXAMPLES = [
    (_said("who's got my amp?", _BAND), step("band/gear.txt says it is lent to Noor.", "Noor has it.")),
    (
        _said("we'll want a tuner along too", _BAND),
        step("Add a line to band/gear.txt.", calls=[("append_file", {"path": "band/gear.txt", "content": "tuner"})]),
    ),
    (
        _said("Piet has the amp now", _BAND),
        step(
            "Correct one line of band/gear.txt.",
            calls=[("edit_file", {"path": "band/gear.txt", "old": "lent to Noor", "new": "lent to Piet"})],
        ),
    ),
    (
        _said("if there's a drum on the gear list, drop it", _BAND),
        step("band/gear.txt has no drum, so the condition is false.", "There is no drum on it, so I left it."),
    ),
    (
        _said("what did the Leeds gigs bring in?", {"band/gigs.csv": "town,fee\nLeeds,80\nYork,120\nLeeds,95"}),
        step(
            "A sum over band/gigs.csv.",
            calls=[("query_table", {"path": "band/gigs.csv", "query": "SELECT sum(fee) FROM t WHERE town='Leeds'"})],
        ),
    ),
    (RESULT.format(tool="query_table", result="sum(fee)\n175"), step("The sum is 175.", "175 in all.")),
    (
        "The owner's files:\nband/demos/one.wav\nnew/take2.wav\nnew/map.pdf\n\n"
        "Owner: the new take belongs with the demos",
        step(
            "new/take2.wav goes to band/demos/.",
            calls=[("move_file", {"source": "new/take2.wav", "destination": "band/demos/"})],
        ),
    ),
]
KIND_EXAMPLES = {
    "how much did the van cost us last year": QUESTION,
    "the rehearsal's at 7 now, not 6": CHANGE,
    "scrap the setlist. hm, no, keep it": NOTHING,
    "show me the rider": QUESTION,
    "lose the capo from the list if it's still there": CHANGE,
    "Noor says we ought to get rid of the old demos": NOTHING,
    "give me a shout at 4 to load the van": REMINDER,
    "mets les affiches dans le dossier promo": CHANGE,
    "one of these days we should rename those tracks": NOTHING,
    "did I ever write down the venue's address?": QUESTION,
}
