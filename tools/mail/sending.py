"""Drafting and sending mail. The owner sees all of a message first."""

import hashlib
import mimetypes
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from email.message import EmailMessage
from email.utils import formatdate
from functools import partial
from pathlib import Path

from imapclient import ANSWERED

from guards.errors import BadInput, JarvisError, NotFound, Refused, TooLarge
from guards.labels import Label
from guards.risk import Risk
from guards.undo.diffs import fenced
from tools.arguments import AnyFilesToRead
from tools.context import Context
from tools.mail import letters
from tools.mail.account import MaybeSent
from tools.mail.addresses import addresses_of, mailed_by
from tools.mail.choosing import Choice, Numbers, Pick, opening_of
from tools.mail.folders import DRAFTS, SENT
from tools.mail.letters import MAIL_ADDRESS, header, people_in
from tools.mail.mailbox import BYTES_GLIMPSED, BYTES_READ, Mail, Mailbox, Query
from tools.periods import Period
from tools.settings import Service
from tools.tool import Plan, Result, tool
from tools.wording import size

# In base64 it is then within the 25 MB that most servers take.
MOST_ATTACHED_BYTES = 18_000_000
MOST_FORWARDED = 10


@tool(Risk.WRITE, needs=Service.MAIL)
def draft_mail(
    context: Context, to: str, subject: str, body: str, reply_to_number: str = "", attach: AnyFilesToRead = None
) -> Plan:
    """Save a message as a draft, without sending it."""
    mailbox = context.services.mail
    answering = mailbox.read([reply_to_number], BYTES_GLIMPSED)[0] if reply_to_number else None
    return _drafting(mailbox, _message(mailbox, to, subject, body, answering, attach or ()))


@tool(Risk.SENSITIVE, needs=Service.MAIL)
def send_mail(
    context: Context, to: str, subject: str, body: str, reply_to_number: str = "", attach: AnyFilesToRead = None
) -> Plan:
    """Send a message. The owner sees it first. `to` is an address, or the name of someone who has written."""
    mailbox = context.services.mail
    answering = mailbox.read([reply_to_number], BYTES_GLIMPSED)[0] if reply_to_number else None
    message = _message(mailbox, to, subject, body, answering, attach or ())
    return _sending(mailbox, [message], partial(_mark_answered, mailbox, answering))


@tool(Risk.SENSITIVE, untrusted=True, needs=Service.MAIL)
def reply_mail(
    context: Context, body: str, number: Numbers = "", sender: str = "", words: str = "", to_all: bool = False
) -> Plan:
    """Reply to the latest message that fits. Unless the owner gave the answer, read it first."""
    mailbox = context.services.mail
    [mail] = Choice(number, sender, words).mails(context, 1)
    reply_to, author, to, copied = (
        [address for _, address in people_in(mail.message, name) if address]
        for name in ("Reply-To", "From", "To", "Cc")
    )
    own = mailbox.account.settings.address.lower()
    first = to if own in map(str.lower, author) else reply_to or author
    everyone = first + [each for each in to + copied if to_all and each.lower() != own]
    if odd := next((each for each in everyone if not MAIL_ADDRESS.fullmatch(each)), None):
        raise NotFound(f"I can't write to {odd!r}. Reply from your mail program.")
    message = _message(mailbox, ", ".join(everyone), "", body, mail, ())
    return _sending(mailbox, [message], partial(_mark_answered, mailbox, mail), f"In reply to {opening_of(mail)}\n\n")


@tool(Risk.SENSITIVE, untrusted=True, needs=Service.MAIL)
def forward_mail(
    context: Context,
    to: str,
    number: Numbers = "",
    sender: str = "",
    words: str = "",
    period: Period = "",
    pick: Pick = "latest",
    note: str = "",
) -> Plan:
    """Forward messages, with their attachments."""
    mailbox = context.services.mail
    mails = Choice(number, sender, words, period, pick).mails(context, MOST_FORWARDED, BYTES_READ)
    if any(each.is_cut for each in mails):
        raise TooLarge(f"That message is over {size(BYTES_READ)}. Forward it from your mail program.")
    settings, recipients = mailbox.account.settings, _to(mailbox, to)
    return _sending(mailbox, [letters.forwarded(settings, recipients, note, each.message) for each in mails])


