"""Taking the daemon's place inside the dev server, and handing back."""

import asyncio
import multiprocessing
import os
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from starlette.middleware import Middleware

from graph.checkpoints import Checkpoints
from guards.errors import Conflict, JarvisError
from studio.config.home import Home
from studio.config.settings import Settings, load_settings
from studio.config.telemetry import silence_telemetry
from studio.daemon import control
from studio.daemon.lock import DataLock, find_holder
from studio.desktop.surface import on_the_desktop
from studio.dev.threads import ThreadMirror
from studio.gateway.app import create_app
from studio.wiring.opening import open_jarvis

HAND_BACK = "JARVIS_HAND_BACK"
TAKE_OVER_ATTEMPTS = 5
EXPOSED = (
    "Studio is a page hosted by LangChain, and it will see your conversations. It is let in without the token, "
    "so a program on this machine could pose as it. Confirming and deleting need the token. "
    "To shut it out, set allow_studio = false in config.toml."
)
SHUT_OUT = "Studio is shut out (allow_studio = false). Every client needs the token."


class DevHost:
    def __init__(self) -> None:
        self._hand_back = False
        self.app = create_app(self._shut_down, dev_server=True)
        self.app.user_middleware.append(Middleware(ThreadMirror))  # Last, so that it runs after `Access`.

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Checkpoints]:
        """The dev server opens its checkpointer first and closes it last, so all of JARVIS lives in here."""
        silence_telemetry()
        try:
            home, settings, lock = await asyncio.to_thread(self._take_over)
        except JarvisError as error:
            print(error, file=sys.stderr, flush=True)
            raise
        try:
            async with open_jarvis(home, settings) as jarvis, on_the_desktop(jarvis):
                self.app.state.jarvis = jarvis
                await asyncio.to_thread(lock.publish, _local_url(), jarvis.token)
                print(
                    f"\n{EXPOSED if settings.gateway.allow_studio else SHUT_OUT}\n",
                    file=sys.stderr,
                    flush=True,
                )
                yield jarvis.stores.checkpoints
        finally:
            await asyncio.to_thread(lock.close)
            if self._hand_back:
                await asyncio.to_thread(control.spawn, home, leave=home.dev_server)

    def _take_over(self) -> tuple[Home, Settings, DataLock]:
        home = Home.locate()
        settings = load_settings(home)
        home.create()
        with suppress(OSError):
            Path(".langgraph_api").chmod(0o700)  # Its copies of conversations are the owner's alone.
        self._hand_back = bool(os.environ.pop(HAND_BACK, ""))
        for _ in range(TAKE_OVER_ATTEMPTS):  # A client may start another daemon in the gap.
            self._hand_back |= displace_daemon(home)
            try:
                return home, settings, DataLock(home, "studio")
            except Conflict:
                continue
        return home, settings, DataLock(home, "studio")

    def _shut_down(self) -> None:
        self._hand_back = False
        reloader = multiprocessing.parent_process()
        os.kill((reloader and reloader.pid) or os.getpid(), signal.SIGTERM)


def displace_daemon(home: Home) -> bool:
    """Stop the daemon, but neither set-up nor another dev server. Says whether there was one."""
    holder = find_holder(home)
    return holder is not None and holder.kind == "daemon" and control.stop(home)


def _local_url() -> str:
    url = os.environ["LANGGRAPH_API_URL"]
    return url.replace("//0.0.0.0", "//127.0.0.1")
