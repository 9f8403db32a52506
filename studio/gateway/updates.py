"""Routes for updates from the release feed."""

import asyncio
import base64

from fastapi import APIRouter

from guards.errors import Conflict
from studio.gateway.runs import Running
from studio.upkeep.updater import UpdateStatus

routes = APIRouter(prefix="/updates", tags=["Updates"])


@routes.get("")
async def status(jarvis: Running) -> UpdateStatus:
    """What the last look at the feed found."""
    return await jarvis.updater.status()


@routes.post("/check")
async def check(jarvis: Running) -> UpdateStatus:
    """Look at the feed now."""
    await jarvis.updater.check()
    return await jarvis.updater.status()


@routes.post("/download")
async def download(jarvis: Running) -> dict[str, str]:
    """The checked wheel in base64, for `jarvis update`. The daemon fetches it, since it keeps the log of what left."""
    if not (release := jarvis.updater.release):
        raise Conflict("There is no newer release to download. Check for one first.")
    wheel = await jarvis.updater.feed.download(release)
    return {"name": release.file_name, "wheel": base64.b64encode(wheel).decode(), "constraints": release.constraints}


@routes.post("/install")
async def install(jarvis: Running) -> dict[str, str]:
    """Start to install it. JARVIS restarts when it is ready."""
    await asyncio.to_thread(jarvis.updater.install)
    return {"status": "installing"}
