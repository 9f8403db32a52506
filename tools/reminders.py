"""Timers and reminders. One that repeats is stored as a routine that only reminds."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from guards.dates.when import (
    GRAMMARS,
    MONTHS,
    USUAL_TIME,
    WEEKDAYS,
    Parts,
    moment_in_words,
    moments,
    parts_of,
    span_of,
    tidy,
)
from guards.errors import BadInput
from guards.risk import Risk
from memory.schedules.reminders import Reminder
from memory.schedules.routines import Routine
from tools import recurrence
from tools.context import Context
from tools.routines import Which, choose, labels_for_new, private_line, with_labels, within_limit
from tools.tool import Plan, Result, tool
from tools.wording import listed

NO_TIME = f" No time was given, so I used {USUAL_TIME}."

# The canonical forms, which constrain a weak model's output. They keep to the syntax that llama.cpp converts.
_AMOUNT = "[0-9]{1,4} (second|minute|hour|day|week|month|year)s?"
_WEEKDAY, _MONTH = (f"({'|'.join(f'[{n[0].upper()}{n[0]}]{n[1:]}' for n in names)})" for names in (WEEKDAYS, MONTHS))
_NUMBER = "[0-9]{1,2}(st|nd|rd|th)?"
_CLOCK = "[0-9]{1,2}(:[0-9]{2}){0,2}(am|pm)?"
SPAN_FORM = f"^({_AMOUNT}( {_AMOUNT})?)?$"
DAY_FORM = (
    f"^(today|tomorrow|day after tomorrow|(next )?{_WEEKDAY}|{_WEEKDAY} next week"
    f"|({_WEEKDAY},? )?(the )?(({_NUMBER} (of )?{_MONTH}|{_MONTH} {_NUMBER})(,? [0-9]{{4}})?|{_NUMBER})"
    "|[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,2}/[0-9]{1,2}|[0-9]{1,2}[./][0-9]{1,2}[./][0-9]{2}([0-9]{2})?)?$"
)
TIME_FORM = f"^({_CLOCK}(, {_CLOCK}){{0,5}})?$"
REPEAT_FORM = (
    f"^(daily|weekdays|weekends|weekly|monthly|yearly|daily except {_WEEKDAY}|{_WEEKDAY} to {_WEEKDAY}"
    f"|{_WEEKDAY}(, {_WEEKDAY}){{0,5}}|every [1-9][0-9]{{0,2}} (minute|hour|day|week|month)s?)?$"
)

Span = Annotated[str, Field(description="from now: 25 minutes, 2 days", json_schema_extra={"pattern": SPAN_FORM})]
Day = Annotated[
    str, Field(description="today, Friday, Tuesday the 9th, 3 April 2031", json_schema_extra={"pattern": DAY_FORM})
]
Time = Annotated[str, Field(description="21:00, 9am", json_schema_extra={"pattern": TIME_FORM})]
Repeat = Annotated[
    str, Field(description="daily, weekdays, monday, every 2 hours", json_schema_extra={"pattern": REPEAT_FORM})
]
Phrase = Annotated[str, Field(json_schema_extra={"hidden": True})]


@tool(Risk.SCHEDULE)
async def set_reminder(
    context: Context, text: str, span: Span = "", day: Day = "", time: Time = "", repeat: Repeat = "", when: Phrase = ""
) -> Plan:
    """Set a timer or a reminder. Give only the parts that the owner said."""
    now, text = context.services.now, within_limit(" ".join(text.split())) or "Timer"
    named = {"span": span, "day": day, "time": time, "repeat": repeat}
    given = {name: tidy(value) for name, value in named.items() if value.strip()}
    parts = _merged(given, when, now())
    if parts.repeat:
        return await _repeating(context, text, parts)
    planned = _in_words(moments(parts, now()), now())
    days, elapsed = span_of(parts.span)
    assumed = bool(parts.day) and not (parts.time or elapsed)

    async def act() -> str:
        # A span counts from the owner's approval, which may come much later.
        for due in (times := moments(_merged(given, when, start := now()), start)):
            await context.services.reminders.add(text, due)
        return f"Set for {_in_words(times, start)}: {text}.{NO_TIME * assumed}"

    # A preview that moved with the clock would be asked again and again.
    moves = (days or elapsed) and not (parts.time or assumed)
    return Plan(f"Set a reminder ({parts.span if moves else planned}): {text}", act)


def _merged(given: dict[str, str], phrase: str, now: datetime) -> Parts:
    if not phrase.strip():
        return Parts(**given)
    said = recurrence.checked(parts_of(phrase, now, GRAMMARS | {"repeat": recurrence.PLAIN_REPEAT}))
    one, other = Parts(**said | given), Parts(**given | said)
    meaning = recurrence.rule_of if one.repeat else moments
    if meaning(one, now) != meaning(other, now):
        raise BadInput(f"'{phrase}' disagrees with the other parts. Give the time once, as the owner said it.")
    return one


async def _repeating(context: Context, text: str, parts: Parts) -> Plan:
    now = context.services.now
    rule, meaning = recurrence.rule_of(parts, now())
    marks, assumed = await labels_for_new(context), not parts.time and meaning.endswith(USUAL_TIME)

    async def act() -> str:
        due = recurrence.next_time(rule, now())
        await context.services.routines.add_reminder(text, meaning, rule, marks, due)
        return f"Set for {meaning}: {text}. The first is at {moment_in_words(due, now())}.{NO_TIME * assumed}"

    return Plan(f"Set a reminder ({meaning}): {text}", act, fingerprint=rule)


def _in_words(times: list[datetime], now: datetime) -> str:
    return " and ".join(moment_in_words(each, now) for each in times)


# A reminder may have been spoken, and one that comes once keeps no label.
@tool(Risk.READ, private=True)
def list_reminders(context: Context) -> Plan:
    """List the timers and reminders."""

    async def act() -> Result:
        every, now = await numbered_reminders(context), context.services.now()
        lines = listed([_line(number, each, now) for number, each in every.items()], whole=True)
        repeating = [each for each in every.values() if isinstance(each, Routine)]
        return with_labels(lines or "You have no timers or reminders.", repeating)

    return Plan("List the reminders", act)


@tool(Risk.SCHEDULE, private=True)
async def cancel_reminder(context: Context, which: Which) -> Plan:
    """Cancel a timer or a reminder."""
    services, meant = context.services, await reminders_meant(context, which)
    chosen, described = meant.values(), listed([_line(number, each, services.now()) for number, each in meant.items()])

    async def act() -> Result:
        for each in chosen:
            await (services.routines.remove(each) if isinstance(each, Routine) else services.reminders.remove(each))
        return with_labels(f"Cancelled:\n{described}", [each for each in chosen if isinstance(each, Routine)])

    return Plan(f"Cancel:\n{described}", act)


async def reminders_meant(context: Context, which: str) -> dict[str, Reminder | Routine]:
    every, now = await numbered_reminders(context), context.services.now()
    texts = {number: text_of(each) for number, each in every.items()}
    lines = {number: private_line(number, each) or _line(number, each, now) for number, each in every.items()}
    return {number: every[number] for number in choose(which, texts, lines, "timer or reminder")}


async def numbered_reminders(context: Context) -> dict[str, Reminder | Routine]:
    """The two stores count apart, so a repeating one's number has an R."""
    once = {str(each.id): each for each in await context.services.reminders.all()}
    return {**once, **{f"R{each.id}": each for each in await context.services.routines.all() if each.reminder}}


def text_of(reminder: Reminder | Routine) -> str:
    return (reminder.reminder or "") if isinstance(reminder, Routine) else reminder.text


def _line(number: str, reminder: Reminder | Routine, now: datetime) -> str:
    due = (
        reminder.schedule + ", paused" * reminder.paused
        if isinstance(reminder, Routine)
        else moment_in_words(reminder.due, now)
    )
    return f"{text_of(reminder)}, {due} (number {number})"
