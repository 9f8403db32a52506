"""Whether JARVIS is offline or online."""

import asyncio

from guards.models.settings import Mode
from studio.config import extras
from studio.config.file import save_setting
from studio.config.home import Home
from studio.config.settings import Settings, overriding_variable


class ModeSwitch:
    def __init__(self, home: Home, settings: Settings) -> None:
        self._home = home
        self._has_project = bool(settings.online.project)
        others = [f"{name} ({host.address})" for name, host in settings.hosts.items() if not host.own]
        self._uses_gemini = self._has_project or not others
        self.clouds = " and ".join([*others, *["Google's Gemini"] * self._uses_gemini])
        self.mode: Mode = settings.mode

    async def set(self, mode: Mode) -> str:
        """Switch, keep the choice for the next start, and say what it means."""
        if mode == "online" and self._uses_gemini:
            await asyncio.to_thread(extras.require, "online")
        elif mode == "offline":
            self.mode = mode  # At once, even if the file can't be written.
        await asyncio.to_thread(save_setting, self._home.config, ("mode",), mode)
        self.mode = mode
        sentences = [
            f"Online: requests that aren't private go to {self.clouds}."
            if mode == "online"
            else "Offline: only your own machines answer."
        ]
        if mode == "online" and self._uses_gemini and not self._has_project:
            sentences.append("Local models will answer until you set VERTEX_PROJECT and run `jarvis stop`.")
        if variable := overriding_variable("mode"):
            sentences.append(
                f"{variable} is set. It decides again at the next start, and `offline` holds in this shell."
            )
        return " ".join(sentences)
