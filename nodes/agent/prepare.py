"""The step that shows a model what it would otherwise guess: the folders, the best passages, the fitting tools."""

import asyncio
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from guards.errors import Refused
from guards.labels import Label
from guards.models import tokens
from guards.models.calls import ModelRequest
from guards.models.messages import Part
from guards.models.registry import Registry
from guards.paths import GuardLoader, PathGuard
from memory.documents.index import Hit
from nodes import window
from nodes.action.naming import occurs_in
from nodes.agent.excerpts import MOST_EXCERPTS, as_passage
from nodes.agent.place import guides, whereabouts
from nodes.agent.toolset import Toolset
from nodes.reply import ReplyBuffer
from nodes.routing.words import head_and_tail
from nodes.state import Passage, State, Update
from persona import prompts
from persona.agents import DEFAULT_AGENT, Agent
from persona.responses import ResponseType
from tools.commands import run_command
from tools.desktop.steps import press_keys
from tools.documents.entries import Scope
from tools.documents.library import NEAR_ENOUGH, PLAINLY_NEAR, Library
from tools.files.reading import read_file
from tools.files.survey import Survey, survey
from tools.place import allow_folder
from tools.web.search import search_web

MAP_TOKENS = 450
# A passage that is far behind the best one only distracts.
SHARE_OF_BEST = 0.5
SYSTEM = {"Darwin": "macOS"}.get(platform.system(), platform.system())


@dataclass(frozen=True)
class PrepareStep:
    agent: Agent
    toolset: Toolset
    library: Library
    registry: Registry
    load_guard: GuardLoader
    place: str

    async def __call__(self, state: State) -> Update:
        reply, request = ReplyBuffer.of(state), state["messages"][-1]
        await asyncio.to_thread(self.toolset.skills.refresh)
        for problem in (*await self.toolset.mcp.problems(self.agent), *self.toolset.skills.problems):
            reply.notice(problem, once=True)
        tools = await self.toolset.fitting(self.agent, request.text)
        passages = []
        if self.place and search_web.name in (*self.agent.tools, *tools):
            passages.append(Passage(text=prompts.place(self.place), part=Part.INSTRUCTION.value, labels=[]))
        if press_keys.name in (*self.agent.tools, *tools):
            passages.append(Passage(text=prompts.keyboard(SYSTEM), part=Part.INSTRUCTION.value, labels=[]))
        if read_file.name in self.agent.all_tools:
            try:
                policy, guard = await asyncio.to_thread(self.load_guard, window.cwd_of(request))
                passages += await self._about_files(state, Scope(policy, guard))
                tools += [allow_folder.name] * bool(guard.unallowed)
                if guard.unallowed and read_file.name in self.agent.tools:
                    reply.notice(f'I may not use {guard.unallowed}. Say "allow this folder" to change that.', once=True)
            except Refused as error:
                if read_file.name in self.agent.tools:
                    reply.notice(str(error))
        return reply.update() | {"tools": tools, "passages": passages}

    async def _about_files(self, state: State, scope: Scope) -> list[Passage]:
        """A weak model guesses at what it isn't shown, so it is shown more, whatever the route."""
        route, request = state["route"], head_and_tail(state["messages"][-1].text)
        guard, may_read = scope.guard, bool(scope.roots)
        is_weak = await self.registry.is_weak(ModelRequest(self.agent.role, route["complexity_score"]))
        known = await asyncio.to_thread(survey, guard)
        named = [path for path in known.files if path.suffix and occurs_in(path.name, request)]
        await self.library.catch_up(scope, known.files, request, named[:MOST_EXCERPTS])
        ranked = await self.library.search(scope, request)
        works_with_files = is_weak or read_file.name in self.agent.tools
        least = NEAR_ENOUGH if works_with_files or self.agent.name == DEFAULT_AGENT else PLAINLY_NEAR
        best = await self._of_named(scope, request, named, ranked) if named else _leading(ranked, least)
        if not named and (before := _message_before(state)):
            # "Change that" has no word of the file that the last answer came from.
            earlier = _leading(await self.library.search(scope, before, limit=1), PLAINLY_NEAR)
            best = best[: MOST_EXCERPTS - 1]
            best += [each for each in earlier if each.path not in {other.path for other in best}]
        if not (best or named or works_with_files or guard.here or guard.unallowed or route.get("sure") is False):
            return []
        first = [*named, *(each.path for each in ranked)]
        folders = Passage(text=_map_of(known, first, guard), part=Part.FOLDER.value, labels=[Label.TOOL.value])
        # A file's text is untrusted, so each change that follows it is previewed. A plain order should not pay that.
        is_an_errand = route["response_type"] == ResponseType.TASK_CONFIRMATION and self.agent.name == DEFAULT_AGENT
        is_spared = not may_read or (not is_weak and (named or is_an_errand))
        shown = [] if is_spared else best[:MOST_EXCERPTS]
        is_guided = may_read and not {read_file.name, run_command.name}.isdisjoint(self.agent.tools)
        guidance = await asyncio.to_thread(guides, guard) if is_guided else []
        return [folders, *guidance, *await asyncio.to_thread(list, (as_passage(each, guard) for each in shown))]

    async def _of_named(self, scope: Scope, request: str, named: Sequence[Path], ranked: Sequence[Hit]) -> list[Hit]:
        """Many files may have one name, and those that fit come first."""
        likeliest = dict.fromkeys([*(each.path for each in ranked if each.path in named), *named])
        return await self.library.best_of_each(scope, request, list(likeliest)[:MOST_EXCERPTS])


def _leading(ranked: Sequence[Hit], least: float) -> list[Hit]:
    return [each for each in ranked if each.score >= max(least, SHARE_OF_BEST * ranked[0].score)]


def _message_before(state: State) -> str:
    said = [text for text in map(window.owners_words, state["messages"][:-1]) if text]
    return head_and_tail(said[-1]) if said else ""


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
    return prompts.folder_map([*(shown or ["(none yet)"]), *whereabouts(guard)], SYSTEM)
