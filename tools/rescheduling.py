"""Changing, snoozing, pausing and running what is scheduled."""

from dataclasses import replace
from datetime import datetime
from typing import Any, Literal

from guards import labels
from guards.dates.when import Parts, in_zone_of, moment_in_words, moments, tidy
from guards.errors import BadInput, NotFound
from guards.risk import Risk
from memory.schedules.reminders import Reminder
from memory.schedules.routines import Routine, reminding, requesting
from tools import recurrence
from tools.context import Context
from tools.reminders import Day, Repeat, Span, Time, reminders_meant, text_of
from tools.routines import Which, labels_for_new, routines_meant, with_labels, within_limit
from tools.tool import Plan, Result, tool
from tools.wording import listed

USUAL_SNOOZE = "10 minutes"


@tool(Risk.SCHEDULE, private=True)
async def change_reminder(
    context: Context, which: Which, span: Span = "", day: Day = "", time: Time = "", repeat: Repeat = "", text: str = ""
) -> Plan:
    """Move or reword a reminder that is set. Give only what changes."""
    old, parts = await _one(context, which), Parts(*map(tidy, (span, day, time, repeat)))
    words, now = within_limit(" ".join(text.split())) or text_of(old), context.services.now
    if parts == Parts() and words == text_of(old):
        raise BadInput("Nothing would change. Give a new day, time or text.")
    if isinstance(old, Routine):
        rule, meaning = _new_rule(old, parts, now())
        return _changing(context, old, rule, meaning, words, reminding(words))
    if parts.repeat:
        return await _made_to_repeat(context, old, parts, words)
    planned = moment_in_words(_new_moment(old, parts, now()), now())

    async def act() -> str:
        await context.services.reminders.change(old, words, due := _new_moment(old, parts, now()))
        return f"Now set for {moment_in_words(due, now())}: {words}."

    return Plan(f"Change the reminder to {parts.span or planned}: {words}", act)


@tool(Risk.SCHEDULE, private=True)
async def snooze_reminder(context: Context, span: Span = "", which: Which = "") -> Plan:
    """Bring back the reminder that has just come, after a span. With `which`, put off one that is yet to come."""
    services, span = context.services, tidy(span) or USUAL_SNOOZE
    last = services.reminders.last_delivered
    wanted = which.strip().casefold()
    is_the_last = last and (wanted == str(last.id) if wanted.isdecimal() else wanted in last.text.casefold())
    if not (old := last if is_the_last else await _one(context, which) if which else None):
        raise NotFound("No reminder has come since I started. Say which one to put off.")

    def due() -> datetime:
        return moments(Parts(span), in_zone_of(max(old.due, now := services.now()), now))[0]

    async def act() -> Result:
        if isinstance(old, Routine):
            await services.routines.update(old, due=(later := due()), is_put_off=True)
        else:
            await services.reminders.change(old, old.text, later := due())
        services.reminders.last_delivered = None if is_the_last else last
        told = f"Snoozed until {moment_in_words(later, services.now())}: {text_of(old)}."
        return with_labels(told, [old] if isinstance(old, Routine) else [])

    due()  # So that a span that can't be read is refused now.
    return Plan(f"Snooze for {span}: {text_of(old)}", act)


@tool(Risk.SCHEDULE)
async def change_routine(context: Context, which: Which, schedule: str = "", request: str = "") -> Plan:
    """Give a routine a new schedule, such as "every weekday at 8am", or a new request."""
    old, *others = await routines_meant(context, which)
    if others or not (schedule.strip() or request.strip()):
        raise BadInput("Give one routine, and its new schedule or request.")
    rule, meaning = (
        recurrence.rule_for(schedule, context.services.now()) if schedule.strip() else (old.rule, old.schedule)
    )
    request = within_limit(request.strip())
    changes = requesting(request) if request else {}
    # It will run as the owner's own words, so they must see it.
    return replace(_changing(context, old, rule, meaning, request or old.request, changes), asks=bool(request))


