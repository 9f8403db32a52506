"""From the names that the owner uses to addresses. It never guesses among several."""

import re
from collections.abc import Callable, Iterable

from guards.errors import BadInput, NotFound, TooLarge
from tools.mail.folders import SENT
from tools.mail.letters import MAIL_ADDRESS, MOST_RECIPIENTS, is_called
from tools.mail.mailbox import Mailbox, Query

People = Callable[[str], Iterable[tuple[str, str]]]
"""Gives the names and addresses that may fit a name."""


def addresses_of(text: str, people: People) -> list[str]:
    names = [each.strip() for each in re.findall(r'(?:"[^"]*"|[^,;])+', text.replace(" and ", ",")) if each.strip()]
    if len(names) > MOST_RECIPIENTS:
        raise TooLarge(f"That is {len(names)} people, and the limit is {MOST_RECIPIENTS}. Name fewer.")
    return list(dict.fromkeys(_address_of(each, people) for each in names))


def mailed_by(mailbox: Mailbox, name: str) -> list[tuple[str, str]]:
    """Those who wrote to the inbox, or whom the owner wrote to. Failing that, whoever wrote to any folder."""
    written_to = mailbox.people(Query(recipient=name, folder=SENT), "To") if mailbox.folder(SENT)[1] else []
    known = mailbox.people(Query(sender=name), "From") + written_to
    return known or mailbox.people(Query(sender=name, folder=""), "From")


def _address_of(name: str, people: People) -> str:
    if "@" in name:
        if not MAIL_ADDRESS.fullmatch(address := re.sub(r"^[^<>@]*<(.*)>$", r"\1", name)):
            raise BadInput(f"{name[:100]!r} is not a mail address. Check it.")
        return address
    fitting = (person[1] for person in people(name) if is_called(name, person))
    if len(known := sorted({each.lower() for each in fitting if MAIL_ADDRESS.fullmatch(each)})) != 1:
        reason = f"Several addresses fit {name}: {', '.join(known)}" if known else f"I have no address for {name}"
        raise NotFound(f"{reason}. Give the address itself.")
    return known[0]
