"""Searching 20,000 messages in Dovecot, which has no index of their words: the time, and how much is downloaded."""

import argparse
import json
import os
import random
import statistics
import time
from datetime import timedelta
from unittest.mock import patch

from imapclient.imap4 import IMAP4WithTimeout

from tests.rig.post import LONG_AGO, OWNER, PostOffice
from tools.mail.account import Account
from tools.mail.mailbox import Mailbox, Query
from tools.mail.reading import PAGE_SIZE
from tools.settings import MailSettings

WEEK = LONG_AGO - timedelta(7), LONG_AGO
QUERIES = {
    "latest": Query(),
    "sender": Query(sender="person7@", folder=""),
    "days": Query(days=WEEK, folder=""),
    "words": Query(words="word123x", folder=""),
}


def messages(count):
    chance = random.Random(0)
    for number in range(count):
        lines = (" ".join(f"word{chance.randrange(5000)}x" for _ in range(8)) for _ in range(25))
        head = f"From: person{number % 200}@work.test\r\nTo: {OWNER}\r\nSubject: Number {number}\r\n"
        sent, folder = LONG_AGO - timedelta(hours=count - number), "Archive" if number % 4 else "INBOX"
        yield "\r\n".join([head, *lines]).encode(), sent, folder


def measure(mailbox, query):
    seconds, sizes = [], []

    def counting(method):
        return lambda *arguments: sizes.append(len(data := method(*arguments))) or data

    with patch.multiple(IMAP4WithTimeout, **{n: counting(getattr(IMAP4WithTimeout, n)) for n in ("read", "readline")}):
        for _ in range(5):
            sizes.clear()
            began, (_, count) = time.monotonic(), mailbox.search(query, PAGE_SIZE)
            seconds.append(round(time.monotonic() - began, 3))
    return {"found": count, "first_seconds": seconds[0], "seconds": statistics.median(seconds), "bytes": sum(sizes)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser("scripts/bench mail_scale", description=__doc__)
    parser.add_argument("--messages", type=int, default=20_000)
    every = list(messages(parser.parse_args().messages))
    with PostOffice() as post:
        os.environ["JARVIS_MAIL_PASSWORD"] = post.password
        post.deliver_all(every)
        figures = {
            name: measure(Mailbox(Account(MailSettings(**post.settings))), each) for name, each in QUERIES.items()
        }
    slowest, held = max(each["seconds"] for each in figures.values()), sum(len(each[0]) for each in every)
    print(json.dumps({"benchmark": "mail_scale", "score": slowest, "mailbox_bytes": held, **figures}))
