import json
import wave

import numpy as np
import pytest

from guards.errors import BadInput
from tests.rig import voices
from tests.rig.real import model_cache
from voice.audio import FRAME_SAMPLES, HEARING_RATE, as_integers
from voice.echo import EchoCanceller
from voice.hearing import conversion
from voice.hearing.ears import Ears
from voice.hearing.models import whisper_folder
from voice.hearing.recordings import listen_to, whole_text
from voice.hearing.whisper import Whisper
from voice.hub import Hub
from voice.settings import VoiceSettings

pytestmark = pytest.mark.alone


def heard(*parts):
    return listen_to(np.concatenate(parts).astype(np.float32), VoiceSettings(), voices.whisper())


def test_silence_and_noise_make_no_words_and_a_real_thank_you_does():
    noise = np.random.default_rng(1).normal(0, 0.01, 5 * HEARING_RATE)
    assert whole_text(heard(np.zeros(5 * HEARING_RATE), noise).frames, voices.whisper()) == ""
    assert "thank you" in whole_text(heard(voices.person_saying("Thank you.")).frames, voices.whisper()).lower()


def test_one_call_wakes_once_and_a_near_miss_not_at_all():
    call, quiet = voices.person_saying("Hey Jarvis, what time is it?"), np.zeros(10 * HEARING_RATE)
    result = heard(call, quiet, voices.person_saying("Hey Travis, what time is it?"), quiet)
    assert result.wakes == 1 and "what time is it" in result.requests[0].lower()


def test_a_plain_checkpoint_is_converted_once_and_then_needs_no_hub(tmp_path):
    plain = voices.hub().folder("openai/whisper-tiny", conversion.NEEDED, ["model.bin", "model.safetensors"])
    offline = Hub(tmp_path, lambda name: pytest.fail(f"{name} was fetched"))
    stamp = (folder := whisper_folder(str(plain), offline)).stat().st_mtime_ns
    assert whisper_folder(str(plain), offline).stat().st_mtime_ns == stamp
    assert "thank you" in Whisper(folder).transcribe(voices.person_saying("Thank you.")).lower()
    for name, remedy in (("smal", "Did you mean 'small'"), (str(tmp_path), "lacks config.json")):
        with pytest.raises(BadInput, match=remedy):
            whisper_folder(name, offline)


def test_check_chooses_a_whisper_and_reports_each_file(shell):
    for name, text in (("a.wav", "Hey Jarvis, what time is it?"), ("b.wav", "Thank you.")):
        with wave.open(str(shell.folder / name), "wb") as file:
            file.setparams((1, 2, HEARING_RATE, 0, "NONE", ""))
            file.writeframes(as_integers(voices.person_saying(text)).tobytes())
    (shell.folder / "c.wav").write_text("not sound")
    refused = shell.run("voice", "check", "a.wav")
    assert refused.returncode == 2 and "--yes" in refused.stderr

    done = shell.run("voice", "check", "a.wav", "c.wav", "b.wav", "--json", "--yes", JARVIS_CACHE=model_cache())
    first, second = map(json.loads, done.stdout.splitlines())
    assert (first["file"], first["woke"], second["woke"]) == ("a.wav", True, False)
    assert "time" in first["text"] and "thank you" in second["text"].lower()
    assert done.returncode == 2 and "c.wav is not a recording" in done.stderr
    assert '\nstt_model = "' in shell.home.config.read_text()


@pytest.mark.parametrize("echo", [0, 0.05])
def test_a_voice_over_the_speaker_is_heard_and_the_echo_is_not(echo):
    played = voices.as_heard(voices.piper().say("The ship sailed on through the night. " * 3))
    recorded, voice, start = echo * np.roll(played, 2400), voices.person_saying("Thank you."), 3 * HEARING_RATE
    recorded[start : start + len(voice)] += voice
    frames = Ears("").frames(EchoCanceller().clean(recorded, played), wake_word=False)
    speech = [at * FRAME_SAMPLES for at, frame in enumerate(frames) if frame.is_speech]
    assert len(speech) > 10 and speech[0] > start


def test_a_voice_that_ended_one_reply_is_not_taken_for_the_echo_of_the_next():
    story, voice = voices.as_heard(voices.piper().say("The ship sailed on. " * 3)), voices.person_saying("Thank you.")
    canceller, silence = EchoCanceller(), np.zeros(3 * HEARING_RATE, np.float32)
    canceller.clean(silence[:27_000], story[:27_000])
    canceller.clean(np.concatenate([voice, silence])[:32_000], silence[:32_000])
    canceller.clean(silence[:16_000], story[:16_000])
    start = int(np.argmax(np.abs(voice) > 0.1))
    canceller.clean(voice[start : start + 800], story[16_000:16_800])
    assert not canceller.leaks


@pytest.mark.parametrize(("blocks", "hesitant_blocks"), [(1, 0), (300, 32)])
def test_it_hesitates_briefly_at_a_noise_and_not_at_a_click(blocks, hesitant_blocks):
    played = np.random.default_rng(1).normal(0, 0.1, (500, 160)).astype(np.float32)
    recorded, canceller, hesitant = 0.05 * played, EchoCanceller(), 0
    recorded[170 : 170 + blocks] += played[:blocks]
    for pair in zip(recorded, played, strict=True):
        canceller.clean(*pair)
        hesitant += canceller.hears_a_sudden_sound
    assert hesitant == hesitant_blocks
