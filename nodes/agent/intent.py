"""What a weak model takes a message to ask for. It is asked before it sees any file's text."""

from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ValidationError

from persona import structured

MOST_FILES, WANTS_CHARACTERS, TOKENS = 2, 80, 100
SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "wants": {"type": "string", "maxLength": WANTS_CHARACTERS},
        "kind": {"type": "string", "enum": list(structured.KINDS)},
        "files": {"type": "array", "items": {"type": "string"}, "maxItems": MOST_FILES},
    },
    "required": ["wants", "kind", "files"],
    "additionalProperties": False,
}


class Intent(BaseModel):
    wants: str = ""
    """In its own words. Having said that, it tells a retraction or another's wish from an order far more often."""
    kind: str = structured.CHANGE
    files: list[str] = []
    """Those that it would look at, going by their names."""

    @classmethod
    def read(cls, text: str) -> "Intent":
        """An answer that can't be read rules nothing out."""
        with suppress(ValidationError):
            if (intent := cls.model_validate_json(text)).kind in structured.KINDS:
                return intent
        return cls()

    @property
    def wants_a_change(self) -> bool:
        return self.kind in (structured.CHANGE, structured.REMINDER)

    @property
    def needs_files(self) -> bool:
        return self.kind in (structured.CHANGE, structured.QUESTION)
