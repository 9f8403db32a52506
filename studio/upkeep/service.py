"""JARVIS as a service of the owner's session: a systemd user unit, or a launchd agent."""

import os
import platform
import plistlib
import subprocess
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from guards.errors import BadInput, Conflict
from guards.files import write_private
from studio import JARVIS
from studio.config.home import Home

COMMAND = (*JARVIS, "serve")
UNIT = """\
[Unit]
Description=JARVIS, a personal assistant
After=graphical-session.target
{part_of}
[Service]
ExecStart={command}
{variables}
Restart=on-failure
RestartSec=3
# Bad settings are not mended by trying again.
RestartPreventExitStatus=2
# JARVIS stops its own Ollama, and an app that it opened stays open.
KillMode=process

[Install]
WantedBy={target}
"""


class Systemd:
    name, unit = "systemd", "jarvis.service"
    logs = "journalctl --user -u jarvis"

    @property
    def file(self) -> Path:
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user" / self.unit

    def definition(self, variables: Mapping[str, str]) -> str:
        # On a desktop that has this target, starting with it gives the daemon the display.
        graphical = _succeeds("systemctl", "--user", "is-active", "graphical-session.target")
        return UNIT.format(
            command=" ".join(map(_quoted, COMMAND)),
            variables="\n".join(f"Environment={_quoted(f'{name}={value}')}" for name, value in variables.items()),
            target="graphical-session.target" if graphical else "default.target",
            part_of="PartOf=graphical-session.target\n" * graphical,
        )

    def is_for(self, home: Home) -> bool:
        return _quoted(f"JARVIS_HOME={home.path}") in self.file.read_text()

    def enable(self) -> bool:
        _succeeds("systemctl", "--user", "daemon-reload")
        return self._do("reenable") and self._do("restart")

    def disable(self) -> None:
        self._do("stop")
        self._do("disable")

    def start(self) -> bool:
        self._do("reset-failed")
        return self._do("start")

    def is_active(self) -> bool:
        return self._do("is-active")

    def _do(self, verb: str) -> bool:
        return _succeeds("systemctl", "--user", verb, self.unit)


class Launchd:
    name, label = "launchd", "org.jarvis.assistant"
    logs = "logs/daemon.log in the data folder"

    @property
    def file(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{self.label}.plist"

    def definition(self, variables: Mapping[str, str]) -> str:
        log = str(Home(Path(variables["JARVIS_HOME"])).logs / "daemon.log")
        agent = {"Label": self.label, "ProgramArguments": COMMAND, "EnvironmentVariables": dict(variables)}
        lasting = {"RunAtLoad": True, "KeepAlive": {"SuccessfulExit": False}, "ProcessType": "Interactive"}
        return plistlib.dumps(agent | lasting | {"StandardOutPath": log, "StandardErrorPath": log}).decode()

    def is_for(self, home: Home) -> bool:
        return bool(plistlib.loads(self.file.read_bytes())["EnvironmentVariables"]["JARVIS_HOME"] == str(home.path))

    def enable(self) -> bool:
        self.disable()
        return _succeeds("launchctl", "bootstrap", f"gui/{os.getuid()}", str(self.file))

    def disable(self) -> None:
        """`bootout` returns before the job has gone, and until then it can't be added again."""
        job, deadline = f"gui/{os.getuid()}/{self.label}", time.monotonic() + 30
        _succeeds("launchctl", "bootout", job)
        while _succeeds("launchctl", "print", job) and time.monotonic() < deadline:
            time.sleep(0.2)

    def start(self) -> bool:
        return _succeeds("launchctl", "kickstart", f"gui/{os.getuid()}/{self.label}")

    def is_active(self) -> bool:
        return _succeeds("launchctl", "print", f"gui/{os.getuid()}/{self.label}", saying="state = running")


@dataclass(frozen=True)
class Report:
    manager: str
    file: str
    installed: bool
    active: bool


def manager() -> Systemd | Launchd:
    return Launchd() if platform.system() == "Darwin" else Systemd()


def install(home: Home, variables: Mapping[str, str]) -> bool:
    """Says whether the manager could be reached to start it."""
    _refuse_anothers(home)
    chosen, variables = manager(), {**variables, "JARVIS_HOME": str(home.path)}
    if unprintable := next((name for name, value in variables.items() if not value.isprintable()), None):
        raise BadInput(f"{unprintable} holds a control character, which a service can't be given. Correct it.")
    chosen.file.parent.mkdir(parents=True, exist_ok=True)
    write_private(chosen.file, chosen.definition(variables))
    return chosen.enable()


def uninstall(home: Home) -> bool:
    _refuse_anothers(home)
    if was_there := manager().file.exists():
        manager().disable()
        manager().file.unlink()
    return was_there


def report(home: Home) -> Report:
    chosen = manager()
    installed = chosen.file.exists() and chosen.is_for(home)
    return Report(chosen.name, str(chosen.file), installed, installed and chosen.is_active())


def start(home: Home) -> bool:
    """False unless it is installed for this data folder."""
    return (chosen := manager()).file.exists() and chosen.is_for(home) and chosen.start()


def _refuse_anothers(home: Home) -> None:
    if (chosen := manager()).file.exists() and not chosen.is_for(home):
        raise Conflict(f"{chosen.file} serves another data folder. Uninstall it with that JARVIS_HOME first.")


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def _succeeds(*command: str, saying: str = "") -> bool:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60, check=False
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0 and saying in done.stdout
