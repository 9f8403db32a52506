"""The owner's mail, over IMAP and SMTP. Every method blocks, and uses a connection of its own."""

import re
import smtplib
import ssl
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from email import message_from_bytes, policy
from email.message import EmailMessage
from urllib.parse import urlsplit

import truststore
from imapclient import DRAFT, SEEN, IMAPClient
from imapclient.exceptions import IMAPClientError, LoginError

from guards.errors import JarvisError, NotFound
from guards.keys import secret
from guards.network import is_loopback
from tools.settings import MailSettings

PASSWORD = "JARVIS_MAIL_PASSWORD"
BAD_LOGIN = f"refused the login. Run `jarvis secret {PASSWORD}`; Gmail and iCloud need an app password."
UNTRUSTED = "has a certificate that this system doesn't trust. Check the server's name in config.toml."
PORTS = {"imaps": 993, "imap": 143, "smtps": 465, "smtp": 587}
STARTTLS_PORTS, ONLY_STARTTLS = (25, 143, 587), ("smtp.mail.me.com", "smtp.office365.com", "smtp-mail.outlook.com")
WAIT_SECONDS = 30
# The text comes first in a message, and what follows it is attachments.
BYTES_READ, BYTES_GLIMPSED = 10_000_000, 30_000
# IMAPClient would send these marks unquoted, and the server would take them for syntax.
WORD = re.compile(r"[^\s(){}%*\]\x00-\x1f\x7f]+")
DRAFTS, SENT = "Drafts", "Sent"


@dataclass(frozen=True)
class Mail:
    number: str
    message: EmailMessage
    is_unread: bool = False
    is_cut: bool = False


