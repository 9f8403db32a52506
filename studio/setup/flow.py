"""Set-up as the owner meets it. Each step is skipped if it is done, so an interrupted set-up resumes."""

import asyncio
import os
import platform
import sys
from collections.abc import Iterable, Mapping
from functools import partial

from rich.console import Console
from rich.prompt import Confirm

from guards.errors import JarvisError, ModelError
from guards.models.machine import GB, Machine
from guards.models.probe import read_probes, write_probes
from guards.models.settings import LARGE
from memory.indexes import reranker
from memory.indexes.languages import is_locale_english
from nodes.routing.classifier import Classifier
from persona.agents import load_agents
from studio.config.file import furnish, save_setting
from studio.config.home import Home
from studio.config.settings import load_settings, overriding_variable
from studio.daemon import control
from studio.daemon.lock import DataLock, find_holder
from studio.daemon.ollama_server import OllamaServer, private_ollama
from studio.setup import checkpoints, install, permissions, proposal
from studio.setup.downloads import DiskTooSmall, Downloads, LibraryUnreachable
from studio.setup.progress import show_progress
from studio.setup.starters import BACKBONE, OLD_BACKBONE, STARTERS
from studio.wiring.models import open_registry
from tools.toolbox import load_tools

STARTER_NOTE = (
    "These are starter models: small, and often wrong. "
    "When Ollama's library can be reached, `JARVIS_MODEL_SOURCE=ollama jarvis setup` gets much better ones."
)


