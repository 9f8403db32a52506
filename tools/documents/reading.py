"""Reading a document in a process apart, so that no file can crash JARVIS, hold it up or fill its memory."""

import json
import select
import subprocess
import sys
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

import psutil

from guards.errors import BadInput, TooLarge

WORKBOOKS = frozenset(".xls .xlsx .xlsm .xlsb .ods".split())
DOCUMENTS = WORKBOOKS | set(".pdf .doc .docx .docm .ppt .pptx .pptm .ppsx .odt .odp .rtf .epub .eml".split())
PICTURES = frozenset(".png .jpg .jpeg .webp .bmp .tif .tiff".split())
PARSING_SECONDS, SCAN_SECONDS, LOOK_SECONDS = 30.0, 60.0, 0.05
MOST_MEMORY_BYTES = 1024**3
LOCKED = "is locked with a password. Save a copy without one."

Worker = subprocess.Popen[bytes]
_idle = SimpleQueue[Worker]()


def document_text(data: bytes, suffix: str, name: str, *, scans: bool = False) -> str:
    """Scanned pages take seconds each, so without `scans` they are only named."""
    return str(_parsed("text", data, suffix, name, SCAN_SECONDS * scans))


def workbook_sheets(data: bytes, name: str) -> dict[str, list[list[str]]]:
    return dict(_parsed("sheets", data, "", name, 0))


def _parsed(wanted: str, data: bytes, suffix: str, name: str, scan_seconds: float) -> Any:
    request = json.dumps([wanted, len(data), suffix.lower(), scan_seconds]).encode() + b"\n" + data
    reply = None
    with suppress(Empty):  # An idle worker may have ended meanwhile.
        reply = _ask(_idle.get_nowait(), request, name, PARSING_SECONDS + scan_seconds)
    if not (reply := reply or _ask(_started(), request, name, PARSING_SECONDS + scan_seconds)):
        raise BadInput(f"{name} is damaged, and made its reader crash. Open it in its own program, and save it again.")
    content, problem = reply
    if problem:
        raise BadInput(f"{name} {problem}")
    return content


def _started() -> Worker:
    command, pipe = [sys.executable, "-P", "-m", "tools.documents.worker"], subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe)


def _ask(worker: Worker, request: bytes, name: str, seconds: float) -> list[Any] | None:
    """None if the worker died."""
    assert worker.stdin and worker.stdout
    deadline, reply = time.monotonic() + seconds, None
    try:
        with suppress(OSError, ValueError, psutil.Error):
            worker.stdin.write(request)
            worker.stdin.flush()
            # macOS doesn't enforce a limit on a process's memory, so it is watched.
            while not select.select([worker.stdout], [], [], LOOK_SECONDS)[0]:
                if time.monotonic() > deadline or psutil.Process(worker.pid).memory_info().rss > MOST_MEMORY_BYTES:
                    raise TooLarge(f"{name} takes too much time or memory to read. Split it.")
            reply = list(json.loads(worker.stdout.readline()))
    finally:
        if reply:
            _idle.put(worker)
        else:
            worker.kill()
            with suppress(OSError):
                worker.communicate()
    return reply
