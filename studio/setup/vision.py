"""Getting a model that can see."""

import sys

import ollama
import typer
from rich.console import Console

from guards.errors import BadInput, JarvisError
from studio.config import extras
from studio.config.home import Home
from studio.config.settings import load_settings
from studio.daemon import control
from studio.daemon.ollama_server import OllamaServer
from studio.setup.downloads import Downloads
from studio.setup.progress import show_progress
from studio.setup.starters import STARTERS, VISION


def get_vision_model(home: Home, name: str, *, yes: bool) -> str:
    name, settings = name or VISION, load_settings(home)
    extras.require("screen")
    if name.rpartition("@")[2] in settings.hosts:
        return name
    home.create()
    control.stop(home)
    server = OllamaServer(home, settings)
    try:
        server.start()
        if not (downloads := Downloads(server, settings)).has(name):
            _ask(name, yes)
            downloads.check_disk([name])
            with show_progress(Console(stderr=True), sized=True) as progress:
                downloads.get(name, progress)
        if "vision" not in (ollama.Client(server.url, trust_env=False).show(name).capabilities or ()):
            raise BadInput(f"{name} can't see pictures. Name another model, or none for {VISION}.")
    except ollama.ResponseError as error:
        raise JarvisError(f"Ollama can't describe {name}: {error}. Run `jarvis doctor`.") from None
    finally:
        server.stop()
    return name


def _ask(name: str, yes: bool) -> None:
    starter = STARTERS.get(name)
    source = f"Hugging Face, about {starter.download_gb:g} GB" if starter else "Ollama's library"
    if not (yes or sys.stdin.isatty()):
        raise BadInput(f"{name} has to be downloaded from {source}. Add --yes to accept.")
    if not yes:
        typer.confirm(f"Download {name} from {source}?", default=True, abort=True, err=True)
