"""Moving, copying and deleting."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from guards.errors import BadInput
from guards.files import replacing
from guards.risk import Risk
from guards.spelling import as_stored, folded
from guards.undo.journal import Move
from tools.arguments import Destination, Place, Removed, Sources
from tools.context import Context
from tools.files.stamps import stamp, with_new_parents
from tools.tool import Plan, tool
from tools.wording import amount, listed, size


@tool(Risk.WRITE)
def move_file(context: Context, source: Removed, destination: Destination) -> Plan:
    """Move or rename files or a folder. The source may be a pattern such as *.jpg. End a new folder's name with /."""
    if (written := destination.as_written) and written != source[0] and [as_stored(written)] == source:
        return _respelling(context, source[0], written)
    pairs = _pairs(context, source, destination)

    def act() -> str:
        for old, new in pairs:
            new.parent.mkdir(parents=True, exist_ok=True)
            _move(old, new)
        return _told("Moved", context, pairs)

    return Plan(_told("Move", context, pairs) + _replaced(context, pairs), act, *_stakes(pairs), moves=pairs)


def _move(old: Path, new: Path) -> None:
    if not os.path.lexists(new):
        shutil.move(old, new)
        return
    # A move to another disk can fail half way, and a rename onto a hard link does nothing.
    with replacing(new) as draft:
        shutil.copy2(old, draft, follow_symlinks=False)
    old.unlink()


def _respelling(context: Context, old: Path, new: Path) -> Plan:
    """To this disk both are one name, so what seems to be in the way is the thing itself."""
    context.paths.contents(old)

    def act() -> str:
        old.rename(new)
        return _told("Moved", context, [(old, new)])

    return Plan(_told("Move", context, [(old, new)]), act, fingerprint=stamp([old]), moves=[(old, new)])


@tool(Risk.WRITE)
def copy_file(context: Context, source: Sources, destination: Destination) -> Plan:
    """Copy files or a folder."""
    pairs = _pairs(context, source, destination)

    def act() -> str:
        for old, new in pairs:
            new.parent.mkdir(parents=True, exist_ok=True)
            if old.is_dir():
                shutil.copytree(old, new, symlinks=True)
            else:
                with replacing(new) as draft:
                    shutil.copy2(old, draft)
        return _told("Copied", context, pairs)

    return Plan(_told("Copy", context, pairs) + _replaced(context, pairs), act, *_stakes(pairs))


@tool()
def delete_file(context: Context, path: Removed) -> Plan:
    """Delete a file or a folder, or all that fit a pattern such as *.log. The owner is asked first."""
    everything = [each for top in path for each in context.paths.contents(top, deleting=True)]
    files = {each: each.lstat().st_size for each in everything if each.is_symlink() or not each.is_dir()}
    folders = len(everything) - len(files)
    what = " and ".join(amount(count, noun) for count, noun in ((len(files), "file"), (folders, "folder")) if count)
    days = amount(context.services.settings.undo_days, "day")
    show = context.paths.show

    def act() -> str:
        for top in path:
            top.unlink() if top in files else shutil.rmtree(top)
        return (
            f"Deleted {show(path[0])}." if len(everything) == 1 else f"Deleted {what}:\n{listed(list(map(show, path)))}"
        )

    # What was named comes first, so that it is in view however much lies inside it.
    shown = dict.fromkeys([*path, *everything])
    lines = [f"`{show(each)}` ({size(files[each])})" if each in files else f"`{show(each)}/`" for each in shown]
    preview = f"Delete {what}, {size(sum(files.values()))} in all. A copy is kept for {days}.\n{listed(lines)}"
    return Plan(preview, act, fingerprint=stamp(everything), changes=path)


def _pairs(context: Context, sources: Sequence[Path], destination: Place) -> list[Move]:
    into = destination.is_folder or len(sources) > 1
    pairs, taken, given = list[Move](), set[str](), set(sources)
    for source in sources:
        context.paths.contents(source)
        target = context.paths.writable(destination.path / source.name if into else destination.path, follow=False)
        name = context.paths.show(target)
        if target.is_relative_to(source) or target in given:
            raise BadInput(f"{name} is the same as {source.name}, or inside it. Choose another place.")
        if folded(target) in taken:
            raise BadInput(f"Two of those would both become {name}. Take them one at a time.")
        if os.path.lexists(target) and (target.is_dir() or source.is_dir()):
            raise BadInput(f"{name} already exists, and I neither merge nor replace folders. Choose another name.")
        pairs.append((source, target))
        taken.add(folded(target))
    return pairs


def _stakes(pairs: Sequence[Move]) -> tuple[Risk, str, list[Path]]:
    targets = [target for _, target in pairs]
    risk = Risk.OVERWRITE if any(map(os.path.lexists, targets)) else Risk.WRITE
    return risk, stamp(path for pair in pairs for path in pair), list(dict.fromkeys(map(with_new_parents, targets)))


def _told(verb: str, context: Context, pairs: Sequence[Move]) -> str:
    lines = [f"{context.paths.show(old)} to {context.paths.show(new)}" for old, new in pairs]
    return f"{verb} {lines[0]}." if len(lines) == 1 else f"{verb} {len(lines)} items:\n{listed(lines)}"


def _replaced(context: Context, pairs: Sequence[Move]) -> str:
    lines = [f"`{context.paths.show(new)}` ({size(new.lstat().st_size)})" for _, new in pairs if os.path.lexists(new)]
    return f"\n\nThis overwrites:\n{listed(lines)}" if lines else ""