class Setup:
    def __init__(self, home: Home, machine: Machine, *, yes: bool) -> None:
        self._home = home
        self._machine = machine
        self._yes = yes
        self._settings = load_settings(home)
        self._console = Console(stderr=True, highlight=False, markup=False)

    def run(self) -> None:
        furnish(self._home)
        if (holder := find_holder(self._home)) and holder.kind == "daemon" and control.stop(self._home):
            self._console.print("JARVIS was stopped for set-up. The next command starts it again.")
        lock = DataLock(self._home, "setup")
        server = OllamaServer(self._home, self._settings)
        former = self._settings.models.receptionist
        try:
            self._get_ollama(server)
            self._get_sandbox()
            models = self._get_models(Downloads(server, self._settings))
            self._get_reranker()
            self._settings = load_settings(self._home)
            asyncio.run(self._try_models(server, models))
        except ModelError:
            if former == OLD_BACKBONE != self._settings.models.receptionist:
                save_setting(self._home.config, ("models", "receptionist"), former)
                self._console.print(f"Keeping {former}, since the trial failed.", style="yellow")
            raise
        except KeyboardInterrupt:
            self._console.print("\nSet-up was interrupted. Run it again to go on from here.")
            raise
        finally:
            server.stop()
            lock.close()
        if platform.system() == "Darwin" and sys.stdin.isatty():
            permissions.walk_through(self._console.print, partial(Confirm.ask, default=True, console=self._console))
        if models["receptionist"] in STARTERS:
            self._console.print(STARTER_NOTE, style="yellow")
        self._console.print(f"JARVIS is ready. Its settings are in {self._home.config}.", style="green")

    def _get_ollama(self, server: OllamaServer) -> None:
        if server.missing:
            target = private_ollama(self._settings)
            self._console.print(
                f"JARVIS runs its models with Ollama, and found none.\n"
                f"It can put {install.describe()} in {target.folder}."
            )
            self._require("Install it?")
            with show_progress(self._console) as progress:
                install.install(target, progress)
        if server.private:
            save_setting(self._home.config, ("models", "private_ollama"), True)
        server.start()
        whose = "JARVIS's own Ollama" if server.private else "your Ollama"
        self._console.print(
            f"Using {whose}, which starts and stops with JARVIS."
            if server.managed
            else f"Using {whose} at {server.url}."
        )

    def _get_sandbox(self) -> None:
        """All else works without one, so a refusal or a failure doesn't end set-up."""
        prefix = self._settings.sandbox_prefix
        if not install.lacks_sandbox(prefix):
            return
        self._console.print(f"Commands and tests run in bubblewrap. JARVIS can put it in {prefix}, from conda-forge.")
        if self._agrees("Install it?") and (problem := install.from_conda_forge("bubblewrap", prefix)):
            self._console.print(f"It could not be installed: {problem}. Run `jarvis setup` again.", style="yellow")

    def _get_reranker(self) -> None:
        """Searches work without it, so a refusal or a failure doesn't end set-up."""
        if not (folder := self._settings.reranker_folder) or folder.exists():
            return
        self._console.print(f"Searches find more with {reranker.REPOSITORY} (about 0.1 GB, from Hugging Face).")
        if self._agrees("Download it?"):
            try:
                with show_progress(self._console, sized=True) as progress:
                    checkpoints.download_to(folder, reranker.REPOSITORY, progress)
            except JarvisError as error:
                self._console.print(str(error), style="yellow")

    def _get_models(self, downloads: Downloads) -> dict[str, str]:
        source, total_bytes = self._settings.models.source, self._machine.memory().total_bytes
        if source != "huggingface":
            self._console.print(f"Choosing models for {total_bytes / GB:.0f} GB of memory.")
            try:
                chosen, in_english = self._chosen(keep_starters=False), is_locale_english(os.environ)
                return self._get(proposal.from_library(total_bytes, chosen, in_english=in_english), downloads)
            except LibraryUnreachable:
                if source == "ollama":
                    raise
                self._console.print(
                    "Ollama's library can't be reached. Hugging Face has starter models.", style="yellow"
                )
        chosen = self._chosen(keep_starters=True)
        for setting, name in list(chosen.items()):
            if name not in STARTERS and not downloads.has(name):
                if setting not in LARGE:
                    raise JarvisError(
                        f"Your settings name {name}, which isn't installed and can't be had from Hugging Face. "
                        f"Remove that setting, or choose one of: {', '.join(STARTERS)}."
                    )
                del chosen[setting]
        if chosen.get("receptionist") == OLD_BACKBONE and self._upgrade_starter(downloads):
            chosen["receptionist"] = BACKBONE
        return self._get(proposal.from_hugging_face(chosen), downloads)

    def _upgrade_starter(self, downloads: Downloads) -> bool:
        self._console.print(f"{BACKBONE} understands requests better than {OLD_BACKBONE}, and is slower.")
        if variable := overriding_variable("models", "receptionist"):
            self._console.print(f"To get it, unset {variable} and run `jarvis setup` again.")
            return False
        missing = self._announce("To switch, JARVIS needs:", [BACKBONE], downloads)
        try:
            downloads.check_disk(missing)
        except DiskTooSmall as error:
            self._console.print(f"{error} Keeping {OLD_BACKBONE}.", style="yellow")
            return False
        if not self._agrees("Switch to it?"):
            self._console.print(f"Keeping {OLD_BACKBONE}.")
            return False
        self._download(missing, downloads)
        return True

    def _chosen(self, *, keep_starters: bool) -> dict[str, str]:
        """The models that the settings name. A starter gives way to a better one, unless a variable pins it."""
        models = self._settings.models
        named = {
            setting: getattr(models, setting) for setting in proposal.SETTINGS if setting in models.model_fields_set
        }
        return {
            setting: name
            for setting, name in named.items()
            if keep_starters or name not in STARTERS or overriding_variable("models", setting)
        }

    def _get(self, models: dict[str, str], downloads: Downloads) -> dict[str, str]:
        essential = {setting: name for setting, name in models.items() if setting not in LARGE}
        if missing := self._announce("JARVIS needs:", essential.values(), downloads):
            downloads.check_disk(missing)
            self._require("Download?")
            self._download(missing, downloads)
        for setting, name in essential.items():
            if not overriding_variable("models", setting):
                save_setting(self._home.config, ("models", setting), name)
        if missing := self._announce("For planning and code, it can also use:", models.values(), downloads):
            if not self._agrees("Download these too?"):
                return {setting: name for setting, name in models.items() if name not in missing}
            self._download(missing, downloads)
        return models

    def _announce(self, heading: str, names: Iterable[str], downloads: Downloads) -> list[str]:
        missing = [name for name in dict.fromkeys(names) if not downloads.has(name)]
        if missing:
            self._console.print(heading)
        for name in missing:
            place = f"{STARTERS[name].repository} on Hugging Face" if name in STARTERS else "Ollama's library"
            size = f"about {proposal.DOWNLOAD_GB[name]:g} GB, " if name in proposal.DOWNLOAD_GB else ""
            self._console.print(f"  {name} ({size}from {place})")
        return missing

    def _download(self, names: list[str], downloads: Downloads) -> None:
        for name in names:
            if starter := STARTERS.get(name):
                with show_progress(self._console, sized=True) as progress:
                    files = downloads.fetch(starter, progress)
                with show_progress(self._console) as progress:
                    downloads.create(name, starter, files, progress)
            else:
                with show_progress(self._console, sized=True) as progress:
                    downloads.pull(name, progress)
            self._console.print(f"Got {name}.")

    async def _try_models(self, server: OllamaServer, models: Mapping[str, str]) -> None:
        probes = await asyncio.to_thread(read_probes, self._home.probes)
        async with open_registry(self._home, self._settings, server, self._machine) as (registry, _):
            for name in dict.fromkeys(name for setting, name in models.items() if setting != "embedding"):
                try:
                    with show_progress(self._console) as progress:
                        progress.add_task(f"Trying {name}", total=None)
                        model, able = await registry.probe(name)
                except ModelError as error:
                    if name == models["receptionist"]:
                        raise
                    self._console.print(str(error), style="yellow")
                    continue
                probes[model.digest] = able
                self._console.print(f"{name} works ({able}).")
            with show_progress(self._console) as progress:
                progress.add_task("Indexing the router's examples", total=None)
                agents = await asyncio.to_thread(load_agents, self._home.agents, load_tools(self._home.tools))
                await Classifier(agents, registry.embedder, self._home.routing_cache).prepare()
        await asyncio.to_thread(write_probes, self._home.probes, probes)

    def _agrees(self, question: str) -> bool:
        return self._yes or (sys.stdin.isatty() and Confirm.ask(question, default=True, console=self._console))

    def _require(self, question: str) -> None:
        if not self._agrees(question):
            raise JarvisError(
                "Nothing more was downloaded. Run `jarvis setup` when you are ready; --yes accepts the downloads."
            )
