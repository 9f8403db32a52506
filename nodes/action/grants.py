"""Leave to go on changing files until a request ends, so that a job takes one approval and not one a step."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from guards.approvals import Approvals
from guards.paths import PROJECT_MARKS, PathGuard
from tools.tool import Plan

FILES_ONLY = ":files"
MOST_NAMED = 20


@dataclass(frozen=True)
class Grant:
    places: Sequence[Path] = ()
    has_commands: bool = False

    def offer(self, paths: PathGuard) -> str:
        known = {paths.here: "this folder", paths.workspace: "the workspace"}
        names = [known.get(each) or f"`{paths.show(each)}`" for each in self.places]
        what = "edit files and run writing commands in" if self.has_commands else "make more changes to"
        return (
            f"\n\nThis also lets me {what} {', '.join(names)} until this request ends. "
            "You get one diff and one undo; deleting still asks."
        ) * bool(self.places)


@dataclass(frozen=True)
class Grants:
    approvals: Approvals

    async def give(self, thread_id: str, step: str, grant: Grant) -> None:
        for place in grant.places:
            await self.approvals.grant(thread_id, step if grant.has_commands else step + FILES_ONLY, place)

    async def for_files_only(self, thread_id: str, step: str) -> tuple[Path, ...]:
        return await self.approvals.granted(thread_id, step + FILES_ONLY)


def for_projects(paths: PathGuard, touched: Sequence[Path]) -> Grant:
    return Grant(sorted(set(map(paths.project_of, touched))), has_commands=True)


def for_files(paths: PathGuard, plan: Plan, touched: Sequence[Path]) -> Grant:
    """To change one file at the top of an allowed folder grants that file. To move one may be to tidy them all."""
    moved = {source for source, _ in plan.moves}

    def place(path: Path) -> Path:
        project = paths.project_of(path)
        is_bare = project in paths.writable_roots and not any((project / mark).exists() for mark in PROJECT_MARKS)
        return path if is_bare and path not in moved else project

    return of_places(list(map(place, touched)))


def of_places(places: Sequence[Path]) -> Grant:
    """Without those inside another. More than can be named would be more than was shown."""
    every = set(places)
    outermost = sorted(each for each in every if every.isdisjoint(each.parents))
    return Grant(outermost if len(outermost) <= MOST_NAMED else ())
