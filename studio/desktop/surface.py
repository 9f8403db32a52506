"""Keeping JARVIS on whichever desktop it was started from. Without one, this does nothing."""

import asyncio
import logging
import os
import platform
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from studio.desktop.banners import BusBanners, MacBanners
from studio.desktop.interface import Interface
from studio.desktop.notifier import Notifier
from studio.desktop.session_bus import SessionBus
from studio.wiring.jarvis import Jarvis

log = logging.getLogger(__name__)


@asynccontextmanager
async def on_the_desktop(jarvis: Jarvis) -> AsyncIterator[None]:
    serving = asyncio.create_task(_serve(jarvis))
    try:
        yield
    finally:
        serving.cancel()
        await asyncio.wait([serving])


async def _serve(jarvis: Jarvis) -> None:
    settings = jarvis.settings.desktop
    try:
        if platform.system() == "Darwin" and settings.notifications:
            await Notifier(jarvis, MacBanners()).serve()
        elif (address := os.environ.get("DBUS_SESSION_BUS_ADDRESS")) and (settings.bus or settings.notifications):
            async with SessionBus.open(address) as bus, asyncio.TaskGroup() as tasks:
                if settings.bus:
                    tasks.create_task(Interface(jarvis, bus).serve())
                if settings.notifications:
                    tasks.create_task((banners := BusBanners(bus)).take_presses())
                    tasks.create_task(Notifier(jarvis, banners).serve())
    except Exception as error:  # JARVIS works without its desktop.
        log.warning("Notifications and the panel are off until the next start: %r", error)
