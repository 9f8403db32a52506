"""The owner's folders of mail. Every method blocks, and marks nothing as read. The server does the searching."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email import message_from_bytes
from email.message import EmailMessage
from typing import Any

from imapclient import DRAFT, SEEN, IMAPClient

from guards.errors import NotFound, Refused
from tools.mail.account import Account
from tools.mail.folders import DRAFTS, INBOX, everywhere, made, meant, named, true_name
from tools.mail.letters import POLICY, header, ids_in, is_called, people_in, sender_of

# The text comes first in a message, and what follows it is attachments.
BYTES_READ, BYTES_IN_A_THREAD, BYTES_GLIMPSED, ONLY_HEADERS = 35_000_000, 2_000_000, 30_000, 0
# IMAPClient would send these marks unquoted, and the server would take them for syntax.
WORD = re.compile(r'[^\s"(){}%*\]\x00-\x1f\x7f]+')
COMMA = "%2C"
# Of this many of a folder's last messages, we ask for the people, or the dates if the server can't sort.
MOST_DATED = 1000
MOST_IN_A_THREAD = 20
DAY = timedelta(days=1)


@dataclass(frozen=True)
class Mail:
    folder: str
    uid: int
    message: EmailMessage
    arrived: datetime
    flags: tuple[bytes, ...]
    is_cut: bool

    @property
    def number(self) -> str:
        """Commas are for between numbers."""
        return str(self.uid) if self.folder == INBOX else f"{self.folder.replace(',', COMMA)}/{self.uid}"


@dataclass(frozen=True)
class Query:
    words: str = ""
    sender: str = ""
    recipient: str = ""
    days: tuple[datetime, datetime] | None = None
    """From one of the owner's midnights to another."""
    unread: bool = False
    folder: str = INBOX
    """If empty, all of them."""
    from_uid: int = 1
    whole_sender: bool = False
    """A server finds a name inside another, which will do for a search but not for an action."""

    @property
    def criteria(self) -> list[Any]:
        texts = {"TEXT": self.words, "FROM": self.sender, "TO": self.recipient}
        criteria: list[Any] = ["UNDELETED", *["UNSEEN"] * self.unread]
        criteria += ["SINCE", (self.days[0] - DAY).date(), "BEFORE", (self.days[1] + DAY).date()] if self.days else []
        criteria += ["UID", f"{self.from_uid}:{2**32 - 1}"] * (self.from_uid > 1)
        return criteria + [part for key, text in texts.items() for each in WORD.findall(text) for part in (key, each)]

    def narrowed(self, box: IMAPClient, uids: list[int]) -> list[int]:
        """Those that really fit, of what the server found by `criteria`. Its days need not be the owner's."""
        if self.days and uids:
            start, end = self.days
            inside = set(box.search(["SINCE", (start + DAY).date(), "BEFORE", (end - DAY).date()]))
            edges = box.fetch([each for each in uids if each not in inside], ["INTERNALDATE"])
            uids = [each for each in uids if each not in edges or start <= _arrival(edges[each]) < end]
        if self.whole_sender and self.sender:
            found = _with_header(box, uids, "From")
            senders = {each: sender_of(found[each]) for each in uids if each in found}
            whole = [uid for uid, each in senders.items() if is_called(self.sender, each)]
            return whole or [uid for uid, each in senders.items() if is_called(self.sender, each, or_begins=True)]
        return uids


