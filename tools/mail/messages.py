"""Searching, reading, drafting and sending mail."""

import re
from collections.abc import Callable
from contextlib import suppress
from email.message import EmailMessage
from email.utils import formatdate, parsedate_to_datetime
from typing import Annotated

from pydantic import Field

from guards.errors import BadInput, JarvisError, NotFound, Refused
from guards.labels import Label
from guards.risk import Risk
from guards.undo.diffs import fenced
from memory.wording import glimpse
from tools.context import Context
from tools.mail import letters
from tools.mail.letters import MAIL_ADDRESS, body_of, header, sender_of
from tools.mail.mailbox import BYTES_READ, DRAFTS, SENT, Mail, Mailbox
from tools.settings import Service
from tools.tool import Plan, Result, tool
from tools.web.passages import part_of
from tools.wording import amount, listed, size

PAGE_SIZE = 8
GLIMPSE, MESSAGE_TOKENS = 160, 1200
MOST_NEAR = 3
HEADERS, LONGEST_LIST = ("From", "To", "Cc", "Date", "Subject"), 2000

Number = Annotated[str, Field(json_schema_extra={"pattern": "^[0-9]+$"})]


@tool(Risk.READ, untrusted=True, needs=Service.MAIL)
def search_mail(context: Context, words: str = "", sender: str = "", unread: bool = False, page: int = 1) -> Plan:
    """List the inbox, newest first, or search it."""
    mailbox, skip = context.services.mail, max(page - 1, 0) * PAGE_SIZE

    def act() -> str:
        found, count = mailbox.search(words, sender, unread=unread, limit=PAGE_SIZE, skip=skip)
        which = f"{' from ' * bool(sender)}{sender}{' about ' * bool(words)}{words}"
        what = f"{amount(count, 'unread message' if unread else 'message')}{which}"
        more = f", of which these are {skip + 1} to {skip + len(found)}" * (0 < len(found) < count)
        lines = [_line(each) for each in found] if count else nearest()
        rest = f"\n[Ask for page {max(page, 1) + 1} to see older ones.]" * (0 < len(found) < count - skip)
        ending = ":" if found else ". The nearest, read or not, are:" if lines else "."
        return f"The inbox has {what}{more}{ending}\n{listed(lines)}{rest}".strip()

    def nearest() -> list[str]:
        """A model takes a search that was too narrow for proof that there is no such mail."""
        wider = [words] * bool(unread and (words or sender)) + sorted(words.split()[:10], key=len, reverse=True)[:3]
        searches = (mailbox.search(each, sender, unread=False, limit=MOST_NEAR)[0] for each in dict.fromkeys(wider))
        return [_line(each) for each in next(filter(None, searches), [])]

    return Plan("Search the inbox", act, destination=context.services.mail.settings.imap, slow=True)


@tool(Risk.READ, untrusted=True, needs=Service.MAIL)
def read_mail(context: Context, number: Number, page: int = 0) -> Plan:
    """Read one message, by the number that search_mail gave."""

    def act() -> str:
        mail = context.services.mail.read(number)
        lines = [f"{name}: {text}" for name in HEADERS if (text := header(mail.message, name, LONGEST_LIST))]
        lines += [f"Attached, and not read: {name}" for name in letters.attachments_of(mail.message)]
        lines += [
            f"[I read only its first {size(BYTES_READ)}. Open it in your mail program for the rest.]"
        ] * mail.is_cut
        body = body_of(mail.message)
        return "\n".join([*lines, "", part_of(body, context.request, MESSAGE_TOKENS, page)])

    return Plan(f"Read message {number}", act, destination=context.services.mail.settings.imap, slow=True)


@tool(Risk.WRITE, needs=Service.MAIL)
def draft_mail(context: Context, to: str, subject: str, body: str, reply_to_number: str = "") -> Plan:
    """Save a message as a draft, without sending it."""
    mailbox = context.services.mail
    message = _message(mailbox, to, subject, body, reply_to_number)

    def act() -> str:
        mailbox.keep(message, DRAFTS)
        return f'Saved as a draft, and not sent. Say "send the draft" when it is right.\n\n{_shown(message)}'

    return Plan(f"Save this draft:\n\n{_shown(message)}", act, destination=mailbox.settings.imap, slow=True)


