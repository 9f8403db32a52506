"""The step that readies what an agent will know: the relevant facts, a window that fits, and a summary of the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

from langchain_core.messages import AnyMessage

from guards import labels
from guards.labels import Label
from memory.facts.fact import Fact
from memory.schedules.routines import ROUTINE
from memory.settings import MemorySettings
from memory.store import Memory
from memory.wording import dated, question_about
from nodes import window
from nodes.assistant.summaries import Summarizer
from nodes.events import current_thread
from nodes.reply import ReplyBuffer
from nodes.state import Recollection, State, Update

WORDS_ONLY = "The embedding model is unavailable, so memory is searched by words alone. See `jarvis doctor`."


@dataclass(frozen=True)
class RecallStep:
    settings: MemorySettings
    memory: Memory
    summarizer: Summarizer

    async def __call__(self, state: State) -> Update:
        reply = ReplyBuffer.of(state)
        recalled = await self._facts(state, reply)
        folded = await self._folded(state, reply)
        return reply.update() | folded | {"recalled": recalled}

    async def likely(self, text: str) -> list[Recollection]:
        """What would be recalled, with no note that it was."""
        limit = self.settings.recalled_facts
        return list(map(_recollection, (await self.memory.facts_for(text, limit)).facts)) if limit else []

    def will_fold(self, earlier: Sequence[AnyMessage]) -> bool:
        return bool(self.summarizer.ready(current_thread(), earlier)) or self._is_too_long(earlier)

    def _is_too_long(self, earlier: Sequence[AnyMessage]) -> bool:
        return len(earlier) > 2 and self.summarizer.fullness(earlier) > 1

    async def _facts(self, state: State, reply: ReplyBuffer) -> list[Recollection]:
        if not self.settings.recalled_facts:
            return []
        request = state["messages"][-1]
        found = await self.memory.facts_for(request.text, self.settings.recalled_facts)
        for problem in [WORDS_ONLY] * found.words_only + self.memory.wiki.problems:
            reply.notice(problem, once=True)
        # It has just come up, and the owner is there to read of it.
        is_attended = not (window.is_spoken(request) or current_thread().startswith(ROUTINE))
        if doubt := await self.memory.ledger.take_doubt(found.facts if is_attended else ()):
            reply.notice(question_about(*doubt))
        if found.facts:
            await self.memory.ledger.note_use([*found.facts, *doubt], str(request.id))
        return list(map(_recollection, found.facts))

    async def _folded(self, state: State, reply: ReplyBuffer) -> Update:
        earlier = state["messages"][:-1]
        if fold := self.summarizer.ready(current_thread(), earlier):
            return fold.update()
        if not self._is_too_long(earlier):
            return {}
        reply.notice("This conversation is long, so I am summarizing its older turns.")
        fold = await self.summarizer.fold(state.get("summary"), earlier)
        return fold.update() if fold else {}


def _recollection(fact: Fact) -> Recollection:
    return Recollection(text=dated(fact), labels=labels.merge([Label.MEMORY], fact.labels))
