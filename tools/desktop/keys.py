"""Keys, by the names that people give them."""

import platform
import re
from dataclasses import dataclass

from guards.errors import BadInput, suggest

MODIFIERS = {"ctrl": 0xFFE3, "shift": 0xFFE1, "alt": 0xFFE9, "super": 0xFFEB}
# X11 keysyms, which Wayland's portal takes too.
NAMED = {
    "enter": 0xFF0D,
    "tab": 0xFF09,
    "escape": 0xFF1B,
    "space": 0x20,
    "backspace": 0xFF08,
    "delete": 0xFFFF,
    "home": 0xFF50,
    "left": 0xFF51,
    "up": 0xFF52,
    "right": 0xFF53,
    "down": 0xFF54,
    "pageup": 0xFF55,
    "pagedown": 0xFF56,
    "end": 0xFF57,
    **{f"f{number}": 0xFFBD + number for number in range(1, 13)},
}
MAC_NAMES = {"super": "cmd", "alt": "option"}
ALSO = {"control": "ctrl", "cmd": "super", "command": "super", "win": "super", "option": "alt"}
ALSO |= {"return": "enter", "esc": "escape", "del": "delete", "spacebar": "space"}


@dataclass(frozen=True)
class Chord:
    key: str
    modifiers: tuple[str, ...] = ()

    def __str__(self) -> str:
        names = MAC_NAMES if platform.system() == "Darwin" else {}
        return "+".join(names.get(each, each).capitalize() for each in (*self.modifiers, self.key))

    @property
    def keysyms(self) -> list[int]:
        return [*(MODIFIERS[each] for each in self.modifiers), NAMED.get(self.key) or ord(self.key)]


def chord_of(text: str) -> Chord:
    plain = re.sub(r"page[ _-]?(up|down)", r"page\1", text[:60].lower())
    plain = re.sub(r"\b(?:the|key|arrow)\b|arrow(?=up|down|left|right)", " ", plain)
    *modifiers, key = [ALSO.get(word, word) for word in re.split(r"[\s+]+|-(?=\S)", plain.strip()) if word] or [""]
    if not (set(modifiers) <= MODIFIERS.keys() and (key in NAMED or re.fullmatch(r"[!-~]", key))):
        raise BadInput(f"'{text[:60]}' is not a key, such as Tab or Ctrl+S. {suggest(key, NAMED)}")
    return Chord(key, tuple(each for each in MODIFIERS if each in modifiers))
