"""Checks that need no daemon, and so still work when it can't start."""

import platform
import shutil
from collections.abc import Iterator

from guards.errors import JarvisError
from studio.config import extras
from studio.config.home import Home
from studio.config.settings import Settings, load_settings
from studio.daemon import control
from studio.daemon.client import Client
from studio.daemon.lock import find_holder
from studio.doctor.findings import Finding

LOW_DISK_BYTES = 1024**3


def examine(home: Home) -> Iterator[Finding]:
    """Leaves the daemon running or stopped, as it was."""
    yield Finding("Python", "ok", f"{platform.python_version()} on {platform.system()}")
    was_running, part = find_holder(home) is not None, "Data folder"
    try:
        home.create()
        yield _disk(home)
        part = "Settings"
        settings = load_settings(home)
        yield Finding(part, "ok", str(home.config))
        yield _voice(settings)
        part = "Daemon"
        yield Finding(part, "ok", f"listening at {control.ensure_running(home).url}")
        yield from (Finding(**each) for each in Client(home).post("/doctor")["findings"])
    except JarvisError as error:
        yield Finding(part, "failed", str(error))
    finally:
        if not was_running and part == "Daemon":
            control.stop(home)


def _voice(settings: Settings) -> Finding:
    """It opens no device and loads no model: `jarvis voice check` does."""
    if not (settings.voice.stt_model and extras.is_installed("voice")):
        return Finding("Voice", "warning" if settings.voice.enabled else "ok", "not set up; `jarvis voice` does that")
    from voice.devices import chosen_devices

    try:
        chosen_devices(settings.voice)
    except JarvisError as error:
        return Finding("Voice", "warning", str(error))
    return Finding("Voice", "ok", f"Whisper {settings.voice.stt_model}; `jarvis voice check` tries the devices")


def _disk(home: Home) -> Finding:
    free = shutil.disk_usage(home.path).free
    if free < LOW_DISK_BYTES:
        return Finding("Data folder", "warning", f"{home.path} has only {free // 1024**2} MB free. Make room.")
    return Finding("Data folder", "ok", f"{home.path}, closed to other users, {free // 1024**3} GB free")
