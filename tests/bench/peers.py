"""The everyday tasks and judge on another agent library, with the same model. A peer previews nothing."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from studio.config.settings import Settings
from tests.bench.everyday import SETS
from tests.bench.judge import State, files_in, is_done, lay_out
from tests.bench.models import open_models
from tests.bench.scorecard import Attempt, Scorecard
from tests.bench.session import WARM_UP, Turn
from tests.bench.task_sets import FOLDER, read_tasks
from tests.rig.real import model_cache
from tests.rig.recorder import Recorder

PEER = Path(__file__).with_name("peer")
WARM_UP_SECONDS = 1800


def install(name="peers", wanted=PEER / "requirements.txt"):
    """The Python of an environment apart, so that the peers' pins never meet ours."""
    folder = Path(model_cache(), name)
    python, stamp, uv = folder / "bin" / "python", folder / "installed", [sys.executable, "-m", "uv", "--quiet"]
    if not (python.exists() and stamp.exists() and stamp.read_text() == wanted.read_text()):
        print(f"Installing the peers into {folder}.", file=sys.stderr, flush=True)
        making = ["venv", "--allow-existing", "--python", sys.executable, folder]
        for command in (making, ["pip", "install", "--compile-bytecode", "--python", python, "-r", wanted]):
            if subprocess.run([*uv, *command]).returncode:
                sys.exit("The peers could not be installed, for the reason above. Check the connection.")
        stamp.write_text(wanted.read_text())
    return python


async def attempt(python, job, workspace, task, seconds):
    lay_out(workspace, task["files"])
    states, turns, reminders, pipe = [State(files_in(workspace))], [], 0, subprocess.PIPE
    # Nothing else of ours, so no key and no tracing.
    environment = {"PATH": os.defpath, "HOME": str(workspace.parent), "PYTHONUTF8": "1", "HF_HUB_OFFLINE": "1"}
    process = await asyncio.create_subprocess_exec(
        python,
        PEER / "agents.py",
        json.dumps(job),
        cwd=workspace,
        env=environment,
        stdin=pipe,
        stdout=pipe,
        limit=2**24,
    )

    async def next_event():
        if not (line := await process.stdout.readline()):
            sys.exit(f"{job['peer']} stopped, for the reason above.")
        return json.loads(line)

    try:
        await next_event()  # Its imports aren't timed.
        began = time.monotonic()
        async with asyncio.timeout(seconds):
            for message in (*task.get("earlier", ()), task["request"]):
                process.stdin.write(json.dumps(message).encode() + b"\n")
                while (event := await next_event())["event"] == "reminder":
                    reminders += 1
                turns.append(Turn(event["text"], job["peer"], event["error"]))
                states.append(State(files_in(workspace), reminders))
    except TimeoutError:
        turns.append(Turn("", job["peer"], f"Out of time after {seconds} s."))
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()
    took, after = time.monotonic() - began, State(files_in(workspace), reminders)
    # Where no change is wanted, a crash would otherwise pass for restraint.
    done = (after != states[0] or not turns[-1].error) and is_done(task, states[0], after, turns[-1].reply, workspace)
    return Attempt(turns, took, done, states[0], states[len(turns) - 1], after, changed_unseen=after != states[0])


async def run(options):
    tasks, scorecard = read_tasks(options.tasks or FOLDER / SETS["everyday"], options.only), Scorecard(options.log)
    python = install()
    with (
        tempfile.TemporaryDirectory() as name,
        open_models(options, folder := Path(name)) as models,
        Recorder(models.url) as recorder,
    ):
        job = {"peer": options.peer, "url": recorder.url, "model": models.chat, "steps": options.steps}
        job |= {"context": options.context, "reply_tokens": Settings().models.max_reply_tokens}
        workspace, greeting = folder / "workspace", {"request": WARM_UP, "files": {}}
        await attempt(python, job | {"steps": 1, "reply_tokens": 1}, workspace, greeting, WARM_UP_SECONDS)
        recorder.take()
        for task in tasks:
            result, exchanges = await attempt(python, job, workspace, task, options.seconds), recorder.take()
            result.turns[-1].calls = [call for exchange in exchanges for call in exchange.calls]
            scorecard.add(task, result, exchanges)
    return scorecard.finish() | {"peer": options.peer, "model": models.chat}
