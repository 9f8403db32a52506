import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.rig import voices
from voice.hub import Unavailable
from voice.playback import Playback
from voice.reply import CORRECTION, pieces_of
from voice.settings import VoiceSettings
from voice.speech import engines
from voice.speech.clauses import CODE_LEFT_OUT, Clauses
from voice.speech.speakable import speakable

pytestmark = pytest.mark.alone

MARKDOWN = st.lists(
    st.sampled_from("a|Word|12|3.5|,|.| | |\n|```|`|**|- |1. |[|](|)|#|$|:|https://x.y/z|हाँ".split("|"))
)


def spoken(text, step=3):
    clauses = Clauses()
    pieces = [piece for at in range(0, len(text), step) for piece in clauses.add(text[at : at + step])]
    return pieces + clauses.add("", final=True)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("**2,318** files", "two thousand three hundred and eighteen files"),
        ("I found 2318 files", "I found two thousand three hundred and eighteen files"),
        ("born in 1984.", "born in nineteen eighty-four."),
        ("Friday 19 March 2027", "Friday the nineteenth of March twenty twenty-seven"),
        ("on 2027-03-05", "on the fifth of March twenty twenty-seven"),
        ("at 14:05", "at two oh five P M"),
        ("$3.50 or 15%", "three dollars and fifty cents or fifteen percent"),
        ("-4°C and 1.5 GB", "minus four degrees Celsius and one point five gigabytes"),
        ("see https://example.com/a?b=1.", "see a link."),
        ("ask [Ana](http://a.b) or ana@example.com", "ask Ana or an email address"),
        ("Delete `notes/old.txt`", "Delete old dot txt in notes"),
        ("call `f(x)[0]` 🙂", "call some code"),
        ("2. Boil it", "Second, Boil it"),
        ("|---|---|", ""),
    ],
)
def test_as_a_person_would_say_it(written, said):
    assert speakable(written) == said


def test_all_prose_is_spoken_and_no_markup():
    reply = "Here is **the plan**, Sir:\n\n- Tea\n- Cake\n\n```python\nx = 1. + 2\n```\nDr. Rao has 2,318 files. Done"
    assert [piece.spoken for piece in spoken(reply)] == [
        "Here is the plan,",
        "Sir:",
        "Tea.",
        "Cake.",
        CODE_LEFT_OUT,
        "Dr. Rao has two thousand three hundred and eighteen files.",
        "Done",
    ]


def test_the_first_clause_is_ready_while_the_rest_is_written():
    assert [piece.spoken for piece in Clauses().add("Certainly, the capital of")] == ["Certainly,"]


@given(MARKDOWN.map("".join), st.integers(1, 9))
def test_nothing_is_lost_and_no_symbol_is_spoken(text, step):
    pieces = spoken(text, step)
    assert "".join(piece.written for piece in pieces).strip() == text.strip()
    assert not any(re.search(r"[*`#\[\]$/]", piece.spoken) for piece in pieces)


def test_a_correction_and_a_failure_are_said():
    done = {"response": "No, I did not.", "notices": ["A small model answered."], "error": "Ollama died."}
    events = (each for each in [("token", {"text": "Sure. I deleted"}), ("replace", {"text": "No,"}), ("done", done)])
    said = " ".join(piece.spoken for piece in pieces_of(events, print))
    assert said == f"Sure. {CORRECTION} No, I did not. A small model answered. Ollama died."


def test_playback_knows_what_was_heard():
    playback = Playback()
    playback.add(np.ones(100, np.float32), "One two.")
    playback.add(np.ones(100, np.float32), " Three four five six.")
    assert playback.take(150).all()
    playback.paused = True
    assert not playback.take(150).any()
    assert playback.clear() == "One two. Three four" and playback.is_empty


def test_the_last_of_many_unpunctuated_words_is_spoken():
    pieces = spoken("and then we walked along the river " * 21 + "to see the elephant")
    assert max(len(piece.spoken.split()) for piece in pieces) <= 32
    sound = voices.as_heard(voices.kokoro().say(pieces[-1].spoken))
    assert "elephant" in voices.whisper().transcribe(sound).lower()


def test_hindi_has_its_own_voice_and_no_language_tags(monkeypatch):
    engine, asked = voices.kokoro(), []
    create = engine._kokoro.create
    monkeypatch.setattr(engine._kokoro, "create", lambda *given, **more: asked.append(given) or create(*given, **more))
    assert np.abs(engine.say("आपका email तैयार है")).max() > 0.1
    phonemes, style, _ = asked[0]
    assert "(" not in phonemes and style is engine._styles[1] is not engine._styles[0]


def test_piper_speaks_when_no_kokoro_voice_can_be_had():
    told, settings = [], VoiceSettings(voice="bm_nobody", piper_voice="en_US-ljspeech-medium")
    engine = engines.open_engine(settings, voices.hub(), told.append, lambda: None)
    assert "Piper speaks" in told[0] and engine.settled["engine"] == "piper"
    assert "morning" in voices.whisper().transcribe(voices.as_heard(engine.say("Good morning."))).lower()
    with pytest.raises(Unavailable, match="voices_folder"):
        engines.open_engine(settings.model_copy(update={"engine": "kokoro"}), voices.hub(), print, lambda: None)


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("-$50 or $1.5M", "minus fifty dollars or one point five million dollars"),
        ("5 * 3 = 15", "five times three equals fifteen"),
        ("5*3=15, 9 - 2 = 7", "five times three equals fifteen, nine minus two equals seven"),
        ("10 - 15 minutes at –5°C", "ten to fifteen minutes at minus five degrees Celsius"),
        ("€3,99 or 45 €", "three euros and ninety-nine cents or forty-five euros"),
        ("Ring 555-0123", "Ring five five five, zero one two three"),
        ("Oct 5, 1990s", "the fifth of October, nineteen nineties"),
        ("Delete /home/me/taxes/old?", "Delete old in taxes?"),
        ("See github.com/a/b?x=1 and `rm -rf x`", "See a link and some code"),
        ("50% बारिश", "50 प्रतिशत बारिश"),
    ],
)
def test_signs_and_places_keep_their_meaning(written, spoken):
    assert speakable(written) == spoken
