"""Putting files back."""

import os
import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from guards.spelling import as_stored
from guards.undo.copies import Copies, Item, Items
from guards.undo.journal import Change, Journal


def revert(journal: Journal, change: Change, rest: Change | None = None) -> list[Path]:
    """Undo one change, and give the paths that were left alone because they have changed again since.

    Their old content is put beside them, so neither version is lost. `rest` takes its place in the journal.
    """
    copies, left = journal.copies, []
    journal.set_aside(change)
    for source, target in (map(Path, move) for move in change.moves):
        is_free = not os.path.lexists(source) or as_stored(source) == target
        if os.path.lexists(target) and is_free and _is_direct(source) and _is_direct(target):
            source.parent.mkdir(parents=True, exist_ok=True)
            target.rename(source) if os.path.lexists(source) else shutil.move(target, source)
        else:
            left.append(target)
    for name in sorted(change.after, reverse=True):  # Children first.
        made, old, path = change.after[name], change.before.get(name), Path(name)
        if (old is None or old.kind != made.kind) and not _remove(copies, path, made):
            left.append(path)
    for name in sorted(change.before):
        if _bring_back(copies, Path(name), change.before[name], change.after.get(name)) != Path(name):
            left.append(Path(name))
    journal.save(rest) if rest else journal.discard(change)
    return list(dict.fromkeys(left))


def split(change: Change, is_meant: Callable[[Path], bool]) -> tuple[Change | None, Change | None]:
    """The part that touches the files meant, and the rest. A folder that it made is in both, and goes when empty."""
    moves = [move for move in change.moves if any(is_meant(Path(name)) for name in move)]
    files = {name for name, item in (change.before | change.after).items() if item.kind != "folder"}
    meant = {name for name in files if is_meant(Path(name))} | {target for _, target in moves}
    above = {str(parent) for name in meant for parent in Path(name).parents}

    def part(moves: list[list[str]], has: Callable[[str], bool]) -> Change:
        before, after = (
            {name: item for name, item in side.items() if has(name)} for side in (change.before, change.after)
        )
        return replace(change, moves=moves, before=before, after=after)

    if not meant:
        return None, change
    others = [move for move in change.moves if move[1] not in meant]
    if not (others or files - meant):
        return change, None
    return part(moves, lambda name: name in meant or name in above), part(others, lambda name: name not in meant)


def put_back_removed(journal: Journal, change: Change, now: Items, earlier: Sequence[Change]) -> list[Path]:
    """Restore what a command removed, except what it only renamed and what this same task had made.

    Gives the paths whose deletion would finish the command's work: a whole folder, where one went.
    """
    arrivals = Counter(item.content for name, item in now.items() if not item.matches(change.before.get(name)))
    owners = {item.content for each in earlier for item in each.before.values()}
    made = ((name, item) for each in earlier for name, item in each.after.items() if name not in each.before)
    own = {name for name, item in made if item.content not in owners}
    folders = sorted(Path(name) for name, item in change.before.items() if item.kind == "folder")
    gone = {folder for folder in folders if not os.path.lexists(folder)}
    restored: dict[Path, None] = {}
    for name, item in sorted(change.before.items()):
        if item.kind == "folder" or name in own or (name in now and now[name].kind == item.kind):
            continue
        if arrivals[item.content]:
            arrivals[item.content] -= 1
        elif path := _bring_back(journal.copies, Path(name), item, None):
            restored[next((each for each in reversed(path.parents) if each in gone), path)] = None
    for folder in folders:
        if folder in gone and not restored.keys().isdisjoint((folder, *folder.parents)):
            _bring_back(journal.copies, folder, change.before[str(folder)], None)
    return list(restored)


def free_name(path: Path, note: str) -> Path:
    names = (path.with_name(f"{path.stem} ({note}{f' {n}' * (n > 1)}){path.suffix}") for n in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _remove(copies: Copies, path: Path, made: Item) -> bool:
    if not os.path.lexists(path):
        return True
    if not _is_direct(path) or not made.matches(copies.look(path)):
        return False
    with suppress(OSError):  # A folder that now holds the owner's files stays.
        path.rmdir() if made.kind == "folder" else path.unlink()
    return True


def _bring_back(copies: Copies, path: Path, old: Item, made: Item | None) -> Path | None:
    """Where it now is, which is beside its path if something else is there."""
    if _is_direct(path):
        current = copies.look(path)
        if current is None or (made and made.matches(current) and made.kind == old.kind):
            copies.restore(path, old)
            return path
        if old.matches(current) or old.kind == current.kind == "folder":
            return path
    if old.kind == "folder":
        return None
    folder = next(each for each in path.parents if each.is_dir() and each.resolve() == each)
    copies.restore(beside := free_name(folder / path.name, "restored"), old)
    return beside


def _is_direct(path: Path) -> bool:
    """Whether the folders on the way are still folders, and not links that lead elsewhere."""
    return not any(each.is_symlink() or each.is_file() for each in path.parents)
