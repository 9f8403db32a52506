"""Finding files: by name, by an exact phrase, and by meaning."""

import asyncio
import fnmatch
import mimetypes
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from guards.errors import JarvisError
from guards.paths import PathGuard, walk
from guards.risk import Risk
from guards.spelling import folded_text
from tools.arguments import Folder
from tools.context import Context
from tools.documents.entries import Scope, stamp_of
from tools.documents.library import NEAR_ENOUGH
from tools.files.documents import is_parsed, read_any
from tools.files.reading import HERE
from tools.files.survey import CLUTTER
from tools.tool import Plan, tool
from tools.wording import some

MOST_HITS, MOST_HITS_IN_A_FILE, HIT_CHARACTERS = 40, 3, 160
MOST_PASSAGES = 3
MEDIA = ("image/", "audio/", "video/", "font/")
SEARCH_SECONDS = 20
NEAREST = "Passages that are near in meaning:"


@tool(Risk.READ, untrusted=True)
def search_files(context: Context, query: str, path: Folder = HERE) -> Plan:
    """Find files by their name, words or meaning, or by a pattern such as *.pdf."""
    library, show = context.services.library, context.paths.show

    async def act() -> str:
        if "*" in query:
            return "\n".join((await asyncio.to_thread(_exactly, context, query, path, {}))[0])
        lines, holders = await asyncio.to_thread(_exactly, context, query, path, await library.lacking(query))
        # The workspace is only where paths start. The owner's documents are in the other folders.
        under = None if path == context.paths.workspace else [path]
        hits = await library.look_for(Scope(context.policy, context.paths), query, MOST_PASSAGES + len(holders), under)
        near = [each for each in hits if each.score >= NEAR_ENOUGH and each.path not in holders][:MOST_PASSAGES]
        told = [
            f"{', '.join(filter(None, (show(each.path), each.place)))}: {' '.join(each.text.split())}" for each in near
        ]
        return "\n".join([*lines, *[NEAREST] * bool(told), *told])

    return Plan(f"Search {show(path)} for {query!r}", act)


def visible_under(paths: PathGuard, top: Path) -> Iterator[Path]:
    """No link is followed, so all of it is as readable as its folder, unless it is blocked."""
    return (each for each in walk(top, CLUTTER, paths.blocked.hold) if each != top)


def _exactly(context: Context, query: str, top: Path, lacking: Mapping[str, str]) -> tuple[list[str], set[Path]]:
    """The lines to give, and the files that they quote. A document that the index rules out is not parsed again."""
    hits, holders, unread, deadline = list[str](), set[Path](), list[str](), time.monotonic() + SEARCH_SECONDS
    for each in visible_under(context.paths, top):
        shown = context.paths.show(each)
        if len(hits) >= MOST_HITS or time.monotonic() > deadline or context.abandon.is_set():
            return [*hits, f"I stopped looking at {shown}. Narrow the search to see more."], holders
        unread += [shown] * (each.name in CLUTTER)
        if _is_called(each, folded_text(query), shown):
            hits.append(shown)
        elif "*" not in query and not (is_parsed(each) and lacking.get(str(each)) == stamp_of(each)):
            try:
                hits += (lines := _lines_holding(each, folded_text(query), shown))
                holders.update([each] * bool(lines))
            except (JarvisError, OSError):
                unread += [shown] * (not (mimetypes.guess_type(each.name)[0] or "").startswith(MEDIA))
    found = [f"Found for '{query}':", *hits] if hits else [f"No file is named or contains '{query}'."]
    gap = f"[I didn't look inside: {some(unread, MOST_HITS_IN_A_FILE)}. A folder is searched if you give its path.]"
    return [*found, *[gap] * bool(unread)], holders


def _is_called(path: Path, query: str, shown: str) -> bool:
    name, place = folded_text(path.name), folded_text(shown)
    if "*" in query:
        literal = query.replace("[", "[[]")
        if "/" not in (pattern := literal.replace("**/", "")):
            return fnmatch.fnmatchcase(name, pattern)
        pattern = literal.replace("**/", "*").removeprefix("./").lstrip("/")
        return fnmatch.fnmatchcase(f"/{place}", f"*/{pattern}")
    return query in name or place.endswith(f"/{query}") or place == query


def _lines_holding(path: Path, query: str, shown: str) -> list[str]:
    if not path.is_file() or path.is_symlink():
        return []
    lines = enumerate(read_any(path).splitlines(), start=1)
    hits = [(number, line.strip()) for number, line in lines if query in folded_text(line)]
    told = [f"{shown}, line {number}: {_around(query, line)}" for number, line in hits[:MOST_HITS_IN_A_FILE]]
    return told + [f"{shown}: {len(hits) - len(told):,} more. Read it for all."] * (len(hits) > len(told))


def _around(query: str, line: str) -> str:
    start = max(min(folded_text(line).find(query) - HIT_CHARACTERS // 3, len(line) - HIT_CHARACTERS), 0)
    return "…" * bool(start) + line[start : start + HIT_CHARACTERS] + "…" * (start + HIT_CHARACTERS < len(line))
