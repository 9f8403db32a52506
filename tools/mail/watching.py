"""Telling the owner when a message comes. A watch is a routine that asks no model."""

import asyncio
import json
from dataclasses import asdict, dataclass, replace

from guards.errors import BadInput
from guards.risk import Risk
from tools import recurrence
from tools.context import Context
from tools.mail.choosing import described
from tools.mail.mailbox import ONLY_HEADERS, Mailbox, Query
from tools.routines import labels_for_new, within_limit
from tools.settings import Service
from tools.tool import Plan, tool

SCHEDULE, MOST_TOLD = "every 5 minutes", 5


@dataclass(frozen=True)
class Watch:
    sender: str
    words: str
    always: bool
    validity: int = 0
    next_uid: int = 0

    def looked(self, mailbox: Mailbox) -> tuple["Watch", str]:
        """As it now stands, and any news. That has none of the message's words, since a reminder carries no label."""
        validity, next_uid = mailbox.position()
        found = []
        # A server that renumbers its inbox leaves no way to tell what is new.
        if validity == self.validity and next_uid > self.next_uid:
            query = Query(self.words, self.sender, from_uid=self.next_uid, whole_sender=True)
            found = [each for each in mailbox.search(query, MOST_TOLD, size=ONLY_HEADERS)[0] if each.uid < next_uid]
        numbers = ", ".join(each.number for each in found)
        news = f"Mail{described(self.words, self.sender)} has come (mail {numbers})" * bool(found)
        return replace(self, validity=validity, next_uid=next_uid), news

    @property
    def stored(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)


@tool(Risk.SCHEDULE, needs=Service.MAIL)
async def watch_mail(context: Context, sender: str = "", words: str = "", always: bool = False) -> Plan:
    """Tell the owner when mail comes from a sender, by name or address, or with some words."""
    services, watch = context.services, Watch(within_limit(sender.strip()), within_limit(words.strip()), always)
    if Query(watch.words, watch.sender).criteria == Query().criteria:
        raise BadInput("Give the sender, or some words, to watch for.")
    what = f"{'whenever' if always else 'when'} mail{described(watch.words, watch.sender)} comes"
    (rule, meaning), marks = recurrence.rule_for(SCHEDULE, services.now()), await labels_for_new(context)

    async def act() -> str:
        started, _ = await asyncio.to_thread(watch.looked, services.mail)
        theirs = Query(sender=watch.sender, folder="", whole_sender=True)
        _, earlier = await asyncio.to_thread(services.mail.search, theirs, 1)
        due = recurrence.next_time(rule, services.now())
        await services.routines.add(f"Tell me {what}", meaning, rule, marks, due, watch=started.stored)
        doubt = (
            f" No mail so far has \"{watch.sender}\" in its sender's name or address. If theirs won't, give me that."
        )
        return f"I will tell you {what}, and look {meaning}.{doubt * bool(watch.sender and not earlier)}"

    return Plan(f"Tell you {what}", act, destination=services.mail.account.settings.imap, slow=True)
