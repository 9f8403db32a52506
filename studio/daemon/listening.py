"""One listener at a time, and the one that the daemon starts."""

import fcntl
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from guards.errors import Conflict
from studio.config.home import Home

OF_THE_DAEMON = "JARVIS_VOICE_OF_DAEMON"


@contextmanager
def only_listener(home: Home) -> Iterator[None]:
    """Two would both answer, and then answer each other."""
    home.create()
    with home.voice_lock.open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict(
                "JARVIS is listening already. Quit the other `jarvis voice`, or unset VOICE_ENABLED."
            ) from None
        yield


@contextmanager
def daemons_listener() -> Iterator[None]:
    """It ends when its input closes. Its notices go where the daemon's do."""
    command = [sys.executable, "-P", "-m", "studio", "voice"]
    listener = subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | {OF_THE_DAEMON: "1"})
    try:
        yield
    finally:
        listener.kill()
        listener.communicate()
