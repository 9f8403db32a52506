"""JARVIS's character and the owner's profile, read afresh each turn so that an edit shows at once."""

import re
from collections.abc import Sequence
from pathlib import Path

from langchain_core.messages import BaseMessage

from guards.files import read_text
from guards.labels import Label
from guards.models.messages import Part, system
from guards.phrases import plain_words
from persona import prompts
from persona.instructions import Instruction, Instructions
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
    def __init__(
        self, settings: PersonaSettings, core_file: Path, profile_file: Path, instructions: Instructions
    ) -> None:
        self._instructions = instructions
        self._settings = settings
        self._core_file = core_file
        self._profile_file = profile_file

    def vocative(self) -> str:
        """The end of a sentence that JARVIS says without a model, such as ", Sir". This reads a file."""
        return f", {address}" if (address := self._address(self._instructions.all())) else ""

    def _address(self, standing: Sequence[Instruction]) -> str:
        """Empty if an instruction has the word. Only a model can tell what that asks for."""
        address = self._settings.address
        is_overruled = any(f" {plain_words(address)} " in f" {plain_words(each.text)} " for each in standing)
        return "" if is_overruled else address

    def profile(self) -> str:
        return _without_comments(self._profile_file)

    def opening(self) -> list[BaseMessage]:
        """How every prompt begins. This reads files."""
        core = _without_comments(self._core_file) or _without_comments(BUILT_IN_CORE)
        address = self._address(standing := self._instructions.all())
        manner = (
            f'Call the owner "{address}". ' if address else "Use no form of address. " * (not self._settings.address)
        )
        manner += WIT[self._settings.wit] + f" {READ_THE_ROOM}" * self._settings.adaptive_tone
        profile = self.profile()
        about = [system(f"About the owner:\n{profile}", Part.BACKGROUND, [Label.MEMORY])] if profile else []
        if private := [each.text for each in standing if each.is_private]:
            about.append(system(prompts.standing(private), Part.BACKGROUND, [Label.PRIVATE]))
        if public := [each.text for each in standing if not each.is_private]:
            manner += f"\n\n{prompts.standing(public)}"
        return [system(f"{core}\n\n{manner}"), *about]


def _without_comments(path: Path) -> str:
    return COMMENT.sub("", read_text(path)).strip()
