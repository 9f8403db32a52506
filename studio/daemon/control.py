"""Starting and stopping the daemon from outside it."""

import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import httpx

from guards.errors import BadInput, Conflict, JarvisError
from studio import JARVIS
from studio.config.home import Home
from studio.daemon.lock import NAMES, Holder, find_holder
from studio.upkeep import service

START_SECONDS = 90
STOP_SECONDS = 15
SERVICE_SECONDS = 8
LOG_BYTES = 1_000_000
BAD_INPUT_EXIT = 2
POLL_SECONDS = 0.05


def spawn(home: Home, leave: Path | None = None) -> subprocess.Popen[bytes]:
    """`leave` is a folder that is about to be removed, and so can't be the daemon's working one."""
    home.create()
    log = home.logs / "daemon.log"
    if log.exists() and log.stat().st_size > LOG_BYTES:
        log.replace(log.with_suffix(".old"))
    with log.open("ab") as output:
        return subprocess.Popen(
            [*JARVIS, "serve"],
            cwd=home.path if leave and leave.resolve() == Path.cwd() else None,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )


def ensure_running(home: Home) -> Holder:
    """Whoever serves this data folder, once it is ready. If nobody does, start the daemon."""
    deadline = time.monotonic() + START_SECONDS
    started: subprocess.Popen[bytes] | None = None
    has_tried_the_service = False
    while time.monotonic() < deadline:
        holder = find_holder(home)
        if holder and holder.url:
            return holder
        if holder and holder.kind in ("setup", "upkeep"):
            raise Conflict(f"{NAMES[holder.kind]} is running (process {holder.pid}). Try again when it has finished.")
        if not holder and not started:
            if not has_tried_the_service:
                has_tried_the_service = True
                _start_as_a_service(home)
                continue
            logged = _log(home)
            started = spawn(home)
        elif not holder and started and started.poll() is not None:
            reason = _log(home).removeprefix(logged).strip()[-2000:] or "JARVIS did not start. Run `jarvis doctor`."
            raise (BadInput if started.returncode == BAD_INPUT_EXIT else JarvisError)(reason)
        time.sleep(POLL_SECONDS)
    raise JarvisError(f"JARVIS did not start in {START_SECONDS} seconds. See {home.logs / 'daemon.log'}.")


def stop(home: Home) -> bool:
    """End whatever holds the data folder, and say whether anything did."""
    if not (holder := find_holder(home)):
        return False
    if not (holder.url and _ask_to_stop(holder)):
        _signal(holder, signal.SIGTERM)
    if not _wait_until_gone(home, holder):
        _signal(holder, signal.SIGKILL)
        _wait_until_gone(home, holder)
    return True


def _start_as_a_service(home: Home) -> None:
    """If that fails, the daemon is started directly, and says why."""
    deadline = time.monotonic() + SERVICE_SECONDS * service.start(home)
    while time.monotonic() < deadline and not find_holder(home):
        time.sleep(POLL_SECONDS)


def _ask_to_stop(holder: Holder) -> bool:
    try:
        return httpx.post(
            f"{holder.url}/control/shutdown", headers=holder.headers, trust_env=False, verify=False
        ).is_success
    except httpx.HTTPError:
        return False


def _signal(holder: Holder, number: signal.Signals) -> None:
    if holder.pid:
        with suppress(ProcessLookupError):
            os.kill(holder.pid, number)


def _wait_until_gone(home: Home, holder: Holder) -> bool:
    deadline = time.monotonic() + STOP_SECONDS
    while (current := find_holder(home)) and current.pid in (holder.pid, 0):
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_SECONDS)
    return True


def _log(home: Home) -> str:
    try:
        return (home.logs / "daemon.log").read_text(errors="replace")
    except OSError:
        return ""
