"""Messages as text, and text as messages."""

import re
from contextlib import suppress
from email import policy
from email.errors import HeaderParseError
from email.header import decode_header
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate, getaddresses, make_msgid
from typing import Any

from guards.errors import BadInput, TooLarge
from guards.markup import text_of
from guards.text import received
from memory.wording import glimpse
from memory.words import folded
from tools.settings import MailSettings
from tools.wording import size

MAIL_ADDRESS = re.compile(r"[a-z0-9_.+'=&%#-]{1,64}@[a-z0-9-]+(?:\.[a-z0-9-]+)+", re.IGNORECASE)
LETTER = r"[^\W\d_\u3041-\u9fff]"
"""Of a script that puts spaces between its words."""
MOST_RECIPIENTS, MOST_REFERENCES = 20, 10
LONGEST_BODY, LONGEST_HEADER = 20_000, 200
UNNAMED = {"text/calendar": "invite.ics", "message/rfc822": "message.eml"}
# Folded anew, a long Message-ID would be encoded, and no mail program would find its thread.
POLICY = policy.SMTP.clone(refold_source="none")
NO_TEXT = "(It has no text that I can read.)"
# Anyone can send a message, and the parser has many ways of failing on a bad one.
MALFORMED = (LookupError, ValueError, TypeError, AttributeError, RecursionError)


def header(message: EmailMessage, name: str, longest: int = LONGEST_HEADER) -> str:
    return glimpse(_decoded(_raw(message, name)), longest)


def sender_of(message: EmailMessage, name: str = "From") -> tuple[str, str]:
    """The name and the address."""
    return next(iter(people_in(message, name)), ("", ""))


def people_in(message: EmailMessage, name: str) -> list[tuple[str, str]]:
    pairs = getaddresses([_raw(message, name)[:LONGEST_BODY]])
    return [(glimpse(_decoded(one), LONGEST_HEADER), glimpse(_decoded(other), LONGEST_HEADER)) for one, other in pairs]


def is_called(name: str, person: tuple[str, str], *, or_begins: bool = False) -> bool:
    """By whole words, since Ann is not Joanna. With `or_begins`, Chris is Christopher."""
    whole, end = folded(" ".join(person)), "" if or_begins else f"(?!{LETTER})"
    return all(re.search(f"(?<!{LETTER}){each}{end}", whole) for each in re.findall(r"\w+", folded(name)))


def ids_in(message: EmailMessage, name: str) -> list[str]:
    return re.findall(r"<[!-;=?-~]{1,250}>", _raw(message, name)[:LONGEST_BODY])


def _raw(message: EmailMessage, name: str) -> str:
    """A character for each byte."""
    value = next((str(value) for key, value in message.raw_items() if key.lower() == name.lower()), "")
    return b" ".join(value.encode(errors="surrogateescape").split()).decode("latin-1")


def _decoded(raw: str) -> str:
    """Python's own reading trusts the charset."""
    with suppress(HeaderParseError, *MALFORMED):
        parts = (
            (part.encode("latin-1") if isinstance(part, str) else part, label) for part, label in decode_header(raw)
        )
        return "".join(received(part, label or "us-ascii") for part, label in parts)
    return raw


def body_of(message: EmailMessage, *, links: bool = True) -> str:
    """The text that a mail program shows."""

    def shown(part: Any) -> str:
        kind = part.get_content_type()
        if part.is_attachment():
            return ""
        if kind in ("text/plain", "text/html") or (kind.startswith("multipart/") and not part.is_multipart()):
            text = received(part.get_payload(decode=True), part.get_content_charset("us-ascii"))
            return (text_of(text, links=links) if kind == "text/html" else text).replace("\r\n", "\n").strip()
        texts = list(filter(None, map(shown, part.get_payload()))) if part.is_multipart() else []
        if kind == "multipart/alternative" and texts:
            return texts[-1]
        if kind == "message/rfc822" and texts:
            texts.insert(0, f"Forwarded from {header(part.get_payload(0), 'From')}:")
        return "\n\n".join(texts)

    with suppress(*MALFORMED):
        return shown(message) or NO_TEXT
    return NO_TEXT


def attachments_of(message: EmailMessage) -> list[str]:
    return [name for name, _ in attached_parts(message)]


