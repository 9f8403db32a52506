"""How often "Jarvis" wakes it, and how often anything else does, through the real ears, loop and Whisper.

python -m tests.bench.wake DATA_FOLDER [--whisper SIZE] [--minutes N]

The folder has recordings in wake/jarvis and wake/other. The talk is its LoCoMo conversations, read by Piper.
The score is the share of the calls that woke it.
"""

import argparse
import json
from itertools import cycle
from pathlib import Path

import numpy as np

from tests.rig import voices
from voice.audio import HEARING_RATE
from voice.hearing.ears import WakeDetector
from voice.hearing.recordings import listen_to, read_recording
from voice.settings import VoiceSettings

READERS = ("en_US-ljspeech-medium", "en_US-john-medium", "en_US-norman-medium")
NEAR_MISSES = (
    "Hey Travis|Hey, service|Hey Jason|Hey Marvin|Hey Davis|Hey Charles|Hey Harvey|Hey Janice|Hey Elvis|Hey Doris"
    "|Hey Mavis|Hey Paris|Hey Jerry|Hey Chris|Hey Jasper|service|harvest|nervous|jars|jar of peas|garbage|carve this"
    "|customer service|Travis, come here|the car is parked|a jar is missing|they are starving|Java is slow"
    "|hey, are these yours|pay the charges"
).split("|")


class Counting:
    def __init__(self, whisper):
        self.whisper, self.texts = whisper, []

    def hear(self, frames):
        self.texts.append(self.whisper.hear(frames))
        return self.texts[-1]


def wakes(samples, whisper, expected):
    counting = Counting(whisper)
    count = listen_to(samples, VoiceSettings(), counting).wakes
    if bool(count) != expected:
        print(f"  {'missed' if expected else 'woke'}: {counting.texts[-3:]}", flush=True)
    return count


def by_default(samples):
    return WakeDetector("").score(np.concatenate([samples, np.zeros(HEARING_RATE, np.float32)])) >= 0.5


def talk(data, minutes):
    """In stretches of about five minutes."""
    lines = (line for path in sorted(data.glob("locomo/*-turns.jsonl")) for line in path.read_text().splitlines())
    parts, seconds = [], 0
    for line, reader in zip(lines, cycle(READERS)):
        parts += [voices.as_heard(voices.piper(reader).say(json.loads(line)["text"])), np.zeros(HEARING_RATE // 2)]
        seconds += (len(parts[-1]) + len(parts[-2])) / HEARING_RATE
        if seconds >= 60 * minutes or sum(map(len, parts)) > 300 * HEARING_RATE:
            yield np.concatenate(parts).astype(np.float32)
            parts = []
        if seconds >= 60 * minutes:
            return


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--whisper", default="base")
    parser.add_argument("--minutes", type=int, default=60)
    arguments = parser.parse_args()
    whisper = voices.whisper(arguments.whisper)
    sets = {
        name: [read_recording(path) for path in sorted(arguments.data.glob(f"wake/{name}/*"))]
        for name in ("jarvis", "other")
    }
    sets["near misses"] = [
        voices.as_heard(voices.piper(reader).say(text)) for text, reader in zip(NEAR_MISSES, cycle(READERS))
    ]
    counts = {}
    for name, clips in sets.items():
        counts[name] = woke = sum(bool(wakes(clip, whisper, name == "jarvis")) for clip in clips)
        print(f"{name}: {woke} of {len(clips)} woke; openwakeword at 0.5: {sum(map(by_default, clips))}", flush=True)
    if arguments.minutes:
        counting = Counting(whisper)
        counts["talk"] = woke = sum(
            wakes(stretch, counting, False) for stretch in talk(arguments.data, arguments.minutes)
        )
        print(f"{arguments.minutes} minutes of talk: {woke} woke, after {len(counting.texts)} checks with Whisper")
    print(json.dumps({"benchmark": "wake", "score": round(counts["jarvis"] / len(sets["jarvis"]), 3), "woke": counts}))


if __name__ == "__main__":
    main()
