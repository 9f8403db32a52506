"""Undoing the last thing that was done."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from pathlib import Path

from guards.approvals import Approvals, Entry
from guards.dates.when import in_zone_of
from guards.errors import NotFound
from guards.paths import PathGuard
from guards.risk import Risk
from guards.spelling import folded
from guards.undo.journal import Change
from guards.undo.reverting import revert, split
from tools.calendar import saving
from tools.context import Context, Services
from tools.mail import filing
from tools.reminders import cancel_reminder, set_reminder
from tools.tool import Plan, Result, Tool, tool
from tools.wording import amount, listed, some

# After this long, the owner may not remember what "undo" would reverse.
FRESH = timedelta(hours=1)
MOST_JOBS = 10
REVERSALS = {saving.KIND: saving.restoring, filing.KIND: filing.restoring}
UNDONE = "undone"
HOW_TO_CHOOSE = 'Say "undo job N" or "undo change N". Add `only "*.mp3"` for a part of one.'


@tool(Risk.HARMLESS, private=True)
async def undo(context: Context, only: str = "", job: int = 0, change: int = 0) -> Plan:
    """Reverse the last thing that you did, or `only` the files that fit a pattern such as *.mp3."""
    if only or job or change:
        return replace(await asyncio.to_thread(_of_files, context, only, job, change), asks=not context.from_owner)
    last = await context.services.last_change(context.thread_id)
    if last and last.undo:
        return await asyncio.to_thread(_of_a_service, context, last)
    tasks = {change.task for change in await asyncio.to_thread(context.services.journal.changes)}
    # An action's id begins with its request's.
    if not last or last.tool == undo.name or any(last.id.startswith(f"{task}:") for task in tasks):
        return replace(await asyncio.to_thread(_of_files, context), asks=not context.from_owner)
    if last.tool == set_reminder.name and (numbers := await reminders_set_by(last, context.services)):
        cancelling = cancel_reminder.plan(context, which=",".join(numbers))
        return replace(cancelling if isinstance(cancelling, Plan) else await cancelling, asks=True)
    beyond = f"The last thing that I did can't be undone: {last.preview.splitlines()[0].rstrip('.:')}."
    if not tasks:
        raise NotFound(beyond)
    earlier = await asyncio.to_thread(_of_files, context)
    return replace(earlier, preview=f"{beyond} I can undo what came before it.\n\n{earlier.preview}", asks=True)


@tool(Risk.HARMLESS, owner_only=True, untrusted=True)
async def undo_request(context: Context, request: str) -> Plan:
    """Reverse what a request did to mail or a calendar."""
    if not (last := await context.services.last_change(context.thread_id, request)) or not last.undo:
        raise NotFound("That has been undone already, or is too long ago.")
    return await asyncio.to_thread(_of_a_service, context, last)


def _of_a_service(context: Context, last: Entry) -> Plan:
    kinds = dict.fromkeys(each["kind"] for each in last.undo)
    plans = [REVERSALS[kind](context, [each for each in last.undo if each["kind"] == kind]) for kind in kinds]

    def act() -> Result:
        outcomes = (plan.act() for plan in plans)
        texts = (each.text if isinstance(each, Result) else str(each) for each in outcomes)
        return Result("\n\n".join(texts), undo=[{"kind": UNDONE, "request": request_of(last)}])

    servers = ", ".join(filter(None, (each.destination for each in plans)))
    return Plan("\n\n".join(each.preview for each in plans), act, asks=True, destination=servers, slow=True)


async def reminders_set_by(action: Entry, services: Services) -> list[str]:
    """The numbers of its reminders that are still to come. Its result gave their text and their times."""
    once = {
        (each.text, f"{in_zone_of(each.due, services.now()):%H:%M}"): str(each.id)
        for each in sorted(await services.reminders.all(), key=lambda each: each.id)
    }
    repeating = {(each.reminder, each.schedule): f"R{each.id}" for each in await services.routines.all()}
    times, _, said = action.result.partition(": ")
    return [
        number for (text, due), number in (once | repeating).items() if due in times and said.startswith(f"{text}.")
    ]


@tool(Risk.READ)
def list_changes(context: Context) -> Plan:
    """List the changes to files that can be undone, with the numbers that `undo` takes."""

    def act() -> str:
        jobs = list(_jobs(context.services.journal.changes()).items())[::-1]
        lines = []
        for number, changes in jobs[:MOST_JOBS]:
            lines.append(f"- Job {number}, {datetime.fromisoformat(changes[0].time):%d %B %H:%M}")
            lines += [f"  - Change {each.number}: {change_in_words(each, context.paths)}" for each in changes]
        lines += [f"- and {amount(len(jobs) - MOST_JOBS, 'older job')}, found by a file's name"] * (
            len(jobs) > MOST_JOBS
        )
        return "\n".join([*lines, "", HOW_TO_CHOOSE]) if jobs else "There is nothing to undo."

    return Plan("List what can be undone", act)


def change_in_words(change: Change, paths: PathGuard) -> str:
    show, items = paths.show, change.before | change.after
    deeds = [f"moved {show(Path(old))} to {show(Path(new))}" for old, new in change.moves]
    for name in [name for name, item in items.items() if item.kind != "folder"] or ([] if deeds else items):
        verb = "made" if name not in change.before else "changed" if name in change.after else "removed"
        deeds.append(f"{verb} {show(Path(name))}")
    return some(deeds, 3)


def _jobs(every: Sequence[Change]) -> dict[int, list[Change]]:
    """By the number of their last change, oldest first."""
    by_task: dict[str, list[Change]] = {}
    for change in every:
        by_task[change.task] = [*by_task.pop(change.task, ()), change]
    return {changes[-1].number: changes for changes in by_task.values()}


def _chosen(context: Context, only: str, job: int, number: int) -> list[tuple[Change, Change | None]]:
    """Each with what stays of it. By default the latest job that fits, of this conversation or else of any."""
    if not (every := context.services.journal.changes()):
        raise NotFound("There is nothing to undo.")
    jobs = sorted(_jobs(every).values(), key=lambda changes: changes[-1].thread_id == context.thread_id)
    pattern = folded(only if "*" in only else f"*{only}*")

    def is_meant(path: Path) -> bool:
        return fnmatchcase(folded(path), f"*/{pattern}") if "/" in only else fnmatchcase(folded(path.name), pattern)

    for changes in reversed(jobs):
        if job in (0, *(each.number for each in changes)):
            wanted = (each for each in changes if number in (0, each.number))
            parts = (
                split(each, is_meant) if only and each.finished else (None if only else each, None) for each in wanted
            )
            if found := [(part, rest) for part, rest in parts if part]:
                return found
    raise NotFound('No change that can be undone fits that. "What can be undone?" lists them.')


def _of_files(context: Context, only: str = "", job: int = 0, number: int = 0) -> Plan:
    journal, show, chosen = context.services.journal, context.paths.show, _chosen(context, only, job, number)
    changes, latest = [change for change, _ in chosen], chosen[-1][0]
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
        left = [show(path) for change, rest in reversed(chosen) for path in revert(journal, change, rest)]
        moves = ((show(Path(old)), show(Path(new))) for change in changes for old, new in change.moves)
        unmoved = {old: new for old, new in moves if new in left}
        done = [name for name in names if name not in left and name not in unmoved]
        parts = [f"Undone, and as before again:\n{listed(done)}"] if done else []
        if unmoved:
            lines = [f"{new}, which was {old}" for old, new in unmoved.items()]
            parts.append(f"These have gone, or their old name is taken, so I did not move them back:\n{listed(lines)}")
        if left := [name for name in left if name in names or name not in unmoved.values()]:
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


async def last_change(
    approvals: Approvals, tools: Mapping[str, Tool], thread_id: str, request: str = ""
) -> Entry | None:
    """A command that wrote counts by the files that it changed. Its `undo` is that of its whole request."""
    every = await (approvals.done_in_services() if request else approvals.done(thread_id))
    done = [each for each in still_done(every) if each.id.startswith(request)]
    if not (last := next((each for each in done if each.tool in tools and _may_change(each, tools[each.tool])), None)):
        return None
    together = (each for each in reversed(done) if request_of(each) == request_of(last))
    return replace(last, undo=[record for each in together for record in each.undo])


def still_done(done: Sequence[Entry]) -> list[Entry]:
    """Without what was undone in a service, and the undoing."""
    undone = {record["request"] for each in done for record in each.undo if record["kind"] == UNDONE}
    undoing = (undo.name, undo_request.name)
    return [each for each in done if not (each.undo and (each.tool in undoing or request_of(each) in undone))]


def request_of(action: Entry) -> str:
    return action.id.partition(":")[0]


def _may_change(entry: Entry, used: Tool) -> bool:
    return used.risk is not Risk.READ or bool(entry.arguments.get("writes"))