@tool(Risk.SENSITIVE, needs=Service.MAIL)
def send_mail(context: Context, to: str, subject: str, body: str, reply_to_number: str = "") -> Plan:
    """Send a message. The owner sees it first. `to` is an address, or the name of someone who has written."""
    mailbox = context.services.mail
    return _sending(mailbox, _message(mailbox, to, subject, body, reply_to_number), lambda: None)


@tool(Risk.SENSITIVE, needs=Service.MAIL)
def send_draft(context: Context) -> Plan:
    """Send the latest draft. The owner sees it first."""
    mailbox = context.services.mail
    draft = mailbox.latest_draft()
    is_plain = draft.message.get_content_type() == "text/plain" and not (draft.is_cut or draft.message.is_attachment())
    if not is_plain or "To" not in draft.message or "Resent-To" in draft.message:
        raise Refused("The latest draft is not plain text with a recipient, so send it from your mail program.")
    del draft.message["Date"]
    draft.message["Date"] = formatdate(localtime=True)
    return _sending(mailbox, draft.message, lambda: mailbox.drop_draft(draft.number))


def _sending(mailbox: Mailbox, message: EmailMessage, afterwards: Callable[[], None]) -> Plan:
    def act() -> Result:
        refused = mailbox.send(message)
        text = f'Sent "{header(message, "Subject")}" to {header(message, "To")}.'
        text += f" The server turned down {', '.join(refused)}." * bool(refused)
        try:
            if not mailbox.files_sent_mail_itself:
                mailbox.keep(message, SENT)
            afterwards()
        except JarvisError as error:
            text += f" It could not be filed under Sent: {error}"
        return Result(text, labels=[Label.TOOL])

    return Plan(f"Send this message:\n\n{_shown(message)}", act, destination=header(message, "To"), slow=True)


def _message(mailbox: Mailbox, to: str, subject: str, body: str, reply_to_number: str) -> EmailMessage:
    answering = mailbox.read(reply_to_number).message if reply_to_number else None
    if answering:
        to = to or sender_of(answering, "Reply-To")[1] or sender_of(answering)[1]
        subject = subject or f"Re: {re.sub(r'(?i)^re: *', '', header(answering, 'Subject'))}"[:200]
    names = [each.strip() for each in re.split(r"[,;]| and ", to) if each.strip()][: letters.MOST_RECIPIENTS + 1]
    if not names:
        raise BadInput("The message has no recipient. Give an address.")
    return letters.composed(mailbox.settings, [_address_of(mailbox, each) for each in names], subject, body, answering)


def _address_of(mailbox: Mailbox, name: str) -> str:
    if "@" in name:
        if not MAIL_ADDRESS.fullmatch(address := re.sub(r"^[^<>@]*<(.*)>$", r"\1", name)):
            raise BadInput(f"{name[:100]!r} is not a mail address. Check it.")
        return address
    senders = (sender_of(each.message) for each in mailbox.search("", name, unread=False, limit=20)[0])
    whole_word = re.compile(rf"\b{re.escape(name)}\b", re.IGNORECASE)
    known = sorted({address.lower() for shown, address in senders if whole_word.search(f"{shown} {address}")})
    if len(known) != 1:
        reason = f"Several addresses fit {name}: {', '.join(known)}" if known else f"I have no address for {name}"
        raise NotFound(f"{reason}. Give the address itself.")
    return _address_of(mailbox, known[0])


def _shown(message: EmailMessage) -> str:
    return fenced(letters.in_full(message), "text", whole=True)


def _line(mail: Mail) -> str:
    name, address = sender_of(mail.message)
    day = ""
    with suppress(ValueError, OverflowError):
        day = f", {parsedate_to_datetime(header(mail.message, 'Date')):%d %b}"
    start = glimpse(body_of(mail.message, links=False), GLIMPSE)
    subject = header(mail.message, "Subject") or "no subject"
    return f'{name or address}{day}, "{subject}": {start} (number {mail.number}{", unread" * mail.is_unread})'
