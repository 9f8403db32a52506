"""Archiving, moving, flagging and deleting mail, any number with one preview. A delete is a move to the trash."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal

from imapclient import FLAGGED, SEEN

from guards.errors import BadInput, JarvisError, Refused
from guards.risk import Risk
from tools.context import Context
from tools.mail.choosing import Choice, Numbers, Pick, heading_of
from tools.mail.folders import ARCHIVE, JUNK, TRASH
from tools.mail.letters import ids_in
from tools.mail.mailbox import ONLY_HEADERS, Mail, Mailbox
from tools.periods import Period
from tools.routines import within_limit
from tools.settings import Service
from tools.tool import Plan, Result, tool
from tools.wording import amount, listed

KIND = "mail"
MOST_AT_ONCE = 200
MARKS = {"flag": (FLAGGED, True), "unflag": (FLAGGED, False), "mark read": (SEEN, True), "mark unread": (SEEN, False)}
Record = dict[str, Any]


@tool(Risk.SENSITIVE, untrusted=True, needs=Service.MAIL)
def organize_mail(
    context: Context,
    action: Literal["archive", "move", "flag", "unflag", "mark read", "mark unread"],
    number: Numbers = "",
    sender: str = "",
    words: str = "",
    period: Period = "",
    pick: Pick = "latest",
    to_folder: str = "",
) -> Plan:
    """Archive, move, flag or mark messages."""
    mailbox = context.services.mail
    mails = Choice(number, sender, words, period, pick).mails(context, MOST_AT_ONCE, ONLY_HEADERS)
    if action in MARKS:
        return _plan(mailbox, mails, f"{action.capitalize()}: {{}}", _marking(mailbox, *MARKS[action]))
    if not (wanted := ARCHIVE if action == "archive" else within_limit(" ".join(to_folder.split()))):
        raise BadInput("Give the folder to move them to, as `to_folder`.")
    folder, exists = mailbox.folder(wanted)
    # A server empties these by itself.
    if folder in (mailbox.folder(each)[0] for each in (TRASH, JUNK)):
        return _plan(mailbox, mails, f"Delete {{}}, by a move to {folder}", _moving(mailbox, folder), Risk.DANGEROUS)
    return _plan(mailbox, mails, f"Move {{}} to {'a new folder, ' * (not exists)}{folder}", _moving(mailbox, folder))


@tool(Risk.DANGEROUS, untrusted=True, needs=Service.MAIL)
def delete_mail(
    context: Context,
    number: Numbers = "",
    sender: str = "",
    words: str = "",
    period: Period = "",
    pick: Pick = "latest",
) -> Plan:
    """Delete messages."""
    mailbox = context.services.mail
    mails = Choice(number, sender, words, period, pick).mails(context, MOST_AT_ONCE, ONLY_HEADERS)
    trash = mailbox.folder(TRASH)[0]
    if any(each.folder == trash for each in mails):
        raise Refused(f"That is in {trash} already. Empty it in your mail program.")
    return _plan(mailbox, mails, f"Delete {{}}, by a move to {trash}", _moving(mailbox, trash))


def restoring(context: Context, undo: Sequence[Mapping[str, Any]]) -> Plan:
    mailbox = context.services.mail

    def act() -> str:
        count = 0
        for each in reversed(undo):
            uids = [mail.uid for mail in mailbox.find_again(each["folder"], each["ids"])]
            if uids and "back_to" in each:
                mailbox.move(each["folder"], uids, each["back_to"])
            elif uids:
                mailbox.mark(each["folder"], uids, each["flag"].encode(), on=each["on"])
            count += len(uids)
        lost = sum(each["count"] for each in undo) - count
        return f"Undone for {amount(count, 'message')}." + f" {lost} could not be found again." * bool(lost)

    what = "\n\n".join(dict.fromkeys(each["what"] for each in undo))
    return Plan(f"Undo this:\n\n{what}", act, destination=mailbox.account.settings.imap)


def _moving(mailbox: Mailbox, to: str) -> Callable[[str, list[Mail]], Record]:
    def move(folder: str, mails: list[Mail]) -> Record:
        mailbox.move(folder, [each.uid for each in mails], to)
        return _record(to, mails) | {"back_to": folder}

    return move


def _marking(mailbox: Mailbox, flag: bytes, on: bool) -> Callable[[str, list[Mail]], Record]:
    def mark(folder: str, mails: list[Mail]) -> Record:
        mailbox.mark(folder, [each.uid for each in mails], flag, on=on)
        changed = [each for each in mails if (flag in each.flags) != on]
        return _record(folder, changed) | {"flag": flag.decode(), "on": not on}

    return mark


def _record(folder: str, mails: Sequence[Mail]) -> Record:
    ids = [each for mail in mails for each in ids_in(mail.message, "Message-ID")[:1]]
    return {"kind": KIND, "folder": folder, "ids": ids, "count": len(mails)}


def _plan(
    mailbox: Mailbox,
    mails: list[Mail],
    wording: str,
    change: Callable[[str, list[Mail]], Record],
    risk: Risk | None = None,
) -> Plan:
    """`wording` has a {} for how many they are."""
    what = wording.replace("{}", amount(len(mails), "message"), 1)
    preview = f"{what}:\n{listed(list(map(heading_of, mails)), whole=True)}"

    def act() -> Result:
        undo = list[Record]()
        try:
            for folder, own in _by_folder(mails):
                undo.append(change(folder, own) | {"what": preview})
        except JarvisError as error:
            if not undo:
                raise
            return Result(f"That was done for only some of them. {error}", undo=undo)
        return Result(f"Done. {preview}", undo=undo)

    numbers, server = " ".join(each.number for each in mails), mailbox.account.settings.imap
    return Plan(preview, act, risk, fingerprint=numbers, destination=server, slow=True)


def _by_folder(mails: Sequence[Mail]) -> Iterator[tuple[str, list[Mail]]]:
    for folder in dict.fromkeys(each.folder for each in mails):
        yield folder, [each for each in mails if each.folder == folder]
