"""Showing the owner a file in its own program, and never running it."""

import os
import platform
import subprocess
from contextlib import suppress
from pathlib import Path

from guards.errors import JarvisError, NotFound
from tools.documents.reading import DOCUMENTS, PICTURES

VIEWED = DOCUMENTS | PICTURES | {".md", ".txt", ".csv", ".tsv", ".html", ".htm", ".svg"}


def open_file(path: Path) -> str:
    """Of a script or any other kind of file, the folder is shown."""
    if not path.is_file():
        raise NotFound(f"{path} is no longer there. Look for it with `jarvis documents search`.")
    is_viewed = path.suffix.lower() in VIEWED
    if platform.system() == "Darwin":
        command = ["open", *["-R"] * (not is_viewed), str(path)]
    else:
        command = ["xdg-open", str(path if is_viewed else path.parent)]
    quiet, failure = subprocess.DEVNULL, f"No program opened {path}. Check that JARVIS was started from your desktop."
    environment = {key: value for key, value in os.environ.items() if not key.startswith("JARVIS_")}
    try:
        viewer = subprocess.Popen(
            command, env=environment, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
        )
    except OSError:
        raise JarvisError(failure) from None
    with suppress(subprocess.TimeoutExpired):
        if viewer.wait(1):
            raise JarvisError(failure)
    return f"Opened {path.name}." if is_viewed else f"Opened the folder of {path.name}."
