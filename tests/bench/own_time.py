"""JARVIS's own time a turn, early and late in one conversation, and the size of its stores.

python -m tests.bench.own_time

The daemon is real. The model is scripted and answers at once, so the whole wait counts as JARVIS's.
The score is a late turn's time over an early one's.
"""

import json
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.rig.servers import ScriptedOllama
from tests.rig.shell import Shell

REPLY = "That is a fair question, Sir, and the short answer is that it depends on the weather and the time of year."
SAMPLES = 60


def main():
    with tempfile.TemporaryDirectory() as folder, ScriptedOllama() as ollama:
        ollama.usual_reply = REPLY
        with Shell(Path(folder), OLLAMA_HOST=ollama.url) as shell:
            shell.json("ask", "hello")
            with shell.http() as http:
                for number in range(1, 501 - SAMPLES // 2):
                    turn(http, "long", number)
                    if number % 150 == 0:
                        print(f"turn {number}: {sizes(shell.home)}")
                # Side by side, since the machine's speed drifts.
                early, late = [], []
                for sample in range(SAMPLES):
                    if sample % 5 == 0:
                        for number in range(7):
                            turn(http, f"short-{sample // 5}", number)
                    early.append(turn(http, f"short-{sample // 5}", sample))
                    late.append(turn(http, "long", sample))
    print(
        f"turns 8-12: {median(early):.0f} ms; turns 471-530: {median(late):.0f} ms; "
        f"{median(late) / median(early):.2f} times"
    )
    print(
        json.dumps(
            {"benchmark": "own_time", "score": round(median(late) / median(early), 2), "ms": round(median(early))}
        )
    )


def turn(http, thread, number):
    body, started = (
        {"message": f"Tell me a fun fact about the number {number}", "thread_id": thread},
        time.perf_counter(),
    )
    http.post("/chat", json=body).raise_for_status()
    return (time.perf_counter() - started) * 1000


def sizes(home):
    return ", ".join(f"{path.name} {path.stat().st_size / 1e6:.2f} MB" for path in (home.checkpoints, home.transcript))


if __name__ == "__main__":
    main()
