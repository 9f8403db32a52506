"""What a command gets to see of the disk."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from guards.errors import Refused
from guards.paths import DEPENDENCIES, PathGuard
from guards.policy import Policy
from guards.sandbox.words import PRIVILEGED

SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin")
MOST_SURVEYED = 300_000


@dataclass(frozen=True)
class View:
    readable: list[Path]
    writable: list[Path]
    frozen: list[Path]
    """Inside a writable folder, but not to be changed."""
    hidden: list[Path]
    path: str
    network: bool


def view_for(guard: PathGuard, policy: Policy, folder: Path, writable: Sequence[Path], *, network: bool) -> View:
    roots = [root for root in (*guard.writable_roots, *guard.read_only_roots) if root.exists()]
    toolchains = [Path(each).expanduser() for each in (*policy.toolchains, sys.base_prefix, sys.prefix)]
    readable = [each for each in (*roots, *toolchains) if each.exists() and not guard.blocked.hold(each)]
    outermost = {root for root in roots if root in readable and not any(each in roots for each in root.parents)}
    special = [path for root in outermost for path in off_limits(guard, root)]
    hidden = [path for path in special if guard.blocked.hold(path) or path.is_socket() or path.is_fifo()]
    # JARVIS's data stays hidden even where it lies in a toolchain's folder or the system's.
    visible = [*readable, Path("/usr")]
    hidden += [path for path in guard.blocked.paths if path.exists() and any(map(path.is_relative_to, visible))]
    search = _search_path(folder, guard, readable)
    names = (*PRIVILEGED, *(entry for entry in policy.blocked_commands if " " not in entry))
    programs = (Path(found).resolve() for name in names if (found := shutil.which(name, path=search)))
    hidden += [program for program in programs if program.name in names]  # Not a link to some many-purpose program.
    unchanging = [*special, *guard.read_only_roots, *guard.protected.paths]
    frozen = [path for path in unchanging if any(each in writable for each in path.parents) and path.exists()]
    hidden = [path for path in dict.fromkeys(hidden) if not any(each in hidden for each in path.parents)]
    return View(readable, list(writable), frozen, hidden, search, network)


def off_limits(guard: PathGuard, top: Path) -> Iterator[Path]:
    """The blocked and protected things under a folder, and its sockets and pipes, which lead to other programs."""
    pending, seen = [str(top)], 0
    while pending:
        try:
            with os.scandir(pending.pop()) as listing:
                entries = list(listing)
        except (PermissionError, NotADirectoryError, FileNotFoundError):
            continue
        if (seen := seen + len(entries)) > MOST_SURVEYED:
            raise Refused(f"{top} has too many files to check for secrets. Allow smaller folders in policy.yaml.")
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            ordinary = is_folder or entry.is_file(follow_symlinks=False) or entry.is_symlink()
            newly_protected = guard.protected.hold(entry.path) and not guard.protected.hold(
                entry.path.rpartition("/")[0]
            )
            if (blocked := guard.blocked.hold(entry.path)) or newly_protected or not ordinary:
                yield Path(entry.path)
            if is_folder and not blocked and entry.name not in DEPENDENCIES and entry.name != ".git":
                pending.append(entry.path)


def _search_path(folder: Path, guard: PathGuard, readable: Sequence[Path]) -> str:
    project = guard.project_of(folder)
    own = [str(project / each) for each in (".venv/bin", "venv/bin", "node_modules/.bin") if (project / each).is_dir()]
    owners = [each for each in os.get_exec_path() if any(map(Path(each).is_relative_to, readable))]
    return os.pathsep.join(dict.fromkeys([*own, *owners, *SYSTEM_PATH, str(Path(sys.executable).parent)]))
