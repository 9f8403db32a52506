"""`jarvis studio`: the dev server from any folder, with its own files kept in the data folder and wiped."""

import json
import os
import shutil
import signal
import sys
from pathlib import Path

from guards.errors import Conflict
from studio.config import extras
from studio.config.home import Home
from studio.config.settings import Settings
from studio.daemon.lock import NAMES, find_holder
from studio.daemon.serve import HOST, listen
from studio.dev.host import HAND_BACK, displace_daemon

PACKAGE = Path(__file__).parents[1]


def launch(home: Home, settings: Settings, *, port: int | None, open_browser: bool) -> None:
    extras.require("studio")
    home.create()
    # In a wheel the file is inside the package; in a checkout, beside it.
    config_file = next(path for folder in (PACKAGE, PACKAGE.parent) if (path := folder / "langgraph.json").exists())
    config = json.loads(config_file.read_text())
    displaced = displace_daemon(home)
    if holder := find_holder(home):
        raise Conflict(f"{NAMES[holder.kind]} is already running (process {holder.pid}). End it with `jarvis stop`.")
    # Left to itself, the dev server would quietly take another port.
    with listen(settings.gateway.port if port is None else port) as listener:
        port = listener.getsockname()[1]
    absolute = {"JARVIS_HOME": str(home.path), "JARVIS_CACHE": str(settings.cache_folder)}
    absolute["JARVIS_WORKSPACE"] = str(Path(settings.actions.workspace).expanduser().absolute())
    os.environ.update(absolute, LOG_LEVEL="WARNING", **({HAND_BACK: "1"} if displaced else {}))
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(0))  # So that the wipe below runs.
    _wipe(home.dev_server)
    home.dev_server.mkdir(mode=0o700)
    os.chdir(home.dev_server)
    url = f"http://{HOST}:{port}"
    print(f"Studio: https://smith.langchain.com/studio/?baseUrl={url}\nAPI: {url}\nCtrl-C stops it.", flush=True)
    try:
        from langgraph_api.cli import run_server

        run_server(
            HOST,
            port,
            open_browser=open_browser and settings.gateway.allow_studio,
            disable_persistence=True,
            **{key: config[key] for key in ("graphs", "auth", "checkpointer", "http", "env")},
        )
    finally:
        _wipe(home.dev_server)


def _wipe(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
