"""Passages of the owner's files, as a model is shown them."""

import asyncio
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from langchain_core.messages import BaseMessage

from guards.errors import JarvisError
from guards.labels import Label
from guards.models.messages import Part, human, part_of, record_of, with_record
from guards.paths import GuardLoader
from nodes.action.naming import occurs_in
from nodes.agent.file_ranking import PLAINLY_NEAR, Excerpt, FileRanker, best_passage
from nodes.state import Passage
from persona import prompts
from tools.files.survey import survey
from tools.files.tables import is_table, outline

MOST_EXCERPTS = 3
HEADING = re.compile(r"^#+ |:$")


def as_passage(found: Excerpt, *, with_rows: bool = False) -> Passage:
    text = prompts.excerpt(found.name, found.text, whole=found.is_whole)
    if is_table(found.path) and not with_rows:
        with suppress(JarvisError, OSError):
            text = prompts.excerpt(found.name, outline(found.path), whole=True)
    marks = [Label.TOOL.value, Label.UNTRUSTED.value]
    return Passage(text=text, part=Part.EXCERPT.value, labels=marks, path=found.name)


def as_message(passage: Passage) -> BaseMessage:
    return with_record(human(passage["text"], Part(passage["part"]), passage["labels"]), path=passage.get("path"))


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
    ranker: FileRanker
    cwd: str = ""

    async def nearest(self, query: str) -> list[str]:
        """The name of the file that plainly fits, if one does."""
        with suppress(JarvisError):
            _, guard = await asyncio.to_thread(self.load_guard, self.cwd)
            ranked = await self.ranker.best(query, (await asyncio.to_thread(survey, guard)).files, (), guard)
            return [each.name for each, score in ranked[:1] if score >= PLAINLY_NEAR]
        return []

    async def in_folders_named(self, request: str) -> list[str]:
        with suppress(JarvisError):
            _, guard = await asyncio.to_thread(self.load_guard, self.cwd)
            files = (await asyncio.to_thread(survey, guard)).files
            named = {folder for folder in {each.parent for each in files} if occurs_in(folder.name, request)}
            return sorted(guard.show(each) for each in files if each.parent in named)
        return []

    async def imported_by(self, name: str, excerpt: BaseMessage) -> list[str]:
        """The other files of its language and project that it names."""
        with suppress(JarvisError):
            _, guard = await asyncio.to_thread(self.load_guard, self.cwd)
            source, text = Path(name), "\n".join(lines_of(excerpt))
            project = source.parent.parent if len(source.parts) > 2 else source.parent
            files = (Path(guard.show(each)) for each in (await asyncio.to_thread(survey, guard)).files)
            kin = (each for each in files if each.suffix == source.suffix and each.is_relative_to(project))
            return [str(each) for each in kin if each != source and re.search(rf"\b{re.escape(each.stem)}\b", text)]
        return []

    async def __call__(self, names: Sequence[str], request: str, with_rows: bool) -> list[BaseMessage]:
        with suppress(JarvisError):
            return await asyncio.to_thread(self._read, names, request, with_rows)
        return []

    def _read(self, names: Sequence[str], request: str, with_rows: bool) -> list[BaseMessage]:
        policy, guard = self.load_guard(self.cwd)
        if policy.confirmations.read:
            return []
        ends = {_plain(Path(name).name) for name in names}
        known = {guard.show(path): path for path in survey(guard).files if _plain(path.name) in ends}
        wanted = dict.fromkeys(meant_by(name, known) for name in names)
        found = (best_passage(request, known[name], name) for name in wanted if name)
        return [as_message(as_passage(each, with_rows=with_rows)) for each in found if each]
