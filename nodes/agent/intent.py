"""What a weak model takes a message to ask for. It is asked before it sees any file's text."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from persona import structured

MOST_FILES, MOST_ACTIONS, WANTS_CHARACTERS, TOKENS = 2, 3, 80, 160
FILE_CHANGERS = frozenset(chain(*structured.ACTIONS.values()))


def _schema(kinds: Sequence[str], **more: Any) -> dict[str, Any]:
    words = {"type": "string", "maxLength": WANTS_CHARACTERS}
    files = {"type": "array", "items": {"type": "string"}, "maxItems": MOST_FILES}
    required = {"wants": words, "kind": {"type": "string", "enum": list(kinds)}, **more, "files": files}
    fields = required | {"if": words}
    return {"type": "object", "properties": fields, "required": list(required), "additionalProperties": False}


_ACTION = {"type": "string", "enum": [*structured.ACTIONS, structured.OTHER]}
_CHANGE = _schema(
    [structured.CHANGE], actions={"type": "array", "items": _ACTION, "minItems": 1, "maxItems": MOST_ACTIONS}
)
SCHEMA = {"anyOf": [_CHANGE, _schema([kind for kind in structured.KINDS if kind != structured.CHANGE])]}


class Intent(BaseModel, populate_by_name=True):
    wants: str = ""
    """In its own words. Having said that, it tells a retraction or another's wish from an order far more often."""
    kind: str = structured.CHANGE
    actions: list[str] = []
    """It names the right one far more often than it picks the right tool."""
    files: list[str] = []
    """Those that it would look at, going by their names."""
    condition: str = Field("", validation_alias="if")

    @classmethod
    def read(cls, text: str) -> "Intent":
        """An answer that can't be read rules nothing out."""
        with suppress(ValidationError):
            if (intent := cls.model_validate_json(text)).kind in structured.KINDS:
                return intent
        return cls()

    def as_said(self) -> str:
        return structured.intent(self.wants, self.kind, self.files, self.actions, self.condition)

    def rules_out(self, tool: str) -> bool:
        """A tool that changes files in a way that was not named."""
        if not self.actions or not set(self.actions) <= structured.ACTIONS.keys():
            return False
        return tool in FILE_CHANGERS and not any(tool in structured.ACTIONS[each] for each in self.actions)

    @property
    def wants_a_change(self) -> bool:
        return self.kind in (structured.CHANGE, structured.REMINDER)

    @property
    def needs_files(self) -> bool:
        return self.kind in (structured.CHANGE, structured.QUESTION)
