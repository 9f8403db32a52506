"""JARVIS in this process, behind a real HTTP server, with a clock and a machine that a test can set."""

import asyncio
import json
import time
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import httpx
import uvicorn

from guards.models.machine import GB, Memory
from guards.models.ollama import canonical
from studio.config.settings import Settings
from studio.daemon.serve import listen
from studio.gateway.app import create_app, reset_state
from studio.wiring.jarvis import Jarvis
from studio.wiring.opening import open_jarvis

SPARE_APPS = []
"""Building the routes is a sixth of a short test's time."""


class Clock:
    def __init__(self):
        self.moment = datetime(2027, 3, 15, 9, 30, tzinfo=UTC)

    def __call__(self):
        return self.moment

    def advance(self, **amount):
        self.moment += timedelta(**amount)


@dataclass
class PaperMachine:
    """Free memory is the total, less what other programs and the scripted Ollama's models hold."""

    ollama: object = None
    total_gb: float = 48
    others_gb: float = 20
    battery: bool = False

    def memory(self):
        held = sum(self.ollama.sizes[canonical(name)] for name in list(self.ollama.loaded)) if self.ollama else 0
        return Memory(int(self.total_gb * GB), int((self.total_gb - self.others_gb) * GB) - held, shared_with_gpu=True)

    def on_battery(self):
        return self.battery


@dataclass
class App:
    jarvis: Jarvis
    http: httpx.AsyncClient

    async def send(self, message, thread="main", **fields):
        return await self.http.post("/chat", json={"message": message, "thread_id": thread, **fields})

    async def chat(self, message, thread="main", **fields):
        response = await self.send(message, thread, **fields)
        assert response.status_code == 200, response.text
        return response.json()

    def streaming(self, message, thread="main", **fields):
        return self.http.stream("POST", "/chat/stream", json={"message": message, "thread_id": thread, **fields})

    async def events(self, message, thread="main", **fields):
        async with self.streaming(message, thread, **fields) as response:
            return [event async for event in read_events(response)]

    async def confirm_all(self, reply):
        """The final reply, and how many confirmations it took."""
        count = 0
        while reply["pending"]:
            reply = await self.post("/security/confirm", confirmation_key=reply["pending"][0]["confirmation_key"])
            count += 1
        return reply, count

    async def job(self, message, thread="main", **fields):
        """Approves everything. The reply also has the `previews` that were shown."""
        reply, previews = await self.chat(message, thread, **fields), []
        while reply["pending"]:
            previews.append((question := reply["pending"][0])["preview"])
            reply = await self.post("/security/confirm", confirmation_key=question["confirmation_key"])
        return reply | {"previews": previews}

    async def get(self, path):
        return (await self.http.get(path)).raise_for_status().json()

    async def post(self, path, **body):
        return (await self.http.post(path, json=body)).raise_for_status().json()

    async def messages(self, thread="main"):
        return (await self.get(f"/conversations/{thread}"))["messages"]

    async def state(self, thread="main"):
        saved = await self.jarvis.stores.checkpoints.aget({"configurable": {"thread_id": thread}})
        return saved["channel_values"]


async def read_events(response):
    async for line in response.aiter_lines():
        if line.startswith("event: "):
            kind = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield kind, json.loads(line.removeprefix("data: "))


class QuietServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self):
        yield


@asynccontextmanager
async def running_app(home, settings, **parts):
    async with open_jarvis(home, Settings.model_validate(settings), **parts) as jarvis:
        app = SPARE_APPS.pop() if SPARE_APPS else create_app(shut_down=lambda: None)
        reset_state(app)
        app.state.jarvis = jarvis
        server = QuietServer(uvicorn.Config(app, log_config=None, lifespan="off", timeout_graceful_shutdown=1))
        with listen(0) as listener:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            serving = asyncio.create_task(server.serve([listener]))
            headers = {"Authorization": f"Bearer {jarvis.token}"}
            try:
                async with httpx.AsyncClient(
                    base_url=url, headers=headers, timeout=300, trust_env=False, verify=False
                ) as http:
                    yield App(jarvis, http)
            finally:
                server.should_exit = True
                await serving
                del app.state.jarvis  # FastAPI's caches keep the app.
                SPARE_APPS.append(app)


async def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        await asyncio.sleep(0.02)
    return result


def prompt_text(chat):
    return "\n".join(message.get("content") or "" for message in chat["messages"])


def stored_files(home):
    for path in home.path.rglob("*"):
        with suppress(FileNotFoundError):  # A draft has just been renamed.
            if path.is_file():
                yield path, path.read_bytes()


def on_disk(home, phrase):
    """The files of a data folder that hold a phrase."""
    return [path.name for path, data in stored_files(home) if phrase.encode() in data]


def outcomes(reply):
    return [action["outcome"] for action in reply["actions"]]


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return {str(path.relative_to(folder)): path.read_text() for path in paths}
