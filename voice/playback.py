"""What is waiting to be played, and how much of it has been heard."""

import re
import threading
from collections import deque

import numpy as np

from voice.audio import Samples


class Playback:
    """The device's thread takes from it while others add."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: deque[tuple[str, Samples]] = deque()
        self._position = 0
        self._heard = ""
        self.paused = False
        self.hesitates = False
        """For a moment, until it is known whether a sound is speech."""

    @property
    def is_empty(self) -> bool:
        return not self._waiting

    def add(self, samples: Samples, written: str = "") -> None:
        with self._lock:
            self._waiting.append((written, samples))

    def take(self, count: int) -> Samples:
        block, filled = np.zeros(count, np.float32), 0
        with self._lock:
            while self._waiting and filled < count and not (self.paused or self.hesitates):
                written, samples = self._waiting[0]
                part = samples[self._position : self._position + count - filled]
                block[filled : filled + len(part)] = part
                filled, self._position = filled + len(part), self._position + len(part)
                if self._position >= len(samples):
                    self._waiting.popleft()
                    self._position, self._heard = 0, self._heard + written
        return block

    def clear(self) -> str:
        """Gives the text that was played since the last time, to the nearest word."""
        with self._lock:
            heard = self._heard
            if self._waiting and self._position:
                written, samples = self._waiting[0]
                words = re.findall(r"\s*\S+", written)
                heard += "".join(words[: len(words) * self._position // len(samples)])
            self._waiting.clear()
            self._position, self._heard, self.paused = 0, "", False
        return heard
