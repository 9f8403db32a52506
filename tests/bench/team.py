"""Four independent steps of a plan against the same four in sequence, on a slow host that takes four requests at once.

    python -m tests.bench.team

The time is the whole request's. Each step takes the model two seconds; the plan, the summary and the audit take none.
The score is the ratio.
"""

import asyncio
import json
import tempfile
import threading
import time
from pathlib import Path

from studio.config.home import Home
from tests.rig.app import PaperMachine, prompt_text, running_app
from tests.rig.servers import ScriptedOllama

STEP_SECONDS, AT_ONCE = 2, threading.Semaphore(4)


def slowly(chat):
    if prompt_text(chat).endswith("step"):
        with AT_ONCE:
            time.sleep(STEP_SECONDS)
    return "Here it is."


async def seconds_for(app, ollama, *, in_sequence):
    steps = [{"agent": "receptionist", "task": "a step", "needs": [at] * bool(at and in_sequence)} for at in range(4)]
    ollama.decide(json.dumps({"steps": steps}), '{"ok": true, "problem": ""}')
    started = time.perf_counter()
    reply = await app.chat("@orchestrator get a team of agents on this", f"team-{in_sequence}")
    assert any(notice.startswith("The plan:") for notice in reply["notices"]), reply
    return time.perf_counter() - started


async def main():
    with tempfile.TemporaryDirectory() as folder, ScriptedOllama() as ollama:
        ollama.answer_by = slowly
        settings = {"models": {"host": ollama.url}, "actions": {"workspace": f"{folder}/workspace"}}
        settings["routing"] = {"team_from_score": 1}
        async with running_app(Home(Path(folder, "home")), settings, machine=PaperMachine(ollama)) as app:
            await app.chat("hello")
            together, in_turn = [await seconds_for(app, ollama, in_sequence=each) for each in (False, True)]
    print(f"Side by side {together:.2f} s, in sequence {in_turn:.2f} s: {together / in_turn:.2f} times")
    print(json.dumps({"benchmark": "team", "score": round(together / in_turn, 2)}))


if __name__ == "__main__":
    asyncio.run(main())
