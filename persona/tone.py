"""The mood of a conversation, by the hour and how the owner types, and what it does to JARVIS's manner."""

from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import pairwise

from persona.settings import PersonaSettings

TURNS_FELT = 3
GLIMPSE = 300
LATE_HOURS = (23, 0, 1, 2, 3, 4)
MANNERS = {
    "frustrated": "No jokes: be calm and direct.",
    "late": "Keep a quiet tone.",
    "brief": "Use as few words as you can.",
}


class Tone:
    def __init__(self, settings: PersonaSettings, save: Callable[[bool], None]) -> None:
        self._adapts, self._save = settings.adaptive_tone, save
        self._is_brief = settings.brief

    def keep_brief(self, is_brief: bool) -> None:
        """This writes a file."""
        if is_brief != self._is_brief:
            self._save(is_brief)
            self._is_brief = is_brief

    def mood(self, said: Sequence[str], now: datetime) -> list[str]:
        """`said` is the owner's messages, ending with the request."""
        recent = [text[:GLIMPSE] for text in said[-TURNS_FELT:]] if self._adapts else []
        is_shouted = any(text.isupper() and len(text.split()) > 2 for text in recent)
        is_repeated = any(len(text.split()) > 3 and text == before for before, text in pairwise(recent))
        moods = {"frustrated": is_shouted or is_repeated, "late": self._adapts and now.hour in LATE_HOURS}
        return [name for name, holds in (moods | {"brief": self._is_brief}).items() if holds]


def manner(mood: Sequence[str]) -> str:
    return "".join(f" {MANNERS[name]}" for name in mood if name in MANNERS)
