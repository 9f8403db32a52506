"""Set-up's downloads for a daemon that is running, so that a page can start them and show their progress."""

import asyncio
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial

from rich.progress import Progress

from guards.errors import Conflict, JarvisError
from guards.models.probe import read_probes, write_probes
from guards.models.registry import Registry
from memory.indexes import reranker
from studio.config.file import change_settings
from studio.config.home import Home
from studio.config.settings import Settings
from studio.daemon.ollama_server import OllamaServer, private_ollama


@dataclass(frozen=True)
class InstallStatus:
    models: dict[str, str]
    """By setting."""
    doing: str = "Starting"
    done_bytes: int = 0
    total_bytes: int | None = None
    finished: bool = False
    error: str | None = None
    notices: list[str] = field(default_factory=list)


class Installer:
    def __init__(self, home: Home, settings: Settings, server: OllamaServer, registry: Registry) -> None:
        self._home, self._settings, self._server, self._registry = home, settings, server, registry
        self._progress = Progress(disable=True)
        self._status: InstallStatus | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._status and not self._status.finished)

    @property
    def status(self) -> InstallStatus | None:
        if not (self._status and self.is_busy and self._progress.tasks):
            return self._status
        task = self._progress.tasks[-1]
        amounts = int(task.completed), int(task.total or 0) or None
        return replace(self._status, doing=task.description, done_bytes=amounts[0], total_bytes=amounts[1])

    def begin(self, models: Mapping[str, str]) -> None:
        if self.is_busy:
            raise Conflict("A model is being set up. Wait for that to end.")
        self._progress, self._status = Progress(disable=True), InstallStatus(dict(models))

    async def install(self, *, extras: bool) -> bool:
        """Gets and tries what `begin` named. The settings change only if all of it works."""
        status = self._status
        assert status
        try:
            await _on_a_daemon_thread(partial(self._download, status, extras))
            for name in dict.fromkeys(name for setting, name in status.models.items() if setting != "embedding"):
                self._progress.add_task(f"Trying {name}", total=None)
                model, able = await self._registry.probe(name)
                probes = await asyncio.to_thread(read_probes, self._home.probes)
                await asyncio.to_thread(write_probes, self._home.probes, probes | {model.digest: able})
            changes: dict[tuple[str, ...], object] = {("models", each): name for each, name in status.models.items()}
            changes |= {("models", "private_ollama"): True} if self._server.private else {}
            await asyncio.to_thread(change_settings, self._home, changes)
        except (JarvisError, OSError) as error:
            status = replace(status, error=str(error))
        except BaseException:
            status = replace(status, error="That failed unexpectedly. logs/daemon.log has the details.")
            raise
        finally:
            self._status = replace(status, finished=True)
        return not status.error

    def _download(self, status: InstallStatus, extras: bool) -> None:
        from studio.setup import install
        from studio.setup.downloads import Downloads

        if self._server.missing:
            install.install(private_ollama(self._settings), self._progress)
        self._server.start()
        downloads = Downloads(self._server, self._settings)
        downloads.check_disk(missing := [each for each in set(status.models.values()) if not downloads.has(each)])
        for name in sorted(missing):
            downloads.get(name, self._progress)
        if extras:
            self._download_extras(status.notices)

    def _download_extras(self, notices: list[str]) -> None:
        """All else works without them, so a failure is only told."""
        from studio.setup import checkpoints, install

        prefix, folder = self._settings.sandbox_prefix, self._settings.reranker_folder
        if install.lacks_sandbox(prefix):
            self._progress.add_task("Installing the sandbox for commands", total=None)
            if problem := install.from_conda_forge("bubblewrap", prefix):
                notices.append(f"The sandbox could not be installed: {problem}. No command runs without it.")
        try:
            if folder and not folder.exists():
                checkpoints.download_to(folder, reranker.REPOSITORY, self._progress)
        except JarvisError as error:
            notices.append(str(error))


async def _on_a_daemon_thread(work: Callable[[], None]) -> None:
    """An ordinary one would keep JARVIS from stopping until the download ended."""
    result = Future[None]()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            work()
        except Exception as error:
            result.set_exception(error)
        else:
            result.set_result(None)

    threading.Thread(target=run, daemon=True).start()
    await asyncio.wrap_future(result)
