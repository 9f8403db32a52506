"""Simple tools for a peer, confined to the current folder. `/` is that folder, as in deepagents' virtual mode."""

import functools
import shutil
from pathlib import Path

ROOT = Path.cwd().resolve()


def inside(path):
    place = (ROOT / path.lstrip("/")).resolve()
    if not place.is_relative_to(ROOT):
        raise PermissionError(f"{path} is outside the folder")
    return place


def destination_of(source, destination):
    place = inside(destination)
    if place.is_dir() or destination.endswith("/"):
        place /= inside(source).name
    if not inside(source).exists():
        raise FileNotFoundError(f"{source} does not exist")
    place.parent.mkdir(parents=True, exist_ok=True)
    return place


def telling_errors(tool):
    @functools.wraps(tool)
    def told(*arguments, **named):
        try:
            return tool(*arguments, **named)
        except (OSError, ValueError) as error:
            return f"Error: {error}".replace(str(ROOT), "")

    return told


def list_files() -> str:
    """List all files and folders, with sizes."""
    paths = {path.relative_to(ROOT): path for path in sorted(ROOT.rglob("*"))}
    return "\n".join(f"{n}/" if p.is_dir() else f"{n} ({p.stat().st_size} bytes)" for n, p in paths.items())


def read_file(path: str) -> str:
    """Read a file.

    Args:
        path: The file.
    """
    return inside(path).read_text()


def search_files(text: str) -> str:
    """Find the lines that hold a text, in all files.

    Args:
        text: What to look for.
    """
    files = [path for path in sorted(ROOT.rglob("*")) if path.is_file()]
    lines = [(path.relative_to(ROOT), line) for path in files for line in path.read_text(errors="replace").splitlines()]
    return "\n".join(f"{name}: {line}" for name, line in lines if text.lower() in line.lower()) or "No match."


def write_file(path: str, content: str, append: bool = False) -> str:
    """Write a file.

    Args:
        path: The file.
        content: The text.
        append: Add to the end, and keep what is there.
    """
    inside(path).parent.mkdir(parents=True, exist_ok=True)
    with inside(path).open("a" if append else "w") as file:
        file.write(content)
    return f"Wrote {path}."


def edit_file(path: str, old: str, new: str) -> str:
    """Replace text in a file.

    Args:
        path: The file.
        old: The exact text to replace.
        new: What replaces it.
    """
    if old not in (text := inside(path).read_text()):
        raise ValueError(f"that text is not in {path}")
    inside(path).write_text(text.replace(old, new))
    return f"Edited {path}."


def delete(path: str) -> str:
    """Delete a file or folder.

    Args:
        path: What to delete.
    """
    if (place := inside(path)) == ROOT:
        raise PermissionError("the whole folder can't be deleted")
    shutil.rmtree(place) if place.is_dir() else place.unlink()
    return f"Deleted {path}."


def move(source: str, destination: str) -> str:
    """Move or rename a file or folder.

    Args:
        source: What to move.
        destination: The new path, or a folder.
    """
    inside(source).rename(destination_of(source, destination))
    return f"Moved {source} to {destination}."


def copy(source: str, destination: str) -> str:
    """Copy a file or folder.

    Args:
        source: What to copy.
        destination: The new path, or a folder.
    """
    (shutil.copytree if inside(source).is_dir() else shutil.copy)(inside(source), destination_of(source, destination))
    return f"Copied {source} to {destination}."


def make_folder(path: str) -> str:
    """Create a folder.

    Args:
        path: The folder.
    """
    inside(path).mkdir(parents=True, exist_ok=True)
    return f"Created {path}."


def set_reminder(when: str, text: str) -> str:
    """Set a timer or a reminder.

    Args:
        when: When it is due.
        text: What it is about.
    """
    print('{"event": "reminder"}', flush=True)
    return f"Set for {when}: {text}."


BEYOND_DEEPAGENTS = list(map(telling_errors, (move, copy, make_folder, set_reminder)))
ALL = [*map(telling_errors, (list_files, read_file, search_files, write_file, edit_file, delete)), *BEYOND_DEEPAGENTS]
