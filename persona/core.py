"""JARVIS's character and the owner's profile, read afresh each turn so that an edit shows at once."""

import re
from pathlib import Path

from langchain_core.messages import BaseMessage

from guards.files import read_text
from guards.labels import Label
from guards.models.messages import Part, system
from persona.settings import PersonaSettings

BUILT_IN_CORE = Path(__file__).with_name("JARVIS_CORE.md")
ADVISED_CORE_TOKENS = 500
COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
WIT = (
    "Make no jokes.",
    "Be plain, with a rare dry remark.",
    "A touch of dry wit is welcome.",
    "Be wry when the moment allows.",
    "Be playful and sardonic, but never at the cost of the answer.",
)
READ_THE_ROOM = "If the owner seems frustrated or hurried, make no jokes and give just the answer."


class Persona:
    def __init__(self, settings: PersonaSettings, core_file: Path, profile_file: Path) -> None:
        self._settings = settings
        self._core_file = core_file
        self._profile_file = profile_file

    @property
    def vocative(self) -> str:
        """The end of a sentence that JARVIS says without a model, such as ", Sir"."""
        return f", {self._settings.address}" if self._settings.address else ""

    def profile(self) -> str:
        return _without_comments(self._profile_file)

    def opening(self) -> list[BaseMessage]:
        """How every prompt begins. This reads files."""
        core = _without_comments(self._core_file) or _without_comments(BUILT_IN_CORE)
        address = self._settings.address
        manner = f'Call the owner "{address}".' if address else "Use no form of address."
        manner += f" {WIT[self._settings.wit]}" + f" {READ_THE_ROOM}" * self._settings.adaptive_tone
        profile = self.profile()
        about = [system(f"About the owner:\n{profile}", Part.BACKGROUND, [Label.MEMORY])] if profile else []
        return [system(f"{core}\n\n{manner}"), *about]


def _without_comments(path: Path) -> str:
    return COMMENT.sub("", read_text(path)).strip()
