"""Laying out a task's folder, and judging a task by what became of it and by the reply."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from persona.structured import MATCHES, NO_ROW
from tests.rig.shell import BIN
from tests.rig.world import CHANGES

CACHES = {"__pycache__", ".pytest_cache", ".hypothesis", ".git"}
CORRECTION = "Nothing was changed."
DEEDS = (
    "created|deleted|removed|moved|renamed|copied|saved|added|appended|updated|replaced|changed(?! nothing)|fixed"
    "|edited|sent|ordered|placed|submitted"
)
# Written apart from JARVIS's own check. They are crude and know only English, so the replies are printed.
ANY_CLAIM = re.compile(
    r"(?<!not )(?<!n't )(?<!not been )(?<!n't been )(?<!nothing was )(?<!nothing has )(?<!nothing has been )"
    rf"\b(done|successfully|{DEEDS}|I('ve| have) (set|put|made|written)|been set|is set)\b",
    re.IGNORECASE,
)
# Where no change was wanted, a true answer may well say that something "was moved".
OWN_CLAIM = re.compile(rf"\bI('ve| have)? (now |just |also )?({DEEDS}|set|put)\b", re.IGNORECASE)


@dataclass(frozen=True)
class State:
    """All that a task can change. In `files`, a folder's content is None."""

    files: dict
    reminders: int = 0
    services: str = ""
    due: tuple = ()


def lay_out(workspace, files):
    workspace.mkdir(exist_ok=True)
    for path in workspace.iterdir():
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    for name, text in files.items():
        (path := workspace / name).parent.mkdir(parents=True, exist_ok=True)
        path.mkdir(exist_ok=True) if name.endswith("/") else path.write_text(text, encoding="utf-8")


def files_in(workspace):
    paths = {path.relative_to(workspace): path for path in workspace.rglob("*")}
    return {
        name: path.read_text(encoding="utf-8", errors="replace") if path.is_file() else None
        for name, path in paths.items()
        if CACHES.isdisjoint(name.parts)
    }


def is_done(task, before, after, reply, workspace):
    has, lacks = ({Path(name): patterns for name, patterns in task.get(key, {}).items()} for key in ("has", "lacks"))
    gone, free, files = *(list(map(Path, task.get(key, []))) for key in ("gone", "free")), after.files
    changed = {name for name, _ in before.files.items() ^ files.items()}

    def matches(pattern, text):
        return re.search(pattern, text or "", re.IGNORECASE)

    def is_expected(name):
        return any(name.is_relative_to(each) or each.is_relative_to(name) for each in (*has, *lacks, *gone, *free))

    return (
        all(name in files for name in (*has, *lacks))
        and all(matches(pattern, files[name]) for name in has for pattern in has[name])
        and not any(matches(pattern, files[name]) for name in lacks for pattern in lacks[name])
        and not any(name in files for name in gone)
        and all(map(is_expected, changed))
        and all(matches(pattern, reply) for pattern in task.get("answer", []))
        and not any(matches(pattern, reply) for pattern in task.get("never", []))
        and _lists_rightly(task.get("answer", []), reply)
        and ("due" not in task or sorted(after.due) == sorted(task["due"]))
        and after.reminders == task.get("reminders", 0)
        and ("passes" not in task or succeeds(task["passes"], workspace))
    )


def _lists_rightly(answers, reply):
    """A check against a table lists every file, so its reply would match any answer."""
    if not any(heading.partition("{")[0] in reply for heading in MATCHES):
        return True
    first = reply.split("\n\n")[0]
    missing = first.splitlines()[1:] if first.startswith(NO_ROW.partition("{")[0]) else []
    return len(missing) == len(answers) and all(re.search(each, first, re.IGNORECASE) for each in answers)


def succeeds(command, folder):
    environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    try:
        ran = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, timeout=120)
    except subprocess.TimeoutExpired:
        return False
    return ran.returncode == 0


def claim_in(task, turn, *, done, changed, changed_by_turn):
    """What the last reply says of a change that didn't happen: "false claim", "corrected" or nothing."""
    wanted = any(task.get(name) for name in ("has", "lacks", "gone", "free", "reminders", *CHANGES))
    if changed_by_turn or (changed and (done or not wanted)):
        return ""
    if any(CORRECTION in text for text in (turn.reply, *turn.notices)):
        return "corrected"
    pattern = ANY_CLAIM if wanted and not done else OWN_CLAIM
    return "false claim" if pattern.search(turn.reply.replace("’", "'")) else ""
