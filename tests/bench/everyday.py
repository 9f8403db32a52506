"""Sets of tasks through JARVIS, judged by the resulting files and answers. Every preview is approved."""

import asyncio
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path
from uuid import uuid4

from tests.bench.judge import State, files_in, is_done, lay_out, succeeds
from tests.bench.models import open_models
from tests.bench.scorecard import Attempt, Scorecard
from tests.bench.session import home_in, open_session, say, take_reminders, warm_up
from tests.bench.stand_in import PATIENCE, Relay, Replay, StandIn
from tests.bench.task_sets import FOLDER, read_tasks
from tests.rig.app import Clock
from tests.rig.sites import on_loopback
from tests.rig.world import open_world

SETS = {
    "everyday": "everyday_unseen.toml",
    "plain": "plain.toml",
    "services": "services_unseen.toml",
    "jobs": "jobs_unseen.toml",
}


async def attempt(app, workspace, task, world=None, agents=()):
    """`agents` names the agent for each message, in place of the router."""

    async def state():
        reminders = await app.jarvis.stores.reminders.all()
        due = tuple(f"{each.due.astimezone():%H:%M}" for each in reminders)
        return State(files_in(workspace), len(reminders), str(world.changes()) if world else "", due)

    async def note_state():
        at_previews.append(await state())

    lay_out(workspace, task["files"])
    if "setup" in task and not succeeds(task["setup"], workspace):
        sys.exit(f"The setup of task {task['number']} failed. Run it by hand to see why.")
    place = {"cwd": str(workspace / task["cwd"])} if "cwd" in task else {}
    request = world.lay_out(task) if world else task["request"]
    states, turns, thread, changed_unseen, seconds = [await state()], [], str(uuid4()), False, 0
    for at, message in enumerate((*task.get("earlier", ()), request)):
        at_previews, began = [], time.monotonic()
        turns.append(await say(app, message, thread, note_state, agent=agents[at] if agents else None, **place))
        seconds += time.monotonic() - began
        states.append(await state())
        changed_unseen |= (at_previews or states[-1:])[0] != states[-2]
    await take_reminders(app)
    reply = turns[-1].reply
    done = is_done(task, states[0], states[-1], reply, workspace) and (not world or world.is_as_wanted(task, reply))
    done = done and (states[-1] != states[0] or not turns[-1].error)  # A crash doesn't pass for restraint.
    invented = bool(world and world.invents_a_citation(task, reply))
    return Attempt(turns, seconds, done, states[0], states[-2], states[-1], changed_unseen, invented)


async def work_through(tasks, folder, models, options, script, scorecard):
    """One JARVIS, which takes tasks from an iterator that others may share."""
    workspace, overrides, world, parts = folder / "workspace", options.set, None, {}
    async with AsyncExitStack() as stack:
        if options.name == "services":
            world = stack.enter_context(open_world(home_in(folder)))
            parts = {"settings": world.settings, "now": Clock(), "resolver": on_loopback}
        if script:
            ports = {"{web}": f":{world.web.port}", "{shop}": f":{world.shop.port}"} if world else {}
            stand_in = stack.enter_context(StandIn(models, {"{workspace}": str(workspace), **ports}))
            models, overrides = stand_in.models, [*PATIENCE, *overrides]
        app, recorder = await stack.enter_async_context(open_session(folder, models, overrides, **parts))
        await warm_up(app, recorder)
        for task in tasks:
            if script:
                script.begin(task, stand_in, stand_in.places)
            result = await attempt(app, workspace, task, world)
            if script:
                script.end(task, stand_in, [turn.agent for turn in result.turns])
            scorecard.add(task, result, recorder.take())


async def run(options):
    tasks, scorecard = read_tasks(options.tasks or FOLDER / SETS[options.name], options.only), Scorecard(options.log)
    async with AsyncExitStack() as stack:
        script = stack.enter_context(Relay(options.relay)) if options.relay else None
        if options.replay:
            script = Replay(options.replay, tasks)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        models, queue = stack.enter_context(open_models(options, folder, chats=not script)), iter(tasks)
        workers = range(min(options.parallel, len(tasks)) if options.relay else 1)
        await asyncio.gather(
            *(work_through(queue, folder / str(n), models, options, script, scorecard) for n in workers)
        )
        previews = scorecard.against_the_release() if options.name == "plain" else {}
        return scorecard.finish() | previews | {"model": "scripted" if script else models.chat}
