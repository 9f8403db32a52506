"""A private PulseAudio, with a microphone that a test speaks into and a speaker that it listens to."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager

import numpy as np

from tests.rig.shell import wait_until
from voice.audio import HEARING_RATE, as_integers

RAW = ["--raw", "--format=s16le", f"--rate={HEARING_RATE}", "--channels=1", "--latency-msec=20"]
BLOCK = HEARING_RATE // 100
AUDIBLE = 0.01


class Room:
    def __init__(self):
        self._folder = tempfile.TemporaryDirectory()
        self.variables = {"PULSE_SERVER": f"unix:{self._folder.name}/socket"}
        self._environment = os.environ | self.variables | dict.fromkeys(("HOME", "XDG_RUNTIME_DIR"), self._folder.name)

    def __enter__(self):
        modules = [
            f"module-native-protocol-unix socket={self._folder.name}/socket auth-anonymous=1",
            "module-null-sink sink_name=speaker norewinds=1",
            "module-null-sink sink_name=mic_in norewinds=1",
            "module-remap-source source_name=mic master=mic_in.monitor",
        ]
        loads = (word for module in modules for word in ("-L", module))
        self._server = self._start("pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", *loads)
        wait_until(lambda: self._control("set-default-source", "mic"))
        self._control("set-default-sink", "speaker")
        self.blocks = []
        self._recorder = self._start("parec", "-d", "speaker.monitor", *RAW, stdout=subprocess.PIPE)
        threading.Thread(target=self._record, args=(self._recorder.stdout, self.blocks), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.unplug()
        self._folder.cleanup()

    def unplug(self):
        for process in (self._recorder, self._server):
            process.terminate()
            process.wait()

    @contextmanager
    def frozen(self):
        self._server.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._server.send_signal(signal.SIGCONT)

    def echo(self, milliseconds):
        """The speaker comes back into the microphone, so much later."""
        assert self._control(
            "load-module",
            "module-loopback",
            "source=speaker.monitor",
            "sink=mic_in",
            f"latency_msec={milliseconds}",
            "adjust_time=0",
        )

    def say(self, samples):
        player = self._start("paplay", "-d", "mic_in", *RAW, stdin=subprocess.PIPE)
        player.communicate(as_integers(samples).tobytes())

    def overhear(self):
        """The microphone's blocks from now on, each with the time when it came."""
        recorder, blocks = self._start("parec", "-d", "mic", *RAW, stdout=subprocess.PIPE), []
        threading.Thread(target=self._record, args=(recorder.stdout, blocks), daemon=True).start()
        return blocks

    def sound_since(self, moment):
        """What the speaker has played, from its first sound to its last."""
        blocks = [(at, block) for at, block in list(self.blocks) if at >= moment]
        times = audible(blocks)
        return np.concatenate(
            [np.zeros(0, np.float32), *(block for at, block in blocks if times and times[0] <= at <= times[-1])]
        )

    def first_sound(self, after):
        return wait_until(lambda: next((at for at in audible(self.blocks) if at >= after), None))

    def _record(self, stream, blocks):
        while len(data := stream.read(2 * BLOCK)) == 2 * BLOCK:
            blocks.append((time.monotonic(), np.frombuffer(data, np.int16).astype(np.float32) / 32768))

    def _control(self, *arguments):
        return subprocess.run(["pactl", *arguments], env=self._environment, capture_output=True).returncode == 0

    def _start(self, *command, **pipes):
        return subprocess.Popen(command, env=self._environment, stderr=subprocess.DEVNULL, **pipes)


def audible(blocks):
    return [at for at, block in list(blocks) if np.abs(block).max() > AUDIBLE]


class Listener:
    """`jarvis voice`, with its output in a file."""

    def __init__(self, shell):
        self.process = shell.start("jarvis", "voice", "--yes")
        self._output = shell.output

    def __enter__(self):
        self.reaches("idle")
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        print(self.text)

    @property
    def text(self):
        return self._output.read_text()

    def shows(self, phrase, times=1):
        wait_until(lambda: self.text.count(phrase) >= times or self.process.poll() is not None, 240)
        assert self.text.count(phrase) >= times, self.text

    def reaches(self, state, times=1):
        self.shows(f"[{state}]", times)

    def is_woken_by(self, room, samples):
        """A stall can end PortAudio's stream. As a person would, this says it again once that is back."""
        room.say(samples)
        wait_until(lambda: "[recording]" in self.text or "working again" in self.text)
        if "[recording]" not in self.text:
            room.say(samples)
