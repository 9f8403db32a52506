"""The SQLite stores, opened together."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from graph import checkpoints
from graph.checkpoints import Checkpoints
from graph.settings import HistorySettings
from guards import approvals, audit
from guards.approvals import Approvals
from guards.audit import Audit
from guards.database import Database, refuse_if_newer
from memory.conversations import transcript
from memory.conversations.transcript import Transcript
from memory.facts import schema
from memory.schedules import reminders, routines
from memory.schedules.reminders import Reminders
from memory.schedules.routines import Routines
from studio.config.home import Home


@dataclass(frozen=True)
class Stores:
    transcript: Transcript
    approvals: Approvals
    checkpoints: Checkpoints
    audit: Audit
    reminders: Reminders
    routines: Routines
    messages: Database
    schedules: Sequence[Database]
    """Of reminders and routines. Forgetting erases nothing there, but what was cancelled lingers until a scrub."""
    watched: Mapping[str, Database]

    def changes(self) -> dict[str, int]:
        return {name: database.changes for name, database in self.watched.items()}


def migrations_of(home: Home) -> dict[Path, Sequence[str]]:
    return {
        home.transcript: transcript.MIGRATIONS,
        home.approvals: approvals.MIGRATIONS,
        home.checkpoints: checkpoints.MIGRATIONS,
        home.audit_details: audit.MIGRATIONS,
        home.reminders: reminders.MIGRATIONS,
        home.routines: routines.MIGRATIONS,
        home.ledger: schema.MIGRATIONS,
    }


def check_formats(home: Home) -> None:
    """Before any store is opened, so that a folder from a newer JARVIS is left wholly as it is."""
    for path, migrations in migrations_of(home).items():
        refuse_if_newer(path, migrations)


async def open_stores(
    stack: AsyncExitStack, home: Home, history: HistorySettings, now: Callable[[], datetime]
) -> Stores:
    async def database(path: Path) -> Database:
        return await stack.enter_async_context(Database.open(path, migrations_of(home)[path]))

    messages, questions = await database(home.transcript), await database(home.approvals)
    actions, log = (
        Approvals(questions, now),
        Audit(home.audit_chain, details := await database(home.audit_details), now),
    )
    saved = await stack.enter_async_context(Checkpoints.open(home.checkpoints, history, [actions.erase, log.erase]))
    due, regular = await database(home.reminders), await database(home.routines)
    watched = {"messages": messages, "questions": questions, "actions": details, "reminders": due, "routines": regular}
    stores = Transcript(messages), actions, saved, log, Reminders(due), Routines(regular)
    return Stores(*stores, messages, (due, regular), watched)
