"""Real MCP servers: our own tracker, and the official filesystem server."""

import json
import sys
from pathlib import Path

from tests.rig.npm import npm_file
from tools.mcp.config import presets

TRACKER = str(Path(__file__).with_name("tracker.py"))


class Tracker:
    def __init__(self, folder):
        self.log = folder / "calls.jsonl"
        self.entry = {"command": sys.executable, "args": [TRACKER, str(self.log)]}

    @property
    def calls(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()] if self.log.exists() else []


def filesystem_server(folder):
    """The preset's very version, installed beforehand so that starting it needs no network."""
    package = next(each for each in presets()["filesystem"]["server"]["args"] if each.startswith("@"))
    program = npm_file(package, "dist/index.js")
    return {"command": "node", "args": [str(program), str(folder)]}


def catalogue_server(tools):
    return {"command": sys.executable, "args": ["-P", str(Path(__file__).with_name("catalogue.py")), json.dumps(tools)]}


def install(home, **servers):
    home.mcp.write_text(json.dumps({"mcpServers": servers}))
