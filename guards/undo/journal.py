"""What each action did to the files, written down before it starts. A task's changes are undone together."""

import json
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

from guards.errors import StoreError
from guards.files import write_private
from guards.paths import walk
from guards.spelling import is_stored
from guards.undo.copies import Copies, Item, Items

FORMAT = 1
Move = tuple[Path, Path]
Lister = Callable[[Path], Iterable[Path]]


@dataclass
class Change:
    number: int
    task: str
    thread_id: str
    time: str
    roots: list[str]
    before: Items
    """Until it is finished, all that is under the roots. Then, as `after`, only what differs."""
    after: Items = field(default_factory=dict)
    moves: list[list[str]] = field(default_factory=list)
    """Each from and to. What is merely moved is not copied."""
    guards_removals: bool = False
    """Whether what goes missing is to be put back, as after a command."""
    finished: bool = False


class Journal:
    def __init__(self, folder: Path, now: Callable[[], datetime]) -> None:
        self._folder = folder
        self._now = now
        self.copies = Copies(folder / "copies")
        self.displaced = folder / "displaced"

    def begin(
        self, task: str, thread_id: str, roots: Sequence[Path], moves: Sequence[Move] = (), lister: Lister = walk
    ) -> Change:
        """Take the snapshot. If this raises, the action must not run."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        number = max((int(path.stem) for path in self._folder.glob("*.json")), default=0) + 1
        before = self.copies.keep(path for root in roots for path in lister(root))
        if unreadable := [name for name, item in before.items() if item.kind == "file" and not item.content]:
            raise StoreError(f"{unreadable[0]} can't be read, so no copy could be kept. Correct its permissions.")
        change = Change(number, task, thread_id, self._now().isoformat(), list(map(str, roots)), before)
        change.moves = [[str(source), str(target)] for source, target in moves]
        change.guards_removals = lister is not walk
        self.save(change)
        return change

    def survey(self, change: Change, lister: Lister = walk) -> Items:
        arrived = {Path(target) for _, target in change.moves}
        paths = (path for root in change.roots for path in lister(Path(root)))
        return self.copies.keep(path for path in paths if arrived.isdisjoint((path, *path.parents)))

    def finish(self, change: Change, lister: Lister = walk, *, only_known: bool = False) -> None:
        """Long after a crash, new files may be the owner's: `only_known` leaves them out of the change."""
        change.moves = [move for move in change.moves if not is_stored(Path(move[0]))]  # The others failed.
        was = change.before
        now = self.copies.keep(map(Path, was)) if only_known else self.survey(change, lister)
        change.before = {path: item for path, item in was.items() if not item.matches(now.get(path))}
        change.after = {path: item for path, item in now.items() if not item.matches(was.get(path))}
        change.finished = True
        if change.before or change.after or change.moves:
            self.save(change)
        else:
            self.discard(change)

    def changes(self, task: str | None = None) -> list[Change]:
        """Oldest first."""
        found = (_load(path) for path in sorted(self._folder.glob("*.json")))
        return [change for change in found if task in (None, change.task)]

    def set_aside(self, change: Change) -> None:
        """Keep what an undo is about to remove or replace, under its own name."""
        day, time = f"{self._now():%Y-%m-%d %H%M%S}".split()
        folders = (self.displaced / day / f"{time}-{number}" for number in count(1))
        folder = next(each for each in folders if not each.exists())
        for name, item in change.after.items():
            if item.kind == "file" and item.content:
                self.copies.restore(folder / name.lstrip("/"), item)

    def discard(self, change: Change) -> None:
        self._path(change).unlink(missing_ok=True)

    def expire(self, keep: timedelta) -> None:
        """Also drops the copies that only a snapshot needed. Call it while no action is running."""
        for day in self.displaced.glob("*"):
            if day.name < f"{self._now() - keep:%Y-%m-%d}":
                shutil.rmtree(day)
        wanted: set[str] = set()
        for change in self.changes():
            if self._now() - datetime.fromisoformat(change.time) > keep:
                self.discard(change)
            else:
                wanted |= {item.content for item in (*change.before.values(), *change.after.values())}
        self.copies.drop_all_but(wanted)

    def save(self, change: Change) -> None:
        write_private(self._path(change), json.dumps({"format": FORMAT, **asdict(change)}))

    def _path(self, change: Change) -> Path:
        return self._folder / f"{change.number:09}.json"


def _load(path: Path) -> Change:
    try:
        stored = json.loads(path.read_text())
        if stored.pop("format") != FORMAT:
            raise StoreError(f"{path} was written by a newer JARVIS, and was left untouched. Update JARVIS.")
        items = {side: {name: Item(*item) for name, item in stored[side].items()} for side in ("before", "after")}
        return Change(**stored | items)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise StoreError(f"{path} is damaged. Move it aside; the copies beside it are unharmed.") from None
