"""Servers that are stricter than Dovecot is by itself, and TLS."""

import re
import socket
import socketserver
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest

from guards.errors import JarvisError
from tests.rig.post import PostOffice
from tools.mail import account, letters
from tools.mail.account import Account
from tools.mail.mailbox import Mailbox, Query
from tools.settings import MailSettings


@contextmanager
def strict_front(port):
    """It wants ID before a folder is opened, as NetEase does, and 8-bit text only in literals, as Gmail does."""

    class Front(socketserver.StreamRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as behind:
                threading.Thread(target=self.pass_back, args=(behind,), daemon=True).start()
                is_known = False
                for line in self.rfile:
                    is_known |= b" ID " in line
                    if not line.isascii() or (re.search(rb" (SELECT|EXAMINE) ", line) and not is_known):
                        return
                    behind.sendall(line)
                    if literal := re.search(rb"\{(\d+)\+?\}\r\n", line):
                        behind.sendall(self.rfile.read(int(literal[1])))

        def pass_back(self, behind):
            with suppress(OSError):
                while data := behind.recv(65536):
                    self.request.sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Front) as front:
        threading.Thread(target=front.serve_forever, args=(0.01,), daemon=True).start()
        yield f"imap://127.0.0.1:{front.server_address[1]}"
        front.shutdown()


def test_id_is_sent_and_any_words_are_searched_as_text(post):
    post.deliver("Zoë <zoe@home.test>", "Café (2)", 'It is 50% off {5} "now"')
    with strict_front(post.port) as address:
        box = Mailbox(Account(MailSettings(**post.settings | {"imap": address})))
        for words, sender in [("café off", "Zoë"), ("(2) 50% {5}", ""), ('"now"', "")]:
            assert box.search(Query(words, sender, unread=True), 5)[1] == 1


@pytest.mark.system
def test_starttls_trusts_what_the_system_does_and_nothing_else(tmp_path, monkeypatch):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", "key", "-out", "cert"], cwd=tmp_path, check=True, capture_output=True)
    monkeypatch.setenv("JARVIS_MAIL_PASSWORD", PostOffice.password)
    monkeypatch.setattr(account, "is_loopback", lambda _: False)
    (context := ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)).load_cert_chain(
        tmp_path / "cert", tmp_path / "key"
    )
    with PostOffice(tls=(context, tmp_path)) as post:
        box = Account(MailSettings(**post.settings))
        message = letters.composed(box.settings, ["sam@work.test"], "Hi", "Hello", None)
        for attempt in (box.check, lambda: box.send(message)):
            with pytest.raises(JarvisError, match="doesn't trust"):
                attempt()
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
        box.check()
        assert box.send(message) == [] and len(post.sent) == 1


@pytest.mark.parametrize(
    ("address", "reached"),
    [
        ("smtps://smtp.mail.me.com", ("smtp", 587)),
        ("smtps://mail.test:587", ("smtp", 587)),
        ("smtps://mail.test", ("smtps", 465)),
    ],
)
def test_a_server_that_only_has_starttls_gets_it(address, reached):
    assert account._parts(address)[::2] == reached
