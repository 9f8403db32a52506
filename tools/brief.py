"""The day's brief. Code writes it, so each line has a source and none is made up."""

import asyncio
from collections.abc import Awaitable
from datetime import datetime

from guards import labels
from guards.dates.when import day_in_words, in_zone_of
from guards.errors import JarvisError
from guards.labels import Label
from guards.risk import Risk
from memory.schedules.routines import Routine
from tools.calendar.todos import open_todos
from tools.calendar.wording import day_of, line_of
from tools.context import Context
from tools.mail.choosing import days_of, heading_of
from tools.mail.mailbox import Query
from tools.mail.triage import sorted_out
from tools.periods import bounds
from tools.reminders import numbered_reminders, text_of
from tools.settings import Service
from tools.tool import Plan, Result, tool
from tools.web import weather
from tools.wording import amount, listed

MOST_LINES, MOST_EVENTS, MOST_MAILS = 5, 12, 50
RECENT = "last 3 days"
Line = tuple[str, str]
"""What it says, and its source."""


@tool(Risk.READ, untrusted=True, private=True)
def give_brief(context: Context) -> Plan:
    """Brief the owner on their day: events, mail to answer, reminders, to-dos and the weather."""
    services = context.services
    has_mail = Service.MAIL not in services.off
    has_weather = Service.WEB not in services.off and bool(services.web.settings.place)

    async def act() -> Result:
        parts = {"Today": _events(context), "Reminders": _reminders(context), "To do": _todos(context)}
        parts |= {"Mail to answer": _mail(context)} if has_mail else {}
        parts |= {"Weather": _weather(context)} if has_weather else {}
        sections = await asyncio.gather(*(_section(context, *each) for each in parts.items()))
        # Events and to-dos share a server, whose failure is told once.
        distinct = {each.partition(":")[2]: each for each in reversed(sections) if each}
        kept = (each for each in sections if each in distinct.values())
        text = "\n\n".join([f"It is {day_in_words(services.now())}.", *kept])
        marks = labels.merge([Label.PRIVATE], *(each.labels for each in await services.routines.all()))
        return Result(text, labels=marks, for_owner=text)

    servers = services.calendar.servers, services.mail.account.settings.imap * has_mail, weather.SOURCE * has_weather
    return Plan("Gather today's brief", act, destination=", ".join(filter(None, servers)), slow=True)


async def _section(context: Context, title: str, gathering: Awaitable[list[Line]]) -> str:
    try:
        found = await gathering
    except JarvisError as error:
        return f"{title}: {error}"
    is_spoken, most = Label.VOICE in context.labels, MOST_EVENTS if title == "Today" else MOST_LINES
    sourced = [text + f" ({source})" * (not is_spoken) for text, source in found if source]
    lines = sourced[:most] + [f"and {len(sourced) - most} more"] * (len(sourced) > most)
    lines += [text for text, source in found if not source]
    return f"{title}:\n{listed(lines)}" * bool(lines)


async def _events(context: Context) -> list[Line]:
    calendar, now = context.services.calendar, context.services.now()
    agenda = await calendar.between(*bounds("today", now))
    lines = [
        (line_of(each, calendar.own_addresses).removeprefix(f"{day_of(now)}, "), f"calendar: {each.calendar}")
        for each in agenda.events
        if each.end >= now
    ]
    return (lines or [("Nothing more is in the calendar.", "")]) + [(each, "") for each in agenda.problems]


async def _reminders(context: Context) -> list[Line]:
    now, due = context.services.now(), list[tuple[datetime, str, str]]()
    for number, each in (await numbered_reminders(context)).items():
        if not (isinstance(each, Routine) and each.paused) and in_zone_of(each.due, now).date() <= now.date():
            due.append((in_zone_of(each.due, now), text_of(each), number))
    return [(f"{moment:%H:%M}: {text}", f"reminder {number}") for moment, text, number in sorted(due)]


async def _todos(context: Context) -> list[Line]:
    today, every = context.services.now().date(), await asyncio.to_thread(open_todos, context)
    return [(each.line, f"calendar: {each.item.calendar}") for each in every if (each.due or today) <= today]


async def _mail(context: Context) -> list[Line]:
    mails, _ = await asyncio.to_thread(context.services.mail.search, Query(days=days_of(RECENT, context)), MOST_MAILS)
    sorting = await sorted_out(context, mails)
    lines = [(heading_of(each), f"mail {each.number}") for each in sorting.to_answer]
    unjudged = [(f"{amount(len(sorting.unjudged), 'recent message')} that I couldn't weigh", "")]
    return lines + unjudged * bool(sorting.unjudged)


async def _weather(context: Context) -> list[Line]:
    return [(await weather.forecast(context.services.web), weather.SOURCE)]
