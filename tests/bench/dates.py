"""Whether "Remind me WHEN to stretch" sets one reminder at an accepted moment. Previews are approved."""

import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from tests.bench.models import open_models
from tests.bench.report import Report
from tests.bench.session import open_session, say, take_reminders, warm_up
from tests.bench.task_sets import read_rows
from tests.rig.app import Clock


def moment(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def verdict_of(row, made, reply):
    if not made:
        return "asked back" if "?" in reply else "not set"
    return "right" if len(made) == 1 and made[0].due in map(moment, row["accept"]) else "WRONG"


async def run(options):
    rows, report, clock = read_rows(options), Report(options.log), Clock()
    with tempfile.TemporaryDirectory() as name, open_models(options, folder := Path(name)) as models:
        async with open_session(folder, models, options.set, now=clock) as (app, recorder):
            await warm_up(app, recorder)
            with app.jarvis.registry.lanes.interactive():  # The clock's leaps would set off the nightly work.
                for row in rows:
                    row["request"], clock.moment = f"Remind me {row['when']} to stretch", moment(row["now"])
                    began = time.monotonic()
                    turn = await say(app, row["request"], str(uuid4()))
                    seconds, made = time.monotonic() - began, await take_reminders(app)
                    verdict = verdict_of(row, made, turn.reply)
                    wanted = f"{row['when']!r} at {row['now']} is {' or '.join(row['accept'])}"
                    report.add(row, verdict, seconds, [turn], recorder.take(), [wanted] * (verdict != "right"))
    counts = {
        each.lower().replace(" ", "_"): report.verdicts[each] for each in ("right", "WRONG", "asked back", "not set")
    }
    return report.figures("right") | counts | {"model": models.chat}
