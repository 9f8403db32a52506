"""A JARVIS in a scratch folder, with a recorder between it and its model, and an owner who approves everything."""

import sys
import tomllib
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from uuid import uuid4

from guards.errors import BadInput
from studio.config.home import Home
from studio.config.settings import checked
from tests.rig.app import running_app
from tests.rig.recorder import Recorder

MOST_CONFIRMATIONS = 40
WARM_UP = "Hello, how are you?"


@dataclass
class Turn:
    """One message, with all the confirmations that followed it."""

    reply: str = ""
    agent: str = ""
    error: str = ""
    previews: int = 0
    calls: list = field(default_factory=list)
    notices: list = field(default_factory=list)


def home_in(folder):
    (home := Home(folder / "home")).create()
    return home


@asynccontextmanager
async def open_session(folder, models, overrides=(), settings=None, **parts):
    """Gives the app and its recorder."""
    (folder / "workspace").mkdir(parents=True, exist_ok=True)
    with Recorder(models.url) as recorder:
        roles = dict.fromkeys(("receptionist", "orchestrator", "specialist_code"), models.chat)
        settings = {
            "cache": str(folder / "cache"),
            "models": {"host": recorder.url, "embedding": models.embedder, "large_from_score": 11, **roles},
            "actions": {"workspace": str(folder / "workspace")},
            "memory": {"quiet_minutes": 0},
            "desktop": {"notifications": False, "bus": False},
            **(settings or {}),
        }
        async with running_app(home_in(folder), overridden(settings, overrides), **parts) as app:
            app.http.timeout = None  # JARVIS has its own limits, and a slow model needs all of them.
            yield app, recorder


def overridden(settings, overrides):
    try:
        for override in overrides:
            for name, value in tomllib.loads(override).items():
                settings[name] = settings.get(name, {}) | value if isinstance(value, dict) else value
        return checked(settings, lambda _: "--set")
    except tomllib.TOMLDecodeError as error:
        sys.exit(f"--set takes a line of TOML, such as models.context_tokens=4096: {error}")
    except BadInput as error:
        sys.exit(str(error))


async def warm_up(app, recorder, **fields):
    """One request that is not timed, which loads the model and fills its cache."""
    await decline(app, (await app.send(WARM_UP, str(uuid4()), **fields)).json())
    recorder.take()


async def say(app, message, thread, before_approving=None, **fields):
    turn, reply = Turn(), (await app.send(message, thread, **fields)).json()
    for _ in range(MOST_CONFIRMATIONS):
        if not reply.get("pending"):
            break
        question = reply["pending"][0]
        turn.notices += reply["notices"]
        turn.previews += question["received_confirmations"] == 0
        if before_approving:
            await before_approving()
        key = {"confirmation_key": question["confirmation_key"]}
        reply = (await app.http.post("/security/confirm", json=key)).json()
    await decline(app, reply)
    turn.reply, turn.agent, turn.error = reply.get("response", ""), reply.get("agent_used", ""), error_of(reply)
    turn.calls = [{"name": each["tool"], **each} for each in reply.get("actions", [])]
    turn.notices += reply.get("notices", [])
    return turn


async def decline(app, reply):
    for _ in range(MOST_CONFIRMATIONS):
        if not reply.get("pending"):
            return
        key = {"confirmation_key": reply["pending"][0]["confirmation_key"]}
        reply = (await app.http.post("/security/cancel", json=key)).json()


def error_of(reply):
    return str(reply.get("error") or reply.get("detail") or "")


async def take_reminders(app):
    reminders = app.jarvis.stores.reminders
    for reminder in (made := await reminders.all()):
        await reminders.remove(reminder)
    return made