@dataclass(frozen=True)
class Mailbox:
    settings: MailSettings

    def search(self, words: str, sender: str, *, unread: bool, limit: int, skip: int = 0) -> tuple[list[Mail], int]:
        """The newest that fit, and how many fit in all. Nothing is marked as read."""
        asked = {"TEXT": WORD.findall(words), "FROM": WORD.findall(sender)}
        criteria = [part for key, values in asked.items() for each in values for part in (key, each)]
        with self._folder() as box:
            charset = None if "".join(criteria).isascii() else "UTF-8"
            numbers = sorted(box.search(["UNSEEN" if unread else "ALL", *criteria], charset), reverse=True)
            return _fetched(box, numbers[skip : skip + limit], BYTES_GLIMPSED), len(numbers)

    def check(self) -> None:
        with self._folder():
            pass

    def read(self, number: str) -> Mail:
        with self._folder() as box:
            if not (re.fullmatch(r"[1-9][0-9]{0,9}", number) and (found := _fetched(box, [int(number)], BYTES_READ))):
                raise NotFound(f"The inbox has no message number {number[:20]}. Search it first.")
            return found[0]

    def latest_draft(self) -> Mail:
        with self._folder(DRAFTS) as box:
            if not (found := _fetched(box, sorted(box.search(["UNDELETED"]))[-1:], BYTES_READ)):
                raise NotFound("There is no draft. Tell me what to write, and to whom.")
            return found[0]

    def keep(self, message: EmailMessage, folder: str) -> None:
        with self._session() as box:
            box.append(_folder_for(box, folder), bytes(message), [SEEN, *[DRAFT] * (folder == DRAFTS)])

    def drop_draft(self, number: str) -> None:
        with self._folder(DRAFTS, changing=True) as box:
            box.delete_messages([number], silent=True)
            if box.has_capability("UIDPLUS"):  # A plain EXPUNGE would take whatever else is marked.
                box.uid_expunge([number])

    def send(self, message: EmailMessage) -> list[str]:
        """Gives the recipients that the server turned down."""
        scheme, host, port = _parts(self.settings.smtp)
        context, handed_over = _trusted(), False
        try:
            with closing(
                smtplib.SMTP_SSL(host, port, "localhost", timeout=WAIT_SECONDS, context=context)
                if scheme == "smtps"
                else smtplib.SMTP(host, port, "localhost", timeout=WAIT_SECONDS)
            ) as server:
                if scheme == "smtp" and not is_loopback(host):
                    server.starttls(context=context)
                server.ehlo()
                if server.has_extn("auth"):
                    server.login(self._login, secret(PASSWORD))
                handed_over = True
                return list(server.send_message(message))
        except smtplib.SMTPAuthenticationError:
            raise JarvisError(f"{host} {BAD_LOGIN}") from None
        except (smtplib.SMTPResponseException, smtplib.SMTPRecipientsRefused) as error:
            raise JarvisError(f"{host} did not take the message: {str(error)[:200]}. Nothing was sent.") from None
        except ssl.SSLCertVerificationError:
            raise JarvisError(f"{host} {UNTRUSTED} Nothing was sent.") from None
        except (OSError, UnicodeError) as error:
            outcome = "It may have been sent: check before you ask again." if handed_over else "Nothing was sent."
            raise JarvisError(f"{host} did not answer ({type(error).__name__}). {outcome}") from None

    @property
    def files_sent_mail_itself(self) -> bool:
        return _parts(self.settings.smtp)[1] == "smtp.gmail.com"

    @property
    def _login(self) -> str:
        return self.settings.login or self.settings.address

    @contextmanager
    def _folder(self, use: str | None = None, *, changing: bool = False) -> Iterator[IMAPClient]:
        with self._session() as box:
            box.select_folder(_folder_for(box, use) if use else "INBOX", readonly=not changing)
            yield box

    @contextmanager
    def _session(self) -> Iterator[IMAPClient]:
        (scheme, host, port), password = _parts(self.settings.imap), secret(PASSWORD)
        try:
            box = IMAPClient(host, port, ssl=scheme == "imaps", ssl_context=_trusted(), timeout=WAIT_SECONDS)
            try:
                if scheme == "imap" and not is_loopback(host):
                    box.starttls(_trusted())
                (box.login if f"{self._login}{password}".isascii() else box.plain_login)(self._login, password)
                if box.has_capability("ID"):  # NetEase opens no folder without it.
                    box.id_({"name": "JARVIS"})
                yield box
            finally:
                with suppress(OSError):
                    box.shutdown()
        except LoginError:
            raise JarvisError(f"{host} {BAD_LOGIN}") from None
        except ssl.SSLCertVerificationError:
            raise JarvisError(f"{host} {UNTRUSTED}") from None
        except (OSError, IMAPClient.AbortError) as error:
            raise JarvisError(f"{host} did not answer ({type(error).__name__}). Try again later.") from None
        except IMAPClientError as error:
            raise JarvisError(f"{host} refused: {str(error)[:200]}. Check the account's IMAP settings.") from None


def _trusted() -> ssl.SSLContext:
    """The system's own certificates. The Python from python.org has none on a Mac."""
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _parts(address: str) -> tuple[str, str, int]:
    parts = urlsplit(address)
    is_upgraded = parts.port in STARTTLS_PORTS if parts.port else parts.hostname in ONLY_STARTTLS
    scheme = parts.scheme.removesuffix("s") if is_upgraded else parts.scheme
    return scheme, str(parts.hostname), parts.port or PORTS[scheme]


def _folder_for(box: IMAPClient, use: str) -> str:
    """By its flag, since its name differs from one language and server to the next."""
    if found := box.find_special_folder(f"\\{use}".encode()):
        return str(found)
    if not box.folder_exists(use):
        box.create_folder(use)
    return use


def _fetched(box: IMAPClient, numbers: Sequence[int], size: int) -> list[Mail]:
    found, mails = box.fetch(numbers, ["FLAGS", f"BODY.PEEK[]<0.{size}>"]), []
    for number in (each for each in numbers if each in found):
        data = next((value for key, value in found[number].items() if key.startswith(b"BODY[]")), None) or b""
        is_unread = SEEN not in found[number].get(b"FLAGS", ())
        if is_cut := len(data) >= size:
            data = re.sub(rb"\n[^\n]{0,80}\Z", b"", data)  # Part of a line of base64 can't be decoded.
        mails.append(Mail(str(number), message_from_bytes(data, policy=policy.SMTP), is_unread, is_cut))
    return mails
