"""Searching and reading mail."""

from dataclasses import replace
from pathlib import PurePath
from typing import Annotated

from imapclient import FLAGGED, SEEN
from pydantic import Field

from guards.errors import BadInput, NotFound
from guards.markup import text_of
from guards.risk import Risk
from guards.text import received
from tools.context import Context
from tools.documents.reading import DOCUMENTS, PICTURES, document_text
from tools.mail import letters
from tools.mail.choosing import days_of, described, opening_of
from tools.mail.folders import INBOX
from tools.mail.letters import body_of, header
from tools.mail.mailbox import BYTES_READ, Mail, Query
from tools.periods import Period
from tools.settings import Service
from tools.tool import Plan, tool
from tools.web.passages import part_of
from tools.wording import amount, listed, size

PAGE_SIZE, MOST_NEAR, MOST_NEWEST, MESSAGE_TOKENS = 8, 3, 5, 1200
HEADERS, LONGEST_LIST = ("From", "To", "Cc", "Date", "Subject"), 2000

Number = Annotated[str, Field(json_schema_extra={"pattern": '^([^"]+/)?[0-9]+$'})]


@tool(Risk.READ, untrusted=True, needs=Service.MAIL)
def search_mail(
    context: Context,
    words: str = "",
    sender: str = "",
    unread: bool = False,
    period: Period = "",
    folder: str = "",
    page: int = 1,
) -> Plan:
    """List the inbox, newest first, or search all mail."""
    mailbox, skip = context.services.mail, max(page - 1, 0) * PAGE_SIZE
    query = Query(words, sender, "", days_of(period, context), unread, folder or INBOX * (not (words or sender)))

    def act() -> str:
        found, count = mailbox.search(query, PAGE_SIZE, skip)
        place = "The inbox" if query.folder.upper() == INBOX else f"The mailbox{f' folder {folder}' * bool(folder)}"
        what = amount(count, "unread message" if unread else "message") + described(words, sender, period)
        more = f", of which these are {skip + 1} to {skip + len(found)}" * (0 < len(found) < count)
        ending, shown = (":" if found else ".", found) if count else instead()
        rest = f"\n[Ask for page {max(page, 1) + 1} to see older ones.]" * (0 < len(found) < count - skip)
        return f"{place} has {what}{more}{ending}\n{listed(list(map(_line, shown)))}{rest}".strip()

    def instead() -> tuple[str, list[Mail]]:
        """A model takes a search that was too narrow for proof that there is no such mail."""
        wider = [words] * bool((unread or period) and (words or sender))
        wider += sorted(words.split()[:10], key=len, reverse=True)[:3]
        queries = (replace(query, words=each, unread=False, days=None) for each in dict.fromkeys(wider))
        if nearest := next(filter(None, (mailbox.search(each, MOST_NEAR)[0] for each in queries)), None):
            return ". The nearest, read or not, are:", nearest
        # The plumber's mail need not have the word "plumber".
        newest = mailbox.search(Query(folder=INBOX), MOST_NEWEST)[0] if words or sender else []
        return ". The newest in the inbox, which may say it in other words, are:" if newest else ".", newest

    return Plan("Search the mail", act, destination=mailbox.account.settings.imap, slow=True)


@tool(Risk.READ, untrusted=True, needs=Service.MAIL)
def read_mail(
    context: Context, number: Number, whole_thread: bool = False, attachment: str = "", page: int = 0
) -> Plan:
    """Read a message by the number that search_mail gave, or its whole thread, or an attachment by its name."""
    mailbox = context.services.mail

    def act() -> str:
        [mail] = mailbox.read([number])
        if attachment:
            return part_of(_attachment_text(context, mail, attachment), context.request, MESSAGE_TOKENS, page)
        if whole_thread:
            texts = (f"[Number {each.number}]\n{_head(each)}\n{_unquoted(each)}" for each in mailbox.thread(mail))
            return "\n\n".join(texts)
        cut = f"\n[I read only its first {size(BYTES_READ)}. Open it in your mail program for the rest.]" * mail.is_cut
        return f"{_head(mail)}{cut}\n\n{part_of(body_of(mail.message), context.request, MESSAGE_TOKENS, page)}"

    return Plan(f"Read message {number}", act, destination=mailbox.account.settings.imap, slow=True)


def _head(mail: Mail) -> str:
    lines = [f"{name}: {text}" for name in HEADERS if (text := header(mail.message, name, LONGEST_LIST))]
    return "\n".join(lines + [f"Attached, and not read: {name}" for name in letters.attachments_of(mail.message)])


def _unquoted(mail: Mail) -> str:
    """What it quotes is elsewhere in the thread."""
    cut = "\n[It is large, and may have more attachments. Read it by its number.]" * mail.is_cut
    return "\n".join(line for line in body_of(mail.message).splitlines() if not line.startswith(">")) + cut


def _attachment_text(context: Context, mail: Mail, wanted: str) -> str:
    every = letters.attached_parts(mail.message)
    exact = [each for each in every if each[0].casefold() == wanted.casefold()]
    if len(fitting := exact[:1] or [each for each in every if wanted.casefold() in each[0].casefold()]) != 1:
        raise NotFound(f"Give one attachment's name. It has: {', '.join(name for name, _ in every) or 'none'}.")
    name, part = fitting[0]
    data, suffix = part.get_payload(decode=True) or b"", PurePath(name).suffix.lower()
    if part.is_multipart():
        return "\n\n".join(map(body_of, part.get_payload()))
    if suffix in DOCUMENTS | PICTURES:
        return document_text(data, suffix, name, scans=True, abandon=context.abandon)
    if part.get_content_maintype() != "text" and b"\0" in data:
        raise BadInput(f"{name} is not a kind of file that I can read. Open it in your mail program.")
    text = received(data, part.get_content_charset(""))
    return text_of(text, links=True) if part.get_content_subtype() == "html" else text


def _line(mail: Mail) -> str:
    marks = ", unread" * (SEEN not in mail.flags) + ", flagged" * (FLAGGED in mail.flags)
    return f"{opening_of(mail)} (number {mail.number}{marks})"
