"""A weak model's way to do a job in mail or the calendar: it fills in a form from the message, and code makes the call.

Shown the tool itself, it gives every argument a value, whether or not the owner said one.
"""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import BaseMessage

from guards.models.messages import Part, human, part_of
from memory.words import stems, words_of
from nodes.agent.weak.narrowing import calls_in, results_in
from nodes.agent.weak.prompt import Ask, Function, Step, calling, object_of
from persona import structured
from tools.reminders import DAY_FORM

PERIOD = f"^((this|next|last) (week|month)|(next|last) [0-9]{{1,3}} days|{DAY_FORM[1:-2]})$"
LONGEST_NAME = 100
NAMES = ("sender", "words", "person", "guests")
NEEDED = ("pick", "new_title", "new_length")


async def form_step(function: Function, job: str, messages: Sequence[BaseMessage], ask: Ask) -> Step:
    """It has one try. After "nothing fits" it would only give the same again, or choose for the owner."""
    if results := results_in(messages):
        tried = calls_in(messages)[-1]["args"]
        if results[-1].status == "error" and "guests" in tried:
            return calling(function["name"], **_uninvited(**tried))
        return {structured.REPLY: results[-1].text} if results[-1].status == "error" else {}
    form = structured.DAY_JOBS[job][1]
    names = {label: name or label for label, _, name in (each.partition("=") for each in form.split())}
    fields = {label: _field(function, name) for label, name in names.items()}
    filled = await ask([human(structured.FILL_IN)], object_of(**fields)) if fields else {}
    said = "\n".join(each.text for each in messages if part_of(each) in (Part.HISTORY, Part.REQUEST))
    given = {name: value for label, name in names.items() if (value := filled.get(label))}
    given = {name: value for name, value in given.items() if _is_meant(name, str(value), said, job, "pick" in given)}
    if "pick" in given:
        given["pick"] = _picks(function).get(given["pick"], given["pick"])
    return calling(function["name"], **given) if filled or not fields else {}


def _uninvited(guests: str, title: str = "", **rest: Any) -> dict[str, Any]:
    """Lunch with someone whose address isn't known is still lunch."""
    return {"title": title if stems(guests) <= stems(title) else f"{title} ({guests})", **rest}


def _is_meant(name: str, value: str, said: str, job: str, is_a_search: bool) -> bool:
    """In place of null it writes a made-up date, "none", or a word of the question that it was asked."""
    if name == "period":  # A date in figures counts if its day of the month was said.
        words = {each.lstrip("0") for each in words_of(value.rpartition("-")[2])}
        return not words.isdisjoint(words_of(said)) or any(each in said for each in words if each.isdecimal())
    if name in NAMES or (name == "title" and is_a_search):
        return bool((stems(value) - stems(" ".join([job, *structured.PICKS]))) & stems(said))
    return value != "null"


def _field(function: Function, name: str) -> dict[str, Any]:
    parameters = function["parameters"]
    field: dict[str, Any] = {
        key: value for key, value in parameters["properties"][name].items() if key != "description"
    }
    if name == "pick":
        field["enum"] = list(_picks(function))
    elif name == "period":
        field["pattern"] = PERIOD
    elif name != "body" and not field.keys() & {"pattern", "enum"}:
        field["maxLength"] = LONGEST_NAME
    return field if name in (*parameters["required"], *NEEDED) else {"anyOf": [{"type": "null"}, field]}


def _picks(function: Function) -> dict[str, str]:
    offered = function["parameters"]["properties"]["pick"]["enum"]
    return {words: pick for words, pick in structured.PICKS.items() if pick in offered}
