"""Looking at files."""

import math
import os
from datetime import datetime
from pathlib import Path

from guards.errors import JarvisError
from guards.models import tokens
from guards.risk import Risk
from tools.arguments import FilesToRead, Folder
from tools.context import Context
from tools.files.documents import is_parsed, read_any, read_plain
from tools.tool import Plan, tool
from tools.wording import amount, size, some

HERE = Path()
PAGE_TOKENS = 1200
ENTRIES_A_PAGE = 50
MOST_NAMED = 40
LONG_LINE = 10 * PAGE_TOKENS


@tool(Risk.READ)
def list_files(context: Context, path: Folder = HERE, page: int = 1) -> Plan:
    """List a folder, with sizes and dates."""
    paths, zone = context.paths, context.services.now().tzinfo

    def line(entry: Path, found: os.stat_result | None) -> str:
        if not found:
            return f"{paths.show(entry)}/"
        return f"{paths.show(entry)} ({size(found.st_size)}, {datetime.fromtimestamp(found.st_mtime, zone):%Y-%m-%d})"

    def act() -> str:
        present = sorted(path.iterdir())
        entries = [each for each in present if not paths.blocked.hold(each)]
        files = {each: each.lstat() for each in entries if not each.is_dir()}
        name = "The workspace" if path == paths.workspace else str(path) if path == paths.here else paths.show(path)
        lines = [f"{name} has {amount(len(files), 'file')} and {amount(len(entries) - len(files), 'folder')}."]
        number, last = max(page, 1), math.ceil(len(entries) / ENTRIES_A_PAGE)
        lines += [line(each, files.get(each)) for each in entries[(number - 1) * ENTRIES_A_PAGE :][:ENTRIES_A_PAGE]]
        lines += [f"[Page {number} of {last}.{f' Go on with page={number + 1}.' * (number < last)}]"] * (last > 1)
        lines += [f"[Not shown or counted: {len(present) - len(entries):,} that I may not read.]"] * (
            present != entries
        )
        if len(files) > 1:
            largest, newest = (
                max(files, key=lambda each: files[each].st_size),
                max(files, key=lambda each: files[each].st_mtime),
            )
            lines.append(f"Largest: {paths.show(largest)}. Newest: {paths.show(newest)}.")
        return "\n".join(lines)

    return Plan(f"List {paths.show(path)}", act)


@tool(Risk.READ, untrusted=True)
def read_file(context: Context, path: FilesToRead, start_line: int = 1) -> Plan:
    """Read a text file, document or photo, or several: a list, or a pattern such as bills/*.txt."""
    names = {each: context.paths.show(each) for each in path}

    def one_of_several(file: Path) -> str:
        try:
            return _page_of(file, names[file], start_line)
        except (JarvisError, OSError) as error:
            return f"{names[file]} was not read: {error}"

    def act() -> str:
        return "\n\n".join(map(one_of_several, path)) if path[1:] else _page_of(path[0], names[path[0]], start_line)

    return Plan(f"Read {some(list(names.values()), MOST_NAMED)}", act)


def _page_of(path: Path, name: str, start_line: int) -> str:
    plain = None if is_parsed(path, scans=True) else read_plain(path)
    text, note = (plain.text, plain.note) if plain else (read_any(path, scans=True), "")
    lines, room = text.splitlines(), PAGE_TOKENS
    page = [f"{name} ({amount(len(lines), 'line')}, {amount(len(text.split()), 'word')}): {note}".rstrip()]
    for number in range(max(start_line, 1), len(lines) + 1):
        line = lines[number - 1]
        # A first line is given whole, however long. The gate pages it.
        if (room := room - tokens.count(line[:LONG_LINE]) - 1) < 0 and page[1:]:
            return "\n".join([*page, f"[It goes on. Read more with start_line={number}.]"])
        page.append(line)
    return "\n".join(page)
