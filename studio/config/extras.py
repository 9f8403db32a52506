"""Optional parts, installed on first use."""

import importlib
import sys
from importlib.util import find_spec

from guards.errors import JarvisError

MODULES = {
    "online": "langchain_google_vertexai",
    "studio": "langgraph_api",
    "voice": "faster_whisper",
    "screen": "rapidocr",
    "piper": "piper",
    "tray": "PySide6",
    "browser": "playwright",
}


def is_installed(extra: str) -> bool:
    importlib.invalidate_caches()
    return find_spec(MODULES[extra]) is not None


def require(extra: str) -> None:
    if is_installed(extra):
        return
    from studio.upkeep import packages

    print(f"Installing the '{extra}' extra. This takes a minute or two, once.", file=sys.stderr, flush=True)
    try:
        if checkout := packages.Origin.find().checkout:
            packages.run(checkout / "scripts" / "install", extra)
        else:
            packages.install(packages.requirements_of(extra))
    except JarvisError as error:
        raise JarvisError(f"The '{extra}' extra could not be installed. Check the connection.\n{error}") from None
    if not is_installed(extra):
        raise JarvisError(f"The '{extra}' extra can't be found. Install {packages.NAME}[{extra}] yourself.")
