"""What a weak model takes a message to ask for. It is asked before it sees any file's text."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from nodes.agent.weak.prompt import object_of
from persona import structured

MOST_FILES, MOST_ACTIONS, WANTS_CHARACTERS, TOKENS = 2, 3, 80, 160
ALL_FILES = "*"
FILE_CHANGERS = frozenset(chain(*structured.ACTIONS.values()))


def _schema(kinds: Sequence[str], more: dict[str, Any]) -> dict[str, Any]:
    return object_of(wants=_WORDS, kind={"type": "string", "enum": list(kinds)}, **more)


_WORDS = {"type": "string", "maxLength": WANTS_CHARACTERS}
_FILES = {"files": {"type": "array", "items": {"type": "string"}, "maxItems": MOST_FILES}}
_ACTION = {"type": "string", "enum": [*structured.ALL_ACTIONS, structured.OTHER]}
_ACTIONS = {"actions": {"type": "array", "items": _ACTION, "minItems": 1, "maxItems": MOST_ACTIONS}}
_SOURCE = {"type": "string", "enum": list(structured.ALL_SOURCES)}
_WHEN = {"when": {"type": "string", "pattern": "^(in|on|at|every) [ -!#-Z_-z]{1,60}$"}}
SCHEMA = {
    "anyOf": [
        _schema([structured.CHANGE], _ACTIONS | _FILES),
        # As a field that any change may have, it is filled in for half of them.
        _schema([structured.CONDITIONAL], {"if": _WORDS} | _ACTIONS | _FILES),
        _schema([structured.REMINDER], _WHEN),
        _schema([structured.QUESTION], {"files": _FILES["files"] | {"minItems": 1}}),
        _schema([structured.QUESTION], {"files": _FILES["files"] | {"maxItems": 0}, "source": _SOURCE}),
        _schema([structured.NOTHING], _FILES),
    ]
}


class Intent(BaseModel, populate_by_name=True):
    wants: str = ""
    """In its own words. Having said that, it tells a retraction or another's wish from an order far more often."""
    kind: str = structured.CHANGE
    actions: list[str] = []
    """It names the right one far more often than it picks the right tool."""
    files: list[str] = []
    """Those that it would look at, going by their names."""
    condition: str = Field("", validation_alias="if")
    when: str = ""
    source: str = ""
    target: str = ""
    """The folder, the reminder or the files that a job is for."""

    @classmethod
    def read(cls, text: str) -> "Intent":
        """An answer that can't be read rules nothing out."""
        with suppress(ValidationError):
            intent = cls.model_validate_json(text)
            # It pads the list, and a job that is named is then forced.
            intent.actions[1:] = [each for each in intent.actions[1:] if each not in structured.JOBS]
            if intent.actions and set(intent.actions) <= {*structured.TELLING, structured.OPEN}:
                return intent.model_copy(update={"kind": structured.QUESTION, "condition": ""})
            if intent.kind in structured.KINDS:
                return intent
            if intent.kind == structured.CONDITIONAL:
                return intent.model_copy(update={"kind": structured.CHANGE})
        return cls()

    def as_job(self, action: str, target: str = "") -> "Intent":
        return Intent(wants=self.wants, actions=[action], target=target)

    def as_said(self) -> str:
        return structured.intent(**self.model_dump())

    def rules_out(self, tool: str) -> bool:
        """A tool that changes files in a way that was not named."""
        named = chain(*(structured.ACTIONS.get(each, ()) for each in self.actions))
        return bool(self.actions) and tool in FILE_CHANGERS and tool not in named

    @property
    def errand_tools(self) -> list[str]:
        """Those for what it named, beyond files."""
        tools = (*map(structured.ERRANDS.get, self.actions), structured.SOURCES.get(self.source))
        return [each for each in tools if each]

    @property
    def job_tools(self) -> list[str]:
        return [structured.JOBS[each] for each in self.actions if each in structured.JOBS] * self.wants_a_change

    @property
    def parts_of_time(self) -> tuple[str, ...]:
        """Those that its own phrase has. Offered all of a reminder's parts, it fills in them all."""
        match self.when.split():
            case ["in", *rest]:
                return ("span", "time") if "at" in rest else ("span",)
            case ["on" | "at", *_]:
                return "day", "time"
            case ["every", *_]:
                return "repeat", "day", "time"
        return ()

    @property
    def only_changes_files(self) -> bool:
        return bool(self.actions) and set(self.actions) <= structured.ACTIONS.keys()

    @property
    def wants_a_change(self) -> bool:
        return self.kind in (structured.CHANGE, structured.REMINDER)

    @property
    def needs_files(self) -> bool:
        return self.kind in (structured.CHANGE, structured.QUESTION) and (
            not self.job_tools or structured.PLOT in self.actions
        )
