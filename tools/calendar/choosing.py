"""The events that a call means, by what the owner would say of them. It never guesses among several."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from guards.dates import when
from guards.errors import NotFound, Refused, TooLarge
from memory.words import stems, words_of
from tools.calendar.ics import Event
from tools.calendar.wording import days_of, line_of
from tools.context import Context
from tools.periods import bounds
from tools.wording import amount, listed

YEAR = "next 365 days"
MOST_CHOSEN, MOST_SHOWN = 50, 8

Title = Annotated[str, Field(description="words of its title")]
Pick = Annotated[Literal["one", "first", "last", "all"], Field(description="of those that fit; first is the next")]


@dataclass(frozen=True)
class Choice:
    title: str
    person: str
    period: str
    at: str
    pick: str

    async def events(self, context: Context) -> list[Event]:
        """With no period, among those that are yet to start."""
        calendar, now = context.services.calendar, context.services.now()
        start, end = bounds(self.period or YEAR, now)
        agenda = await calendar.between(start, end)
        events = [each for each in agenda.events if self.period or each.start >= now or each.all_day]
        fitting = list(filter(self._fits, events))
        exact = [each for each in fitting if each.title.casefold() == self.title.strip().casefold()]
        fitting = exact or fitting
        chosen = {"first": fitting[:1], "last": fitting[-1:]}.get(self.pick, fitting)
        if not chosen or (self.pick == "one" and chosen[1:] and not self._is_one_series(chosen)):
            problem = f"{amount(len(chosen), 'event')} fit. Say which" if chosen else "No event fits that"
            lines = [line_of(each, calendar.own_addresses) for each in (chosen or events)[:MOST_SHOWN]]
            there = f"The calendar for {days_of(start, end)} has{':' if lines else ' nothing.'}"
            raise NotFound("\n".join([f"{problem}. {there}", *filter(None, [listed(lines)]), *agenda.problems]))
        chosen = chosen if self.pick == "all" else chosen[:1]
        if fixed := next((each for each in chosen if not each.item), None):
            raise Refused(f"That is in {fixed.calendar}, which I can only read. Change it in your calendar program.")
        return chosen

    def _fits(self, event: Event) -> bool:
        times = when.times_of(when.tidy(self.at))[0] if self.at else [event.start.time()]
        has_title = _words(self.title) <= _words(event.title) and (
            bool(_words(self.title)) or self.title.casefold() in event.title.casefold()
        )
        return has_title and self._has_person(event) and event.start.time() in times

    def _has_person(self, event: Event) -> bool:
        """Will and Mai are stop words too, which would fit every event."""
        wanted = _words(self.person)
        names = [each for each in self.person.split() if not _words(each) and (each.istitle() or not wanted)]
        return wanted <= words_about(event) and set(words_of(" ".join(names))) <= set(words_of(_about(event)))

    def _is_one_series(self, events: list[Event]) -> bool:
        """With no day given, its next occurrence is the one meant."""
        return not self.period and len({each.uid for each in events}) == 1


def within_limit(events: list[Event]) -> list[Event]:
    if len(events) > MOST_CHOSEN:
        raise TooLarge(f"That is {len(events)} events, and the limit is {MOST_CHOSEN}. Give a period, or set `series`.")
    return events


def words_about(event: Event) -> frozenset[str]:
    return _words(_about(event))


def _about(event: Event) -> str:
    return re.sub(
        r"[@._]", " ", " ".join([event.title, event.place, *(part for each in event.people for part in each)])
    )


def _words(text: str) -> frozenset[str]:
    return stems(re.sub(r"[@._]", " ", text))
