"""JARVIS's own time a turn, early and late in one conversation, and the size of its stores.

python -m tests.bench.own_time

The daemon is real. The model is scripted and answers at once, so the whole wait counts as JARVIS's.
The first release is taken from Git, and run beside it. The score is an early turn's time over the release's.
"""

import json
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from tests.rig.real import model_cache
from tests.rig.servers import ScriptedOllama
from tests.rig.shell import BIN, CHECKOUT, Shell

REPLY = "That is a fair question, Sir, and the short answer is that it depends on the weather and the time of year."
SAMPLES, RELEASE = 60, "7d20c24"


def main():
    with tempfile.TemporaryDirectory() as name, ScriptedOllama() as ollama, ExitStack() as stack:
        ollama.usual_reply, folder = REPLY, Path(name)
        shells = {}
        for each, programs in (("now", BIN), ("release", installed_release())):
            (folder / each).mkdir()
            shells[each] = stack.enter_context(Shell(folder / each, OLLAMA_HOST=ollama.url, PYTHONPATH=""))
            shells[each].bin = programs
            shells[each].json("ask", "hello")
        http, released = (stack.enter_context(each.http()) for each in shells.values())
        for number in range(1, 501 - SAMPLES // 2):
            turn(http, "long", number)
            if number % 150 == 0:
                print(f"turn {number}: {sizes(shells['now'].home)}")
        # Side by side, since the machine's speed drifts.
        taken = {"release": [], "early": [], "late": []}
        for sample in range(SAMPLES):
            for each, client in (("release", released), ("early", http)):
                for number in range(7 * (sample % 5 == 0)):
                    turn(client, f"short-{sample // 5}", number)
                taken[each].append(turn(client, f"short-{sample // 5}", sample))
            taken["late"].append(turn(http, "long", sample))
    release, early, late = map(median, taken.values())
    print(f"turns 8-12: {early:.0f} ms, and in the release {release:.0f} ms; turns 471-530: {late:.0f} ms")
    print(json.dumps({"benchmark": "own_time", "score": round(early / release, 2), "growth": round(late / early, 2)}))


def installed_release():
    """Its programs, in an environment with its own pins."""
    source = Path(model_cache(), f"release-{RELEASE}")
    if not (programs := source / ".venv" / "bin").joinpath("jarvis").exists():
        source.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=CHECKOUT)
        subprocess.run(["tar", "x"], input=archive, cwd=source, check=True)
        subprocess.run([source / "scripts" / "install"], check=True)
    return programs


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
