"""When help may be offered, and what the owner's next words mean for the offer."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from guards import phrases
from vision.keepsakes import Keepsakes
from vision.settings import ScreenSettings
from vision.trouble import Trouble

OPEN_FOR = timedelta(minutes=3)
LONGEST_QUOTE = 120
YES = (*phrases.FIRST_STEP, "sure", "please", "please do", "yes jarvis", "go on")
LATER = ("not now", "later", "maybe later", "not right now", "no not now", "snooze", "abhi nahi", "अभी नहीं")
Answer = Literal["yes", "later", "no"]


@dataclass(frozen=True)
class Suggestion:
    text: str
    trouble: Trouble
    offered_at: datetime


def wording(trouble: Trouble, vocative: str) -> str:
    quote = trouble.headline.replace("`", "'")
    quote = quote if len(quote) <= LONGEST_QUOTE else f"{quote[:LONGEST_QUOTE]}…"
    return f'Sorry to interrupt{vocative}. Your screen says "{quote}". I can explain it and suggest a fix. Shall I?'


class Suggestions:
    def __init__(
        self, settings: ScreenSettings, vocative: Callable[[], str], keepsakes: Keepsakes, now: Callable[[], datetime]
    ) -> None:
        self._settings, self._vocative, self._keepsakes, self._now = settings, vocative, keepsakes, now
        self._latest: Suggestion | None = None
        self._quiet_until: datetime | None = None

    @property
    def may_offer(self) -> bool:
        return not self._quiet_until or self._now() >= self._quiet_until

    @property
    def open(self) -> Suggestion | None:
        return self._latest if self._latest and self._now() - self._latest.offered_at < OPEN_FOR else None

    def is_new(self, trouble: Trouble) -> bool:
        return not self._keepsakes.was_offered(trouble.identity)

    def offer(self, trouble: Trouble) -> Suggestion | None:
        """This writes a file."""
        if not (self.may_offer and self.is_new(trouble)):
            return None
        self._keepsakes.note_offer(trouble.identity)
        self._quiet_for(self._settings.minutes_between_suggestions)
        self._latest = Suggestion(wording(trouble, self._vocative()), trouble, self._now())
        return self._latest

    def meaning_of(self, text: str) -> Answer | None:
        words = phrases.plain_words(text[:100])
        if not self.open or words == "stop":
            return None
        return "yes" if words in YES else "later" if words in LATER else "no" if words in phrases.REFUSALS else None

    def hear(self, text: str) -> tuple[Answer, Suggestion] | None:
        """Any message closes the offer, so that a later "yes" to something else is not taken for it."""
        answer, suggestion = self.meaning_of(text), self.open
        self.withdraw()
        if answer == "later":
            self._quiet_for(max(self._settings.snooze_minutes, self._settings.minutes_between_suggestions))
        return (answer, suggestion) if answer and suggestion else None

    def withdraw(self) -> None:
        self._latest = None

    def _quiet_for(self, minutes: float) -> None:
        self._quiet_until = self._now() + timedelta(minutes=minutes)
