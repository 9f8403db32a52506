"""The microphone and the speaker, as one stream, so that the echo of the one can be taken out of the other."""

import ctypes
import queue
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from guards.errors import JarvisError
from voice.audio import DEVICE_RATE, HEARING_RATE, Samples
from voice.echo import EchoCanceller
from voice.playback import Playback
from voice.settings import VoiceSettings

BLOCK_SAMPLES = DEVICE_RATE // 50
LATENCY_SECONDS = 0.04
MOST_BLOCKS_WAITING = 500
BUSY_SECONDS, MOST_BUSY_BLOCKS = 0.005, 5
"""A block usually takes the stream's thread a twentieth of that."""
GONE_AFTER_SECONDS = 2.0
CLOSER = "closing a sound stream"
PERMISSION = (
    "Allow it in System Settings > Privacy & Security > Microphone"
    if sys.platform == "darwin"
    else "Check that it is plugged in, not muted, and that you may use it"
)


class DeviceError(JarvisError):
    """It may pass, as when a microphone is plugged in again."""


@dataclass(frozen=True)
class Device:
    number: int
    name: str
    records: bool
    plays: bool
    is_default: bool


def list_devices() -> list[Device]:
    sound = _sounddevice()
    return [
        Device(
            at,
            each["name"],
            each["max_input_channels"] > 0,
            each["max_output_channels"] > 0,
            at in sound.default.device,
        )
        for at, each in enumerate(sound.query_devices())
    ]


class Devices:
    def __init__(self, settings: VoiceSettings, playback: Playback) -> None:
        import soxr

        sound, self._playback = _sounddevice(), playback
        # PortAudio sees a device that was plugged in only when it starts again, which is unsafe in mid-close.
        if not any(thread.name == CLOSER for thread in threading.enumerate()):
            sound._terminate()
            sound._initialize()
        self._blocks: queue.Queue[Samples] = queue.Queue(MOST_BLOCKS_WAITING)
        self._resampler, self._canceller = (
            soxr.ResampleStream(DEVICE_RATE, HEARING_RATE, 2, quality="LQ"),
            EchoCanceller(),
        )
        self._thread_seconds, self._busy_blocks = 0.0, 0
        chosen = chosen_devices(settings)
        try:
            self._stream = sound.Stream(
                DEVICE_RATE, BLOCK_SAMPLES, chosen, 1, "float32", LATENCY_SECONDS, callback=self._exchange
            )
            self._stream.start()
        except sound.PortAudioError as error:
            raise DeviceError(f"The microphone or speaker can't be opened ({error.args[0]}). {PERMISSION}.") from None

    def read(self) -> Samples:
        """What the microphone has heard since last time, without the echo."""
        try:
            blocks = [self._blocks.get(timeout=GONE_AFTER_SECONDS)]
        except queue.Empty:
            raise DeviceError("The microphone has stopped. Plug it in again, and I will go on.") from None
        blocks += [self._blocks.get() for _ in range(self._blocks.qsize())]
        if self._busy_blocks > MOST_BUSY_BLOCKS:
            self._restart()
        both = self._resampler.resample_chunk(np.concatenate(blocks))
        return self._canceller.clean(both[:, 0], both[:, 1])

    @property
    def echo_leaks(self) -> bool:
        return self._canceller.leaks

    @property
    def hears_a_sudden_sound(self) -> bool:
        return self._canceller.hears_a_sudden_sound

    def close(self) -> None:
        """It can wait for ever on a sound server that has gone, so it is left behind."""
        closer = threading.Thread(target=self._stream.close, name=CLOSER, daemon=True)
        closer.start()
        closer.join(GONE_AFTER_SECONDS)

    def _restart(self) -> None:
        """After a stall, PortAudio on ALSA's PulseAudio plug-in polls without a pause, and takes a core for good."""
        self._stream.abort()
        self._busy_blocks = 0
        with suppress(_sounddevice().PortAudioError):  # The next read then finds that it has stopped.
            self._stream.start()

    def _exchange(self, recorded: Any, played: Any, count: int, *_: object) -> None:
        before, self._thread_seconds = self._thread_seconds, time.thread_time()
        self._busy_blocks = self._busy_blocks + 1 if self._thread_seconds - before > BUSY_SECONDS else 0
        played[:, 0] = self._playback.take(count)
        with suppress(queue.Full):
            self._blocks.put_nowait(np.hstack([recorded, played]))


def chosen_devices(settings: VoiceSettings) -> tuple[int | None, int | None]:
    """The microphone and the speaker. None stands for the system's default."""
    return _chosen(settings.microphone, "microphone"), _chosen(settings.speaker, "speaker")


def _chosen(wanted: str, role: str) -> int | None:
    able = [each for each in list_devices() if (each.records if role == "microphone" else each.plays)]
    if not able:
        raise DeviceError(f"There is no {role}. {PERMISSION}.")
    fitting = [each for each in able if wanted == str(each.number) or wanted.casefold() == each.name.casefold()]
    fitting += [each for each in able if not wanted.isdecimal() and wanted.casefold() in each.name.casefold()]
    if not fitting:
        raise DeviceError(f"No {role} is called '{wanted}'. Plug it in, or choose from `jarvis voice devices`.")
    return fitting[0].number if wanted else None


def _sounddevice() -> Any:
    try:
        import sounddevice
    except OSError:
        raise JarvisError("PortAudio is missing. Install it: libportaudio2 on Debian and Ubuntu.") from None
    _quieten_alsa()
    return sounddevice


@cache
def _quieten_alsa() -> object:
    """It writes each late block on the terminal. The cache keeps the handler alive."""
    handler = ctypes.CFUNCTYPE(None)(lambda: None)
    with suppress(OSError):
        ctypes.CDLL("libasound.so.2").snd_lib_error_set_handler(handler)
    return handler
