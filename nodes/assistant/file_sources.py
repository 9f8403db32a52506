"""Which of the files that a model saw its answer came from. The files' own words decide, so no source is made up."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from guards.errors import JarvisError
from guards.paths import GuardLoader, PathGuard
from memory.documents.candidates import Candidate
from memory.words import stems
from nodes import window
from nodes.state import Action, State
from tools.documents.entries import Scope
from tools.documents.library import Library
from tools.files.reading import read_file
from tools.files.searching import search_files
from tools.files.tables import query_table
from tools.jobs.applying import apply_to_each

MOST_SEEN, MOST_CITED = 12, 3
LEAST_SHARE = 0.25
"""Of the words that the reply adds to the request."""
IN_ONE_PLACE = 0.6
FOUND = re.compile(r"^(.+?\.\w+)(?:, |: |$)", re.MULTILINE)


@dataclass(frozen=True)
class Source:
    name: str
    place: str = ""

    def __str__(self) -> str:
        return f"{_as_code(self.name)}{', ' * bool(self.place)}{self.place}"


@dataclass(frozen=True)
class FileSources:
    library: Library
    load_guard: GuardLoader

    async def __call__(self, state: State) -> list[Source]:
        """None after a change, whose diff says more."""
        done, request = [each for each in state["actions"] if each["outcome"] == "done"], state["messages"][-1]
        # A cloud model is shown no file, and a name that was added to its reply would go back to it.
        if not state["draft"]["text"] or state["draft"]["cloud"] or any(each["changed"] for each in done):
            return []
        queries = {str(each["arguments"]["path"]): each for each in done if each["tool"] == query_table.name}
        sources = [Source(name, f"by {_as_code(str(each['arguments']['query']))}") for name, each in queries.items()]
        found = (each["path"] for each in state.get("passages", ()) if "path" in each)
        seen = [*_read_by(done), *state["draft"].get("files", found)]
        with suppress(JarvisError):
            if seen and not sources:
                scope = Scope(*await asyncio.to_thread(self.load_guard, window.cwd_of(request)))
                passages = await self.library.passages(scope, await asyncio.to_thread(_files, scope.guard, seen))
                sources += _supporting(state["draft"]["text"], request.text, passages, scope.guard)
        return sources[:MOST_CITED]


def _read_by(actions: Sequence[Action]) -> Iterator[str]:
    for each in reversed(actions):
        if each["tool"] in (read_file.name, apply_to_each.name) and (given := each["arguments"].get("path")):
            yield from given if isinstance(given, list) else [given]
        elif each["tool"] == search_files.name:
            yield from FOUND.findall(each["result"])


def _files(guard: PathGuard, names: Sequence[str]) -> list[Path]:
    paths = list[Path]()
    for name in dict.fromkeys(names):
        with suppress(JarvisError, OSError):
            paths += filter(Path.is_file, [guard.readable(name)])
    return paths[:MOST_SEEN]


def _supporting(reply: str, request: str, passages: Sequence[Candidate], guard: PathGuard) -> Iterator[Source]:
    """Each explains a fair share of the reply that those before it don't. A figure counts for three words."""

    def weight(words: frozenset[str]) -> int:
        return sum(3 if any(map(str.isdigit, word)) else 1 for word in words)

    def fit(passage: Candidate) -> tuple[int, int]:
        return weight(left & passage.stems), len(asked & passage.stems)

    asked = stems(request)
    left = stems(reply) - asked or stems(reply)
    least = max(LEAST_SHARE * weight(left), 1)
    while passages:
        best = max(passages, key=fit)
        own = [each for each in passages if each.path == best.path]
        explained = left & frozenset().union(*(each.stems for each in own))
        if weight(explained) < least:
            return
        has_places = len({each.place for each in own}) > 1 or best.place.startswith(("page ", "sheet "))
        yield Source(
            guard.show(best.path), best.place * (has_places and fit(best)[0] >= IN_ONE_PLACE * weight(explained))
        )
        left, passages = left - explained, [each for each in passages if each.path != best.path]


def _as_code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}{' ' * ('`' in text)}{' '.join(text.splitlines())}{' ' * ('`' in text)}{fence}"
