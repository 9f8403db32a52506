"""Routes that do what `jarvis setup` and `jarvis enable` do. A restart applies their changes."""

import asyncio
import os
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request
from pydantic import Field

from guards import keys
from guards.errors import BadInput, JarvisError, ModelError
from guards.models.ollama import canonical
from guards.models.settings import ModelName
from memory.indexes.languages import is_locale_english
from studio.config.file import change_settings
from studio.config.settings import load_settings, overriding_variable
from studio.gateway.bodies import Body, Text
from studio.gateway.runs import Running, in_the_background
from studio.setup import proposal
from studio.setup.accounts import OFF, Accounts, NotWorking
from studio.setup.starters import OLD_BACKBONE, STARTERS, TINY_BACKBONE, VISION
from studio.wiring.jarvis import Jarvis
from tools.calendar import dav
from tools.mail import account as mail_account
from tools.mail import oauth

routes = APIRouter(prefix="/setup", tags=["Set-up"])
Entered = Annotated[Text, Field(max_length=2000, pattern=r"^[^\x00-\x1f]*$")]
ModelSetting = Literal["receptionist", "embedding", "orchestrator", "specialist_code"]
SECRETS = {"mail": (mail_account.PASSWORD, oauth.REFRESH_TOKEN), "calendar": (dav.PASSWORD,)}
# The console's forms have these fields in place of the command's flags.
FIELDS = {"--login NAME": "your login", "--use": "“Calendar for new events”", "--client-id": "“Client id”"}


class ModelsBody(Body):
    models: dict[ModelSetting, ModelName] = Field(min_length=1)
    extras: bool = False
    """Also get the sandbox and the reranker, if they are missing."""


class MailBody(Body):
    address: Annotated[Entered, Field(min_length=3)]
    password: Entered = ""
    """Or with Google's `client_id`, its client secret. It goes to the system's keyring."""
    imap: Entered = ""
    smtp: Entered = ""
    provider: Entered = ""
    client_id: Entered = ""


class CalendarBody(Body):
    source: Annotated[Entered, Field(min_length=1)]
    login: Entered = ""
    password: Entered = ""
    use: Entered = ""


@dataclass(frozen=True)
class Choice:
    name: str
    size_gb: float
    installed: bool
    fits: bool
    embeds: bool
    starter: bool


@dataclass(frozen=True)
class Catalogue:
    models: list[Choice]
    chosen: dict[str, str]
    suggested: dict[str, str]
    fixed: dict[str, str]
    """The settings that a variable decides, each with its name."""
    ready: bool
    """Whether the backbone is installed."""
    needs_ollama: bool
    problem: str | None


@dataclass(frozen=True)
class Connected:
    works: bool
    message: str


@routes.get("/models")
async def catalogue(jarvis: Running) -> Catalogue:
    """The models that are installed or known, and whether each fits this machine's memory."""
    settings, total = (await asyncio.to_thread(load_settings, jarvis.home)).models, jarvis.machine.memory().total_bytes
    needs_ollama, problem, room = await asyncio.to_thread(lambda: jarvis.server.missing), None, proposal.room_gb(total)
    choices = {
        canonical(name): Choice(name, size, False, size <= room, name in proposal.EMBEDDERS, name in STARTERS)
        for name, size in proposal.DOWNLOAD_GB.items()
        if name not in (OLD_BACKBONE, TINY_BACKBONE, VISION)
    }
    chosen = {each: str(getattr(settings, each)) for each in proposal.SETTINGS}
    spelling = {canonical(name): name for name in (*proposal.DOWNLOAD_GB, *chosen.values())}
    embedders = set(map(canonical, (*proposal.EMBEDDERS, settings.embedding)))
    try:
        for name in () if needs_ollama else await jarvis.ollama.names():
            if not (model := await jarvis.ollama.find(name)).remote and name != VISION:
                key, size = canonical(name), round(model.size_bytes / 1e9, 1)
                embeds = key in embedders or "embedding" in model.capabilities
                choices[key] = Choice(spelling.get(key, name), size, True, size <= room, embeds, name in STARTERS)
    except ModelError as error:
        problem = str(error)
    suggested = proposal.from_library(total, {}, in_english=is_locale_english(os.environ))
    running = choices.get(canonical(jarvis.settings.models.receptionist))
    return Catalogue(
        models=sorted(choices.values(), key=lambda each: each.size_gb),
        chosen=chosen,
        suggested=proposal.from_hugging_face({}) if settings.source == "huggingface" else suggested,
        fixed={each: variable for each in proposal.SETTINGS if (variable := overriding_variable("models", each))},
        ready=bool(running and running.installed) or any(each.backbone for each in jarvis.settings.hosts.values()),
        needs_ollama=needs_ollama,
        problem=problem,
    )


