"""Noticing that set-up is needed."""

import sys

import httpx

from studio.config.home import Home
from studio.daemon.lock import find_holder


def set_up_if_needed(home: Home, *, yes: bool) -> None:
    """With nobody to ask, JARVIS starts as it is: it can tell the time, and says what else it needs."""
    if home.probes.exists() or not (yes or sys.stdin.isatty()):
        return
    holder = find_holder(home)
    if (holder and holder.kind != "daemon") or _has_chosen_backbone(home):
        return
    from guards.models.machine import ThisMachine
    from studio.setup.flow import Setup

    Setup(home, ThisMachine(), yes=yes).run()


def _has_chosen_backbone(home: Home) -> bool:
    """An owner who names an Ollama and a model on it has done the set-up themselves."""
    from studio.config.settings import load_settings

    models = load_settings(home).models
    if not models.host or "receptionist" not in models.model_fields_set:
        return False
    try:
        listed = httpx.get(f"{models.host}/api/tags", trust_env=False).json()["models"]
        return any(model["name"] in (models.receptionist, f"{models.receptionist}:latest") for model in listed)
    except (httpx.HTTPError, ValueError, KeyError, TypeError):
        return True  # Set-up could do nothing with it either, and a request will say that it is down.
