"""Undoing the last thing that was done."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from guards.approvals import Approvals, Entry
from guards.errors import NotFound
from guards.risk import Risk
from guards.undo.reverting import revert
from tools.context import Context
from tools.reminders import cancel_reminder, set_reminder
from tools.tool import Plan, Tool, tool
from tools.when import in_zone_of
from tools.wording import listed

# After this long, the owner may not remember what "undo" would reverse.
FRESH = timedelta(hours=1)


@tool(Risk.HARMLESS)
async def undo(context: Context) -> Plan:
    """Reverse the last thing that you did."""
    last = await context.services.last_change(context.thread_id)
    tasks = {change.task for change in await asyncio.to_thread(context.services.journal.changes)}
    # An action's id begins with its request's.
    if not last or last.tool == undo.name or any(last.id.startswith(f"{task}:") for task in tasks):
        return replace(await asyncio.to_thread(_of_files, context), asks=not context.from_owner)
    if last.tool == set_reminder.name and (numbers := await _set_by(last, context)):
        cancelling = cancel_reminder.plan(context, which=",".join(numbers))
        return replace(cancelling if isinstance(cancelling, Plan) else await cancelling, asks=True)
    beyond = f"The last thing that I did can't be undone: {last.preview.splitlines()[0].rstrip('.:')}."
    if not tasks:
        raise NotFound(beyond)
    earlier = await asyncio.to_thread(_of_files, context)
    return replace(earlier, preview=f"{beyond} I can undo what came before it.\n\n{earlier.preview}", asks=True)


async def _set_by(action: Entry, context: Context) -> list[str]:
    """The numbers of its reminders that are still to come. Its result gave their text and their times."""
    services = context.services
    once = {
        (each.text, f"{in_zone_of(each.due, services.now()):%H:%M}"): str(each.id)
        for each in sorted(await services.reminders.all(), key=lambda each: each.id)
    }
    repeating = {(each.reminder, each.schedule): f"R{each.id}" for each in await services.routines.all()}
    times, _, said = action.result.partition(": ")
    return [
        number for (text, due), number in (once | repeating).items() if due in times and said.startswith(f"{text}.")
    ]


def _of_files(context: Context) -> Plan:
    """The latest task of this conversation, or of any if this one has changed nothing."""
    journal, show = context.services.journal, context.paths.show
    every = journal.changes()
    if not every:
        raise NotFound("There is nothing to undo.")
    latest = next((change for change in reversed(every) if change.thread_id == context.thread_id), every[-1])
    changes = [change for change in every if change.task == latest.task]
    items = {name: item for change in changes for name, item in (change.after | change.before).items()}
    moved = [source for change in changes for source, _ in change.moves]
    names = [
        show(Path(name))
        for name in sorted({*moved, *(name for name in items if items[name].kind != "folder")} or items)
    ]
    for path in (*moved, *(root for change in changes for root in change.roots)):
        context.paths.writable(path, follow=False)
    unfinished = [change for change in changes if not change.finished]

    def act() -> str:
        for change in unfinished:
            journal.finish(change, only_known=True)
        left = [show(path) for change in reversed(changes) for path in revert(journal, change)]
        done = [name for name in names if name not in left]
        parts = [f"Undone, and as before again:\n{listed(done)}"] if done else []
        if left:
            parts.append(f"These changed since, so I left them. Any older version is beside them:\n{listed(left)}")
        if any(item.kind == "file" for change in changes for item in change.after.values()):
            parts.append(f"What that replaced or removed is kept in `{journal.displaced}`.")
        return "\n\n".join(parts) or "That task had changed nothing."

    if unfinished:
        places = listed([show(Path(root)) for change in unfinished for root in change.roots] + moved)
        warning = "The last task was cut off, so I can't tell its changes from any that you made since"
        return Plan(f"{warning}. Put back what these held at {latest.time[:16]}:\n{places}", act, Risk.SENSITIVE)
    made_at = datetime.fromisoformat(latest.time)
    risk = Risk.SENSITIVE if context.services.now() - made_at > FRESH else Risk.HARMLESS
    return Plan(f"Undo the changes of {made_at:%d %B, %H:%M} to:\n{listed(names)}", act, risk)


async def last_change(approvals: Approvals, tools: Mapping[str, Tool], thread_id: str) -> Entry | None:
    """A command that wrote counts by the files that it changed."""
    done = await approvals.done(thread_id)
    return next((each for each in done if each.tool in tools and _may_change(each, tools[each.tool])), None)


def _may_change(entry: Entry, used: Tool) -> bool:
    return used.risk is not Risk.READ or bool(entry.arguments.get("writes"))
