"""How quickly the command answers, and what the idle daemon costs, on real Ollama and with 549 documents indexed.

python -m tests.bench.footprint

The score is the time of a piped `jarvis ask`, over that of importing httpx.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import pexpect
import psutil

from tests.bench.documents import furnish
from tests.rig import real
from tests.rig.shell import BIN, CHECKOUT

ROUNDS = 20
IDLE_SECONDS = 60
ASK = ["ask", "what time is it"]


def command_speed(shell):
    def piped(*command):
        subprocess.run(command, env=shell.environment, stdin=subprocess.DEVNULL, capture_output=True, check=True)

    def on_a_terminal(*command):
        child = pexpect.spawn(str(command[0]), list(command[1:]), env=shell.environment)
        child.expect(pexpect.EOF)
        return child  # Closing it sleeps, so that is left until the clock has been read.

    commands = {
        "import httpx": (piped, sys.executable, "-c", "import httpx"),
        "jarvis ask, piped": (piped, BIN / "jarvis", *ASK),
        "jarvis ask, on a terminal": (on_a_terminal, BIN / "jarvis", *ASK),
        "scripts/run ask, piped": (piped, CHECKOUT / "scripts" / "run", *ASK),
    }
    taken = {name: [] for name in commands}
    for _ in range(ROUNDS):
        for name, (run, *command) in commands.items():
            started = time.perf_counter()
            finished = run(*command)
            taken[name].append(time.perf_counter() - started)
            del finished
    for name, seconds in taken.items():
        print(f"{name}: {median(seconds) * 1000:.0f} ms, {median(seconds) / median(taken['import httpx']):.2f} times")
    return median(taken["jarvis ask, piped"]) / median(taken["import httpx"])


def idle_cost(shell):
    daemon = psutil.Process(shell.holder.pid)
    daemon.cpu_percent()
    time.sleep(IDLE_SECONDS)
    megabytes, percent = round(daemon.memory_info().rss / 1e6), daemon.cpu_percent()
    print(f"idle daemon: {megabytes} MB, {percent:.2f}% of a core")
    return {"idle_mb": megabytes, "idle_cpu_percent": percent}


def main():
    with tempfile.TemporaryDirectory() as folder:
        shell, _ = real.set_up(Path(folder), config="max_reply_tokens = 48")
        furnish(shell.workspace)
        with shell:
            # So that Chroma and Graphiti are both loaded.
            for request in ("remember that my sister Ana lives in Porto", "where does Ana live?"):
                shell.json("ask", request)
                shell.json("memory", "distill")
            while (progress := shell.json("documents"))["files_to_read"] or progress["passages_to_embed"]:
                time.sleep(20)
            assert shell.json("documents", "search", "notice period")["hits"]
            time.sleep(5)
            ratio = command_speed(shell)
            time.sleep(5)
            idle = idle_cost(shell)
    print(json.dumps({"benchmark": "footprint", "score": round(ratio, 2), **idle}))


if __name__ == "__main__":
    main()
