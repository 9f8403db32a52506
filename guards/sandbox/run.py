"""Running one command within limits of time, memory and output."""

import os
import select
import signal
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from guards.errors import Refused
from guards.sandbox.launchers import NO_SANDBOX, launch_arguments
from guards.sandbox.view import View
from guards.settings import ActionSettings

MAX_OUTPUT_BYTES = 1_000_000
MAX_FILE_KB = 2 * 1024**2
MAX_PROCESSES = 256
WATCH_SECONDS = 0.1
STARTED = b"\x01"
# The mark tells a sandbox that failed to start from a command that failed. ulimit stops one sudden allocation.
WRAPPER = 'printf "\\001"; ulimit -d "$1" 2>/dev/null; ulimit -f "$2"; ulimit -c 0; cd "$3" && exec bash -c "$4"'


@dataclass(frozen=True)
class Finished:
    exit_code: int
    output: str
    stopped: str | None
    """Why it was cut short, if it was."""


def run(command: str, folder: Path, view: View, limits: ActionSettings, abandon: threading.Event) -> Finished:
    """Blocks. The environment is built from nothing, so no secret of the owner's is in it."""
    with tempfile.TemporaryDirectory(prefix="jarvis-scratch-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        environment = {
            "PATH": view.path,
            "HOME": str(scratch),
            "TMPDIR": str(scratch),
            "LANG": "C.UTF-8",
            "TERM": "dumb",
        }
        environment |= {
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTEST_ADDOPTS": "-p no:cacheprovider",
            "GIT_OPTIONAL_LOCKS": "0",
        }
        wrapped = [
            "bash",
            "-c",
            WRAPPER,
            "bash",
            str(limits.command_memory_mb * 1024),
            str(MAX_FILE_KB),
            str(folder),
            command,
        ]
        with subprocess.Popen(
            [*launch_arguments(view, scratch), *wrapped],
            env=environment,
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process:
            try:
                output, stopped = _watch(process, limits, abandon)
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
    if STARTED not in output and not stopped:
        raise Refused(f"{NO_SANDBOX} It said: {output.decode(errors='replace').strip()[:200]}")
    return Finished(process.returncode, output.partition(STARTED)[2].decode(errors="replace"), stopped)


def _watch(
    process: subprocess.Popen[bytes], limits: ActionSettings, abandon: threading.Event
) -> tuple[bytes, str | None]:
    assert process.stdout
    output, started, checked = b"", time.monotonic(), 0.0
    while True:
        ready = select.select([process.stdout], [], [], WATCH_SECONDS)[0]
        chunk = os.read(process.stdout.fileno(), 65536) if ready else b""
        output += chunk
        if not chunk:
            with suppress(subprocess.TimeoutExpired):
                process.wait(WATCH_SECONDS if ready else 0)
                return output, None
        if len(output) > MAX_OUTPUT_BYTES:
            return output[:MAX_OUTPUT_BYTES], "it printed more than 1 MB, so narrow it with grep, head or tail"
        if abandon.is_set():
            return output, "the request was cancelled"
        if (now := time.monotonic()) - started > limits.command_seconds:
            return output, f"it ran for more than {limits.command_seconds:g} seconds"
        if now - checked > WATCH_SECONDS:
            checked = now
            if excess := _excess(process.pid, limits):
                return output, excess


def _excess(pid: int, limits: ActionSettings) -> str | None:
    resident, family = 0, []
    with suppress(psutil.Error):
        family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    for member in family:
        with suppress(psutil.Error):
            resident += member.memory_info().rss
    if resident > limits.command_memory_mb * 1024**2:
        return f"it took more than {limits.command_memory_mb} MB of memory"
    return f"it started more than {MAX_PROCESSES} processes" if len(family) > MAX_PROCESSES else None
