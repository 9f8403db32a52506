"""Finding the owner's Ollama, or running one for as long as JARVIS runs."""

import asyncio
import os
import platform
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from guards.errors import ServerDown
from guards.models.settings import OLLAMA_PORT
from studio.config.home import Home
from studio.config.settings import Settings

USUAL_URL = f"http://127.0.0.1:{OLLAMA_PORT}"
MAC_APP = "/Applications/Ollama.app/Contents/Resources"
START_SECONDS = 60
# Ollama and its runners end when our end of the pipe closes, even if we are killed outright.
TETHERED = 'exec 3<&0; (read _ <&3; kill 0) & exec "$0" serve'


@dataclass(frozen=True)
class PrivateOllama:
    """JARVIS's own copy, in the cache."""

    folder: Path

    @property
    def prefix(self) -> Path:
        return self.folder / "program"

    @property
    def finished(self) -> Path:
        """Written last, so that an interrupted install doesn't count."""
        return self.prefix / "installed"

    @property
    def models(self) -> Path:
        return self.folder / "models"

    @contextmanager
    def tidying(self) -> Iterator[None]:
        """Afterwards, remove the new files that no model uses. An import leaves two unquantized copies."""
        before = set(self.models.glob("blobs/*"))
        yield
        manifests = " ".join(path.read_text() for path in self.models.glob("manifests/**/*") if path.is_file())
        for blob in set(self.models.glob("blobs/*")) - before:
            if "partial" not in blob.name and blob.name.replace("-", ":") not in manifests:
                blob.unlink()

    def binary(self) -> str | None:
        places = os.pathsep.join(map(str, (self.prefix / "bin", self.prefix)))
        return shutil.which("ollama", path=places) if self.finished.exists() else None


def private_ollama(settings: Settings) -> PrivateOllama:
    return PrivateOllama(settings.cache_folder / "ollama")


def has_nvidia_gpu() -> bool:
    return Path("/proc/driver/nvidia/version").exists()


def answers(url: str) -> bool:
    try:
        return "version" in httpx.get(f"{url}/api/version", timeout=3, trust_env=False).json()
    except (httpx.HTTPError, ValueError, TypeError):
        return False


class OllamaServer:
    """Where Ollama is. Building one looks at the disk and the usual port, and starts nothing."""

    def __init__(self, home: Home, settings: Settings) -> None:
        self._log = home.logs / "ollama.log"
        self._private = private_ollama(settings)
        self._process: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()
        self._ready = False
        self._owners_binary = None
        self.url = settings.models.host
        if not self.url and not settings.models.private_ollama:
            self.url = USUAL_URL if answers(USUAL_URL) else ""
            self._owners_binary = shutil.which("ollama") or shutil.which("ollama", path=MAC_APP)
        self.managed = not self.url
        self.private = self.managed and not self._owners_binary
        self.url = self.url or f"http://127.0.0.1:{_free_port()}"

    @property
    def missing(self) -> bool:
        return self.private and not self._private.binary()

    async def ensure_running(self) -> None:
        if not (self._ready and self._process and self._process.poll() is None):
            await asyncio.to_thread(self.start)

    def start(self) -> None:
        """Start ours, or start it again on the same port if it has died."""
        with self._starting:
            if not self.managed or (self._process and self._process.poll() is None):
                return
            self.stop()
            self._process = process = self._launch()
            deadline = time.monotonic() + START_SECONDS
            while not answers(self.url):
                if process.poll() is not None or time.monotonic() > deadline:
                    self.stop()
                    raise ServerDown(f"Ollama did not start. See {self._log}, and run `jarvis doctor`.")
                time.sleep(0.05)
            self._ready = True

    def stop(self) -> None:
        process, self._process, self._ready = self._process, None, False
        if process:
            try:
                process.communicate(timeout=10)  # Closes the pipe.
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def _launch(self) -> subprocess.Popen[bytes]:
        binary = self._owners_binary or self._private.binary()
        if not binary:
            raise ServerDown("There is no Ollama on this machine. Run `jarvis setup` to get it and a model.")
        # Pruning at start would throw away an interrupted download.
        environment = os.environ | {"OLLAMA_HOST": self.url, "OLLAMA_NO_CLOUD": "1", "OLLAMA_NOPRUNE": "1"}
        if self.private:
            environment |= {"OLLAMA_MODELS": str(self._private.models), "HOME": str(self._private.folder)}
            if platform.system() == "Linux" and not has_nvidia_gpu():
                # This copy runs on the CPU, where flash attention halves the speed of a long prompt.
                environment.setdefault("OLLAMA_FLASH_ATTENTION", "0")
        with self._log.open("wb") as log:
            return subprocess.Popen(
                ["/bin/sh", "-c", TETHERED, binary],
                env=environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
