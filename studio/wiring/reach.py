"""What agents can reach on this installation, and looking after what they have changed."""

import asyncio
import logging
import sys
from datetime import timedelta
from pathlib import Path

from guards.errors import JarvisError, Refused
from guards.paths import GuardLoader, PathGuard
from guards.policy import Policy, load_policy
from guards.undo.journal import Journal
from guards.undo.reverting import put_back_removed
from nodes.action.executor import ToolExecutor
from studio.config.home import Home
from studio.config.settings import Settings

log = logging.getLogger(__name__)

TEND_SECONDS = 6 * 3600
FOR_EVER_DAYS = 100_000


def guard_loader(home: Home, settings: Settings) -> GuardLoader:
    workspace = settings.workspace
    own_data = [home.path, settings.cache_folder]
    own_code = [Path(__file__).parents[2], Path(sys.prefix), Path(sys.base_prefix)]

    def load(cwd: str = "") -> tuple[Policy, PathGuard]:
        try:
            workspace.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise Refused(f"The workspace {workspace} can't be made: {error.strerror}. Set JARVIS_WORKSPACE.") from None
        policy = load_policy(home.policy)
        return policy, PathGuard(policy, workspace, own_data, own_code).at(cwd)

    return load


async def tend_journal(executor: ToolExecutor) -> None:
    journal, keep = executor.services.journal, timedelta(days=min(executor.services.settings.undo_days, FOR_EVER_DAYS))
    while True:
        try:
            async with executor.disk:
                await asyncio.to_thread(_mend_after_a_crash, journal)
                await asyncio.to_thread(journal.expire, keep)
        except (JarvisError, OSError) as error:
            log.warning("The undo copies could not be tended: %s", error)
        await asyncio.sleep(TEND_SECONDS)


def _mend_after_a_crash(journal: Journal) -> None:
    """A command that was cut off may have removed files, which nobody has confirmed."""
    for change in journal.changes():
        if change.guards_removals and not change.finished:
            put_back_removed(journal, change, journal.copies.keep(map(Path, change.before)), [])
            change.guards_removals = False
            journal.save(change)
