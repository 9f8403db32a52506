"""One listener at a time, and the one that the daemon starts."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from studio import JARVIS
from studio.config.home import Home
from studio.daemon.lock import exclusively

OF_THE_DAEMON = "JARVIS_VOICE_OF_DAEMON"


def only_listener(home: Home) -> AbstractContextManager[None]:
    """Two would both answer, and then answer each other."""
    home.create()
    refusal = "JARVIS is listening already. Quit the other `jarvis voice`, or unset VOICE_ENABLED."
    return exclusively(home.voice_lock, refusal)


@contextmanager
def daemons_listener() -> Iterator[None]:
    """It ends when its input closes. Its notices go where the daemon's do."""
    command = [*JARVIS, "voice"]
    listener = subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | {OF_THE_DAEMON: "1"})
    try:
        yield
    finally:
        listener.kill()
        listener.communicate()
