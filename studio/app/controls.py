"""What the menu's items do. Each blocks, and raises what the owner should be told."""

import os
import subprocess
import webbrowser
from contextlib import suppress

from guards.errors import JarvisError
from studio import JARVIS
from studio.config import extras
from studio.config.home import Home
from studio.daemon import control
from studio.daemon.client import Client
from studio.daemon.listening import OF_THE_DAEMON

STOPPED = {"state": "stopped", "microphone": "off", "update": ""}


class Controls:
    def __init__(self, home: Home) -> None:
        self._home, self._client = home, Client(home)
        self._listener: subprocess.Popen[bytes] | None = None

    def presence(self) -> dict[str, str]:
        """It starts nothing, or `jarvis stop` would not stick."""
        return self._client.peek("/presence") or STOPPED

    def start(self) -> None:
        control.ensure_running(self._home)

    def open_console(self) -> None:
        webbrowser.open(self._client.post("/console/ticket")["url"])

    def can_speak(self) -> bool:
        """Whether voice has been set up, so that listening downloads nothing."""
        from studio.config.settings import load_settings

        return extras.is_installed("voice") and bool(load_settings(self._home).voice.stt_model)

    def talk(self) -> None:
        """If nothing listens, this does, until the mark goes. Then it returns."""
        if self._client.post("/presence/talk")["microphone"] != "off" or self._listener:
            return
        command = [*JARVIS, "voice", "--yes"]
        variables, log = os.environ | {OF_THE_DAEMON: "1"}, self._home.logs / "voice.log"
        with (
            log.open("wb") as output,
            subprocess.Popen(command, stdin=subprocess.PIPE, stderr=output, env=variables, bufsize=0) as self._listener,
        ):
            assert self._listener.stdin
            with suppress(BrokenPipeError):
                self._listener.stdin.write(b" ")
            code = self._listener.wait()
        self._listener = None
        if code > 0:
            raise JarvisError(log.read_text(errors="replace").strip().rpartition("\n")[2])

    def mute(self, muted: bool) -> None:
        self._client.tell("/presence/mute", muted=muted)

    def stop(self) -> None:
        self._client.tell("/presence/stop")

    def update(self) -> None:
        self._client.post("/updates/install")

    def whats_new(self) -> str:
        found = self._client.get("/updates")
        return "\n\n".join(filter(None, (f"JARVIS {found['available']} is out.", found["notes"], found["problem"])))

    def quit(self) -> None:
        if self._listener:
            self._listener.kill()
        control.stop(self._home)
