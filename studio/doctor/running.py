"""Checks that the daemon runs on its own parts. A check returns what it found, or raises with the remedy."""

import asyncio
import re
import shlex
import shutil
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from guards.database import Database
from guards.errors import JarvisError, Refused
from guards.models import tokens
from guards.models.ollama import NotInstalled, canonical
from guards.models.settings import Role
from guards.sandbox.run import run
from guards.sandbox.view import view_for
from memory.indexes import languages
from persona.core import ADVISED_CORE_TOKENS
from studio.config import extras
from studio.doctor import services
from studio.doctor.findings import Concern, Finding
from studio.setup.starters import OLD_BACKBONE, STARTERS, UPGRADE_NOTE
from studio.wiring.jarvis import Jarvis
from studio.wiring.stores import migrations_of
from vision.desktop.choice import has_a_display, kind_of_desktop
from vision.scene import ScreenError

# Before this, Gemma 4 ignores a schema when its thinking is off.
OLDEST_OLLAMA = (0, 21, 1)
# And so does Qwen 3.5 before this.
OLDEST_FOR_QWEN = (0, 31, 2)
Check = Callable[[Jarvis], Awaitable[str]]


async def examine_running(jarvis: Jarvis) -> list[Finding]:
    checks: dict[str, Check] = {
        "Stores": _stores,
        "Persona": _persona,
        "Policy": _policy,
        "Sandbox": _sandbox,
        "Audit log": _audit,
        "Screen": _screen,
        "Ollama": _ollama,
    }
    findings = [await _run(part, check, jarvis) for part, check in checks.items()]
    checks = {"Online mode": _online, **services.checks(jarvis)}
    if findings[-1].verdict != "failed":
        large = {role.title(): partial(_large_model, role) for role in (Role.PLANNER, Role.CODER)}
        checks = {"Backbone": _backbone, **large, "Router": _router, "Memory": _memory, **checks}
    return findings + [await _run(part, check, jarvis) for part, check in checks.items()]


async def _run(part: str, check: Check, jarvis: Jarvis) -> Finding:
    try:
        return Finding(part, "ok", await check(jarvis))
    except JarvisError as error:
        return Finding(part, "warning" if isinstance(error, Concern) else "failed", str(error))


async def _screen(jarvis: Jarvis) -> str:
    """It captures nothing, since that may put a question on the desktop."""
    if not await asyncio.to_thread(extras.is_installed, "screen"):
        return "not set up; `jarvis screen describe` does that"
    if not (has_a_display() or jarvis.settings.screen.watch):
        return "not in use, since JARVIS was started without a display"
    try:
        windows = await asyncio.to_thread(jarvis.screen.desk.sight.count_windows)
        program = {"X11": "xdotool", "Wayland": "gst-launch-1.0", "macOS": "osascript"}[kind := kind_of_desktop()]
    except ScreenError as error:
        raise Concern(str(error)) from None
    if not await asyncio.to_thread(shutil.which, program):
        raise Concern(f"{program} is missing. docs/screen.md lists the packages for {kind}.")
    if problem := jarvis.screen.watcher.problem:
        raise Concern(problem)
    return f"{kind}, with {windows} window(s) in view; `jarvis screen describe` tries a capture"


async def _stores(jarvis: Jarvis) -> str:
    stores = migrations_of(jarvis.home)
    for path, migrations in stores.items():
        async with Database.open(path, migrations) as database:
            await database.check()
    return f"{', '.join(path.name for path in stores)} are sound"


async def _persona(jarvis: Jarvis) -> str:
    size = tokens.count((await asyncio.to_thread(jarvis.persona.opening))[0].text)
    if size > ADVISED_CORE_TOKENS:
        raise Concern(
            f"{jarvis.home.core} has about {size} tokens, which slows replies. Keep it under {ADVISED_CORE_TOKENS}."
        )
    return f"about {size} tokens; {len(jarvis.agents)} agents"


async def _policy(jarvis: Jarvis) -> str:
    policy, paths = await asyncio.to_thread(jarvis.executor.load_guard)
    await asyncio.to_thread(paths.writable, ".")
    others = len(policy.read_write) + len(policy.read_only)
    return f"the workspace is {paths.workspace}; other folders: {others}; sites: {len(policy.allowed_domains)}"


async def _sandbox(jarvis: Jarvis) -> str:
    def trial() -> str:
        policy, paths = jarvis.executor.load_guard()
        view = view_for(paths, policy, paths.workspace, [], network=False)
        command = f"test ! -w . && test ! -e {shlex.quote(str(jarvis.home.config))}"
        if run(command, paths.workspace, view, jarvis.settings.actions, threading.Event()).exit_code:
            raise JarvisError("A trial command saw more than it should. Update bubblewrap, and check policy.yaml.")
        return "a trial command could neither write nor see the data folder"

    try:
        return await asyncio.to_thread(trial)
    except Refused as error:
        raise Concern(str(error)) from None


