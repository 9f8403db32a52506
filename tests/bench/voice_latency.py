"""Voice's delays and idle cost, measured at a virtual microphone and speaker, with the smallest models.

python -m tests.bench.voice_latency [--engine kokoro|piper] [--model NAME] [--trials N]

The baseline runs the same models one after another, on the same request: 1.5 s of
silence, the whole transcript, the whole reply, the whole of its sound. It is given no device delay.
Barge-in is timed on the replies that are long enough to speak over.
The baseline's own reply may be shorter, which favours it.
The smallest model is called as a capable one is. The starter has the weak model's wrapper.
The score is the delay to the first sound, over the baseline's.
"""

import argparse
import json
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

import psutil

from studio.setup.starters import TINY_BACKBONE
from tests.rig import real, voices
from tests.rig.shell import wait_until
from tests.rig.sound import Listener, Room, audible
from voice.speech.clauses import Clauses

SUBJECTS = "bread|tea|soup|a kite|pancakes|rice|a salad|coffee|jam|an omelette|pasta|toast".split("|")
REQUESTS = [f"Hey Jarvis, explain in detail how to make {what}." for what in SUBJECTS]
HUSH = "Okay, stop."
REPLY_TOKENS, LEAST_WORDS, TRIALS = 48, 20, 10
SILENCE = 0.7
BASELINE_SILENCE = 1.5
IDLE_SECONDS = 20


def timed(work, *arguments):
    started = time.monotonic()
    return work(*arguments), time.monotonic() - started


def at_the_devices(shell, room, listener, microphone, request):
    """Seconds from the end of speech to the first sound, and from speaking over it to silence."""
    began = time.monotonic()
    room.say(voices.person_saying(request))
    sounded = room.first_sound(time.monotonic())
    ended = max(at for at in audible(microphone) if at > began)
    with shell.http() as http:
        while (messages := http.get("/conversations/last").json()["messages"])[-1]["origin"] == "owner":
            if listener.text.endswith(("[follow-up]\n", "[idle]\n")):  # The request failed.
                return "", 0, 0
            time.sleep(0.5)
    wait_until(lambda: len(audible(room.blocks[-10:])) > 8 or listener.text.endswith("[follow-up]\n"))
    began = time.monotonic()
    room.say(voices.person_saying(HUSH))
    wait_until(lambda: listener.text.endswith("[follow-up]\n"))
    spoke = min(at for at in audible(microphone) if at > began)
    sounds = [spoke, *(at for at in audible(room.blocks) if at > spoke), float("inf")]
    silent = next(early for early, late in pairwise(sounds) if late - early > SILENCE)
    time.sleep(3)
    return messages[-1]["text"], sounded - ended, silent - spoke


def one_after_another(shell, engine, request, reply):
    """Each stage in seconds, and the part of it that the first piece needs."""
    text, hearing = timed(voices.whisper().transcribe, voices.person_saying(request))
    with shell.http() as http:
        body, clauses, first = {"message": text.partition(", ")[2] or text, "channel": "voice"}, Clauses(), None
        started = time.monotonic()
        with http.stream("POST", "/chat/stream", json=body) as response:
            for line in response.iter_lines():
                if not first and line.startswith('data: {"text"') and clauses.add(json.loads(line[6:])["text"]):
                    first = time.monotonic() - started
        writing = time.monotonic() - started
    pieces = Clauses().add(reply, final=True)
    _, first_sound = timed(engine.say, pieces[0].spoken)
    _, whole_sound = timed(engine.say, " ".join(piece.spoken for piece in pieces))
    return {
        "Whisper": hearing,
        "first clause": first or writing,
        "reply": writing,
        "first piece's sound": first_sound,
        "all sound": whole_sound,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--engine", choices=("kokoro", "piper"), default="kokoro")
    parser.add_argument("--model", default=TINY_BACKBONE)
    parser.add_argument("--trials", type=int, default=TRIALS)
    name = (options := parser.parse_args()).engine
    engine = getattr(voices, name)()
    config = voices.voice_config(engine=name, piper_voice="en_US-ljspeech-medium")
    with tempfile.TemporaryDirectory() as folder, Room() as room:
        given = Path(folder), options.model, f"max_reply_tokens = {REPLY_TOKENS}\n{config}"
        shell = real.set_up_as_capable(*given) if options.model == TINY_BACKBONE else real.set_up(*given)[0]
        shell.environment |= room.variables
        for request in (*REQUESTS, HUSH):
            voices.person_saying(request)
        with shell, Listener(shell) as listener:
            process, microphone = psutil.Process(listener.process.pid), room.overhear()
            if options.model != TINY_BACKBONE:  # It takes minutes to read its prompt for the first time.
                shell.run("ask", "hello")
            time.sleep(3)
            print(f"idle: {process.cpu_percent(IDLE_SECONDS):.1f}% of a core, {process.memory_info().rss >> 20} MB")
            ours = {}
            for request in REQUESTS:
                trial = at_the_devices(shell, room, listener, microphone, request)
                print(f"  {trial[1]:.2f} s: {trial[0]!r}", flush=True)
                if trial[0]:
                    ours[request] = trial
                if len(ours) == options.trials:
                    break
            # Afterwards, since another conversation would take this one's place in the prompt cache.
            stages = [one_after_another(shell, engine, request, trial[0]) for request, trial in ours.items()]
    ours = list(ours.values())
    baselines = [BASELINE_SILENCE + each["Whisper"] + each["reply"] + each["all sound"] for each in stages]
    for (reply, delay, hush), baseline in zip(ours, baselines, strict=True):
        print(f"  {delay:.2f} s against {baseline:.2f} s; silent after {hush:.2f} s; {len(reply.split())} words")
    print("stages:", ", ".join(f"{stage} {median(each[stage] for each in stages):.2f} s" for stage in stages[0]))
    delays, hushes = [each[1] for each in ours], [each[2] for each in ours if len(each[0].split()) >= LEAST_WORDS]
    print(
        f"first sound: {median(delays):.2f} s, {median(delays) / median(baselines):.2f} times {median(baselines):.2f} s"
    )
    print(f"barge-in to silence: {1000 * median(hushes or [float('nan')]):.0f} ms, of {len(hushes)}")
    print(json.dumps({"benchmark": "voice_latency", "score": round(median(delays) / median(baselines), 2)}))


if __name__ == "__main__":
    main()