@tool(Risk.SCHEDULE)
async def control_routine(context: Context, which: Which, action: Literal["pause", "resume", "run", "skip"]) -> Plan:
    """Pause or resume a routine or a repeating reminder, run it now, or skip its next time."""
    chosen = await routines_meant(context, which.strip().lstrip("Rr") if which[1:].isdecimal() else which)
    routines, now = context.services.routines, context.services.now

    async def one(routine: Routine) -> str:
        if action == "pause":
            await routines.update(routine, paused=True)
            return f"Paused: {routine.request}."
        if action == "run":
            await routines.update(routine, run_now=True)
            return f"Starting in a few seconds: {routine.request}."
        skips = action == "skip"
        due = recurrence.next_time(routine.rule, in_zone_of(max(routine.due, now()), now()) if skips else now())
        await routines.update(routine, due=due, is_put_off=skips, paused=routine.paused and skips)
        return f"It next runs at {moment_in_words(due, now())}: {routine.request}."

    async def act() -> Result:
        return with_labels("\n".join([await one(each) for each in chosen]), chosen)

    return Plan(f"{action.title()}:\n{listed([f'{each.request}, {each.schedule}' for each in chosen])}", act)


async def _one(context: Context, which: str) -> Reminder | Routine:
    first, *others = (await reminders_meant(context, which)).values()
    if others:
        raise BadInput("Give one reminder at a time.")
    return first


def _new_moment(old: Reminder, parts: Parts, now: datetime) -> datetime:
    """A new time keeps the day, and a new day the time."""
    if parts == Parts():
        return old.due
    was = in_zone_of(old.due, now)
    kept = replace(parts, day=parts.day or f"{was:%Y-%m-%d}", time=parts.time or was.time().isoformat("seconds"))
    first, *others = moments(parts if parts.span else kept, now)
    if others:
        raise BadInput("A reminder moves to one time. Set another for the rest.")
    return first


def _new_rule(old: Routine, parts: Parts, now: datetime) -> tuple[str, str]:
    if parts == Parts():
        return old.rule, old.schedule
    if parts.time and not (parts.repeat or parts.day or parts.span):
        return recurrence.at_other_times(old.rule, old.schedule, parts.time)
    if not parts.repeat:
        raise BadInput(f"That one repeats {old.schedule}. Give its new `repeat`, or only a new time.")
    times = old.schedule.partition(" at ")[2] * (not recurrence.is_by_elapsed_time(parts.repeat))
    parts = recurrence.keeping_day(parts, recurrence.next_time(old.rule, now))
    return recurrence.rule_of(replace(parts, time=parts.time or times), now)


def _changing(context: Context, old: Routine, rule: str, meaning: str, words: str, changes: dict[str, Any]) -> Plan:
    now, marks = context.services.now, labels.merge(old.labels, labels.private(context.labels))

    async def act() -> Result:
        due, is_put_off = (old.due, old.is_put_off) if rule == old.rule else (recurrence.next_time(rule, now()), False)
        timing: dict[str, Any] = {"rule": rule, "schedule": meaning, "due": due, "is_put_off": is_put_off}
        await context.services.routines.update(old, labels=marks, **timing, **changes)
        return with_labels(f"Now set for {meaning}: {words}. The next is at {moment_in_words(due, now())}.", [old])

    return Plan(f"Change it to {meaning}: {words}", act, fingerprint=f"{old.id} {rule}")


async def _made_to_repeat(context: Context, old: Reminder, parts: Parts, words: str) -> Plan:
    services, marks = context.services, await labels_for_new(context)
    parts = recurrence.keeping_day(parts, was := in_zone_of(old.due, services.now()))
    usual = f"{was:%H:%M}" * (not recurrence.is_by_elapsed_time(parts.repeat))
    rule, meaning = recurrence.rule_of(replace(parts, time=parts.time or usual), services.now())

    async def act() -> str:
        due = recurrence.next_time(rule, services.now())
        await services.routines.add_reminder(words, meaning, rule, marks, due)
        await services.reminders.remove(old)
        return f"Now set for {meaning}: {words}. The first is at {moment_in_words(due, services.now())}."

    return Plan(f"Change the reminder to {meaning}: {words}", act, fingerprint=rule)
