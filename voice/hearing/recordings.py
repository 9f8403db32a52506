"""Running a recording through the same ears, loop and Whisper as the microphone."""

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from guards.errors import BadInput, TooLarge
from voice.audio import FRAME_MS, FRAME_SAMPLES, HEARING_RATE, Frame, Samples
from voice.hearing.ears import Ears
from voice.hearing.whisper import Whisper
from voice.loop import LONGEST_UTTERANCE_MS, Ask, Command, Expect, Loop, Transcribe
from voice.settings import VoiceSettings

LARGEST_BYTES = 200_000_000
LONGEST_SECONDS = 3600


@dataclass(frozen=True)
class Heard:
    wakes: int
    requests: list[str]
    frames: list[Frame]


@dataclass(frozen=True)
class Report:
    file: str
    woke: bool
    text: str
    """All that was said, whether it woke or not."""
    requests: list[str]


def report_on(path: Path, settings: VoiceSettings, whisper: Whisper) -> Report:
    heard = listen_to(read_recording(path), settings, whisper)
    return Report(str(path), heard.wakes > 0, whole_text(heard.frames, whisper), heard.requests)


def read_recording(path: Path) -> Samples:
    if not path.is_file():
        raise BadInput(f"{path} is not a file. Check its name.")
    if path.stat().st_size > LARGEST_BYTES:
        raise TooLarge(f"{path} is larger than {LARGEST_BYTES:,} bytes. Give a shorter recording.")
    with path.open("rb") as file:
        return decoded(file, str(path))


def decoded(file: BinaryIO, name: str) -> Samples:
    import av
    from faster_whisper import decode_audio

    try:
        with av.open(file, "r") as container:
            seconds = (container.duration or 0) / av.time_base
        if seconds > LONGEST_SECONDS:
            raise TooLarge(f"{name} is longer than an hour. Give a shorter recording.")
        file.seek(0)
        samples: Samples = decode_audio(file, HEARING_RATE)
    except (av.FFmpegError, IndexError):
        raise BadInput(f"{name} is not a recording that I can read. Give a WAV, FLAC, MP3 or Ogg file.") from None
    return samples


def listen_to(samples: Samples, settings: VoiceSettings, whisper: Whisper) -> Heard:
    ears, loop = Ears(settings.wake_model), Loop(settings)
    silence = np.zeros((settings.silence_ms + 1000) * HEARING_RATE // 1000, np.float32)
    padded, frames, wakes, requests = np.concatenate([samples, silence]), [], 0, []
    for start in range(0, len(padded), FRAME_SAMPLES):
        for frame in ears.frames(padded[start : start + FRAME_SAMPLES], wake_word=loop.wants_wake_word):
            frames.append(frame)
            was_asleep = loop.is_asleep
            for command in _step(loop, frame, whisper):
                wakes += was_asleep and not isinstance(command, Expect)
                if isinstance(command, Ask):
                    requests.append(command.text)
                    loop.reply_ended(answered=False)
    return Heard(wakes, requests, frames)


def whole_text(frames: list[Frame], whisper: Whisper) -> str:
    """In stretches that Whisper can take, each cut at its last pause."""
    texts, most = [], LONGEST_UTTERANCE_MS // FRAME_MS
    while frames:
        pauses = (at for at in range(most, most // 2, -1) if at >= len(frames) or not frames[at].is_speech)
        cut = next(pauses, most)
        texts.append(whisper.hear(frames[:cut]))
        frames = frames[cut:]
    return " ".join(filter(None, texts))


def _step(loop: Loop, frame: Frame, whisper: Whisper) -> list[Command]:
    commands = loop.hear(frame)
    for command in commands:
        if isinstance(command, Transcribe):
            return loop.transcribed(command.number, whisper.hear(command.frames))
    return commands