async def _audit(jarvis: Jarvis) -> str:
    verdict = await jarvis.stores.audit.verify()
    if not verdict.valid:
        raise JarvisError(f"{verdict.problem} Keep a copy of {jarvis.home.audit_chain}, and find out who changed it.")
    return f"the chain holds, with {verdict.entries:,} entries"


async def _ollama(jarvis: Jarvis) -> str:
    version, url = await jarvis.ollama.version(), jarvis.ollama.url
    number, models = tuple(map(int, re.findall(r"\d+", version)[:3])), jarvis.settings.models
    how = " Get it from ollama.com, and set private_ollama = false in config.toml." * models.private_ollama
    if number < OLDEST_OLLAMA:
        raise Concern(f"Ollama {version} is too old for Gemma 4. Update it to 0.21.1 or later.{how}")
    for name in (each for each in map(models.model_for, Role) if "qwen3.5" in each.lower()):
        with suppress(NotInstalled):
            if number < OLDEST_FOR_QWEN and await jarvis.ollama.find(name):
                raise Concern(
                    f"On Ollama {version}, {name} ignores schemas, so its plans may be unusable. "
                    f"Update Ollama to 0.31.2 or later.{how}"
                )
    return f"{version} at {url}"


async def _backbone(jarvis: Jarvis) -> str:
    model, able = await jarvis.registry.probe(jarvis.settings.models.receptionist)
    if model.name == OLD_BACKBONE:
        raise Concern(f"{model.name} ({able}). {UPGRADE_NOTE}")
    if not (able.schemas and able.thinking_off):
        raise Concern(f"{model.name} ({able}). Update Ollama, or choose another backbone.")
    if model.name in STARTERS:
        raise Concern(
            f"{model.name} works ({able}), but is a starter model. "
            "`jarvis setup` gets a better one when Ollama's library can be reached."
        )
    return f"{model.name} works ({able})"


async def _large_model(role: Role, jarvis: Jarvis) -> str:
    models = jarvis.settings.models
    if canonical(name := models.model_for(role)) == canonical(models.receptionist):
        return "the backbone"
    try:
        model = await jarvis.ollama.find(name)
    except NotInstalled as error:
        raise Concern(f"{error} The backbone answers in its place.") from None
    if model.remote:
        raise Concern(f"{name} is in Ollama's cloud, so it answers only online. A local model would always.")
    if (able := jarvis.registry.abilities(model)) and not able.schemas:
        raise Concern(f"{name} doesn't keep to a schema, so its plans may be unusable. Update Ollama.")
    return f"{name} is installed ({jarvis.registry.abilities(model) or 'not yet tried by `jarvis setup`'})"


async def _router(jarvis: Jarvis) -> str:
    dimensions = (await jarvis.registry.embedder.embed(["What is the weather like?"])).shape[1]
    await jarvis.router.classifier.prepare()
    return f"examples indexed with {jarvis.settings.models.embedding} ({dimensions} dimensions)"


async def _memory(jarvis: Jarvis) -> str:
    memory = jarvis.memory
    await memory.update_wiki()
    await memory.recall.index.catch_up()
    await memory.recall.relations.catch_up()
    every = await memory.ledger.facts(closed_too=True)
    facts, read = len(every), sum(bool(fact.relation) for fact in every)
    if (await memory.recall.index.count(), await memory.recall.relations.count()) != (facts, read):
        raise JarvisError("The indexes don't match the ledger. Run `jarvis memory rebuild`.")
    if memory.wiki.problems:
        raise Concern(memory.wiki.problems[0])
    if await memory.progress.paused_until():
        raise Concern("Learning is paused. `jarvis memory resume` ends that.")
    embedder = jarvis.settings.models.embedding
    if languages.reads_only_english(embedder) and languages.are_often_not_english(await memory.transcript.typed(100)):
        raise Concern(
            f"{embedder} reads only English, and you often write in another language. "
            f'Set `embedding = "{languages.MULTILINGUAL}"` under `[models]`, and run `jarvis setup`.'
        )
    return f"facts in the ledger and Chroma: {facts:,}; in Graphiti: {read:,}"


async def _online(jarvis: Jarvis) -> str:
    if jarvis.switch.mode == "offline":
        return "off, so nothing leaves this machine"
    await jarvis.registry.check_cloud()
    return f"on, with credentials for {jarvis.settings.online.project}; no request was sent"
