"""Checks of what the owner has connected. Those that are off are not listed."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import partial

from guards import keys
from guards.errors import JarvisError
from guards.models.settings import Role
from studio.doctor.findings import Concern
from studio.wiring.jarvis import Jarvis
from tools.browser.session import find_chromium
from tools.settings import Service
from tools.web.search import BRAVE_KEY

Check = Callable[[Jarvis], Awaitable[str]]


def checks(jarvis: Jarvis) -> dict[str, Check]:
    own = {Service.WEB: _web, Service.BROWSER: _browser, Service.MAIL: _mail, Service.CALENDAR: _calendar}
    off = [*jarvis.services.off, *[Service.CALENDAR] * (not jarvis.services.calendar.is_connected)]
    found: dict[str, Check] = {each.name.title(): check for each, check in own.items() if each not in off}
    found |= {"Skills": _skills} if jarvis.home.skills.is_dir() else {}
    hosts = {f"Host {name}": partial(_host, name) for name in jarvis.registry.hosts}
    return found | hosts | {"MCP": _mcp}


async def _web(jarvis: Jarvis) -> str:
    if (service := jarvis.settings.web.search) == "brave":
        await asyncio.to_thread(keys.secret, BRAVE_KEY)
    return f"searches go to {service}; none was sent"


async def _browser(jarvis: Jarvis) -> str:
    return await asyncio.to_thread(find_chromium, jarvis.settings.web.chromium)


async def _mail(jarvis: Jarvis) -> str:
    await asyncio.to_thread(jarvis.executor.services.mail.account.check)
    return f"signed in to {jarvis.settings.mail.imap} and {jarvis.settings.mail.smtp}; nothing was sent"


async def _calendar(jarvis: Jarvis) -> str:
    calendar, now = jarvis.executor.services.calendar, jarvis.executor.services.now()
    if (agenda := await calendar.between(now, now + timedelta(weeks=1))).problems:
        raise Concern(" ".join(agenda.problems))
    return f"events in the next week: {len(agenda.events)}"


async def _host(name: str, jarvis: Jarvis) -> str:
    host = jarvis.registry.hosts[name]
    if not host.settings.own and jarvis.switch.mode == "offline":
        return "not marked as your own, so it is used only online, and never for anything private"
    try:
        models = [(await host.find(model)).name for model in dict.fromkeys(map(host.settings.model_for, Role)) if model]
    except JarvisError as error:
        raise Concern(f"{error} This machine answers in its place.") from None
    return f"{', '.join(models)} at {host.settings.address}"


async def _skills(jarvis: Jarvis) -> str:
    await asyncio.to_thread((skills := jarvis.toolset.skills).refresh)
    if skills.problems:
        raise Concern(" ".join(skills.problems))
    return f"{len(skills.tools)} in {skills.folder}"


async def _mcp(jarvis: Jarvis) -> str:
    await (servers := jarvis.executor.mcp).refresh()
    if servers.problem:
        raise JarvisError(servers.problem)
    return f"{', '.join(servers.links)}; `jarvis mcp test NAME` starts one" if servers.links else "no servers"
