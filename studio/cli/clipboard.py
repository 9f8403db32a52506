"""Putting text on the clipboard."""

import base64
import os
import shutil
import subprocess
from contextlib import suppress

# Each with the variable that shows that it has a desktop to talk to.
PROGRAMS = {
    "pbcopy": "PATH",
    "wl-copy": "WAYLAND_DISPLAY",
    "xclip -selection clipboard": "DISPLAY",
    "xsel -ib": "DISPLAY",
}


def copy(text: str) -> bool:
    """False if only the terminal could be asked, which doesn't say whether it did."""
    for command in (each.split() for each, variable in PROGRAMS.items() if os.environ.get(variable)):
        if shutil.which(command[0]):
            with suppress(subprocess.SubprocessError):
                quiet = subprocess.DEVNULL
                subprocess.run(command, input=text.encode(), stdout=quiet, stderr=quiet, timeout=5, check=True)
                return True
    print(f"\x1b]52;c;{base64.b64encode(text.encode()).decode()}\x07", end="", flush=True)
    return False
