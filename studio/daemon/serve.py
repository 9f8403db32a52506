"""The daemon."""

import asyncio
import logging
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

import uvicorn

from guards.errors import Conflict, JarvisError
from guards.heap import keep_the_heap_small
from studio.config import extras
from studio.config.home import Home
from studio.config.settings import Settings, load_settings
from studio.daemon.listening import daemons_listener
from studio.daemon.lock import DataLock

HOST = "127.0.0.1"
GRACE_SECONDS = 2


class Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Uvicorn raises a signal again when it has stopped, which would end us before the stores close."""
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self.handle_exit)
        yield


def listen(port: int) -> socket.socket:
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((HOST, port))
        listener.listen()
    except OSError as error:
        listener.close()
        raise Conflict(
            f"Port {port} can't be used: {error.strerror}. "
            "Stop the program that has it, or set JARVIS_PORT to another (0 takes any free one)."
        ) from None
    return listener


def serve(home: Home, settings: Settings) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s", level=logging.WARNING)
    keep_the_heap_small()
    if settings.mode == "online" and settings.online.project:
        with suppress(JarvisError):  # Local models then answer, with a notice.
            extras.require("online")
    home.create()
    lock = DataLock(home, "daemon")
    try:
        with listen(settings.gateway.port) as listener:
            while asyncio.run(_serve(home, settings, lock, listener)):
                settings = load_settings(home)
    finally:
        lock.close()


async def _serve(home: Home, settings: Settings, lock: DataLock, listener: socket.socket) -> bool:
    """Says whether it is to start again."""
    # Imported only now, so that a second daemon or a busy port is reported at once.
    from studio.desktop.surface import on_the_desktop
    from studio.gateway.app import create_app
    from studio.wiring.opening import open_jarvis

    async with open_jarvis(home, settings) as jarvis, on_the_desktop(jarvis):
        app = create_app(shut_down=lambda: signal.raise_signal(signal.SIGTERM))
        app.state.jarvis = jarvis
        url = f"http://{HOST}:{listener.getsockname()[1]}"
        lock.publish(url, jarvis.token)
        print(f"JARVIS is listening at {url}. The API is described at {url}/docs.", flush=True)
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        with daemons_listener() if settings.voice.enabled else nullcontext():
            await Server(config).serve([listener.dup()])  # Requests wait on the original during a restart.
    del app.state.jarvis  # FastAPI's caches keep the app.
    return bool(app.state.restarts)
