"""Reports on this machine, its apps and its volume. No shell is involved, and no word of a model's is run."""

import configparser
import os
import platform
import re
import shlex
import shutil
import subprocess
import time
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

import psutil

from guards.errors import BadInput, JarvisError, NotFound
from guards.risk import Risk
from tools.context import Context
from tools.launching import launch
from tools.tool import Plan, tool
from tools.wording import size

BUSIEST = 6
VOLUME_STEP = 10
MAC_APPS = ("/System/Library/CoreServices/Applications", "/System/Applications", "/Applications", "~/Applications")
FINDER = "/System/Library/CoreServices/Finder.app"


@tool(Risk.READ)
def system_report(context: Context, topic: Literal["disk", "memory", "battery", "processes"]) -> Plan:
    """Report on this computer's disk space, memory, battery or busiest processes."""
    reports = {
        "disk": lambda: _disk(context.paths.workspace),
        "memory": _memory,
        "battery": _battery,
        "processes": _processes,
    }
    return Plan(f"Report on {topic}", reports[topic])


@tool(Risk.HARMLESS)
def open_app(context: Context, name: str) -> Plan:
    """Open an installed application by its name."""
    apps = installed_apps()
    wanted = name.casefold().strip()
    matches = [each for each in apps if wanted == each.casefold()] or [
        each for each in apps if wanted in each.casefold().split()
    ]
    if len(matches) != 1:
        similar = matches or get_close_matches(name.title(), apps, n=3)
        raise NotFound(f"I can't find an app called {name}." + (f" Similar: {', '.join(similar)}." if similar else ""))

    def act() -> str:
        launch(apps[matches[0]], f"{matches[0]} closed at once. Check that JARVIS was started from your desktop.")
        return f"Opened {matches[0]}."

    return Plan(f"Open {matches[0]}", act)


@tool(Risk.HARMLESS)
def set_volume(context: Context, level: str) -> Plan:
    """Set the volume: up, down, mute, unmute, or a number from 0 to 100."""
    level = level.strip().lower().removesuffix("%")
    if level not in ("up", "down", "mute", "unmute") and not (re.fullmatch(r"[0-9]{1,3}", level) and int(level) <= 100):
        raise BadInput("The level must be up, down, mute, unmute, or a number from 0 to 100.")

    def act() -> str:
        if level.endswith("mute"):
            _mixer(
                f"set volume output muted {str(level == 'mute').lower()}", "set-sink-mute", str(int(level == "mute"))
            )
            return f"Sound is {level}d."
        steps = {"up": VOLUME_STEP, "down": -VOLUME_STEP}
        percent = min(max(_volume() + steps[level], 0), 100) if level in steps else int(level)
        _mixer(f"set volume output volume {percent}", "set-sink-volume", f"{percent}%")
        return f"The volume is {percent}%."

    return Plan(f"Set the volume: {level}", act)


def installed_apps() -> dict[str, list[str]]:
    """Each app's name, and the arguments that start it."""
    if platform.system() == "Darwin":
        folders = [Path(each).expanduser() for each in MAC_APPS]
        found = (app for depth in ("*/*.app", "*.app") for each in folders for app in each.glob(depth))
        return {app.stem: ["open", "-a", str(app)] for app in (*found, Path(FINDER)) if app.parent.suffix != ".app"}
    shared = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    apps = {}
    for folder in (*reversed(shared), os.environ.get("XDG_DATA_HOME") or "~/.local/share"):
        for file in Path(folder, "applications").expanduser().glob("*.desktop"):
            parser = configparser.ConfigParser(interpolation=None, strict=False)
            with suppress(configparser.Error, KeyError, ValueError, OSError):
                parser.read(file, encoding="utf-8")
                entry = parser["Desktop Entry"]
                if not any(entry.getboolean(flag) for flag in ("NoDisplay", "Hidden", "Terminal")):
                    apps[entry["Name"]] = [word for word in shlex.split(entry["Exec"]) if not word.startswith("%")]
    return apps


def _volume() -> int:
    found = re.search(r"(\d+)%|^(\d+)$", _mixer("output volume of (get volume settings)", "get-sink-volume").strip())
    if not found:
        raise JarvisError("This sound output has no volume that I can read. Give a number from 0 to 100.")
    return int(found[1] or found[2])


def _mixer(applescript: str, verb: str, *values: str) -> str:
    mac = platform.system() == "Darwin"
    arguments = ["osascript", "-e", applescript] if mac else ["pactl", verb, "@DEFAULT_SINK@", *values]
    if not shutil.which(arguments[0]):
        raise JarvisError("The volume needs pactl. Install pulseaudio-utils, which also works with PipeWire.")
    try:
        return subprocess.run(arguments, capture_output=True, text=True, timeout=10, check=True).stdout
    except subprocess.SubprocessError:
        raise JarvisError("The sound server did not answer. Check that JARVIS was started from your desktop.") from None


def _disk(place: Path) -> str:
    usage = shutil.disk_usage(place)
    return f"The disk has {size(usage.free)} free, of {size(usage.total)}."


def _memory() -> str:
    memory = psutil.virtual_memory()
    return f"{size(memory.available)} of memory is available, of {size(memory.total)}."


def _battery() -> str:
    with suppress(OSError):
        if battery := psutil.sensors_battery():
            return (
                f"The battery is at {battery.percent:.0f}%, and {'plugged in' if battery.power_plugged else 'in use'}."
            )
    return "This machine has no battery."


def _processes() -> str:
    # Names only: a command line may hold a password.
    list(psutil.process_iter(["cpu_percent"]))
    time.sleep(0.3)
    found = [
        each.info
        for each in psutil.process_iter(["pid", "name", "cpu_percent", "memory_info"])
        if each.info["memory_info"]
    ]
    found.sort(key=lambda each: (each["cpu_percent"] or 0, each["memory_info"].rss), reverse=True)
    lines = (
        f"{each['name']} (pid {each['pid']}): {each['cpu_percent'] or 0:.0f}% CPU, {size(each['memory_info'].rss)}"
        for each in found[:BUSIEST]
    )
    return "\n".join([f"{len(found)} processes are running. The busiest:", *lines])
