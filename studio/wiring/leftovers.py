"""Looking through the data folder for what was just forgotten, and saying what had to be left."""

import asyncio
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from guards.database import Database
from guards.errors import JarvisError
from guards.paths import GuardLoader
from studio.config.home import Home
from tools.documents.entries import Scope
from tools.documents.library import Library
from tools.jobs.parts import FinishedParts
from tools.wording import listed, some

MOST_NAMED = 10
GONE = "It is gone: I searched my data folder and found no trace."
OUT_OF_REACH = "I can't reach your own files, or backups made before now."
DEV_SERVER = "The dev server has a copy of its own, which `jarvis studio` wipes when it stops."
OTHER_TALK = 'other messages or actions, which "forget everything about…" erases'


async def report_leftovers(
    home: Home, unscrubbed: Sequence[Database], library: Library, load_guard: GuardLoader, phrases: Sequence[str]
) -> str:
    for database in unscrubbed:
        await database.scrub()
    await FinishedParts(home.jobs).erase()
    await asyncio.to_thread(home.update_backup.unlink, missing_ok=True)  # It is packed, so grep can't read it.
    await asyncio.to_thread(shutil.rmtree, home.update_trial, ignore_errors=True)  # Left by a killed update.
    found = await asyncio.to_thread(_files_holding, home.path, phrases)
    places = sorted({place for path in found if (place := _place(home, path))})
    places += await _in_documents(library, load_guard, phrases)
    opening = f"It is erased. Some of the same words remain in:\n{listed(places)}\n\n" if places else f"{GONE} "
    return opening + f"{DEV_SERVER} " * ("LANGGRAPH_API_URL" in os.environ) + OUT_OF_REACH


async def _in_documents(library: Library, load_guard: GuardLoader, phrases: Sequence[str]) -> list[str]:
    try:
        scope = Scope(*await asyncio.to_thread(load_guard))
        names = [f"`{scope.guard.show(each)}`" for each in await library.holding(scope, phrases)]
    except JarvisError as error:
        return [f"perhaps my index of your files, which I couldn't search: {error}"]
    return [f"your {some(names, MOST_NAMED)}, and my index of your files until you take them out there"] * bool(names)


def _files_holding(folder: Path, phrases: Sequence[str]) -> list[Path]:
    """In another process: closing a database's file in this one would drop SQLite's locks on it."""
    command = ["grep", "-r", "-l", "-i", "-a", "-s", "-F", "--null", "-f", "/dev/stdin", "--", str(folder)]
    wanted, environment = "\n".join(phrases).encode(), os.environ | {"LC_ALL": "C"}
    found = subprocess.run(command, input=wanted, env=environment, capture_output=True).stdout if phrases else b""
    return [Path(os.fsdecode(name)) for name in found.split(b"\0") if name]


def _place(home: Home, path: Path) -> str:
    name = path.relative_to(home.path).parts[0].removesuffix("-wal")
    reasons = {
        home.undo: "copies of your files, kept for undo",
        home.reminders: "a reminder, which you can cancel",
        home.routines: "a routine, which you can cancel",
        home.calendar: "an event or a to-do in my calendar",
        home.skills: "one of your skills",
        home.instructions: "a standing instruction, which you can drop",
        home.dev_server: "the dev server's own copy",
        home.ledger: "other facts",
        **dict.fromkeys((home.transcript, home.checkpoints, home.days, home.approvals, home.audit_details), OTHER_TALK),
        # These hold nothing of their own that was said, and a short word turns up in them by chance.
        **dict.fromkeys((home.indexes, home.routing_cache, home.config, home.policy, home.audit_chain), ""),
    }
    return reasons.get(home.path / name, f"`{path}`")
