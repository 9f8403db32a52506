"""Starting a program on the owner's desktop, which outlives JARVIS and gets none of its variables."""

import os
import subprocess
from collections.abc import Sequence
from contextlib import suppress

from guards.errors import JarvisError


def launch(command: Sequence[str], failure: str) -> None:
    """Raises `failure` if the program fails within a second."""
    quiet = subprocess.DEVNULL
    environment = {key: value for key, value in os.environ.items() if not key.startswith("JARVIS_")}
    program = subprocess.Popen(
        command, env=environment, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    )
    with suppress(subprocess.TimeoutExpired):
        if program.wait(1):
            raise JarvisError(failure)
