"""The parts that need no desktop."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from guards.control import Control
from guards.errors import BadInput, Refused
from guards.risk import Risk
from tests.rig.app import Clock
from tools.desktop import stakes
from tools.desktop.keys import chord_of
from vision.change import ChangeDetector
from vision.desktop.wayland import side_by_side
from vision.keepsakes import Keepsakes
from vision.scene import Box, Element, Role, Shot, Window
from vision.settings import ScreenSettings
from vision.suggestions import Suggestions
from vision.trouble import CERTAIN, Trouble, troubles_in
from vision.view import Pane


def pane(text, app="xterm", *parts):
    elements = [Element(role, name, "", False, None) for role, name in ((Role.TEXT, text), *parts)]
    return Pane(Window("1", app, "Title"), elements)


FORM = pane("Guest", "zenity", (Role.FIELD, "First name:"), (Role.FIELD, "City"), (Role.BUTTON, "Save"))


def frame(*boxes):
    image = Image.new("RGB", (640, 400), "white")
    for box, colour in boxes:
        ImageDraw.Draw(image).rectangle(box, colour)
    return Shot(image, Box(0, 0, 640, 400))


def test_a_position_in_a_hidpi_capture_becomes_the_pointers():
    shot = Shot(Image.new("RGB", (2560, 1600)), Box(0, 0, 1280, 800))
    assert shot.on_screen(Box(990, 590, 1010, 610)).centre == (500, 300)


def test_monitors_of_different_sharpness_make_one_picture():
    left = Shot(Image.new("RGB", (100, 100), "red"), Box(-100, 0, 0, 100))
    whole = side_by_side([left, Shot(Image.new("RGB", (400, 200), "blue"), Box(0, 0, 200, 100))])
    assert whole.image.size == (600, 200) and whole.on_screen(Box(90, 90, 110, 110)).centre == (-50, 50)
    assert whole.cropped(left.area).image.getcolors() == [(40_000, (255, 0, 0))]


def test_a_change_is_due_once_it_has_settled_and_a_cursor_or_a_video_is_none():
    detector, text = ChangeDetector(), ((10, 100, 400, 112), "black")
    assert [detector.is_due(frame()) for _ in range(2)] == [False, True]
    detector.observed()
    assert not any(detector.is_due(frame(*[((10, 10, 18, 24), "black")] * (at % 2))) for at in range(6))
    videos = [((420, 200, 620, 380), colour) for colour in ("red", "black") * 4]
    assert not any(detector.is_due(frame(video)) for video in videos[:5])
    assert [detector.is_due(frame(video, text)) for video in videos[5:7]] == [False, True]


@pytest.mark.parametrize(
    ("text", "is_trouble"),
    [
        ("$ python a.py\nTraceback (most recent call last):\nKeyError: 'a'\n$ ", True),
        ("$ python a.py\nKeyError: 'a'\n$ python a.py\nhello\n$ ", False),
        ("me@box:~$ gcc a.c\na.c:3:1: error: expected ';'\nme@box:~$ vi", True),
        ("$ pytest\n2 failed, 9 passed in 1s", True),
        ("$ pytest\ntest_error.py::test_no_such_file PASSED\n9 passed, 0 failed", False),
        ("$ python a.py\nTypeError: f() takes 1 argument but 2 were passed", True),
        ("I can't make it on Friday.\n~\n~\n-- INSERT --", False),
        ("$ grep -r Error .\nValueError: bad", False),
        ("$ cat b\ncat: b: No such file or directory", True),
    ],
)
def test_trouble_in_a_terminal(text, is_trouble):
    assert any(each.relevance >= CERTAIN for each in troubles_in(pane(text))) == is_trouble


def test_a_traceback_on_a_web_page_is_only_being_read():
    assert troubles_in(pane("Why do I get this?\nKeyError: 'a'", "firefox")) == []


@given(
    st.lists(st.tuples(st.integers(0, 400), st.sampled_from("abcdef"), st.sampled_from(["", "yes", "not now", "hi"])))
)
def test_offers_keep_their_distance_and_never_repeat(tmp_path_factory, happenings):
    clock, made = Clock(), []
    offers = Suggestions(ScreenSettings(), str, Keepsakes(tmp_path_factory.mktemp("kept") / "screen.json"), clock)
    for seconds, error, said in happenings:
        clock.advance(seconds=seconds)
        made += filter(None, [offers.offer(Trouble(f"{error} at line {seconds}", "", 1))])
        if said:
            offers.hear(said)
            assert offers.hear("yes") is None
    assert len({each.trouble.headline[0] for each in made}) == len(made) >= bool(happenings)
    assert all((late.offered_at - early.offered_at).seconds >= 180 for early, late in pairwise(made))


@given(st.lists(st.tuples(st.sampled_from(["begin", "revoke", "end", "wait", "all"]), st.sampled_from("ab"))))
def test_input_needs_a_grant_that_is_unrevoked_and_in_time(happenings):
    clock = Clock()
    control, holder, asked, revoked = Control(5, clock), None, set(), set()
    for what, task in happenings:
        if what == "begin" and task in revoked:
            with pytest.raises(Refused):
                control.begin(task, task)
        elif what == "begin":
            control.begin(task, holder := task)
            asked.add(task)
        elif what == "all":
            control.approve_plain_steps(task)
        elif what == "end":
            control.end(task)
            holder, asked = None if holder == task else holder, asked - {task}
        else:
            control.revoke() if what == "revoke" else clock.advance(minutes=5)
            holder, revoked = None, revoked | (asked if what == "revoke" else set())
            assert not any(map(control.covers_plain_steps, "ab"))
        assert [each for each in "ab" if control.is_held_by(each)] == [holder] * bool(holder)


@pytest.mark.parametrize(
    ("name", "role", "risk"),
    [
        ("Send", Role.BUTTON, Risk.SENSITIVE),
        ("Senden", Role.BUTTON, Risk.SENSITIVE),
        ("Buy now", Role.CHOICE, Risk.SENSITIVE),
        ("Move to Trash", Role.BUTTON, Risk.DANGEROUS),
        ("General", Role.CHOICE, Risk.PLAIN_STEP),
        ("Cancel", Role.BUTTON, Risk.PLAIN_STEP),
    ],
)
def test_what_a_click_puts_at_stake(name, role, risk):
    assert stakes.of_a_click(FORM, name, role) is risk


def test_a_terminal_that_asks_for_a_password_gets_no_keys():
    with pytest.raises(Refused):
        stakes.of_typing(pane("$ sudo ls\n[sudo] password for me:\n[0] 0:bash*"), None, "x")


@given(st.text(max_size=80))
def test_any_words_give_a_key_or_a_clear_error(text):
    try:
        assert chord_of(str(chord_of(text))) == chord_of(text)
    except BadInput as error:
        assert "is not a key" in str(error)
    assert all(each.headline for each in troubles_in(pane(text)))


def test_a_field_for_a_secret_is_hidden_though_it_is_not_masked():
    fields = [Element(Role.FIELD, name, value, False, None) for name, value in (("CVV", "123"), ("City", "Rome"))]
    words = Pane(Window("1", "shop", "Pay"), fields).in_words
    assert "123" not in words and "Rome" in words
