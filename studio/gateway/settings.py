"""Routes that show and change the settings and the policy."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, get_args, get_origin

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from guards import policy
from guards.errors import NotFound, suggest
from guards.files import expanded
from studio.config.file import allow_folder, change_settings
from studio.config.settings import Settings, load_settings, overriding_variable
from studio.gateway.bodies import Body, Text
from studio.gateway.runs import Running

routes = APIRouter(tags=["Settings"])

# The mode has a route of its own, which acts at once.
NOT_OFFERED = ("format", "mode", "hosts", "gateway.token")
Short = Annotated[Text, Field(max_length=2000)]


class SettingBody(Body):
    name: Short
    """With its section, as in `persona.wit`."""
    value: bool | int | float | Short | Annotated[list[Short], Field(max_length=100)]


class EntryBody(Body):
    list: Literal["read_write", "read_only", "blocked", "not_indexed", "allowed_domains", "blocked_commands"]
    entry: Annotated[Short, Field(min_length=1, pattern=r"^[^\x00-\x1f\x7f-\x9f]*$")]
    listed: bool = True
    checked: bool = False
    """Refuse a folder that doesn't exist or is blocked, as `jarvis allow` does."""


@dataclass(frozen=True)
class Setting:
    name: str
    value: Any
    description: str
    choices: tuple[str, ...]
    variable: str | None
    """The one that is set, and wins over the file."""


@dataclass(frozen=True)
class Saved:
    file: str
    settings: list[Setting]


@dataclass(frozen=True)
class Permissions:
    file: str
    workspace: str
    policy: policy.Policy
    notice: str = ""


@routes.get("/settings")
async def settings(jarvis: Running) -> Saved:
    """As they will be at the next start."""
    return Saved(str(jarvis.home.config), list(_listed(await asyncio.to_thread(load_settings, jarvis.home))))


@routes.post("/settings")
async def change(body: SettingBody, http: Request, jarvis: Running) -> Saved:
    """Save one. `POST /control/restart` applies it."""
    if body.name not in (names := [each.name for each in _listed(Settings())]):
        raise NotFound(f"There is no setting '{body.name[:60]}' to change here. {suggest(body.name[:60], names)}")
    async with jarvis.executor.disk:
        await asyncio.to_thread(change_settings, jarvis.home, {tuple(body.name.split(".")): body.value})
    http.app.state.needs_restart = True
    return await settings(jarvis)


@routes.get("/security/policy")
async def permissions(jarvis: Running) -> Permissions:
    """What agents may reach."""
    found, _ = await jarvis.executor.permissions()
    return Permissions(str(jarvis.home.policy), str(jarvis.settings.workspace), found)


@routes.post("/security/policy")
async def permit(body: EntryBody, jarvis: Running) -> Permissions:
    """Put an entry on one of the policy's lists, or take it off."""
    async with jarvis.executor.disk:
        if body.listed and body.checked and body.list in ("read_write", "read_only"):
            await asyncio.to_thread(allow_folder, jarvis.home, body.entry, read_only=body.list == "read_only")
        else:
            await asyncio.to_thread(policy.set_listed, jarvis.home.policy, body.list, body.entry, listed=body.listed)
    is_a_path = body.listed and body.list in ("blocked", "not_indexed") and body.entry.startswith(("/", "~/"))
    is_missing = is_a_path and "*" not in body.entry and not await asyncio.to_thread(expanded(body.entry).exists)
    return replace(
        await permissions(jarvis), notice=f"Saved, but {body.entry} doesn't exist. Check its spelling." * is_missing
    )


def _listed(section: BaseModel, *place: str) -> Iterator[Setting]:
    for name, field in type(section).model_fields.items():
        if isinstance(value := getattr(section, name), BaseModel):
            yield from _listed(value, name)
        elif (dotted := ".".join((*place, name))) not in NOT_OFFERED:
            choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
            yield Setting(dotted, value, field.description or "", choices, overriding_variable(*place, name))
