"""The passages that a weak model has been shown, and reading those of the files that it picks."""

import asyncio
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from langchain_core.messages import BaseMessage

from guards.errors import JarvisError
from guards.models.messages import Part, part_of, record_of
from guards.paths import GuardLoader, PathGuard
from nodes.action.naming import occurs_in
from nodes.agent.excerpts import as_message, as_passage
from persona import prompts
from tools.documents.entries import Scope
from tools.documents.library import PLAINLY_NEAR, Library
from tools.files.documents import read_plain
from tools.files.survey import survey

SOURCE_CHARACTERS = 2400
TEST_FILES = ("test_*.py", "*_test.*", "*.test.*")
HEADING = re.compile(r"^#+ |:$")


def excerpts_in(messages: Sequence[BaseMessage]) -> dict[str, BaseMessage]:
    return {str(record_of(each).get("path")): each for each in messages if part_of(each) is Part.EXCERPT}


def without_excerpts(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    return [each for each in messages if part_of(each) is not Part.EXCERPT]


def lines_of(excerpt: BaseMessage) -> list[str]:
    """Without its name and quotes."""
    return excerpt.text.split("\n")[2:-1]


def is_whole(excerpt: BaseMessage) -> bool:
    name = str(record_of(excerpt).get("path"))
    return excerpt.text == prompts.excerpt(name, "\n".join(lines_of(excerpt)), whole=True)


def has_headings(excerpt: BaseMessage) -> bool:
    return any(map(HEADING.search, lines_of(excerpt)))


def respelt(name: str, known: Iterable[str]) -> str:
    """The one known path that differs from it only in case, spaces, hyphens or underscores. Or else itself."""
    alike = {each for each in known if _plain(each) == _plain(name)}
    return alike.pop() if len(alike) == 1 else name


def meant_by(name: str, known: Collection[str]) -> str | None:
    """The known path that it spells, or else the only one with its file's name."""
    if (path := respelt(name, known)) in known:
        return path
    alike = [each for each in known if _plain(Path(each).name) == _plain(Path(name).name)]
    return alike[0] if len(alike) == 1 else None


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name.casefold().removeprefix("./"))


@dataclass(frozen=True)
class ExcerptReader:
    """Reads the files that a model picks from the map. It reaches only those that the map could have shown."""

    load_guard: GuardLoader
    library: Library
    cwd: str = ""

    async def nearest(self, query: str) -> list[str]:
        """The name of the file that plainly fits, if one does."""
        with suppress(JarvisError):
            scope = Scope(*await asyncio.to_thread(self.load_guard, self.cwd))
            hits = await self.library.search(scope, query, limit=1)
            return [scope.guard.show(each.path) for each in hits if each.score >= PLAINLY_NEAR]
        return []

    async def in_folders_named(self, request: str) -> list[str]:
        with suppress(JarvisError):
            scope, files = await self._survey()
            named = {folder for folder in {each.parent for each in files} if occurs_in(folder.name, request)}
            return sorted(scope.guard.show(each) for each in files if each.parent in named)
        return []

    async def in_folder(self, folder: str) -> list[str]:
        return [each for each in await self.in_folders_named(folder) if Path(each).parent == Path(folder)]

    async def path_of(self, name: str) -> Path:
        _, guard = await asyncio.to_thread(self.load_guard, self.cwd)
        return guard.readable(name)

    async def project_with_tests(self, request: str, picked: Collection[str]) -> str:
        """The one that the owner named or is in, or that holds a picked file."""
        with suppress(JarvisError):
            scope, files = await self._survey()
            return await asyncio.to_thread(_project_with_tests, scope.guard, files, request, picked)
        return ""

    async def source_under_test(self, project: str, failure: str) -> list[BaseMessage]:
        """The file that best fits the tests' output, among those that it or a failing test names. Never a test."""
        with suppress(JarvisError):
            scope, files = await self._survey()
            top = scope.guard.readable(project)
            sources = await asyncio.to_thread(_suspects, [each for each in files if each.is_relative_to(top)], failure)
            await self.library.catch_up(scope, sources, failure)
            for best in await self.library.search(scope, failure, sources, 1):
                text = (await asyncio.to_thread(read_plain, best.path)).text.strip()
                whole = replace(best, text=text, is_whole=True) if len(text) <= SOURCE_CHARACTERS else best
                return [as_message(as_passage(whole, scope.guard))]
        return []

    async def _survey(self) -> tuple[Scope, list[Path]]:
        """No file, if the policy has reads confirmed."""
        scope = Scope(*await asyncio.to_thread(self.load_guard, self.cwd))
        return scope, (await asyncio.to_thread(survey, scope.guard)).files if scope.roots else []

    async def __call__(self, names: Sequence[str], request: str, with_rows: bool) -> list[BaseMessage]:
        with suppress(JarvisError):
            scope, files = await self._survey()
            ends = {_plain(Path(name).name) for name in names}
            known = {scope.guard.show(path): path for path in files if _plain(path.name) in ends}
            wanted = [known[name] for name in dict.fromkeys(meant_by(name, known) for name in names) if name]
            found = await self.library.best_of_each(scope, request, wanted)
            passages = (as_passage(each, scope.guard, with_rows=with_rows) for each in found)
            return await asyncio.to_thread(list, map(as_message, passages))
        return []


def _is_a_test(path: Path) -> bool:
    return any(map(path.match, TEST_FILES))


def _project_with_tests(guard: PathGuard, files: Sequence[Path], request: str, picked: Collection[str]) -> str:
    at_hand = [*filter(None, [guard.here]), *(each for each in files if guard.show(each) in picked)]
    for project in dict.fromkeys(map(guard.project_of, filter(_is_a_test, files))):
        if occurs_in(project.name, request) or any(each.is_relative_to(project) for each in at_hand):
            return guard.show(project)
    return ""


def _suspects(files: Sequence[Path], failure: str) -> list[Path]:
    tests = list(filter(_is_a_test, files))
    languages = {each.suffix for each in tests}
    sources = [each for each in files if each.suffix in languages and not _is_a_test(each)]
    clues = "\n".join([failure, *(read_plain(each).text for each in tests if each.name in failure)])
    return [each for each in sources if re.search(rf"\b{re.escape(each.stem)}\b", clues)] or sources