def attached_parts(message: EmailMessage) -> list[tuple[str, Any]]:
    """With an invitation, which Outlook sends as another version of the text."""

    def within(part: Any) -> list[tuple[str, Any]]:
        kind = part.get_content_type()
        if part.is_attachment() or part.get_filename() or kind == "text/calendar":
            return [(glimpse(part.get_filename() or UNNAMED.get(kind, "unnamed"), LONGEST_HEADER), part)]
        return [found for each in part.get_payload() for found in within(each)] if part.is_multipart() else []

    with suppress(*MALFORMED):
        return within(message)
    return []


def attach(message: EmailMessage, data: bytes, kind: str, name: str) -> None:
    # Base64 is not allowed for a part that holds other parts.
    is_simple = re.fullmatch(r"(?!message/|multipart/)[\w.+-]+/[\w.+-]+", kind, re.ASCII)
    main, _, sub = (kind if is_simple else "application/octet-stream").partition("/")
    message.add_attachment(data, maintype=main, subtype=sub, filename=" ".join(name.split()))


def composed(
    settings: MailSettings, to: list[str], subject: str, body: str, answering: EmailMessage | None
) -> EmailMessage:
    if len(body) > LONGEST_BODY or len(subject) > LONGEST_HEADER or len(to) > MOST_RECIPIENTS:
        limits = f"{LONGEST_BODY:,} characters, a subject of {LONGEST_HEADER} and {MOST_RECIPIENTS} recipients"
        raise TooLarge(f"A message can have up to {limits}. Shorten it.")
    if not body.strip():
        raise BadInput("The message is empty. Tell me what it should say.")
    message = EmailMessage(POLICY)
    try:
        message["From"] = Address(settings.name, addr_spec=settings.address)
        message["To"] = [Address(addr_spec=each) for each in to]
        message["Subject"] = " ".join(subject.split())
    except (ValueError, IndexError) as error:
        raise BadInput(f"That can't be put in a message's header ({error}). Check the addresses.") from None
    message["Date"] = formatdate(localtime=True)
    message["Message-ID"] = make_msgid(domain=settings.address.partition("@")[2])
    if answering and (earlier := ids_in(answering, "Message-ID")[:1]):
        before = ids_in(answering, "References")
        message.set_raw("In-Reply-To", earlier[0])
        message.set_raw("References", "\n ".join(dict.fromkeys([*before[:1], *before[-MOST_REFERENCES:], *earlier])))
    message.set_content(body.strip(), cte="quoted-printable")
    return message


def forwarded(settings: MailSettings, to: list[str], note: str, original: EmailMessage) -> EmailMessage:
    """As text, so that the preview shows all that it says."""
    lines = [f"{name}: {text}" for name in ("From", "Date", "Subject", "To") if (text := header(original, name))]
    body = "\n".join([note.strip(), "", "---------- Forwarded message ----------", *lines, "", body_of(original)])
    if len(body) > LONGEST_BODY:
        raise TooLarge(f"That message has over {LONGEST_BODY:,} characters. Forward it from your mail program.")
    message = composed(settings, to, f"Fwd: {header(original, 'Subject')}"[:LONGEST_HEADER], body, None)
    for name, part in attached_parts(original):
        data = b"".join(map(bytes, part.get_payload())) if part.is_multipart() else part.get_payload(decode=True)
        attach(message, data or b"", part.get_content_type(), name)
    return message


def can_be_shown(message: EmailMessage) -> bool:
    """Whether it is all plain text and files, with no other version of its text."""
    files = [part for _, part in attached_parts(message)]
    return all(each in files or each.get_content_type() in ("text/plain", "multipart/mixed") for each in message.walk())


def in_full(message: EmailMessage) -> str:
    """All that a recipient would see, and everyone who would get it."""
    names = (name for name in ("From", "To", "Cc", "Bcc", "Subject") if name in message)
    lines = [f"{name}: {', '.join(map(str, message.get_all(name, [])))}" for name in names]
    files = attached_parts(message)
    lines += [f"Attached: {name} ({size(len(part.get_payload(decode=True) or b''))})" for name, part in files]
    return "\n".join([*lines, "", body_of(message)])
