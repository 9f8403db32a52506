"""Starting the mark at login. On a Mac that opens the app itself, since the permissions are the app's."""

import os
import platform
import plistlib
import re
from pathlib import Path

from guards.errors import Conflict
from guards.files import write_private
from studio import JARVIS
from studio.config.home import Home

IDENTIFIER = "org.jarvis.app"
ENTRY = "[Desktop Entry]\nType=Application\nName=JARVIS\nExec={command}\n"


def login_file() -> Path:
    if platform.system() == "Darwin":
        return Path.home() / "Library" / "LaunchAgents" / f"{IDENTIFIER}.plist"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "autostart" / f"{IDENTIFIER}.desktop"


def start_at_login(home: Home, wanted: bool) -> None:
    if not wanted:
        return login_file().unlink(missing_ok=True)
    launcher = os.environ.get("JARVIS_LAUNCHER")
    program = [launcher, "--at-login"] if launcher else [*JARVIS, "tray"]
    command = ["/usr/bin/env", f"JARVIS_HOME={home.path}", *program]
    if platform.system() == "Darwin":
        if launcher and (launcher.startswith("/Volumes/") or "/AppTranslocation/" in launcher):
            raise Conflict("Drag JARVIS to Applications and open it from there, so that it can be found at login.")
        if launcher:
            command = ["/usr/bin/open", "-g", str(Path(launcher).parents[2]), "--args", "--at-login"]
        text = plistlib.dumps({"Label": IDENTIFIER, "ProgramArguments": command, "RunAtLoad": True}).decode()
    else:
        text = ENTRY.format(command=" ".join(map(_quoted, command)))
    login_file().parent.mkdir(parents=True, exist_ok=True)
    return write_private(login_file(), text)


def _quoted(argument: str) -> str:
    """A desktop entry is unescaped twice: as a string, and then as a command."""
    escaped = re.sub(r'["`$\\]', r"\\\g<0>", argument)
    return '"' + escaped.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%") + '"'
