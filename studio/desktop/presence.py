"""What JARVIS is doing, in one word."""

import time
from dataclasses import dataclass
from typing import Literal

from graph.conversations import Conversations
from nodes.events import Event
from studio.wiring.events import Events
from studio.wiring.screen import Screen

Microphone = Literal["waiting", "listening", "muted"]
# A listener says so every few seconds, since one that is killed can't say that it has gone.
FRESH_SECONDS = 15


@dataclass
class Presence:
    screen: Screen
    conversations: Conversations
    events: Events
    _heard: tuple[Microphone, float] | None = None

    @property
    def state(self) -> str:
        screen = self.screen.status
        states = {
            "in control": screen.control_until,
            "thinking": self.conversations.is_busy,
            "listening": self.microphone == "listening",
            "watching": screen.watching,
        }
        return next((name for name, holds in states.items() if holds), "idle")

    @property
    def microphone(self) -> str:
        return self._heard[0] if self._heard and time.monotonic() - self._heard[1] < FRESH_SECONDS else "off"

    def hear(self, microphone: Microphone) -> None:
        self._heard = microphone, time.monotonic()

    def mute(self, muted: bool) -> None:
        self.events.publish(Event("mute", {"muted": muted, "message": ""}))

    def invite(self) -> None:
        self.events.publish(Event("talk", {"message": ""}))

    def hush(self) -> None:
        self.events.publish(Event("hush", {"message": ""}))
