"""The step that shows a model what it would otherwise guess: the folders, the best passages, the fitting tools."""

import asyncio
import platform
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from guards.errors import Refused
from guards.labels import Label
from guards.models import tokens
from guards.models.calls import ModelRequest
from guards.models.messages import Part
from guards.models.registry import Registry
from guards.paths import PathGuard
from guards.policy import Policy
from nodes import window
from nodes.action.naming import occurs_in
from nodes.agent.file_ranking import Excerpt, FileRanker
from nodes.agent.toolset import Toolset
from nodes.reply import ReplyBuffer
from nodes.routing.words import excerpt
from nodes.state import Passage, State, Update
from persona import prompts
from persona.agents import DEFAULT_AGENT, Agent
from persona.responses import ResponseType
from tools.files.reading import read_file
from tools.files.survey import Survey, survey
from tools.web.search import search_web

MOST_EXCERPTS = 3
MAP_TOKENS = 450
NEAR_ENOUGH = 0.3
# For an agent whose work is not with files.
PLAINLY_NEAR = 0.7
# A passage that is far behind the best one only distracts.
SHARE_OF_BEST = 0.5
SYSTEM = {"Darwin": "macOS"}.get(platform.system(), platform.system())


@dataclass(frozen=True)
class PrepareStep:
    agent: Agent
    toolset: Toolset
    ranker: FileRanker
    registry: Registry
    load_guard: Callable[[], tuple[Policy, PathGuard]]
    place: str

    async def __call__(self, state: State) -> Update:
        reply, request = ReplyBuffer(state["draft"], state.get("told", [])), state["messages"][-1]
        for problem in await self.toolset.mcp.problems(self.agent):
            reply.notice(problem, once=True)
        tools = await self.toolset.fitting(self.agent, request.text)
        passages = []
        if self.place and search_web.name in (*self.agent.tools, *tools):
            passages.append(Passage(text=prompts.place(self.place), part=Part.INSTRUCTION.value, labels=[]))
        if read_file.name in self.agent.all_tools:
            try:
                passages += await self._about_files(state)
            except Refused as error:
                if read_file.name in self.agent.tools:
                    reply.notice(str(error))
        return reply.update() | {"tools": tools, "passages": passages}

    async def _about_files(self, state: State) -> list[Passage]:
        _, guard = await asyncio.to_thread(self.load_guard)
        known, request = await asyncio.to_thread(survey, guard), excerpt(state["messages"][-1].text)
        named = {path for path in known.files if path.suffix and occurs_in(path.name, request)}
        ranked = await self.ranker.best(self._query(state), known.files, named, guard)
        works_with_files = read_file.name in self.agent.tools
        least = NEAR_ENOUGH if works_with_files or self.agent.name == DEFAULT_AGENT else PLAINLY_NEAR
        least = max(least, SHARE_OF_BEST * ranked[0][1]) if ranked else least
        best = [each for each, score in ranked if each.path in named or (score >= least and not named)]
        if not (best or named or works_with_files):
            return []
        first = [*named, *(each.path for each, _ in ranked)]
        folders = Passage(text=_map_of(known, first, guard), part=Part.FOLDER.value, labels=[Label.TOOL.value])
        return [folders, *map(_shown, best[:MOST_EXCERPTS] if await self._is_worth_reading(state, bool(named)) else ())]

    def _query(self, state: State) -> str:
        said = [text for text in map(window.owners_words, state["messages"][:-1]) if text]
        before = said[-1:] if state["route"].get("follows_up") else []
        return excerpt("\n".join([*before, state["messages"][-1].text]))

    async def _is_worth_reading(self, state: State, names_a_file: bool) -> bool:
        """A file's text is untrusted, so each change that follows it is previewed. A plain order should not pay that.

        A capable model reads a named file if it needs to. A weak one would guess, and its wrapper has another way.
        """
        route = state["route"]
        is_an_errand = route["response_type"] == ResponseType.TASK_CONFIRMATION and self.agent.name == DEFAULT_AGENT
        request = ModelRequest(self.agent.role, route["complexity_score"])
        return not (names_a_file or is_an_errand) or await self.registry.is_weak(request)


def _shown(found: Excerpt) -> Passage:
    text = prompts.excerpt(found.name, found.text, whole=found.is_whole)
    return Passage(text=text, part=Part.EXCERPT.value, labels=[Label.TOOL.value, Label.UNTRUSTED.value])


def _map_of(known: Survey, first: Sequence[Path], guard: PathGuard) -> str:
    """If not all fits: the likeliest files, then the shallowest folders, then the rest."""
    folders = set(known.folders)
    lines, room = dict[Path, str](), MAP_TOKENS
    for path in dict.fromkeys([*first[:15], *known.folders[:25], *first, *known.paths]):
        line = guard.show(path) + "/" * (path in folders)
        if (room := room - tokens.count(line) - 1) < 0:
            break
        lines[path] = line
    implied = {parent for path in lines for parent in path.parents}
    shown = sorted(line for path, line in lines.items() if path not in implied)
    if unseen := sum(path not in lines and path not in implied for path in known.paths):
        shown.append(f"[{'' if known.is_whole else 'Over '}{unseen:,} more. Use list_files or search_files.]")
    shown += [f"{root}/ may be used too" for root in (*guard.writable_roots[1:], *guard.read_only_roots)]
    return prompts.folder_map(shown or ["(none yet)"], SYSTEM)
