"""Reading a benchmark's tasks or rows, and choosing among them.

A task has a `request`, and may have a `kind`, `earlier` messages that are sent first in the same conversation, and
starting `files` beside those of the top-level `[files]`. Afterwards each file in `has` must match its patterns and each
in `lacks` must not, `gone` must be gone, the reply must match `answer`, `passes` must succeed, there must be so
many `reminders`, and no other file may differ. `previews` is how many the first release showed.
A task may also have a `setup` script, a `cwd`, `free` paths in which anything may change, patterns that the reply must
`never` match, and the times of day at which the reminders are `due`.
The sets named `services_*` also have the web, a shop, mail and an MCP server, as `rig/world.py` describes.
"""

import json
import re
import sys
import tomllib
from pathlib import Path

FOLDER = Path(__file__).with_name("tasks")


def read_tasks(path, only=None):
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        sys.exit(f"The tasks in {path} can't be read: {error}. Give a TOML file with --tasks.")
    if not document.get("task") or not all("request" in task for task in document["task"]):
        sys.exit(f"{path} should hold [[task]] tables, each with a request.")
    shared = document.get("files", {})
    return chosen([task | {"files": shared | task.get("files", {})} for task in document["task"]], only)


def read_rows(options, name=None):
    name = name or f"{options.name}.jsonl"
    if not options.data:
        sys.exit(f"{options.name} needs --data FOLDER, where the folder holds {name}.")
    try:
        lines = (options.data / name).read_text(encoding="utf-8").split("\n")
        rows = [json.loads(line) for line in lines if line.strip()]
    except (OSError, ValueError) as error:
        sys.exit(f"{options.data / name} can't be read: {error}. Give --data the folder that holds {name}.")
    if not rows:
        sys.exit(f"{options.data / name} is empty. It should have one JSON object a line.")
    return chosen([row | {"kind": row.get("group", "")} for row in rows], options.only)


def chosen(tasks, only):
    """Numbered from 1, by their place in the whole set."""
    tasks = [{"kind": "", **task, "number": number} for number, task in enumerate(tasks, 1)]
    if not only:
        return tasks
    numbers = set()
    for part in map(str.strip, only.split(",")):
        if span := re.fullmatch(r"(\d+)(?:-(\d+))?", part):
            found = {task["number"] for task in tasks if int(span[1]) <= task["number"] <= int(span[2] or span[1])}
        else:
            found = {task["number"] for task in tasks if task["kind"] == part}
        if not found:
            kinds = ", ".join(sorted({task["kind"] for task in tasks})) or "none"
            sys.exit(f"--only {part!r} matches nothing. There are tasks 1-{len(tasks)}, and these kinds: {kinds}.")
        numbers |= found
    return [task for task in tasks if task["number"] in numbers]
