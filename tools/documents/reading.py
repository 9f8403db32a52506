"""Reading a document in a process apart, so that no file can crash JARVIS, hold it up or fill its memory."""

import json
import select
import subprocess
import sys
import threading
import time
from contextlib import suppress
from importlib.util import find_spec
from queue import Empty, SimpleQueue
from typing import Any

import psutil

from guards.errors import BadInput, JarvisError, TooLarge

WORKBOOKS = frozenset(".xls .xlsx .xlsm .xlsb .ods".split())
SLIDES = frozenset(".ppt .pptx .pptm .ppsx .odp".split())
DOCUMENTS = WORKBOOKS | SLIDES | set(".pdf .doc .docx .docm .odt .rtf .epub .eml".split())
PICTURES = frozenset(".png .jpg .jpeg .webp .bmp .tif .tiff".split())
PARSING_SECONDS, SCAN_SECONDS, LOOK_SECONDS = 30.0, 60.0, 0.05
MOST_MEMORY_BYTES = 1024**3
UNREAD_SCANS = "[Scanned pages that were not read: "
LOCKED = "is locked with a password. Save a copy without one."

Worker = subprocess.Popen[bytes]
Abandon = threading.Event | None
"""Set when the text is no longer wanted."""
_idle = SimpleQueue[Worker]()


def has_ocr() -> bool:
    return bool(find_spec("rapidocr"))


def document_text(data: bytes, suffix: str, name: str, *, scans: bool = False, abandon: Abandon = None) -> str:
    """Scanned pages take seconds each, so without `scans` they are only named."""
    return str(_parsed("text", data, suffix, name, SCAN_SECONDS * scans, abandon))


def workbook_sheets(data: bytes, name: str) -> dict[str, list[list[str]]]:
    return dict(_parsed("sheets", data, "", name, 0, None))


def _parsed(wanted: str, data: bytes, suffix: str, name: str, scan_seconds: float, abandon: Abandon) -> Any:
    request = json.dumps([wanted, len(data), suffix.lower(), scan_seconds]).encode() + b"\n" + data
    reply = None
    with suppress(Empty):  # An idle worker may have ended meanwhile.
        reply = _ask(_idle.get_nowait(), request, name, PARSING_SECONDS + scan_seconds, abandon)
    if not (reply := reply or _ask(_started(), request, name, PARSING_SECONDS + scan_seconds, abandon)):
        raise BadInput(f"{name} is damaged, and made its reader crash. Open it in its own program, and save it again.")
    content, problem = reply
    if problem:
        raise BadInput(f"{name} {problem}")
    return content


def _started() -> Worker:
    command, pipe = [sys.executable, "-P", "-m", "tools.documents.worker"], subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe)


def _ask(worker: Worker, request: bytes, name: str, seconds: float, abandon: Abandon) -> list[Any] | None:
    """None if the worker died."""
    assert worker.stdin and worker.stdout
    deadline, reply = time.monotonic() + seconds, None
    try:
        with suppress(OSError, ValueError, psutil.Error):
            worker.stdin.write(request)
            worker.stdin.flush()
            # macOS doesn't enforce a limit on a process's memory, so it is watched.
            while not select.select([worker.stdout], [], [], LOOK_SECONDS)[0]:
                if abandon and abandon.is_set():
                    raise JarvisError(f"{name} was left unread.")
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
