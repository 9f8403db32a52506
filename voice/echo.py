"""Taking the speaker's sound out of the microphone's."""

from collections import deque

import numpy as np

from voice.audio import HEARING_RATE, Blocks, Samples, as_integers

BLOCK_SAMPLES = HEARING_RATE // 100
# Durations are in those blocks, of 10 ms.
ECHO_BLOCKS, MEASURING_BLOCKS, HOLD_BLOCKS = 100, 80, 25
SUDDEN_BLOCKS = range(4, 36)
"""Longer than a click, and as long as the speech detector may take to make up its mind."""
AUDIBLE, ABOVE_THE_ECHO = 0.01, 3


class TalkOver:
    """Whether the microphone is louder than any echo could be.

    WebRTC's canceller mutes a voice that overlaps the speaker, and most of all on headphones, where it finds no echo.
    """

    def __init__(self) -> None:
        self._levels: deque[tuple[float, float]] = deque(maxlen=ECHO_BLOCKS)
        self._couplings: deque[float] = deque(maxlen=2)
        self._played_blocks = self._hold = self._loud_blocks = self._since_onset = 0

    @property
    def has_just_begun(self) -> bool:
        return self._loud_blocks >= SUDDEN_BLOCKS.start and self._since_onset in SUDDEN_BLOCKS

    def hears_a_voice(self, recorded: Samples, played: Samples) -> bool:
        heard, sent = float(recorded.std()), float(played.std())
        self._levels.append((heard, sent))
        most_heard, most_sent = map(max, zip(*self._levels, strict=True))
        self._played_blocks += sent > AUDIBLE
        if self._played_blocks == MEASURING_BLOCKS:
            self._played_blocks = 0
            self._couplings.append(most_heard / most_sent)
        loudest_echo = max(self._couplings) * most_sent if self._couplings else np.inf
        self._hold = HOLD_BLOCKS if heard > max(ABOVE_THE_ECHO * loudest_echo, AUDIBLE) else max(self._hold - 1, 0)
        self._loud_blocks = self._loud_blocks + (self._hold == HOLD_BLOCKS) if self._hold else 0
        self._since_onset = self._since_onset + 1 if self._hold else 0
        return self._hold > 0

    def rest(self) -> None:
        """A voice that ended the last reply must not be measured as the echo of the next."""
        self._levels.clear()
        self._played_blocks = self._hold = self._loud_blocks = 0


class EchoCanceller:
    def __init__(self) -> None:
        from livekit import rtc

        self._rtc, self._module = rtc, rtc.AudioProcessingModule(echo_cancellation=True, high_pass_filter=True)
        self._recorded, self._played, self._talk_over = Blocks(BLOCK_SAMPLES), Blocks(BLOCK_SAMPLES), TalkOver()
        self._quiet_blocks = ECHO_BLOCKS
        self.leaks = False
        """Whether what it last gave may still hold the speaker's sound, and no louder voice. A stall lets it by."""

    @property
    def hears_a_sudden_sound(self) -> bool:
        """Over the speaker's. It may be a voice, which is not yet known."""
        return self._talk_over.has_just_begun

    def clean(self, recorded: Samples, played: Samples) -> Samples:
        pairs = zip(self._recorded.cut(recorded), self._played.cut(played), strict=True)
        return np.concatenate([np.zeros(0, np.float32), *(self._clean_block(*pair) for pair in pairs)])

    def _clean_block(self, recorded: Samples, played: Samples) -> Samples:
        self._quiet_blocks = 0 if np.abs(played).max() > 1e-4 else self._quiet_blocks + 1
        self.leaks = False
        if self._quiet_blocks > ECHO_BLOCKS:
            self._talk_over.rest()
            return recorded
        near, far = (
            self._rtc.AudioFrame(as_integers(each).tobytes(), HEARING_RATE, 1, len(each)) for each in (recorded, played)
        )
        self._module.process_reverse_stream(far)
        self._module.process_stream(near)
        is_a_voice = self._talk_over.hears_a_voice(recorded, played)
        self.leaks = not is_a_voice
        if is_a_voice or not recorded.any():  # It adds noise even to silence.
            return recorded
        return np.frombuffer(near.data, np.int16).astype(np.float32) / np.float32(32768)
