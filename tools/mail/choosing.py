"""The messages that a call means: by their numbers, or by what the owner would say of them."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Annotated, Literal

from pydantic import Field

from guards.errors import BadInput, NotFound, TooLarge
from memory.wording import glimpse
from tools.context import Context
from tools.mail.folders import INBOX
from tools.mail.letters import body_of, header, sender_of
from tools.mail.mailbox import BYTES_GLIMPSED, Mail, Query
from tools.periods import bounds

GLIMPSE = 160

Numbers = Annotated[str, Field(description="from search_mail; or else give sender or words")]
Pick = Annotated[Literal["latest", "all"], Field(description="of those that fit")]


@dataclass(frozen=True)
class Choice:
    number: str
    sender: str
    words: str = ""
    period: str = ""
    pick: str = "latest"
    folder: str = ""

    def mails(self, context: Context, most: int, size: int = BYTES_GLIMPSED) -> list[Mail]:
        """Without numbers or a folder, from the inbox."""
        mailbox = context.services.mail
        if numbers := list(dict.fromkeys(filter(None, map(str.strip, self.number.split(","))))):
            _check(len(numbers), most)
            return mailbox.read(numbers, size)
        days = days_of(self.period, context)
        query = Query(self.words, self.sender, days=days, folder=self.folder or INBOX, whole_sender=True)
        if query.criteria == Query().criteria and self.pick == "all" and not self.folder:
            raise BadInput("That would be the whole inbox. Give numbers, a sender, words or a period.")
        found, count = mailbox.search(query, most if self.pick == "all" else 1, size=size)
        _check(count * (self.pick == "all"), most)
        if not found:
            fitting = described(self.words, self.sender, self.period)
            raise NotFound(f"There is no message{fitting} in {self.folder or 'the inbox'}. Search for it.")
        return found


def days_of(period: str, context: Context) -> tuple[datetime, datetime] | None:
    return bounds(period, context.services.now(), past=True) if period.strip() else None


def described(words: str, sender: str, period: str = "") -> str:
    parts = ((" from ", sender), (" about ", words), (" of ", period))
    return "".join(word + glimpse(text) for word, text in parts if text)


def heading_of(mail: Mail) -> str:
    name, address = sender_of(mail.message)
    day = ""
    with suppress(ValueError, OverflowError):
        day = f", {parsedate_to_datetime(header(mail.message, 'Date')):%d %b}"
    return f'{name or address}{day}, "{header(mail.message, "Subject") or "no subject"}"'


def opening_of(mail: Mail) -> str:
    return f"{heading_of(mail)}: {glimpse(body_of(mail.message, links=False), GLIMPSE)}"


def _check(count: int, most: int) -> None:
    if count > most:
        raise TooLarge(f"That is {count:,} messages, and the limit is {most} at once. Give a shorter period.")
