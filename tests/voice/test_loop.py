import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voice.audio import FRAME_MS, Frame
from voice.loop import Ask, Expect, Loop, Signal, State, Transcribe
from voice.phrases import after_wake_word, is_farewell
from voice.settings import VoiceSettings


class Scene:
    def __init__(self):
        self.loop, self.transcripts, self.expected = Loop(VoiceSettings()), 0, []

    def passes(self, milliseconds, speech=False, wake=0.0, text="", leaks=False):
        commands = []
        for _ in range(milliseconds // FRAME_MS):
            for command in self.loop.hear(Frame(np.zeros(1), speech, wake, leaks)):
                self.transcripts += (asks := isinstance(command, Transcribe))
                commands += self.loop.transcribed(command.number, text) if asks else [command]
        self.expected += [each.text for each in commands if isinstance(each, Expect)]
        return [each for each in commands if not isinstance(each, Expect)]

    def hears(self, text, wake=0.0):
        return self.passes(800, True, wake, text) + self.passes(700, text=text)

    def answers(self, text="It is noon."):
        self.loop.speaking(text)
        self.passes(500)
        self.loop.reply_ended(answered=True)
        self.passes(1000)


@pytest.fixture
def scene():
    return Scene()


@pytest.fixture
def speaking(scene):
    scene.hears("Jarvis, delete it", 1)
    scene.loop.speaking('I am Jarvis. Say "confirm delete" to go ahead.')
    return scene


def test_a_request_in_the_same_breath_then_follow_ups_for_a_minute(scene):
    assert scene.hears("what a day") == [] and scene.transcripts == 0
    assert scene.hears("Hey Jarvis, what time is it?", 0.1) == [Ask("what time is it?")]
    assert scene.loop.state is State.THINKING
    scene.answers()
    assert scene.hears("and in Tokyo?") == [Ask("and in Tokyo?", needs_triage=True)]
    scene.answers()
    assert scene.hears("Jarvis, and in Oslo?") == [Ask("and in Oslo?")]
    scene.answers()
    scene.passes(58_000)
    assert scene.loop.state is State.FOLLOW_UP
    scene.passes(2000)
    assert scene.loop.state is State.IDLE


def test_only_what_is_plainly_a_request_is_passed_on_during_the_pause(scene):
    scene.hears("Hey Travis, how are you?", 0.9)
    assert scene.passes(800, True, 0.1) + scene.passes(300, text="Jarvis, tell me") == []
    assert scene.hears("Jarvis, tell me a joke") == [Ask("tell me a joke")]
    scene.answers()
    scene.hears("shall we have tea?")
    assert scene.expected == ["tell me", "tell me a joke"]


def test_the_name_alone_chimes_and_waits_a_while(scene):
    assert scene.hears("Jarvis.", 0.1) == [Signal.CHIME]
    assert scene.hears("lovely weather") == [Ask("lovely weather")]
    scene.loop.reply_ended(answered=False)
    scene.hears("Jarvis.", 0.1)
    scene.passes(9000)
    assert scene.loop.state is State.IDLE


def test_a_doubtful_score_needs_the_name_and_a_sure_one_does_not(scene):
    assert scene.hears("Hey Travis", 0.9) == []
    assert scene.hears("Charges", 0.999) == [Signal.CHIME]


@pytest.mark.parametrize(
    ("text", "talks_on_ms", "then"),
    [
        ("Thank you, Argus.", 0, [Signal.RESUME]),
        ("Stop.", 0, [Signal.INTERRUPT, Signal.STOP]),
        ("what is in it?", 200, [Signal.INTERRUPT, Ask("what is in it?", needs_triage=True)]),
    ],
)
def test_while_echo_leaks_only_a_stop_or_a_voice_that_outlasts_it_interrupts(speaking, text, talks_on_ms, then):
    assert speaking.passes(700, speech=True, leaks=True) == [Signal.PAUSE]
    assert speaking.passes(talks_on_ms, speech=True) + speaking.passes(700, text=text) == then


def test_a_short_pause_does_not_end_a_request(scene):
    assert scene.passes(800, True, 1) + scene.passes(400, text="Jarvis, set a") == []
    assert scene.hears("Jarvis, set a timer") == [Ask("set a timer")]


def test_talk_that_never_pauses_is_cut_off(scene):
    assert scene.passes(29_000, True, 1, "Jarvis, and so on")[0] == Ask("and so on")


def test_talk_to_others_does_not_keep_the_window_open(scene):
    scene.answers()
    scene.passes(50_000)
    scene.hears("pass the salt")
    scene.loop.reply_ended(answered=False)
    scene.passes(9000)
    assert scene.loop.state is State.IDLE


@pytest.mark.parametrize(
    "text",
    [
        *"Goodbye.|Bye!|Sleep.|Go to sleep, Jarvis.|Stand by.|Dismissed.".split("|"),
        *"अलविदा।|सो जाओ।|शुभ रात्रि|alvida|so jao|Bas itna hi.".split("|"),
    ],
)
def test_a_farewell_ends_the_conversation(scene, text):
    scene.answers()
    assert scene.hears(text) == [Signal.FAREWELL] and scene.loop.state is State.IDLE


@pytest.mark.parametrize(
    "text", ["How much sleep do I need?", "sleep tips", "Sleep?", "how do you say goodbye in French"]
)
def test_a_question_about_sleep_does_not(text):
    assert not is_farewell(text)


def test_speaking_over_it_pauses_at_once_and_then_interrupts(speaking):
    assert speaking.passes(100, True) == [Signal.PAUSE]
    assert speaking.hears("What about Tuesday?") == [Signal.INTERRUPT, Ask("What about Tuesday?", needs_triage=True)]


def test_stop_only_stops(speaking):
    assert speaking.hears("Stop.") == [Signal.PAUSE, Signal.INTERRUPT, Signal.STOP]
    assert speaking.loop.state is State.FOLLOW_UP


@pytest.mark.parametrize("text", ["I am Jarvis.", "Confirm delete.", "Yes.", "Jarvis, yes.", "Mm-hmm.", ""])
def test_its_own_voice_is_no_interruption_and_confirms_nothing(speaking, text):
    assert speaking.hears(text) == [Signal.PAUSE, Signal.RESUME] and speaking.loop.state is State.SPEAKING


def test_a_late_echo_is_ignored_and_the_same_words_count_afterwards(speaking):
    speaking.passes(100)
    speaking.loop.reply_ended(answered=True)
    assert speaking.passes(300) + speaking.hears("Go ahead.") == []
    assert speaking.hears("Go ahead.") == [Ask("Go ahead.", needs_triage=True)]


def test_a_prompt_answer_counts(speaking):
    speaking.passes(100)
    speaking.loop.reply_ended(answered=True)
    assert speaking.passes(100) + speaking.hears("Yes.") == [Ask("Yes.", needs_triage=True)]


def test_an_echo_is_known_in_figures(speaking):
    speaking.loop.speaking("It is ten forty-five P M.")
    assert speaking.hears("It is 10:45 p.m.") == [Signal.PAUSE, Signal.RESUME]


def test_talk_in_the_room_cancels_neither_a_request_nor_a_reminder(scene):
    scene.hears("Jarvis, what time is it?", 1)
    assert scene.hears("Can you pass the salt?") == [Signal.PAUSE, Signal.RESUME]
    scene.loop.announcing()
    scene.loop.speaking("Reminder: stretch.")
    assert scene.hears("Delete those old photos") == [Signal.PAUSE, Signal.RESUME]


def test_mute_hears_nothing_and_push_to_talk_needs_no_name(scene):
    scene.loop.toggle_mute()
    assert scene.hears("Jarvis, hello", 1) == [] and (scene.transcripts, scene.loop.state) == (0, State.MUTED)
    assert scene.loop.push_to_talk() == [Signal.CHIME]
    assert scene.hears("hello") == [Ask("hello")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Jervis, lights", "lights"),
        ("What time is it, Jarvis?", "What time is it?"),
        ("Goodbye, Jarvis.", "Goodbye"),
        ("Set a timer, Jarvis, for ten minutes", "Set a timer for ten minutes"),
        ("Who was Hugo Chavez?", None),
        ("I was talking to Jarvis.", None),
        ("so anyway. Hey Jarvis what's up", "what's up"),
        ("I told Jarvis about it", None),
        ("Hey, service.", None),
        ("Gives me hope", None),
    ],
)
def test_the_name_opens_or_closes_a_sentence(text, expected):
    assert after_wake_word(text, "Jarvis") == expected


@given(st.lists(st.tuples(st.integers(0, 2000), st.booleans(), st.floats(0, 0.9), st.text("abc ,.", max_size=9))))
def test_without_its_name_it_never_wakes(steps):
    scene = Scene()
    assert [command for step in steps for command in scene.passes(*step)] == []
