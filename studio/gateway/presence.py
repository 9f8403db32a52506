"""Routes for a mark on the desktop."""

from fastapi import APIRouter

from studio.gateway.bodies import Body
from studio.gateway.runs import Running

routes = APIRouter(prefix="/presence", tags=["Desktop"])


class MuteBody(Body):
    muted: bool


@routes.get("")
async def state(jarvis: Running) -> dict[str, str]:
    """What JARVIS and the microphone are doing, and the version of any release that waits."""
    presence, release = jarvis.presence, jarvis.updater.release
    return {"state": presence.state, "microphone": presence.microphone, "update": release.version if release else ""}


@routes.post("/mute")
async def mute(body: MuteBody, jarvis: Running) -> dict[str, bool]:
    """Mute whichever program is listening, or have it listen again."""
    jarvis.presence.mute(body.muted)
    return {"muted": body.muted}


@routes.post("/talk")
async def talk(jarvis: Running) -> dict[str, str]:
    """Have it take a request without the wake word."""
    jarvis.presence.invite()
    return {"microphone": jarvis.presence.microphone}


@routes.post("/stop")
async def stop(jarvis: Running) -> dict[str, str]:
    """End every run and any speech, and revoke control of the desktop."""
    jarvis.presence.hush()
    await jarvis.runner.revoke_control()
    for run in list(jarvis.activity.live):
        jarvis.activity.stop(run.thread_id)
    return {"status": "stopped"}
