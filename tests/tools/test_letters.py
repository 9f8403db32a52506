"""The text of a message, as a mail program shows it."""

from email import message_from_bytes, policy

import pytest

from tools.mail.letters import attachments_of, body_of, header, sender_of

HTML = (
    b"<title>T</title><div style='display:none'>Hidden</div><p>Your parcel comes on Friday.</p><p>It is paid for.</p>"
)


def part(kind, body, headers=""):
    return f"Content-Type: {kind}\r\n{headers}\r\n".encode() + body


def several(kind, *parts):
    body = b"".join(b"--%s\r\n%s\r\n" % (kind.encode(), each) for each in parts) + b"--%s--\r\n" % kind.encode()
    return part(f"multipart/{kind}; boundary={kind}", body)


def parsed(data):
    return message_from_bytes(data, policy=policy.SMTP)


@pytest.mark.parametrize("plain", [b"", b" \r\n", b"View it in your browser: https://a.test/" + b"x" * 99])
def test_an_empty_or_token_plain_part_gives_way_to_the_html(plain):
    message = parsed(several("alternative", part("text/plain", plain), part("text/html", HTML)))
    assert body_of(message) == "Your parcel comes on Friday.\nIt is paid for."


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("Grüße aus Köln", "utf-8", "iso-8859-1"),
        ("Grüße aus Köln", "utf-8", "us-ascii"),
        ("Grüße aus Köln", "utf-8", "no-such"),
        ("Le café est fermé à midi.", "cp1252", "utf-8"),
        ("Café “Nord”, 5 €", "cp1252", "ISO-8859-1"),
        ("Café", "cp1252", "us-ascii"),
        ("ś", "iso-8859-2", "iso-8859-2"),
        ("Привет, встреча перенесена на пятницу.", "cp1251", "utf-8"),
        ("会议改到明天上午，请朱镕基先生准时参加。", "gbk", "gb2312"),
        ("会議です", "iso-2022-jp", "iso-2022-jp"),
    ],
)
def test_a_wrong_charset_is_no_matter(text, encoding, label):
    assert body_of(parsed(part(f"text/plain; charset={label}", text.encode(encoding)))) == text


def test_one_bad_byte_spoils_only_itself():
    assert body_of(parsed(part("text/plain; charset=utf-8", "Grüße, Zoë".encode()[:-1]))) == "Grüße, Zo\ufffd"


@pytest.mark.parametrize(
    "raw", [b"Gr\xfc\xdfe, Sam", "Grüße, Sam".encode(), b"=?iso-8859-1?q?Gr=C3=BC=C3=9Fe=2C?=\r\n Sam"]
)
def test_nor_is_it_in_a_header(raw):
    message = parsed(b'Subject: %s\r\nFrom: "%s" <sam@work.test>\r\n\r\n' % (raw, raw))
    assert (header(message, "subject"), sender_of(message)) == ("Grüße, Sam", ("Grüße, Sam", "sam@work.test"))


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            "<html><body>Outside sender</body></html><html><body>The real one</body></html>",
            "Outside sender\nThe real one",
        ),
        ("<table><tr><td>Basic\nplan</td><td></td><td>90</td></tr></table>", "Basic plan | | 90"),
        ("<tr><td>It is<br>not off</td><td>Sale ends<br>today</td></tr>", "It is\nnot off | Sale ends\ntoday"),
        ("<font>" * 1200 + "<pre>a\nb</pre>", "a\nb"),
    ],
    ids=["two pages", "an empty cell", "columns", "deep"],
)
def test_html_is_read_in_its_order_and_to_its_end(markup, text):
    assert body_of(parsed(part("text/html", markup.encode()))) == text


def test_every_inline_text_is_shown_and_every_file_named():
    message = several(
        "mixed",
        part("text/plain", b"Before."),
        part("image/png; name=map.png", b"x", "Content-Disposition: inline\r\n"),
        part("text/html", b"<a href='https://a.test/pay'>Pay</a>"),
        part("text/plain", b"Attached.", "Content-Disposition: attachment; filename=notes.txt\r\n"),
        part("message/rfc822", part("text/plain", b"Earlier.", "From: sam@work.test\r\n")),
    )
    assert body_of(parsed(message)).split("\n\n") == [
        "Before.",
        "Pay <https://a.test/pay>",
        "Forwarded from sam@work.test:",
        "Earlier.",
    ]
    assert attachments_of(parsed(message)) == ["map.png", "notes.txt"]
