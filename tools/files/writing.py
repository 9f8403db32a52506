"""Changing what files hold."""

import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from guards.errors import BadInput, JarvisError, NotFound
from guards.risk import Risk
from guards.undo.diffs import diff, fenced
from tools.arguments import FileToChange, NewPath
from tools.context import Context
from tools.files.documents import DOCUMENTS, Text, read_plain
from tools.files.stamps import stamp, with_new_parents
from tools.tool import Plan, tool


@tool(Risk.WRITE)
def write_file(context: Context, path: NewPath, content: str) -> Plan:
    """Create a text file, or replace all of one."""
    if path.suffix.lower() in DOCUMENTS or (path.exists() and not path.is_file()):
        raise BadInput(f"I write only plain text files, and {path.name} is not one. Use a name such as notes.md.")
    old = None
    with suppress(JarvisError, FileNotFoundError):
        old = read_plain(path)
    if not path.exists():
        return _saving(context, path, Text(""), content, ("Create", "Created"))
    if old and content.startswith(old.text):
        return _saving(context, path, old, content, ("Add to", "Added to"))
    return _saving(context, path, Text(old.text if old else ""), content, ("Overwrite", "Overwrote"), Risk.OVERWRITE)


@tool(Risk.WRITE)
def append_file(context: Context, path: FileToChange, content: str, under: str = "") -> Plan:
    """Add lines to the end of a file, or of the section that is `under` a heading."""
    old = read_plain(path)
    at = _end_of_section(old.text, under, path) if under.strip() else len(old.text)
    before, after = old.text[:at], old.text[at:]
    gap = "\n" if before and not before.endswith("\n") else ""
    return _saving(context, path, old, before + gap + content.strip("\n") + "\n" + after, ("Add to", "Added to"))


def _end_of_section(text: str, heading: str, path: Path) -> int:
    """A Markdown section lasts until the next heading, and any other until an empty line."""
    found = re.search(rf"(?im)^(#*)[ \t]*{re.escape(heading.strip('# :'))}[ \t:]*$", text)
    if not found:
        raise NotFound(f"{path.name} has no heading {heading[:80]!r}. Give one that it has, or leave `under` out.")
    following = re.compile(r"\n#+ |\Z" if found[1] else r"\n[ \t]*\n|\Z").search(text, found.end())
    assert following
    last_line = text.find("\n", len(text[: following.start()].rstrip()))
    return last_line + 1 if last_line >= 0 else len(text)


@tool(Risk.WRITE)
def edit_file(context: Context, path: FileToChange, old: str, new: str, everywhere: bool = False) -> Plan:
    """Replace the exact text `old` with `new` in a file. An empty `new` removes it."""
    text = read_plain(path)
    if not old or old not in text.text:
        raise NotFound(f"{path.name} does not contain {old[:80]!r}. Read it, and give the text exactly.")
    if old == new:
        raise BadInput("The old and the new text are the same, so nothing was changed.")
    # A line that is removed leaves no gap.
    as_line = rf"(?m)^{re.escape(old)}$" + r"\n?" * (not new and not old.endswith("\n"))
    found, lines = text.text.count(old), len(re.findall(as_line, text.text))
    if found > 1 and lines != 1 and not everywhere:
        advice = "Unless all are meant (`everywhere`), give the whole line as `old`, and all of its new form as `new`."
        raise BadInput(f"That text is in {path.name} {found} times. {advice}")
    is_by_line = lines == found or (lines and not everywhere)
    edited = re.sub(as_line, lambda _: new, text.text) if is_by_line else text.text.replace(old, new)
    # Replacing all of a file of several lines is an overwrite by another name.
    whole = old.strip() == text.text.strip() and "\n" in old.strip()
    return _saving(context, path, text, edited, ("Edit", "Edited"), Risk.OVERWRITE if whole else Risk.WRITE)


@tool(Risk.WRITE)
def make_folder(context: Context, path: NewPath) -> Plan:
    """Create a folder."""
    name = context.paths.show(path)
    if os.path.lexists(path):
        raise BadInput(f"{name} already exists.")

    def act() -> str:
        path.mkdir(parents=True)
        return f"Created the folder {name}."

    return Plan(f"Create the folder {name}", act, changes=[with_new_parents(path)])


def _saving(
    context: Context, path: Path, old: Text, text: str, verbs: tuple[str, str], risk: Risk = Risk.WRITE
) -> Plan:
    name, data = context.paths.show(path), old.encoded(text)

    def act() -> str:
        _replace(path, data)
        return f"{verbs[1]} {name}."

    preview = f"{verbs[0]} {name}\n{fenced(diff(name, old.text, text))}".strip()
    return Plan(preview, act, risk, stamp([path]), changes=[with_new_parents(path)])


def _replace(path: Path, data: bytes) -> None:
    """In one step, and never through a link, hard or soft."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".jarvis-") as beside:
        draft = Path(beside) / "draft"
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
