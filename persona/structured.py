"""What a weak model is told when it calls tools under a schema. The examples are model-written."""

import json
from collections.abc import Sequence
from typing import Any

Call = tuple[str, dict[str, Any]]
QUESTION, CHANGE, REMINDER, NOTHING = KINDS = ("question", "change", "reminder", "nothing")
ASK_KIND = 'What kind of message is this? "{request}"'
SAID = "Owner: {request}"
RESULT = "Result of {tool}:\n{result}"
MORE_TOOLS = "More tools:"
REPLY, NO_CHANGE = "reply", "no_change"
INSTRUCTIONS = """\
Answer in JSON: a short note, then either "calls" to use tools or words for the owner. Words do nothing: only calls do.
Never guess what a file holds. Copy paths exactly. Touch only the files that are meant.
A message is one of four kinds:
- question: they want to know or see something.
- change: they want something written, edited, fixed, moved, deleted, sent or done, even by a hint or on a condition.
- reminder: they want a reminder, timer or alarm.
- nothing: small talk, a request that they took back or put off, or what someone else wants.

Tools:"""
FIRST_STEP = {
    QUESTION: "[Answer from what is shown. If the answer is in a file that is not shown, read it first.]",
    CHANGE: "[Make the calls that do this. Say no_change only if the owner doesn't want it, or a condition fails.]",
}


def step(note: str, reply: str | None = None, calls: Sequence[Call] = (), field: str = REPLY) -> str:
    made = [{"name": name, "arguments": arguments} for name, arguments in calls]
    return json.dumps({"note": note} | ({"calls": made} if made else {field: reply}), ensure_ascii=False)


def _said(request: str, files: dict[str, str]) -> str:
    shown = [f'{name}:\n"""\n{text}\n"""' for name, text in files.items()]
    return "\n\n".join([*shown, SAID.format(request=request)])


_BAND = {"band/gear.txt": "amp: lent to Noor\nspare strings\ncapo"}
_GIGS = {"band/gigs.csv": "A table of 9 rows.\ntown: 'Leeds', 'York'\nfee: 80, 120, …"}
_FOLDER = "The owner's files:\nband/demos/one.wav\nband/van.txt\nnew/take2.wav\n\n"
STEP_EXAMPLES = [
    (_said("who's got my amp?", _BAND), step("It is lent to Noor.", "Noor has it.")),
    (
        _said("we'll want a tuner along too", _BAND),
        step("Add a line.", calls=[("append_file", {"path": "band/gear.txt", "content": "tuner"})]),
    ),
    (
        _said("Piet has the amp now", _BAND),
        step("Correct a line.", calls=[("edit_file", {"path": "band/gear.txt", "old": "to Noor", "new": "to Piet"})]),
    ),
    (
        _said("if there's a drum on the gear list, drop it", _BAND),
        step("It has no drum, so the condition fails.", "There is no drum on it, so I left it.", field=NO_CHANGE),
    ),
    (
        _said("drop the capo if the amp is still out", _BAND),
        step(
            "The amp is lent, so the condition holds. Remove a line.",
            calls=[("edit_file", {"path": "band/gear.txt", "old": "capo", "new": ""})],
        ),
    ),
    (
        _said("what did we make in Leeds?", _GIGS),
        step(
            "Sum the table.",
            calls=[("query_table", {"path": "band/gigs.csv", "query": "SELECT sum(fee) FROM t WHERE town='Leeds'"})],
        ),
    ),
    (RESULT.format(tool="query_table", result="sum(fee)\n175"), step("The sum is 175.", "175 in all.")),
    (
        _FOLDER + _said("the new take belongs with the demos", {}),
        step("Move a file.", calls=[("move_file", {"source": "new/take2.wav", "destination": "band/demos/"})]),
    ),
    (
        _said("wann muss der Bus zum TÜV?", {}),
        step("The van's file is not shown.", calls=[("read_file", {"path": "band/van.txt"})]),
    ),
    (RESULT.format(tool="read_file", result="MOT due 3 May"), step("It is 3 May.", "Am 3. Mai.")),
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
