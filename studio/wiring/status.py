"""How JARVIS is doing, as data and in words."""

import os
import time
from dataclasses import dataclass, field
from importlib.metadata import version

from guards.models.machine import Machine
from guards.models.ollama import Ollama
from guards.models.registry import Registry
from guards.models.settings import Mode
from guards.models.status import ModelsStatus, ModelStatus, models_status
from studio.wiring.mode import ModeSwitch
from studio.wiring.screen import Screen, ScreenStatus


@dataclass(frozen=True)
class Status(ModelsStatus):
    version: str
    mode: Mode
    pid: int
    uptime_seconds: int
    screen: ScreenStatus
    summary: str
    """The same in Markdown."""


@dataclass(frozen=True)
class StatusReader:
    ollama: Ollama
    registry: Registry
    machine: Machine
    switch: ModeSwitch
    screen: Screen
    version: str = field(default_factory=lambda: version("jarvis-assistant"))
    started: float = field(default_factory=time.monotonic)

    async def read(self) -> Status:
        models = await models_status(self.ollama, self.registry.settings, self.machine, self.registry.hosts.values())
        uptime = int(time.monotonic() - self.started)
        summary = f"{_in_words(models, self.switch.mode)}\n\n{self.screen.status.notice}".rstrip()
        return Status(
            **vars(models),
            version=self.version,
            mode=self.switch.mode,
            pid=os.getpid(),
            uptime_seconds=uptime,
            screen=self.screen.status,
            summary=summary,
        )

    async def describe(self, *, spoken: bool) -> str:
        status = await self.read()
        if not spoken:
            return status.summary
        loaded = sum(model.state == "loaded" for model in status.models)
        models = (
            "I can't reach my models" if status.problem else f"{loaded} of my {len(status.models)} models are loaded"
        )
        return f"I am {status.mode}. {models}, and {status.available_memory_gb:.0f} gigabytes of memory are free."


def _in_words(status: ModelsStatus, mode: Mode) -> str:
    opening = f"Running {mode}, with {status.available_memory_gb} of {status.total_memory_gb} GB of memory free."
    details = status.problem or "\n".join(f"- {each.role}: `{each.name}`, {_state(each)}" for each in status.models)
    return f"{opening}\n\n{details}"


def _state(model: ModelStatus) -> str:
    if model.host:
        states = {"installed": "ready", "down": "not available", "cloud": "for online mode"}
        return f"on {model.host}, {states[model.state]}"
    if model.state == "loaded":
        return f"loaded ({model.size_gb} GB, {model.processor})"
    return {"installed": "not loaded", "missing": "not installed", "cloud": "in Ollama's cloud"}[model.state]
