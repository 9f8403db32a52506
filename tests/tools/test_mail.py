"""Real IMAP and SMTP servers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nodes.errands.dictation import letter_in

from guards.errors import BadInput
from tests.rig.app import on_disk, prompt_text
from tests.rig.servers import call
from tools.mail import letters
from tools.settings import MailSettings

SMALL = {"grounded_models": ["*"]}


@pytest.fixture
async def app(start, post):
    post.deliver("Sam Lee <sam@work.test>", "Budget", "The budget is due on Friday.", unread=False)
    post.deliver("Zoë <zoe@home.test>", "Café?", "<p>Meet at <b>noon</b></p><script>x()</script>", kind="html")
    return await start(SMALL, mail=post.settings)


async def test_unread_mail_is_summarized_and_stays_unread(app, post):
    reply = await app.chat("summarize my unread mail")
    assert 'Zoë, 15 Mar, "Café?": Meet at noon' in reply["response"] and "Budget" not in reply["response"]
    assert len(post.folder("INBOX", "UNSEEN")) == 1


async def test_a_question_is_answered_from_the_message(app, ollama):
    reply = await app.chat("what did Sam say in his email about the budget?")
    assert [each["tool"] for each in reply["actions"]] == ["search_mail", "read_mail"]
    assert "due on Friday" in prompt_text(ollama.answers[0])
    assert "Zoë" in (await app.chat("find the email about café"))["response"]


async def test_what_is_sent_is_exactly_what_was_shown(app, post, home):
    [question] = (await app.chat("email Sam that I am late, and it's ₹5 <b>more</b>"))["pending"]
    assert post.sent == [] and question["required_confirmations"] == 1
    reply = await app.chat("yes")
    [(recipients, message)] = post.sent
    assert recipients == ["sam@work.test"] and letters.in_full(message) in question["preview"]
    assert message.get_content().strip() == "I am late, and it's ₹5 <b>more</b>" and "Sent" in reply["response"]
    assert len(post.folder("Sent")) == 1 and on_disk(home, post.password) == []


async def test_a_reply_keeps_its_thread_and_a_draft_is_sent_only_when_asked(app, post):
    await app.confirm_all(await app.chat("draft a reply to Sam saying Friday works"))
    [draft] = post.folder(post.drafts)
    assert post.sent == [] and draft["Subject"] == "Re: Budget"
    assert draft["In-Reply-To"] == post.folder("INBOX")[0]["Message-ID"]
    await app.confirm_all(await app.chat("send the draft"))
    assert post.sent[0][1].get_content().strip() == "Friday works" and post.folder(post.drafts) == []


async def test_a_name_that_fits_two_people_or_none_sends_nothing(app, post):
    post.deliver("Sam Roe <roe@else.test>", "Hi", "Hello")
    assert "roe@else.test, sam@work.test" in (await app.chat("email Sam that I am late"))["response"]
    assert "no address for Kim" in (await app.chat("email Kim that I am late"))["response"] and post.sent == []


async def test_a_full_inbox_comes_a_page_at_a_time_and_a_huge_or_broken_message_is_read(app, start, ollama, post):
    post.deliver_raw(
        b'From: "<\r\nSubject: =?x?Q?=FF?=\r\nContent-Type: text/plain; charset=nil\r\n\r\n' + b"a\xff " * 10**6
    )
    for number in range(8):
        post.deliver("list@news.test", f"Issue {number}", "Words")
    app = await start(mail=post.settings)
    ollama.say(
        call("search_mail", page=2, words=""),
        call("read_mail", number="3"),
        call("search_mail", words='"\r\nA1 LOGOUT'),
    )
    await app.chat("check my mail")
    first, second, huge, odd = (each["result"] for each in (await app.state())["actions"])
    assert "11 messages, of which these are 1 to 8" in first and "9 to 11" in second
    assert len(huge) < 10_000 and "has 0 messages" in odd


async def test_trouble_with_the_servers_gets_a_plain_message(app, start, post, monkeypatch):
    monkeypatch.setenv("JARVIS_MAIL_PASSWORD", "wrong")
    reply, _ = await app.confirm_all(await app.chat("email sam@work.test that I am late"))
    assert "refused the login" in reply["response"] and post.sent == []
    post.stop_imap()
    assert "did not answer" in (await app.chat("check my mail"))["response"]
    assert "jarvis enable mail" in (await (await start()).chat("check my mail"))["response"]


@pytest.mark.parametrize(
    ("text", "to", "sends", "words"),
    [
        ("send Sam an email saying see you at 5", "Sam", True, "See you at 5"),
        ('send an email to a@b.test with subject "Hi there" and body "All well."', "a@b.test", True, "All well."),
        ("let Priya know that the car is fixed", "Priya", True, "The car is fixed"),
        ("tell Sam I am late", "Sam", True, "I am late"),
        ("reply to Sam's email: thanks", "Sam", True, "Thanks"),
        ("write an email to my landlord about the boiler", "", False, ""),
        ("draft an email to Sam asking for the report", "Sam", False, ""),
    ],
)
def test_dictation(text, to, sends, words):
    letter = letter_in(text)
    assert (letter.to, letter.sends, letter.words) == (to, sends, words)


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


async def test_an_errand_is_found_after_its_background_and_an_aside_keeps_it_a_draft(app, post):
    asked = "What a week. Could you email kim@work.test that the slides are ready? Don't send it yet, I want a look."
    await app.confirm_all(await app.chat(asked))
    assert post.sent == [] and post.folder(post.drafts)[0].get_content().strip() == "The slides are ready?"
