import asyncio
import gc
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from functools import lru_cache
from uuid import uuid4

import numpy as np
import pytest
from hypothesis import settings as hypothesis_settings

from guards.models import lanes
from nodes.routing import classifier
from nodes.routing.model import ExampleModel
from studio.config.home import Home
from studio.config.settings import ENVIRONMENT
from studio.config.telemetry import silence_telemetry
from tests.rig.app import Clock, PaperMachine, running_app
from tests.rig.dav import CalendarServer
from tests.rig.desktop import VARIABLES as DESKTOP_VARIABLES
from tests.rig.post import PostOffice
from tests.rig.servers import ScriptedOllama, ScriptedVertex, call
from tests.rig.shell import Shell
from tests.rig.sites import Shop, Web, on_loopback

SYSTEM_FIXTURES = {"desktop", "page", "post", "wayland_server", "x11_server"}


def pytest_configure():
    hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
    hypothesis_settings.load_profile("seeded")
    gc.set_threshold(20_000)  # At 700, collecting is a fifth of a short test.
    silence_telemetry()
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"  # Never the real one.
    for name in (*ENVIRONMENT, *DESKTOP_VARIABLES):
        os.environ.pop(name, None)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if not SYSTEM_FIXTURES.isdisjoint(item.fixturenames):
            item.add_marker(pytest.mark.system)


def pytest_collection_finish():
    gc.freeze()  # Or each full collection walks every imported module again.


@pytest.fixture(scope="session", autouse=True)
def fit_the_router_once():
    """Hundreds of tests start JARVIS, and each would fit the same model to the same examples."""

    @lru_cache(maxsize=4)
    def fit(examples, vectors):
        return ExampleModel(examples, vectors and np.frombuffer(vectors, np.float32).reshape(len(examples), -1))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            classifier,
            "ExampleModel",
            lambda examples, vectors=None: fit(tuple(examples), None if vectors is None else vectors.tobytes()),
        )
        yield


@pytest.fixture(scope="session")
def vector_files(tmp_path_factory):
    """The vectors of the router's examples and of the tools, as a first start leaves them."""

    async def first_start():
        with ScriptedOllama() as ollama:
            settings = {"models": {"host": ollama.url}, "actions": {"workspace": str(folder / "workspace")}}
            async with running_app(home, settings, machine=PaperMachine(ollama)) as app:
                await app.chat("hello")

    home = Home((folder := tmp_path_factory.mktemp("vectors")) / "home")
    home.create()
    with ThreadPoolExecutor() as pool:  # A test's own loop may be running.
        pool.submit(asyncio.run, first_start()).result()
    return home.routing_cache, home.mcp_vectors


@pytest.fixture
def ollama():
    with ScriptedOllama() as server:
        yield server


@pytest.fixture
def vertex():
    with ScriptedVertex() as server:
        yield server


@pytest.fixture
def home(tmp_path):
    folder = Home(tmp_path / "home")
    folder.create()
    return folder


@pytest.fixture
def workspace(tmp_path):
    (folder := tmp_path / "workspace").mkdir()
    return folder


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def machine(ollama):
    return PaperMachine(ollama)


@pytest.fixture
def quick_idle(monkeypatch):
    monkeypatch.setattr(lanes, "QUIET_SECONDS", 0.05)
    monkeypatch.setattr(lanes, "REST_SECONDS", 0.05)


@pytest.fixture
async def start(home, workspace, ollama, clock, machine, vector_files):
    """Starts JARVIS on the scripted Ollama with these settings. Called again, it restarts."""
    for file in vector_files:
        shutil.copy(file, home.path)
    async with AsyncExitStack() as stack:

        async def start(models=None, **settings):
            await stack.aclose()
            settings["models"] = {"host": ollama.url, **(models or {})}
            settings["actions"] = {"workspace": str(workspace), **settings.get("actions", {})}
            return await stack.enter_async_context(
                running_app(home, settings, now=clock, machine=machine, resolver=on_loopback)
            )

        start.stop = stack.aclose
        yield start


@pytest.fixture
async def app(start):
    return await start()


@pytest.fixture
def use(app, ollama):
    """Has the model make one call. Gives the reply, whose `result` is what the tool told the model."""

    async def use(tool, thread=None, agent="system_control", **arguments):
        ollama.forget_script()
        ollama.say(call(tool, **arguments))
        thread = thread or str(uuid4())
        reply = await app.chat("carry on with the job", thread, agent=agent)
        actions = (await app.state(thread))["actions"]
        return reply | {"result": actions[-1]["result"] if actions else None}

    return use


@pytest.fixture
def shell(tmp_path, ollama):
    ollama.sizes = dict.fromkeys(ollama.sizes, 1000)  # This daemon sees the real memory, whatever that is.
    with Shell(tmp_path, OLLAMA_HOST=ollama.url, MODEL_RECEPTIONIST="gemma4:e4b") as owners:
        yield owners


@pytest.fixture
def web():
    with Web() as server:
        yield server


@pytest.fixture
def shop():
    with Shop() as server:
        yield server


@pytest.fixture
def post(monkeypatch):
    with PostOffice() as office:
        monkeypatch.setenv("JARVIS_MAIL_PASSWORD", office.password)
        yield office


@pytest.fixture
def dav(monkeypatch):
    with CalendarServer() as server:
        monkeypatch.setenv("JARVIS_CALENDAR_PASSWORD", server.password)
        yield server
