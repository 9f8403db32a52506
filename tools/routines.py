"""Setting, listing and cancelling routines."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import Field

from guards import labels
from guards.dates.when import moment_in_words
from guards.errors import BadInput, NotFound, TooLarge
from guards.risk import Risk
from memory.schedules.routines import Routine
from memory.words import stem, words_of
from tools import recurrence
from tools.context import Context
from tools.tool import Plan, Result, tool
from tools.wording import listed

MOST_ROUTINES = 50
LONGEST_TEXT = 500

Schedule = Annotated[str, Field(description="every weekday at 8am, every 2 hours")]
Which = Annotated[str, Field(description="its number, words of its text, or all")]


@tool(Risk.SCHEDULE)
async def add_routine(context: Context, schedule: Schedule, request: str) -> Plan:
    """Carry out a request on a schedule. To only remind, use set_reminder."""
    routines, now = context.services.routines, context.services.now
    rule, meaning = recurrence.rule_for(schedule, now())
    if not (request := within_limit(request.strip())):
        raise BadInput("The request is empty. Give what is to be done each time.")
    marks = await labels_for_new(context)

    async def act() -> str:
        due = recurrence.next_time(rule, now())
        await routines.add(request, meaning, rule, marks, due)
        return f'Set for {meaning}: "{request}". It first runs at {moment_in_words(due, now())}.'

    # It will run as the owner's own words, so they must have written it or seen it.
    return Plan(f"Do this {meaning}: {request}", act, asks=not context.from_owner)


@tool(Risk.READ)
def list_routines(context: Context) -> Plan:
    """List the routines."""

    async def act() -> Result:
        every = await context.services.routines.all()
        return with_labels(listed([_line(each) for each in every]) or "You have no routines.", every)

    return Plan("List the routines", act)


@tool(Risk.SCHEDULE)
async def cancel_routine(context: Context, which: Which) -> Plan:
    """Cancel a routine."""
    routines = context.services.routines
    chosen = await routines_meant(context, which)
    described = listed([_line(each) for each in chosen])

    async def act() -> Result:
        for routine in chosen:
            await routines.remove(routine)
        return with_labels(f"Cancelled:\n{described}", chosen)

    return Plan(f"Cancel:\n{described}", act)


async def routines_meant(context: Context, which: str) -> list[Routine]:
    every = {str(each.id): each for each in await context.services.routines.all()}
    texts = {number: f"{each.request}, {each.schedule}" for number, each in every.items()}
    lines = {number: private_line(number, each) or _line(each) for number, each in every.items()}
    return [every[number] for number in choose(which, texts, lines, "routine")]


def choose(which: str, texts: Mapping[str, str], lines: Mapping[str, str], noun: str) -> list[str]:
    """The numbers that `which` picks. Both mappings are by number: the words to match, and what an error shows."""
    which = which.strip()
    if which.lower() == "all":
        chosen = list(texts)
    elif re.fullmatch(r"R?\d+(?:, ?R?\d+)*", which.upper()):
        numbers = list(dict.fromkeys(which.upper().replace(" ", "").split(",")))
        chosen = numbers if set(numbers) <= set(texts) else []
    else:
        exact = [number for number, text in texts.items() if text.casefold() == which.casefold()]
        chosen = exact or [number for number, text in texts.items() if _has_words(text, which)]
        if len(chosen) > 1:
            several = listed([lines[number] for number in chosen])
            raise BadInput(f"Several fit. Give the number of the one that is meant, or ask the owner:\n{several}")
    if not chosen:
        raise NotFound(
            f"No {noun} fits that. There are{':' if lines else ' none.'}\n{listed([*lines.values()])}".strip()
        )
    return chosen


def private_line(number: str, routine: object) -> str:
    """What an error shows in place of a private routine, since an error carries no labels."""
    return f"a private one, which the list shows (number {number})" * bool(
        isinstance(routine, Routine) and routine.labels
    )


def _has_words(text: str, words: str) -> bool:
    if not words.isascii() and words.casefold() in text.casefold():  # Some scripts put no space between words.
        return True
    wanted = set(map(stem, words_of(words)))
    return wanted <= set(map(stem, words_of(text))) if wanted else not words


def within_limit(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise TooLarge(f"The text can have up to {LONGEST_TEXT} characters, and has {len(text):,}. Make it shorter.")
    return text


async def labels_for_new(context: Context) -> list[str]:
    """The private labels that a new routine keeps. It is refused if there is no room for one."""
    if len(await context.services.routines.all()) >= MOST_ROUTINES:
        raise TooLarge(f"There are {MOST_ROUTINES} routines and repeating reminders already. Cancel one first.")
    return sorted(labels.private(context.labels))


def with_labels(text: str, routines: Sequence[Routine]) -> Result:
    return Result(text, labels=labels.merge(*(each.labels for each in routines)))


def _line(routine: Routine) -> str:
    return f"{routine.request}, {routine.schedule}{', paused' * routine.paused} (number {routine.id})"