@routes.post("/models", status_code=202)
async def choose(body: ModelsBody, http: Request, jarvis: Running) -> dict[str, str]:
    """Download those that are missing, try them, and save the choice. The console's feed tells the progress."""

    async def install() -> None:
        if await jarvis.installer.install(extras=body.extras):
            http.app.state.needs_restart = True

    jarvis.installer.begin({str(setting): name for setting, name in body.models.items()})
    await in_the_background(jarvis, install())
    return {"status": "started"}


@routes.get("/accounts")
async def accounts(jarvis: Running) -> dict[str, Any]:
    """What is connected, without an ICS address, which may be a secret."""
    mail = (await asyncio.to_thread(load_settings, jarvis.home)).mail
    return {"mail": mail.address, "calendar": mail.caldav and mail.caldav_login, "read_calendars": len(mail.calendars)}


@routes.post("/mail")
async def mail(body: MailBody, http: Request, jarvis: Running) -> Connected:
    given = body.address.strip(), body.imap.strip(), body.smtp.strip(), body.provider, body.client_id.strip()
    return await _connected(http, jarvis, body.password, lambda each: each.connect_mail(*given))


@routes.post("/calendar")
async def calendar(body: CalendarBody, http: Request, jarvis: Running) -> Connected:
    given = body.source.strip(), body.login.strip(), body.use.strip()
    return await _connected(http, jarvis, body.password, lambda each: each.connect_calendar(*given))


@routes.delete("/{account}")
async def disconnect(account: Literal["mail", "calendar"], http: Request, jarvis: Running) -> dict[str, str]:
    await asyncio.to_thread(_save, http, jarvis, OFF[account])
    await asyncio.to_thread(_drop_secrets, *SECRETS[account])
    return {"disconnected": account}


async def _connected(http: Request, jarvis: Jarvis, password: str, connect: Callable[[Accounts], str]) -> Connected:
    def get_secret(name: str, what: str, is_stale: bool = False) -> bool:
        if name in os.environ and (is_stale or password not in ("", os.environ[name])):
            raise NotWorking(f"{name} is set in the environment, and wins over what you typed. Change or unset it.")
        if password and name not in os.environ:
            keys.keep(name, password.strip())
        elif is_stale or not keys.is_set(name):
            _drop_secrets(name)  # Or a second try, which sees no change of account, would send it.
            raise NotWorking(f"This is missing: {what}.")
        return True

    owners = Accounts(jarvis.home, lambda values: _save(http, jarvis, values), get_secret, webbrowser.open)
    try:
        return Connected(True, _for_a_form(await asyncio.to_thread(connect, owners)))
    except NotWorking as error:
        return Connected(False, _for_a_form(str(error)))
    except BadInput as error:
        raise BadInput(_for_a_form(str(error))) from None


def _drop_secrets(*names: str) -> None:
    for name in names:
        with suppress(JarvisError):  # There is none.
            keys.keep(name, None)


def _save(http: Request, jarvis: Jarvis, values: dict[str, Any]) -> None:
    change_settings(jarvis.home, {("mail", name): value for name, value in values.items()})
    http.app.state.needs_restart = True


def _for_a_form(message: str) -> str:
    for flag, name in FIELDS.items():
        message = message.replace(flag, name)
    return message.replace("--imap ", "").replace("--smtp", "and").replace("Add --provider", "Choose the provider")
