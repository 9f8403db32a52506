"""The Ollama that a benchmark runs on: the one at --host, or one that the product's set-up installs."""

import sys
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from guards.models.ollama import canonical
from studio.config.settings import Settings, load_settings
from studio.daemon.ollama_server import OllamaServer
from studio.setup import starters
from tests.rig import real


@dataclass(frozen=True)
class Models:
    url: str
    chat: str
    embedder: str


@contextmanager
def open_models(options, folder, *, chats=True):
    """A benchmark that never asks the chat model passes `chats=False`, and is spared the download."""
    if options.host:
        yield at_host(options, chats)
        return
    chat = options.model or (starters.BACKBONE if chats else starters.TINY_BACKBONE)
    if chat not in starters.STARTERS:
        sys.exit(f"{chat} is not a starter model. Add --host, or choose among {', '.join(starters.STARTERS)}.")
    print(f"Setting up {chat}. The first time, this downloads it.", file=sys.stderr, flush=True)
    (folder := folder / "setup").mkdir()
    shell, _ = real.set_up(folder, chat)
    settings = load_settings(shell.home, shell.environment)
    server = OllamaServer(shell.home, settings)
    server.start()
    try:
        yield Models(server.url, chat, settings.models.embedding)
    finally:
        server.stop()


def at_host(options, chats):
    url = (options.host if "://" in options.host else f"http://{options.host}").rstrip("/")
    try:
        tags = httpx.get(f"{url}/api/tags", timeout=30, trust_env=False).json()["models"]
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError) as error:
        sys.exit(f"No Ollama answers at {url}: {error}. Start it, or correct --host.")
    listed = [canonical(tag["name"]) for tag in tags]
    usual = starters.EMBEDDING if starters.EMBEDDING in listed else Settings().models.embedding
    models = Models(url, options.model or starters.BACKBONE, options.embedder or usual)
    for flag, name in {"--embedder": models.embedder, **({"--model": models.chat} if chats else {})}.items():
        if canonical(name) not in listed:
            sys.exit(f"{url} doesn't have {name}. Pull it, or give {flag} one of: {', '.join(listed)}.")
    return models
