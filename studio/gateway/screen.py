"""Routes for the screen, and for taking back control of the desktop."""

import asyncio

from fastapi import APIRouter

from nodes.watch.describing import Description
from studio.gateway.bodies import Body, Encoded
from studio.gateway.runs import Running
from studio.wiring.screen import ScreenStatus

routes = APIRouter(tags=["Screen"])


class DescribeBody(Body):
    image: Encoded | None = None
    """A picture in base64, to describe in place of the screen."""


@routes.post("/screen/describe")
async def describe(jarvis: Running, body: DescribeBody | None = None) -> Description:
    """Describe the screen or a picture. It starts no conversation."""
    sight, image = jarvis.screen.desk.sight, body.image if body else None
    with jarvis.registry.lanes.interactive():
        view = await (asyncio.to_thread(sight.read_picture, image) if image else asyncio.to_thread(sight.look_once))
        return await jarvis.describer.describe(view)


@routes.get("/screen/status")
async def status(jarvis: Running) -> ScreenStatus:
    """Whether JARVIS watches the screen or controls the desktop, and any open offer of help."""
    return jarvis.screen.status


@routes.post("/screen/start")
async def start(jarvis: Running) -> dict[str, str]:
    """Turn the watcher on, and keep the choice."""
    return {"message": await jarvis.screen.watcher.start()}


@routes.post("/screen/stop")
async def stop(jarvis: Running) -> dict[str, str]:
    """Revoke control of the desktop, and turn the watcher off."""
    await jarvis.runner.revoke_control()
    return {"message": f"{await jarvis.screen.watcher.stop()} I have no control of the desktop."}


@routes.post("/control/override")
async def override(jarvis: Running) -> dict[str, bool]:
    """Revoke control of the desktop. No input arrives after the reply."""
    return {"revoked": await jarvis.runner.revoke_control()}
