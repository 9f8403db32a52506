"""Routes about JARVIS itself."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from fastapi import APIRouter, BackgroundTasks, Request

from guards.errors import Conflict
from guards.models.calls import ModelRequest
from guards.models.ollama import canonical
from guards.models.settings import Role
from persona.agents import load_agents
from studio.config.settings import load_settings
from studio.doctor.findings import Finding
from studio.doctor.running import examine_running
from studio.gateway.bodies import BackupBody, ModeBody
from studio.gateway.runs import Running
from studio.upkeep import backup
from studio.wiring.status import Status
from tools.toolbox import load_tools

routes = APIRouter(tags=["System"])
HARDEST = 10


@dataclass(frozen=True)
class AgentReport:
    name: str
    description: str
    role: Role
    model: str
    """The local model that answers its hardest requests today."""
    tools: tuple[str, ...]
    lacks: str
    routed: bool


@routes.get("/health")
async def health() -> dict[str, str]:
    """The one route that needs no token."""
    return {"status": "ok"}


@routes.get("/status")
async def status(jarvis: Running) -> Status:
    """The mode, the models and where they run, and the free memory."""
    return await jarvis.status.read()


@routes.get("/agents")
async def agents(jarvis: Running) -> dict[str, list[AgentReport]]:
    """The agents, with the tools that they really have."""
    models = {role: await jarvis.registry.likely_model(ModelRequest(role, HARDEST)) for role in Role}
    reports = [
        AgentReport(each.name, each.description, each.role, models[each.role], each.all_tools, each.lacks, each.routed)
        for each in jarvis.agents.values()
    ]
    return {"agents": reports}


@routes.get("/models")
async def models(jarvis: Running) -> dict[str, list[str]]:
    """Those that a request may name as its `model`."""
    embedder = canonical(jarvis.settings.models.embedding)
    installed = [await jarvis.ollama.find(name) for name in await jarvis.ollama.names() if canonical(name) != embedder]
    hosted = {
        f"{model}@{name}"
        for name, host in jarvis.settings.hosts.items()
        for model in map(host.model_for, Role)
        if model
    }
    return {"models": sorted({each.name for each in installed if "embedding" not in each.capabilities} | hosted)}


@routes.post("/mode")
async def mode(body: ModeBody, jarvis: Running) -> dict[str, str]:
    """Go offline or online, and keep the choice."""
    message = await jarvis.switch.set(body.mode)
    return {"mode": jarvis.switch.mode, "message": message}


@routes.post("/doctor")
async def doctor(jarvis: Running) -> dict[str, list[Finding]]:
    """Try each part for real."""
    return {"findings": await examine_running(jarvis)}


@routes.post("/control/shutdown")
async def shutdown(http: Request, afterwards: BackgroundTasks) -> dict[str, str]:
    """Stop the server."""
    afterwards.add_task(http.app.state.shut_down)
    return {"status": "stopping"}


@routes.post("/control/restart")
async def restart(http: Request, afterwards: BackgroundTasks, jarvis: Running) -> dict[str, str]:
    """Read the settings again, on the same port."""
    if http.app.state.is_dev_server:
        raise Conflict("The dev server can't restart itself. Stop it, and start it again.")
    if jarvis.installer.is_busy:
        raise Conflict("A model is being set up. Restart when that has ended.")
    await asyncio.to_thread(load_settings, jarvis.home)
    await asyncio.to_thread(lambda: load_agents(jarvis.home.agents, load_tools(jarvis.home.tools)))
    http.app.state.restarts = True
    afterwards.add_task(http.app.state.shut_down)
    return {"status": "restarting"}


@routes.post("/control/backup")
async def back_up(body: BackupBody, jarvis: Running) -> dict[str, int]:
    """Write a backup to a new file. Actions and learning wait meanwhile."""
    async with jarvis.executor.disk, jarvis.memory.lock, jarvis.stores.audit.writing:
        return {"files": await asyncio.to_thread(backup.write, jarvis.home, Path(body.file), body.passphrase)}
