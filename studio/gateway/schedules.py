"""Routes for reminders and routines."""

from datetime import timedelta
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field

from guards.errors import BadInput, NotFound
from memory.schedules.reminders import Reminder
from memory.schedules.routines import Routine, reminding, requesting
from studio.gateway.bodies import Body, Text
from studio.gateway.memory_bodies import Moment
from studio.gateway.runs import Running
from studio.wiring.jarvis import Jarvis
from tools import recurrence
from tools.routines import LONGEST_TEXT

routes = APIRouter(tags=["Reminders and routines"])
Words = Annotated[Text, Field(pattern=r"\S", max_length=LONGEST_TEXT)]


class ReminderBody(Body):
    text: Words | None = None
    due: Moment | None = None


class RoutineBody(Body):
    request: Words | None = None
    """For one that only reminds, the words to show."""
    schedule: Words | None = None
    """Such as "every weekday at 8am"."""
    paused: bool | None = None
    run_now: bool = False


class SnoozeBody(Body):
    minutes: int = Field(10, ge=1, le=100_000)


@routes.get("/reminders")
async def reminders(jarvis: Running) -> dict[str, list[Reminder]]:
    """Those that come once, soonest first. Those that repeat are among the routines."""
    return {"reminders": await jarvis.stores.reminders.all()}


@routes.patch("/reminders/{number}")
async def change_reminder(number: int, body: ReminderBody, jarvis: Running) -> Reminder:
    """Reword or move one."""
    old = await _reminder(jarvis, number)
    if body.due and body.due <= jarvis.now():
        raise BadInput("That time has passed. Choose a later one.")
    new = Reminder(number, " ".join((body.text or old.text).split()), body.due or old.due)
    await jarvis.stores.reminders.change(old, new.text, new.due)
    return new


@routes.delete("/reminders/{number}")
async def cancel_reminder(number: int, jarvis: Running) -> dict[str, int]:
    await jarvis.stores.reminders.remove(await _reminder(jarvis, number))
    return {"cancelled": number}


@routes.post("/console/news/{number}/snooze")
async def snooze(number: int, body: SnoozeBody, jarvis: Running) -> dict[str, int]:
    """Set a reminder that has arrived again."""
    if not (event := jarvis.events.news.get(number)) or event.kind != "reminder":
        raise NotFound("That reminder has been dismissed or snoozed already.")
    del jarvis.events.news[number]
    await jarvis.stores.reminders.add(event.data["text"], jarvis.now() + timedelta(minutes=body.minutes))
    return {"snoozed": number}


@routes.get("/routines")
async def routines(jarvis: Running) -> dict[str, list[Routine]]:
    """The requests that run on a schedule."""
    return {"routines": await jarvis.stores.routines.all()}


@routes.patch("/routines/{number}")
async def change_routine(number: int, body: RoutineBody, jarvis: Running) -> Routine:
    """Give one a new request or schedule, pause or resume it, or run it now."""
    old, now = await _routine(jarvis, number), jarvis.now()
    changes: dict[str, Any] = {"paused": old.paused if body.paused is None else body.paused}
    changes["run_now"] = body.run_now or old.run_now
    if (words := (body.request or "").strip()) and words != (old.reminder or old.request):
        changes |= reminding(words) if old.reminder else requesting(words)
    if body.schedule and body.schedule != old.schedule:
        changes["rule"], changes["schedule"] = recurrence.rule_for(body.schedule, now)
    if "rule" in changes or (old.paused and not changes["paused"]):
        changes |= {"due": recurrence.next_time(changes.get("rule", old.rule), now), "is_put_off": False}
    await jarvis.stores.routines.update(old, **changes)
    return await _routine(jarvis, number)


@routes.delete("/routines/{number}")
async def cancel(number: int, jarvis: Running) -> dict[str, int]:
    """Cancel a routine."""
    await jarvis.stores.routines.remove(await _routine(jarvis, number))
    return {"cancelled": number}


async def _reminder(jarvis: Jarvis, number: int) -> Reminder:
    for reminder in await jarvis.stores.reminders.all():
        if reminder.id == number:
            return reminder
    raise NotFound("That reminder has come, or has been cancelled.")


async def _routine(jarvis: Jarvis, number: int) -> Routine:
    for routine in await jarvis.stores.routines.all():
        if routine.id == number:
            return routine
    raise NotFound(f"There is no routine number {number}. It may have been cancelled.")