@tool(Risk.SENSITIVE, needs=Service.MAIL)
def send_draft(context: Context) -> Plan:
    """Send the latest draft. The owner sees it first."""
    mailbox = context.services.mail
    if not (drafts := mailbox.folder(DRAFTS)[1] and mailbox.search(Query(folder=DRAFTS), 1, size=BYTES_READ)[0]):
        raise NotFound("There is no draft. Tell me what to write, and to whom.")
    message = drafts[0].message
    if drafts[0].is_cut or not letters.can_be_shown(message) or "To" not in message or "Resent-To" in message:
        raise Refused("The latest draft is not plain text with a recipient, so send it from your mail program.")
    del message["Date"]
    message["Date"] = formatdate(localtime=True)
    return _sending(mailbox, [message], partial(mailbox.drop_draft, drafts[0]))


def _drafting(mailbox: Mailbox, message: EmailMessage) -> Plan:
    def act() -> str:
        mailbox.keep(message, DRAFTS)
        return f'Saved as a draft, and not sent. Say "send the draft" when it is right.\n\n{_shown(message)}'

    preview, server = f"Save this draft:\n\n{_shown(message)}", mailbox.account.settings.imap
    has_files = message.is_multipart()  # Which leave the machine with it.
    return Plan(preview, act, fingerprint=_digest([message]), destination=server, asks=has_files, slow=True)


def _sending(
    mailbox: Mailbox, messages: Sequence[EmailMessage], afterwards: Callable[[], None] = lambda: None, about: str = ""
) -> Plan:
    def act() -> Result:
        told = list[str]()
        for at, message in enumerate(messages):
            try:
                told.append(_send(mailbox, message, afterwards))
            except JarvisError as error:
                if not (told or isinstance(error, MaybeSent)):
                    raise
                text = " ".join([*told, str(error), *["The rest were not sent."] * bool(messages[at + 1 :])])
                # The turn ends here, so that no model tries again.
                return Result(text, ok=False, labels=[Label.TOOL], for_owner=text)
        return Result("\n".join(told), labels=[Label.TOOL])

    what = f"these {len(messages)} messages" if messages[1:] else "this message"
    preview = "\n\n".join([f"{about}Send {what}:", *map(_shown, messages)])
    return Plan(preview, act, fingerprint=_digest(messages), destination=header(messages[0], "To"), slow=True)


def _send(mailbox: Mailbox, message: EmailMessage, afterwards: Callable[[], None]) -> str:
    refused = mailbox.account.send(message)
    text = f'Sent "{header(message, "Subject")}" to {header(message, "To")}.'
    text += f" The server turned down {', '.join(refused)}." * bool(refused)
    try:
        if not mailbox.account.files_sent_mail_itself:
            mailbox.keep(message, SENT)
        afterwards()
    except JarvisError as error:
        text += f" It could not be filed under Sent: {error}"
    return text


def _mark_answered(mailbox: Mailbox, mail: Mail | None) -> None:
    with suppress(JarvisError):
        if mail:
            mailbox.mark(mail.folder, [mail.uid], ANSWERED, on=True)


def _message(
    mailbox: Mailbox, to: str, subject: str, body: str, answering: Mail | None, files: Sequence[Path]
) -> EmailMessage:
    if earlier := answering.message if answering else None:
        to = to or letters.sender_of(earlier, "Reply-To")[1] or letters.sender_of(earlier)[1]
        subject = subject or f"Re: {re.sub(r'(?i)^re: *', '', header(earlier, 'Subject'))}"[: letters.LONGEST_HEADER]
    message = letters.composed(mailbox.account.settings, _to(mailbox, to), subject, body, earlier)
    if sum(each.stat().st_size for each in files) > MOST_ATTACHED_BYTES:
        raise TooLarge(f"Attachments can come to {MOST_ATTACHED_BYTES // 10**6} MB. Send fewer, or a link.")
    for path in files:
        kind, packing = mimetypes.guess_type(path)
        letters.attach(message, path.read_bytes(), "" if packing else kind or "", path.name)
    return message


def _to(mailbox: Mailbox, names: str) -> list[str]:
    if not (addresses := addresses_of(names, partial(mailed_by, mailbox))):
        raise BadInput("The message has no recipient. Give an address.")
    return addresses


def _digest(messages: Sequence[EmailMessage]) -> str:
    """Of what is attached, which a preview only names."""
    parts = (part for each in messages for _, part in letters.attached_parts(each))
    return " ".join(hashlib.sha256(ascii(part.get_payload(decode=True)).encode()).hexdigest() for part in parts)


def _shown(message: EmailMessage) -> str:
    return fenced(letters.in_full(message), "text", whole=True)
