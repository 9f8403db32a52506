"""What a fact is."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Literal

from guards.dates.periods import Period

OWNER = "owner"
LONGEST_FACT = 1000
Origin = Literal["distilled", "told", "wiki", "imported"]


class Topic(StrEnum):
    """Each has a page of the wiki, under this name."""

    PROFILE = "user_profile"
    PEOPLE = "people"
    PROJECTS = "projects"
    CODING = "coding"
    HABITS = "habits"


AREAS = {
    **dict.fromkeys(("home", "work", "health", "tastes", "belongings", "other"), Topic.PROFILE),
    **dict.fromkeys(("family", "friends", "pets"), Topic.PEOPLE),
    **dict.fromkeys(("plans", "projects"), Topic.PROJECTS),
    **dict.fromkeys(("habits", "hobbies"), Topic.HABITS),
    "software": Topic.CODING,
}


@dataclass(frozen=True, kw_only=True)
class Claim:
    """Something that the owner stated, before it has been set against what is known."""

    text: str
    """A short statement that stands alone."""
    quote: str
    """The owner's very words that support it."""
    subject: str = OWNER
    """Or whom or what it is about: "Ana"."""
    relation: str = ""
    """In lower case: "lives in", "manager". Empty until a model has read the statement."""
    value: str = ""
    topic: Topic = Topic.PROFILE
    area: str = ""
    """One of `AREAS`."""
    keywords: str = ""
    """Words that find it without being in it."""
    origin: Origin
    said_at: datetime
    valid_from: datetime
    valid_to: datetime | None = None
    labels: tuple[str, ...] = ()

    @property
    def searched_text(self) -> str:
        """With the quote, if the model put it into another language."""
        is_translated = self.text.isascii() and not self.quote.isascii()
        return f"{self.text} {self.keywords} {self.quote * is_translated}"

    def holds(self, during: Period | None) -> bool:
        """At some moment of the period, or with none, now."""
        if during is None:
            return self.valid_to is None
        return max(self.valid_from, during.start) < min(self.valid_to or during.end, during.end)


@dataclass(frozen=True, kw_only=True)
class Fact(Claim):
    id: int
    """Never used again, even after the fact is erased."""
    learned_at: datetime
    ended_at: datetime | None = None
    """When JARVIS closed it, which may be long after `valid_to`."""
    ended_by: int | None = None
    rival: int | None = None
    """A current fact with which it may not both be true."""


def as_given(text: str, said_at: datetime, origin: Origin, labels: tuple[str, ...] = ()) -> Claim:
    """Words that the owner gave to be kept as they are."""
    text = " ".join(text.split())
    return Claim(text=text, quote=text, origin=origin, said_at=said_at, valid_from=said_at, labels=labels)
