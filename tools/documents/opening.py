"""Showing the owner a file in its own program, and never running it."""

import platform
from pathlib import Path

from guards.errors import JarvisError, NotFound
from tools.documents.reading import DOCUMENTS, PICTURES
from tools.launching import launch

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
    failure = f"No program opened {path}. Check that JARVIS was started from your desktop."
    try:
        launch(command, failure)
    except OSError:
        raise JarvisError(failure) from None
    return f"Opened {path.name}." if is_viewed else f"Opened the folder of {path.name}."
