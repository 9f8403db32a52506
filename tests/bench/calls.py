"""BFCL's requests, with each row's functions served over MCP. The first call that JARVIS proposes is judged."""

import json
import sys
import tempfile
import time
from pathlib import Path
from uuid import uuid4

from tests.bench.bfcl import as_json_schema, is_accepted
from tests.bench.models import open_models
from tests.bench.report import Report
from tests.bench.session import Turn, decline, error_of, home_in, open_session, warm_up
from tests.bench.task_sets import read_rows
from tests.rig.skills import install

SERVER, AGENT = "api", "caller"
AGENTS = f"""[{AGENT}]
description = "Works with the tools of one server"
brief = "Help the owner with the tools that you have."
routed = false
"""
OWN_TOOLS = ("find_tools", "hand_over")
PROGRAM = Path(__file__).parents[1] / "rig" / "functions.py"


def served_name(function):
    """BFCL does the same for providers that allow no dot in a name."""
    return function["name"].replace(".", "_")


def serve(home, functions):
    """No tool is listed as safe, so each one needs a confirmation."""
    listings = [
        {"name": served_name(f), "description": f["description"], "inputSchema": as_json_schema(f["parameters"])}
        for f in functions
    ]
    arguments = ["-P", str(PROGRAM), json.dumps(listings)]
    install(home, **{SERVER: {"command": sys.executable, "args": arguments, "agents": [AGENT]}})


def calls_in(reply, functions):
    names = {f"{SERVER}__{served_name(function)}": function["name"] for function in functions}
    proposed = [each for key in ("actions", "pending") for each in reply.get(key, []) if each["tool"] not in OWN_TOOLS]
    return [{"name": names.get(each["tool"], each["tool"]), "arguments": each["arguments"]} for each in proposed]


def verdict_of(row, turn):
    if not turn.calls:
        return "error" if turn.error else "no call" if row["accept"] else "right"
    if not row["accept"]:
        return "needless call"
    return "right" if is_accepted(turn.calls[0], row["accept"], row["functions"]) else "wrong call"


async def run(options):
    rows, report = read_rows(options), Report(options.log)
    with tempfile.TemporaryDirectory() as name, open_models(options, folder := Path(name)) as models:
        (home := home_in(folder)).agents.write_text(AGENTS)
        async with open_session(folder, models, options.set) as (app, recorder):
            await warm_up(app, recorder, agent=AGENT)
            for row in rows:
                serve(home, row["functions"])
                await app.post("/skills/test", server=SERVER)  # So that its start isn't timed.
                began = time.monotonic()
                reply = (await app.send(row["request"], str(uuid4()), agent=AGENT)).json()
                seconds = time.monotonic() - began
                await decline(app, reply)
                turn = Turn(reply.get("response", ""), reply.get("agent_used", ""), error_of(reply))
                turn.previews, turn.calls = len(reply.get("pending", [])), calls_in(reply, row["functions"])
                report.add(row, verdict_of(row, turn), seconds, [turn], recorder.take())
    return report.figures("right") | {"verdicts": report.verdicts, "model": models.chat}
