"""What a weak model is asked in one step: the hint that ends its prompt, and the answers that it may give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from langchain_core.messages import BaseMessage

from guards.models.messages import Part, part_of
from nodes.action.naming import occurs_in
from nodes.agent.excerpts import MOST_EXCERPTS
from nodes.agent.weak.excerpts import excerpts_in
from nodes.agent.weak.intent import Intent
from nodes.agent.weak.narrowing import Offer, results_in
from nodes.agent.weak.prompt import MOST_CALLS, Function, calls_schema, is_common, lookup_schema, step_schema
from persona import structured
from tools.files.csv_reading import is_table
from tools.steering import find_tools
from tools.tool import Tool

TABLE_TRIES = 2


def tool_query(
    intent: Intent, messages: Sequence[BaseMessage], functions: Sequence[Function], findable: Mapping[str, Tool]
) -> str:
    """What to ask `find_tools` for in its place, if anything. It would make do with a wrong tool."""
    names, has_files = [each["name"] for each in functions], bool(excerpts_in(messages))
    parts = set(map(part_of, messages))
    if find_tools.name not in names or Part.STEP in parts or (intent.source and (has_files or Part.FACT in parts)):
        return ""
    if intent.errand_tools:
        missing = (findable[each] for each in intent.errand_tools if each in findable and each not in names)
        return next((each.description for each in missing), "")
    remote = {name for name, tool in findable.items() if tool.remote}
    is_elsewhere = intent.source == structured.APP or (intent.kind == structured.CHANGE and not intent.files)
    return intent.wants if is_elsewhere and not has_files and remote and remote.isdisjoint(names) else ""


@dataclass(frozen=True)
class StepQuestion:
    toolbox: Mapping[str, Tool]
    intent: Intent
    messages: Sequence[BaseMessage]
    offer: Offer
    files: Sequence[str]
    """The true paths of those that it picked."""
    has_intent: bool

    @property
    def schema(self) -> dict[str, Any]:
        intent, results = self.intent, results_in(self.messages)
        most = MOST_CALLS if intent.wants_a_change and not intent.errand_tools else 1
        if len(self.files) > MOST_EXCERPTS and not results:
            return step_schema((), most, structured.REPLY, ())
        if needed := self._needed:
            return calls_schema(needed, most)
        if self._is_a_lookup:
            return lookup_schema(self.offer.allowed, may_know=intent.source == structured.KNOWLEDGE)
        # Offered a "reply" to a change that is yet to be made, a weak model says that it is done.
        is_undone = intent.wants_a_change and (self._only_changes_files or self._has_nothing)
        # A note anywhere else tells of a result that it doesn't have yet, and the reply then repeats that.
        notes = () if results else ("note",) * bool(intent.condition) if self.has_intent else ("wants", "note")
        return step_schema(self.offer.allowed, most, structured.NO_CHANGE if is_undone else structured.REPLY, notes)

    @property
    def hint(self) -> str:
        intent, results = self.intent, results_in(self.messages)
        if not self.offer.allowed:
            return ""
        if intent.kind == structured.REMINDER:
            return structured.SET_THE_REMINDER.format(when=intent.when) * bool(intent.when and not results)
        if self.offer.must_open_a_page:
            return structured.READ_A_PAGE
        if results:
            if intent.kind == structured.CHANGE and not self._only_changes_files:
                return structured.GO_ON.format(wants=intent.wants or "do this")
            return structured.REPLY_OR_GO_ON * (results[-1].status != "error" and not intent.wants_a_change)
        if intent.condition and not self.offer.must_call:
            return structured.CHECK_THE_CONDITION.format(condition=intent.condition)
        if intent.kind != structured.QUESTION:
            return structured.MAKE_THE_CHANGE.format(wants=intent.wants or "do this") * intent.wants_a_change
        if len(self.files) > MOST_EXCERPTS:
            return structured.GO_THROUGH_EACH
        is_known = intent.source in (structured.CHAT, structured.KNOWLEDGE)
        if self.has_intent and not is_known and not all(map(is_common, self.offer.allowed)):
            return structured.USE_A_TOOL
        if self._is_a_lookup:
            return structured.LOOK_IT_UP
        return structured.ANSWER_FROM_FILES * bool(excerpts_in(self.messages))

    @property
    def _is_a_lookup(self) -> bool:
        """A question on files that the owner didn't name, so that they may only be near to it."""
        intent, shown = self.intent, excerpts_in(self.messages)
        request = next(each.text for each in self.messages if part_of(each) is Part.REQUEST)
        return (
            self.has_intent
            and intent.kind == structured.QUESTION
            and bool(shown and self.offer.allowed)
            and (intent.source == structured.KNOWLEDGE or all(map(is_common, self.offer.allowed)))
            and intent.source not in (structured.CHAT, structured.LISTING)
            and not (intent.actions or results_in(self.messages) or self._needed)
            and not any(occurs_in(PurePath(each).stem, request.replace(".", " ")) for each in shown)
        )

    @property
    def _only_changes_files(self) -> bool:
        """It says "add" of a ticket as it does of a line."""
        used = (self.toolbox.get(str(each.name)) for each in results_in(self.messages))
        return self.intent.only_changes_files and not any(each and each.remote for each in used)

    @property
    def _has_nothing(self) -> bool:
        return all(each.status == "error" for each in results_in(self.messages))

    @property
    def _needed(self) -> Sequence[Function]:
        """The tools of which it must call one, since an answer would be a guess."""
        if self.offer.must_open_a_page or self.offer.must_call:
            return self.offer.allowed
        if self.intent.kind != structured.QUESTION or not self._has_nothing:
            return []
        shown, tries = excerpts_in(self.messages), len(results_in(self.messages))
        agreed = [each for each in list(shown)[:1] if each in self.files and is_table(each)]
        # Of a table it is shown only an outline, and of a missing file nothing.
        if about := agreed or self.files or list(shown) * (len(shown) == 1):
            return self.offer.allowed if tries < (TABLE_TRIES if is_table(about[0]) else about[0] not in shown) else []
        named = [each for each in self.offer.allowed if each["name"] in self.intent.errand_tools]
        others = [each for each in self.offer.allowed if not is_common(each)]
        if shown or tries or not (named or self.intent.source == structured.APP):
            return []
        return named if any(map(is_common, named)) else others
