"""Putting the screen's parts together, and showing the owner when JARVIS watches or has control."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from functools import partial

from graph.conversations import Conversations
from graph.watch import Watcher
from guards.approvals import Approvals
from guards.control import Control
from guards.models.registry import Registry
from nodes.events import Event
from nodes.watch.steps import WatchSteps
from persona.agents import Agent
from persona.core import Persona
from studio.config import extras
from studio.config.file import save_setting
from studio.config.home import Home
from studio.config.settings import load_settings
from studio.wiring.events import Events
from tools.desktop.operator import Desk
from vision.camera import Camera
from vision.desktop.notices import Notice
from vision.keepsakes import Keepsakes
from vision.settings import CameraSettings, ScreenSettings
from vision.sight import Sight
from vision.suggestions import Suggestion, Suggestions

LOOK_SECONDS = 0.5
AFTER_TALK = timedelta(seconds=10)
WATCHING = "Watching the screen. `jarvis screen stop` ends that."
IN_CONTROL = 'In control of the desktop. Say "stop", or run `jarvis screen stop`.'


@dataclass(frozen=True)
class ScreenStatus:
    watching: bool = False
    control_until: str | None = None
    problem: str | None = None
    suggestion: str | None = None
    """The offer that a "yes" would take up."""

    @property
    def notice(self) -> str:
        return IN_CONTROL if self.control_until else WATCHING if self.watching else self.problem or ""


@dataclass(frozen=True)
class Screen:
    desk: Desk
    suggestions: Suggestions
    watcher: Watcher
    events: Events

    @property
    def status(self) -> ScreenStatus:
        grant, offer = self.desk.control.grant, self.suggestions.open
        until = grant.until.isoformat() if grant else None
        return ScreenStatus(self.watcher.is_on, until, self.watcher.problem, offer.text if offer else None)

    @asynccontextmanager
    async def running(self, *, watching: bool) -> AsyncIterator[None]:
        notice = Notice()
        showing = asyncio.create_task(self._show_status(notice))
        if watching:
            self.watcher.resume()
        try:
            yield
        finally:
            showing.cancel()
            await asyncio.to_thread(self.desk.control.revoke)
            await self.watcher.pause()
            await asyncio.to_thread(self._let_go)
            await asyncio.to_thread(notice.show, "")
            self.desk.sight.ocr.close()

    async def _show_status(self, notice: Notice) -> None:
        shown = ScreenStatus()
        while True:
            if (status := self.status).notice != shown.notice:
                self.events.publish(Event("screen", asdict(status) | {"message": status.notice}))
                await asyncio.to_thread(notice.show, status.notice, urgent=bool(status.control_until))
                if shown.control_until:
                    await asyncio.to_thread(self._let_go)
                shown = status
            await asyncio.sleep(LOOK_SECONDS)

    def _let_go(self) -> None:
        self.desk.let_go()
        self.desk.sight.rest()


def open_screen(
    home: Home,
    settings: ScreenSettings,
    observer: Agent,
    persona: Persona,
    registry: Registry,
    conversations: Conversations,
    approvals: Approvals,
    events: Events,
    now: Callable[[], datetime],
) -> Screen:
    async def is_owner_busy() -> bool:
        last_said = await conversations.transcript.last_time()
        has_a_question = not all(map(approvals.is_parked, await approvals.open_questions()))
        return conversations.is_busy or has_a_question or bool(last_said and abs(now() - last_said) < AFTER_TALK)

    def announce(offer: Suggestion) -> None:
        events.publish(Event("suggestion", {"message": offer.text, "relevance": offer.trouble.relevance}))

    keepsakes = Keepsakes(home.screen)
    sight = Sight(settings, keepsakes, partial(extras.require, "screen"))
    suggestions = Suggestions(settings, persona.vocative, keepsakes, now)
    steps = WatchSteps(observer, sight, suggestions, registry, is_owner_busy, announce)
    watcher = Watcher(steps, registry.lanes, partial(save_setting, home.config, ("screen", "watch")))
    return Screen(Desk(sight, Control(settings.control_minutes, now)), suggestions, watcher, events)


def open_camera(home: Home, settings: CameraSettings) -> Camera:
    """The leave is read from the file each time, so that taking it back there needs no restart."""
    allow = partial(save_setting, home.config, ("camera", "allowed"))
    return Camera(settings.device, lambda: load_settings(home).camera.allowed, allow, partial(extras.require, "screen"))
