"""Real IMAP and SMTP servers."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guards.errors import BadInput
from persona.structured import intent, step
from tests.rig.app import on_disk, outcomes, prompt_text
from tests.rig.servers import Say, call
from tools.mail import letters
from tools.settings import MailSettings

AGENT = "communication"
LATE = {"to": "Sam", "subject": "Running late", "body": "Dear Sam,\n\nI am delayed, and it's ₹5 <b>more</b>."}


@pytest.fixture
async def app(start, post):
    post.deliver("Sam Lee <sam@work.test>", "Budget", "The budget is due on Friday.", unread=False)
    post.deliver("Zoë <zoe@home.test>", "Café?", "<p>Meet at <b>noon</b></p><script>x()</script>", kind="html")
    return await start(mail=post.settings)


async def test_unread_mail_is_listed_and_stays_unread(use, post):
    found = (await use("search_mail", unread=True))["result"]
    assert 'Zoë, 15 Mar, "Café?": Meet at noon' in found and "Budget" not in found
    assert "Meet at noon" in (await use("read_mail", number="2"))["result"]
    assert len(post.folder("INBOX", "UNSEEN")) == 1
    assert "Zoë" in (await use("search_mail", words="café"))["result"]


@pytest.mark.parametrize("narrow", [{"words": "budget", "unread": True}, {"words": "Sam's annual budget"}])
async def test_a_search_that_is_too_narrow_shows_the_nearest_mail(use, narrow):
    found = (await use("search_mail", **narrow))["result"]
    assert "has 0 " in found and "nearest" in found and "due on Friday" in found and "Zoë" not in found


@pytest.mark.parametrize("is_weak", [False, True])
async def test_the_models_words_are_shown_and_exactly_those_are_sent(app, start, ollama, post, home, is_weak):
    if is_weak:
        app = await start({"grounded_models": ["*"]}, mail=post.settings)
        ollama.decide(intent("", "change"), '{"wants": "write and send a new mail"}', step(calls=[("send_mail", LATE)]))
    else:
        ollama.say(call("send_mail", **LATE))
    [question] = (await app.chat("Mail Sam that I'm late, and make it sound professional", agent=AGENT))["pending"]
    assert post.sent == [] and question["required_confirmations"] == 1
    assert outcomes(await app.chat("yes")) == ["done"]
    [(recipients, message)] = post.sent
    assert recipients == ["sam@work.test"] and letters.in_full(message) in question["preview"]
    assert (message["Subject"], letters.body_of(message)) == (LATE["subject"], LATE["body"])
    assert len(post.folder("Sent")) == 1 and on_disk(home, post.password) == []


@pytest.mark.parametrize(("answer", "sent"), [("yes", ["sam@work.test", "zoe@home.test"]), ("no", ["sam@work.test"])])
async def test_two_mails_are_two_previews(app, ollama, post, answer, sent):
    ollama.say(Say(calls=[("send_mail", LATE), ("send_mail", {"to": "Zoë", "subject": "Café", "body": "Noon suits."})]))
    [first] = (await app.chat("Tell Sam that I'm late, and Zoë that noon suits", agent=AGENT))["pending"]
    [second] = (await app.chat("yes"))["pending"]
    assert "delayed" in first["preview"] and "Noon" not in first["preview"]
    assert "Noon" in second["preview"] and "delayed" not in second["preview"] and len(post.sent) == 1
    await app.chat(answer)
    assert [recipient for [recipient], _ in post.sent] == sent


async def test_a_reply_follows_a_reading_keeps_its_thread_and_is_sent_only_when_asked(app, use, ollama, post):
    ollama.say(
        call("search_mail", sender="Sam"),
        call("read_mail", number="1"),
        call("draft_mail", to="", subject="", body="Friday works", reply_to_number="1"),
    )
    reply, _ = await app.confirm_all(await app.chat("Draft a reply to Sam's last mail", agent=AGENT))
    assert outcomes(reply) == ["done"] * 3 and "From: Sam Lee" in prompt_text(ollama.answers[2])
    [draft] = post.folder(post.drafts)
    assert post.sent == [] and draft["Subject"] == "Re: Budget"
    assert draft["In-Reply-To"] == post.folder("INBOX")[0]["Message-ID"]
    assert (await app.confirm_all(await use("send_draft")))[1] == 1
    assert post.sent[0][1].get_content().strip() == "Friday works" and post.folder(post.drafts) == []


async def test_a_name_that_fits_two_people_or_none_sends_nothing(use, post):
    post.deliver("Sam Roe <roe@else.test>", "Hi", "Hello")
    assert "roe@else.test, sam@work.test" in (await use("send_mail", **LATE))["result"]
    assert "no address for Kim" in (await use("send_mail", **LATE | {"to": "Kim"}))["result"] and post.sent == []


async def test_a_full_inbox_comes_a_page_at_a_time_and_a_huge_or_broken_message_is_read(use, post):
    post.deliver_raw(
        b'From: "<\r\nSubject: =?x?Q?=FF?=\r\nContent-Type: text/plain; charset=nil\r\n\r\n' + b"a\xff " * 10**6
    )
    for number in range(8):
        post.deliver("list@news.test", f"Issue {number}", "Words")
    assert "11 messages, of which these are 1 to 8" in (await use("search_mail"))["result"]
    assert "9 to 11" in (await use("search_mail", page=2))["result"]
    huge = await use("read_mail", number="3")
    assert outcomes(huge) == ["done"] and len(huge["result"]) < 10_000
    assert "has 0 messages" in (await use("search_mail", words='"\r\nA1 LOGOUT'))["result"]


async def test_a_clipped_mail_can_be_read_whole_by_its_pages(use, post):
    lines = [f"Point {number} of the minutes concerns the garden." for number in range(200)]
    post.deliver("kim@work.test", "Minutes", "\n".join(lines))
    count = int(re.search(r"page 1 to (\d+)", (await use("read_mail", number="3"))["result"])[1])
    pages = [(await use("read_mail", number="3", page=page + 1))["result"] for page in range(count)]
    assert count > 1 and re.findall(r"Point .*", "\n".join(pages)) == lines


async def test_a_spare_tool_is_got_through_find_tools(app, ollama):
    ollama.say(call("find_tools", query="search the inbox for mail"), call("search_mail", sender="Sam"), "Am Freitag.")
    reply = await app.chat("Hat Sam mir geschrieben?", agent="receptionist")
    before, after, _ = ({each["function"]["name"] for each in chat["tools"]} for chat in ollama.answers)
    assert "find_tools" in before and "search_mail" in after - before
    assert outcomes(reply) == ["done", "done"] and "due on Friday" in prompt_text(ollama.answers[-1])


async def test_trouble_with_the_servers_gets_a_plain_message(app, use, start, ollama, post, monkeypatch):
    monkeypatch.setenv("JARVIS_MAIL_PASSWORD", "wrong")
    reply, _ = await app.confirm_all(await use("send_mail", **LATE | {"to": "sam@work.test"}))
    assert "refused the login" in " ".join(reply["notices"]) and post.sent == []
    post.stop_imap()
    assert "did not answer" in (await use("search_mail"))["result"]
    reply = await (await start()).chat("check my mail", agent=AGENT)
    assert "jarvis enable mail" in " ".join(reply["notices"])


@given(st.text(max_size=40), st.text(max_size=80))
def test_no_subject_or_body_adds_a_header(subject, body):
    try:
        message = letters.composed(
            MailSettings(address="a@b.test"), ["c@d.test"], f"{subject}\r\nBcc: e@f.test", body, None
        )
    except BadInput:
        assert not body.strip()
    else:
        assert b"\r\nBcc:" not in bytes(message).partition(b"\r\n\r\n")[0]


async def test_a_search_that_shares_no_word_with_any_mail_shows_the_newest(use):
    found = (await use("search_mail", words="plumber"))["result"]
    assert "has 0 " in found and "newest" in found and "due on Friday" in found
