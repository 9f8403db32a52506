"""Looking at files."""

import fnmatch
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from guards.errors import JarvisError
from guards.models import tokens
from guards.paths import PathGuard, walk
from guards.risk import Risk
from tools.arguments import FileToRead, Folder
from tools.context import Context
from tools.files.documents import DOCUMENTS, read_any, read_plain
from tools.files.survey import CLUTTER
from tools.tool import Plan, tool
from tools.wording import amount, size

HERE = Path()
PAGE_TOKENS = 1200
MOST_ENTRIES = 100
MOST_HITS_IN_A_FILE = 3
MOST_HITS = 40
SEARCH_SECONDS = 20


@tool(Risk.READ)
def list_files(context: Context, path: Folder = HERE) -> Plan:
    """List a folder. "." is the workspace."""
    paths = context.paths

    def act() -> str:
        entries = sorted(each for each in path.iterdir() if not paths.blocked.hold(each))
        files = {each: each.lstat() for each in entries if not each.is_dir()}
        name = "The workspace" if path == paths.workspace else paths.show(path)
        lines = [f"{name} has {amount(len(files), 'file')} and {amount(len(entries) - len(files), 'folder')}."]
        for each in entries[:MOST_ENTRIES]:
            lines.append(
                f"{paths.show(each)} ({size(files[each].st_size)})" if each in files else f"{paths.show(each)}/"
            )
        lines += [f"and {len(entries) - MOST_ENTRIES:,} more"] * (len(entries) > MOST_ENTRIES)
        if len(files) > 1:
            largest, newest = (
                max(files, key=lambda each: files[each].st_size),
                max(files, key=lambda each: files[each].st_mtime),
            )
            lines.append(f"Largest: {paths.show(largest)}. Newest: {paths.show(newest)}.")
        return "\n".join(lines)

    return Plan(f"List {paths.show(path)}", act)


@tool(Risk.READ, untrusted=True)
def search_files(context: Context, query: str, path: Folder = HERE) -> Plan:
    """Find files by a word of their name or text, or by a pattern such as *.pdf."""

    def act() -> str:
        hits, deadline = list[str](), time.monotonic() + SEARCH_SECONDS
        for each in visible_under(context.paths, path):
            if len(hits) >= MOST_HITS or time.monotonic() > deadline or context.abandon.is_set():
                return "\n".join(
                    [*hits, f"I stopped looking at {context.paths.show(each)}. Narrow the search to see more."]
                )
            hits += _hits(each, query.casefold(), context.paths.show(each))
        return "\n".join([f"Found for '{query}':", *hits]) if hits else f"No file is named or contains '{query}'."

    return Plan(f"Search {context.paths.show(path)} for {query!r}", act)


@tool(Risk.READ, untrusted=True)
def read_file(context: Context, path: FileToRead, start_line: int = 1) -> Plan:
    """Read a text, PDF or Word file."""
    name = context.paths.show(path)

    def act() -> str:
        plain = None if path.suffix.lower() in DOCUMENTS else read_plain(path)
        text, note = (plain.text, plain.note) if plain else (read_any(path), "")
        lines, room = text.splitlines(), PAGE_TOKENS
        page = [f"{name} ({amount(len(lines), 'line')}, {amount(len(text.split()), 'word')}): {note}".rstrip()]
        for number in range(max(start_line, 1), len(lines) + 1):
            line = tokens.clip(lines[number - 1], PAGE_TOKENS - 1)
            if (room := room - tokens.count(line) - 1) < 0:
                return "\n".join([*page, f"[It goes on. Read more with start_line={number}.]"])
            page.append(line)
        return "\n".join(page)

    return Plan(f"Read {name}", act)


def visible_under(paths: PathGuard, top: Path) -> Iterator[Path]:
    """No link is followed, so all of it is as readable as its folder, unless it is blocked."""
    return (each for each in walk(top, CLUTTER, paths.blocked.hold) if each != top)


def _hits(path: Path, query: str, shown: str) -> list[str]:
    if "*" in query:
        return [shown] * fnmatch.fnmatchcase(path.name.casefold(), query)
    if query in path.name.casefold() or shown.casefold().endswith(f"/{query}") or shown.casefold() == query:
        return [shown]
    if path.is_file() and not path.is_symlink():
        with suppress(JarvisError, OSError):
            lines = enumerate(read_any(path).splitlines(), start=1)
            hits = [f"{shown}, line {n}: {line.strip()[:160]}" for n, line in lines if query in line.casefold()]
            more = len(hits) - MOST_HITS_IN_A_FILE
            return hits[:MOST_HITS_IN_A_FILE] + [f"{shown}: {more:,} more. Read it for all."] * (more > 0)
    return []