@dataclass(frozen=True)
class Mailbox:
    account: Account

    def search(self, query: Query, limit: int, skip: int = 0, size: int = BYTES_GLIMPSED) -> tuple[list[Mail], int]:
        """The newest that fit, and how many fit in all."""
        with self.account.imap() as box:
            return _newest(box, _criteria_by_folder(box, query), limit, skip, size, query)

    def people(self, query: Query, name: str) -> list[tuple[str, str]]:
        """The names and addresses in one header of the messages that fit."""
        with self.account.imap() as box:
            found = list[EmailMessage]()
            for folder, criteria in _criteria_by_folder(box, query).items():
                box.select_folder(folder, readonly=True)
                found += _with_header(box, _found(box, criteria), name).values()
        return [each for message in found for each in people_in(message, name)]

    def read(self, numbers: Sequence[str], size: int = BYTES_READ) -> list[Mail]:
        found = list[Mail]()
        with self.account.imap() as box:
            for number in numbers:
                folder, _, uid = number.replace(COMMA, ",").rpartition("/")
                box.select_folder(name := named(box, folder or INBOX), readonly=True)
                if not (re.fullmatch(r"[1-9][0-9]{0,8}", uid) and (mails := _fetched(box, name, [int(uid)], size))):
                    raise NotFound(f"There is no message number {number[:60]}. Search for it first.")
                found += mails
        return found

    def thread(self, mail: Mail) -> list[Mail]:
        """Oldest first."""
        own = ids_in(mail.message, "Message-ID")
        earlier = ids_in(mail.message, "References") + ids_in(mail.message, "In-Reply-To")
        related = [("Message-ID", each) for each in (*earlier[:1], *earlier[-MOST_IN_A_THREAD:], *own)]
        related += [(name, each) for name in ("References", "In-Reply-To") for each in (*earlier[:1], *own)]
        if not (parts := [["HEADER", name, each] for name, each in related if WORD.fullmatch(each)]):
            return [mail]
        criteria = ["UNDELETED", *["OR"] * (len(parts) - 1), *(word for each in parts for word in each)]
        with self.account.imap() as box:
            folders = {name: criteria + more for name, more in everywhere(box).items()}
            found = _newest(box, folders, MOST_IN_A_THREAD, 0, BYTES_IN_A_THREAD, Query())[0]
        return list({header(each.message, "Message-ID"): each for each in reversed(found)}.values())

    def folder(self, name: str) -> tuple[str, bool]:
        """Its true name, and whether it exists. "Trash" and the like are known by their use, in any language."""
        with self.account.imap() as box:
            # An owner writes a path with slashes, whatever the server does.
            name = name.replace("/", next(iter(box.list_folders(pattern=INBOX)))[1].decode()) if "/" in name else name
            return true_name(box, name)

    def position(self) -> tuple[int, int]:
        """The inbox's UIDVALIDITY, and the UID that its next message will have."""
        with self.account.imap() as box:
            status = box.folder_status(INBOX, ["UIDVALIDITY", "UIDNEXT"])
        return status[b"UIDVALIDITY"], status[b"UIDNEXT"]

    def keep(self, message: EmailMessage, use: str) -> None:
        with self.account.imap() as box:
            box.append(made(box, true_name(box, use)[0]), bytes(message), [SEEN, *[DRAFT] * (use == DRAFTS)])

    def mark(self, folder: str, uids: Sequence[int], flag: bytes, *, on: bool) -> None:
        with self.account.imap() as box:
            box.select_folder(folder)
            (box.add_flags if on else box.remove_flags)(uids, [flag], silent=True)

    def move(self, folder: str, uids: Sequence[int], to: str) -> None:
        with self.account.imap() as box:
            if not (box.has_capability("MOVE") or box.has_capability("UIDPLUS")):
                raise Refused("Your mail server can't move single messages safely. Use your mail program.")
            to = made(box, to)
            box.select_folder(folder)
            if box.has_capability("MOVE"):
                box.move(uids, to)
            else:
                box.copy(uids, to)
                _remove(box, uids)

    def find_again(self, folder: str, ids: Iterable[str]) -> list[Mail]:
        """By their Message-IDs, since a move gives them new numbers. Of copies, the last to come."""
        with self.account.imap() as box:
            box.select_folder(name := named(box, folder), readonly=True)
            found = list[Mail]()
            for wanted, count in Counter(ids).items():
                criteria = [part for each in WORD.findall(wanted) for part in ("HEADER", "Message-ID", each)]
                alike = _fetched(box, name, sorted(box.search(["UNDELETED", *criteria])), ONLY_HEADERS)
                found += [each for each in alike if wanted in ids_in(each.message, "Message-ID")][-count:]
            return found

    def drop_draft(self, draft: Mail) -> None:
        with self.account.imap() as box:
            box.select_folder(draft.folder)
            _remove(box, [draft.uid])


def _remove(box: IMAPClient, uids: Sequence[int]) -> None:
    box.delete_messages(uids, silent=True)
    if box.has_capability("UIDPLUS"):  # A plain EXPUNGE would take whatever else is marked.
        box.uid_expunge(uids)


def _criteria_by_folder(box: IMAPClient, query: Query) -> dict[str, list[Any]]:
    folders = {meant(box, query.folder): []} if query.folder else everywhere(box)
    return {name: query.criteria + more for name, more in folders.items()}


def _found(box: IMAPClient, criteria: list[Any]) -> list[int]:
    return sorted(box.search(criteria, None if str(criteria).isascii() else "UTF-8"))


def _with_header(box: IMAPClient, uids: list[int], name: str) -> dict[int, EmailMessage]:
    """The last of them, with that header alone."""
    found = box.fetch(uids[-MOST_DATED:], [f"BODY.PEEK[HEADER.FIELDS ({name})]"])
    return {uid: message_from_bytes(_content(each), policy=POLICY) for uid, each in found.items()}


def _content(fetched: dict[bytes, Any]) -> bytes:
    return next((value for key, value in fetched.items() if key.startswith(b"BODY[")), None) or b""


def _newest(
    box: IMAPClient, criteria: dict[str, list[Any]], limit: int, skip: int, size: int, query: Query
) -> tuple[list[Mail], int]:
    dated, count = list[tuple[datetime, int, str]](), 0
    for folder, wanted in criteria.items():
        box.select_folder(folder, readonly=True)
        if box.has_capability("SORT") and str(wanted).isascii():
            uids, most = box.sort(["ARRIVAL"], wanted), skip + limit
        else:
            uids, most = _found(box, wanted), skip + MOST_DATED
        count += len(uids := query.narrowed(box, uids))
        dated += [(_arrival(each), uid, folder) for uid, each in box.fetch(uids[-most:], ["INTERNALDATE"]).items()]
    page, found = sorted(dated, reverse=True)[skip : skip + limit], list[Mail]()
    for folder in dict.fromkeys(each[2] for each in page):
        box.select_folder(folder, readonly=True)
        found += _fetched(box, folder, [uid for _, uid, name in page if name == folder], size)
    return sorted(found, key=lambda each: (each.arrived, each.uid, each.folder), reverse=True), count


def _arrival(fetched: dict[bytes, Any]) -> datetime:
    return fetched.get(b"INTERNALDATE") or datetime.fromtimestamp(0, UTC)


def _fetched(box: IMAPClient, folder: str, uids: Sequence[int], size: int) -> list[Mail]:
    wanted = "BODY.PEEK[HEADER]" if size == ONLY_HEADERS else f"BODY.PEEK[]<0.{size}>"
    found, mails = box.fetch(uids, ["FLAGS", "INTERNALDATE", wanted]), []
    for uid in (each for each in uids if each in found):
        data = _content(found[uid])
        if is_cut := len(data) >= size > 0:
            data = re.sub(rb"\n[^\n]{0,80}\Z", b"", data)  # Part of a line of base64 can't be decoded.
        message = message_from_bytes(data, policy=POLICY)
        mails.append(Mail(folder, uid, message, _arrival(found[uid]), tuple(found[uid].get(b"FLAGS", ())), is_cut))
    return mails
