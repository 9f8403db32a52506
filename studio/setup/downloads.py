"""Getting a model into Ollama. Both ways go on from where an earlier attempt stopped."""

import re
import shutil
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

import httpx
import ollama
from rich.progress import Progress

from guards.errors import JarvisError
from guards.models.ollama import canonical
from studio.config.settings import Settings
from studio.daemon.ollama_server import OllamaServer, private_ollama
from studio.setup import checkpoints, convert
from studio.setup.checkpoints import RESUME
from studio.setup.starters import STARTERS, Starter

NO_ROUTE = re.compile(
    r"pull model manifest.*(?:dial tcp|no such host|timeout|refused|reset|tls|proxy|EOF|40[37]|50\d|Forbidden)",
    re.I,
)
FAILURES = (ollama.ResponseError, httpx.HTTPError, ConnectionError)


class LibraryUnreachable(JarvisError):
    pass


class DiskTooSmall(JarvisError):
    pass


class Downloads:
    def __init__(self, server: OllamaServer, settings: Settings) -> None:
        self._url = server.url
        self._private = private_ollama(settings) if server.private else None
        self._cache = settings.cache_folder
        self._ollama = ollama.Client(server.url, trust_env=False)

    def has(self, name: str) -> bool:
        try:
            return any(canonical(str(model.model)) == canonical(name) for model in self._ollama.list().models)
        except (*FAILURES, ValueError):
            raise JarvisError(f"Ollama at {self._url} can't be reached. Start it, or unset OLLAMA_HOST.") from None

    def pull(self, name: str, progress: Progress) -> None:
        task = progress.add_task(name, total=None)
        layers: dict[str, tuple[int, int]] = {}
        try:
            for update in self._ollama.pull(name, stream=True):
                if update.digest and update.total:
                    layers[update.digest] = (update.completed or 0, update.total)
                    completed, total = map(sum, zip(*layers.values(), strict=True))
                    progress.update(task, completed=completed, total=total)
        except FAILURES as error:
            raise _pull_failure(name, str(error)) from None

    def get(self, name: str, progress: Progress) -> None:
        if starter := STARTERS.get(name):
            self.create(name, starter, self.fetch(starter, progress), progress)
        else:
            self.pull(name, progress)

    def check_disk(self, names: Iterable[str]) -> None:
        starters = [STARTERS[name] for name in names if name in STARTERS]
        needed = sum(each.disk_gb * 1e9 - checkpoints.size_of(self._folder_for(each)) for each in starters)
        free = shutil.disk_usage(next(path for path in (self._cache, *self._cache.parents) if path.exists())).free
        if needed > free:
            raise DiskTooSmall(
                f"Set-up needs {needed / 1e9:.1f} GB of disk in {self._cache}, and {free / 1e9:.1f} GB is free. "
                "Make room, or set JARVIS_CACHE to a folder on a larger disk, then run `jarvis setup` again."
            )

    def fetch(self, starter: Starter, progress: Progress) -> dict[str, Path]:
        """The files to import, by the names that Ollama is to know them by."""
        folder = self._folder_for(starter)
        converted = folder / "converted"
        if not converted.exists():
            checkpoint = checkpoints.download(starter.repository, folder, progress)
            if not starter.needs_conversion:
                # MiniLM is recognised only if 1_Pooling/config.json keeps its folder.
                paths = filter(Path.is_file, checkpoint.rglob("*"))
                return {path.relative_to(checkpoint).as_posix(): path for path in paths}
            _convert(starter, checkpoint, converted, progress)
            shutil.rmtree(checkpoint)  # This makes the room for Ollama's copy.
        return {path.name: path for path in sorted(converted.iterdir())}

    def create(self, name: str, starter: Starter, paths: dict[str, Path], progress: Progress) -> None:
        progress.add_task(f"Importing {name}", total=None)
        try:
            with self._private.tidying() if self._private else nullcontext():
                files = {place: self._ollama.create_blob(path) for place, path in paths.items()}
                self._ollama.create(name, files=files, **starter.recipe)
        except FAILURES as error:
            raise JarvisError(f"Ollama could not import {name}: {error}. {RESUME}") from None
        shutil.rmtree(self._folder_for(starter))

    def _folder_for(self, starter: Starter) -> Path:
        return self._cache / "huggingface" / starter.repository.replace("/", "--")


def _convert(starter: Starter, checkpoint: Path, target: Path, progress: Progress) -> None:
    task, partial = progress.add_task(f"Converting {starter.repository}", total=None), target.with_suffix(".partial")
    try:
        partial.mkdir(exist_ok=True)
        convert.write_gguf(checkpoint, partial, lambda done, total: progress.update(task, completed=done, total=total))
        partial.rename(target)
    except OSError as error:
        raise JarvisError(f"{partial} could not be written: {error}. Check the free disk. {RESUME}") from None
    except (ValueError, KeyError) as error:
        shutil.rmtree(checkpoint)
        raise JarvisError(
            f"{starter.repository} could not be converted: {error}. Run `jarvis setup` to download it afresh."
        ) from None
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _pull_failure(name: str, reason: str) -> JarvisError:
    if "412" in reason:
        return JarvisError(f"This Ollama is too old for {name}. Update it, then run `jarvis setup` again.")
    if "file does not exist" in reason or "not found" in reason:
        return JarvisError(f"Ollama's library has no model called {name}. Correct the name in your settings.")
    if NO_ROUTE.search(reason):
        return LibraryUnreachable(
            "Ollama's library can't be reached. Check the connection, "
            "or set JARVIS_MODEL_SOURCE=huggingface for starter models."
        )
    return JarvisError(f"{name} could not be downloaded: {reason}. {RESUME}")
