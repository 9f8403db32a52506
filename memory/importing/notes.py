"""Markdown notes, as turns of the speaker "note"."""

import os
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from guards.errors import BadInput, TooLarge
from memory.importing.passages import passages_of
from memory.importing.times import read_time
from memory.importing.turns import MAX_NAME_CHARACTERS, Collector, short_hash

NOTE_SUFFIXES = (".md", ".markdown")
MAX_NOTE_BYTES = 10_000_000
MAX_FOLDER_DEPTH = 50
FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?:[\w\"'#].*\n)(?:.*\n){0,200}?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
DATE_LINE = re.compile(r"^(?:date|created(?:[_ ]at)?|time)[ \t]*:.{0,200}$", re.IGNORECASE | re.MULTILINE)
DATE_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_./ ]?)(\d\d)\2(\d\d)(?:\d{4}|\d{6})?(?!\d)")


def add_notes(found: Collector, folder: Path) -> None:
    for parent, folders, files in os.walk(folder, onerror=_raise):
        within = Path(parent).relative_to(folder)
        if len(within.parts) > MAX_FOLDER_DEPTH:
            raise TooLarge(f"{folder} has folders more than {MAX_FOLDER_DEPTH} deep. Import the inner ones singly.")
        folders[:] = [name for name in sorted(folders) if _is_wanted(found, folder, within / name)]
        for name in sorted(files):
            if _is_wanted(found, folder, within / name):
                add_note(found, folder / within / name, (within / name).as_posix())


def add_note(found: Collector, path: Path, name: str) -> None:
    if path.stat().st_size > MAX_NOTE_BYTES:
        raise TooLarge(f"{path} is larger than {MAX_NOTE_BYTES:,} bytes. Split it, or move it out of the folder.")
    text = found.read(path)
    front = FRONT_MATTER.match(text)
    if front and ":" not in front[1].partition("\n")[0] and not front[1].startswith("#"):
        front = None  # It is text between two rules.
    time = (front and _time_in_front_matter(front, path)) or _time_in_name(name) or _time_of_change(path)
    thread = _thread(name)
    passages = list(passages_of(text[front.end() :] if front else text))
    if not passages:
        found.skipped.append(f"{name}: no text")
    for passage in passages:
        found.add(str(path), id=found.id_from(thread, passage), thread=thread, time=time, speaker="note", text=passage)


def _raise(error: OSError) -> None:
    raise error


def _is_wanted(found: Collector, folder: Path, name: Path) -> bool:
    path = folder / name
    if name.name.startswith("."):
        reason = "hidden"
    elif path.is_symlink():
        reason = "a link"  # If it leads somewhere inside the folder, that is read under its own name.
    elif path.is_dir() or (path.is_file() and path.suffix.lower() in NOTE_SUFFIXES):
        return True
    else:
        reason = "not a Markdown note"
    found.skipped.append(f"{name}: {reason}")
    return False


def _thread(name: str) -> str:
    thread = unicodedata.normalize("NFC", name)  # As a Mac and Linux then agree.
    return thread if len(thread) <= MAX_NAME_CHARACTERS else f"{short_hash(thread)}…{thread[-180:]}"


def _time_in_front_matter(front: re.Match[str], path: Path) -> datetime | None:
    """Only the date's line is parsed, so a slip in a title or a tag does not stop the import."""
    lines = sorted(DATE_LINE.finditer(front.string, *front.span(1)), key=lambda line: line[0].lower().startswith("t"))
    for line in lines:
        number = front.string.count("\n", 0, line.start()) + 1
        place = f"{path}, line {number}"
        written = line[0].partition(":")[2].strip()
        if not re.search(r"\d", written) or re.match(r"[\"']?(?:\{\{|<%)", written):
            continue  # Left empty, or a template's blank.
        try:
            value = YAML(typ="base").load(written.replace("[[", "").replace("]]", ""))
        except YAMLError:
            raise BadInput(f"{place}: the date is not valid YAML. Write it like 2024-02-01.") from None
        if value and not line[0].lower().startswith("time"):
            return read_time(value, place)
        with suppress(BadInput):  # "time: 20 minutes", in a recipe.
            return read_time(value, place)
    return None


def _time_in_name(name: str) -> datetime | None:
    for year, _, month, day in reversed(DATE_IN_NAME.findall(name)):
        with suppress(ValueError):
            return datetime(int(year), int(month), int(day)).astimezone()
    return None


def _time_of_change(path: Path) -> datetime:
    return datetime.fromtimestamp(int(path.stat().st_mtime), UTC).astimezone()
