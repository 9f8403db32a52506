"""The installed `jarvis` command, run as its owner would run it."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx

from studio.config.home import Home
from studio.config.settings import ENVIRONMENT
from studio.daemon import control
from studio.daemon.lock import find_holder

BIN = Path(sys.executable).parent
CHECKOUT = Path(__file__).parents[2]


class Shell:
    def __init__(self, folder, **variables):
        self.folder, self.bin = folder, BIN
        self.home = Home(folder / "home")
        self.environment = {name: value for name, value in os.environ.items() if name not in ENVIRONMENT}
        self.environment |= {
            "JARVIS_HOME": str(self.home.path),
            "JARVIS_PORT": "0",
            "JARVIS_CACHE": str(folder / "cache"),
            "JARVIS_RERANK": "false",  # Or set-up would go to Hugging Face for it.
        }
        self.workspace = folder / "workspace"
        self.environment |= {"JARVIS_WORKSPACE": str(self.workspace), **variables}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        control.stop(self.home)

    def write_config(self, text):
        self.home.create()
        self.home.config.write_text(text)

    def run(self, *arguments, piped=None, **variables):
        stdin = {"stdin": subprocess.DEVNULL} if piped is None else {"input": piped}
        return subprocess.run(
            [self.bin / "jarvis", *arguments],
            env=self.environment | variables,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=1200,
            **stdin,
        )

    def json(self, *arguments, **variables):
        done = self.run(*arguments, "--json", **variables)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def start(self, program, *arguments, cwd=None):
        """In the background, with all its output in `output`."""
        self.output = self.folder / f"{Path(program).name}.log"
        with self.output.open("w") as log:
            return subprocess.Popen(
                [self.bin / program, *arguments],
                env=self.environment,
                cwd=cwd or self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    @property
    def holder(self):
        return find_holder(self.home)

    def wait_for(self, kind, seconds=90):
        """The server of this kind, once it answers."""
        return wait_until(
            lambda: (holder := self.holder) and holder.kind == kind and _is_up(holder.url) and holder, seconds
        )

    def http(self):
        holder = self.holder
        return httpx.Client(base_url=holder.url, headers={"Authorization": f"Bearer {holder.token}"}, timeout=600)


def _is_up(url):
    try:
        return bool(url) and httpx.get(f"{url}/health").is_success
    except httpx.HTTPError:
        return False


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.05)
    return result


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
