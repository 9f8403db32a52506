"""The screen as words, with secrets hidden."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from guards.redaction import HIDDEN, hide_secrets
from vision import kinds
from vision.ocr import as_text
from vision.scene import TICKED, Element, Line, Role, Shot, Window

CARD_OR_CODE = re.compile(r"\b\d{4}(?:[ -]\d{4}){3}\b|\b(?i:pin|cv[vc])\W{1,3}\d{3,8}\b|(?<= -p)(?=\S*\d)[^\s\d]\S{5,}")
DIALOG_CHARACTERS = 600
DIALOG_BUTTONS = ("ok", "close", "dismiss", "retry", "try again", "cancel", "quit")


@dataclass(frozen=True)
class Pane:
    """One window, as it was read."""

    window: Window
    elements: Sequence[Element] = ()
    lines: Sequence[Line] = ()

    @cached_property
    def text(self) -> str:
        """Without the buttons and fields."""
        return _hidden(self.raw_text)

    @cached_property
    def raw_text(self) -> str:
        """For rules only: it may hold secrets."""
        if self.lines:
            return as_text(self.lines)
        controls = {each.name for each in self.elements if each.role is not Role.TEXT}
        parts = (
            each.name if each.role is Role.TEXT and each.name not in controls else each.value.strip()
            for each in self.elements
            if each.role in (Role.TEXT, Role.DOCUMENT, Role.TERMINAL)
        )
        return "\n".join(dict.fromkeys(filter(None, parts)))

    @property
    def name(self) -> str:
        return _hidden(str(self.window))

    @cached_property
    def in_words(self) -> str:
        fields = (
            f"{each.role} {each.name.rstrip(': ')}: {_value_of(each)}"
            if each.role is Role.FIELD
            else f"{each.role} {each.name}"
            for each in self.having(Role.FIELD, Role.PASSWORD)
        )
        names = dict.fromkeys(
            f"{each.name} ({TICKED})" if each.value == TICKED else each.name
            for each in self.having(Role.BUTTON, Role.CHOICE)
            if each.name
        )
        heading, buttons = f"Window {self.name}:" * bool(self.window.id), f"Buttons: {', '.join(names)}" * bool(names)
        return _hidden("\n".join(filter(None, (heading, self.text, *fields, buttons))))

    def having(self, *roles: Role) -> list[Element]:
        return [each for each in self.elements if each.role in roles]

    @property
    def is_terminal(self) -> bool:
        by_name = kinds.TERMINALS.search(self.window.app) or self.having(Role.TERMINAL)
        return bool(by_name or (not self.window.id and kinds.SHELL_PROMPT.search(self.text)))

    @property
    def is_dialog(self) -> bool:
        if self.is_terminal or len(self.text) > DIALOG_CHARACTERS or self.having(Role.DOCUMENT):
            return False
        if self.elements:
            return 0 < len(self.having(Role.BUTTON)) <= 6
        return any(line.text.strip().casefold() in DIALOG_BUTTONS for line in self.lines)

    @property
    def is_own(self) -> bool:
        """Whether JARVIS talks to its owner in it."""
        return bool(kinds.OWN_TITLE.search(self.window.title) or kinds.OWN_QUESTION.search(self.in_words))

    @property
    def is_chat(self) -> bool:
        """An error there is one that JARVIS quoted. `jarvis ask` shares its terminal with the owner's work."""
        return self.window.title == kinds.CHAT_TITLE

    @property
    def context(self) -> str:
        return "terminal" if self.is_terminal else "dialog" if self.is_dialog else "document"


@dataclass(frozen=True)
class View:
    panes: Sequence[Pane]
    """The front one first, and JARVIS's own last."""
    shot: Shot | None = None
    skipped: int = 0
    """How many private windows were left out."""
    unread: int = 0
    """How many others, since there were too many."""

    @property
    def in_words(self) -> str:
        note = f"{self.skipped} private window(s) were not looked at." * bool(self.skipped)
        more = f"{self.unread} more window(s) were not read. Bring one to the front to see it." * bool(self.unread)
        return "\n\n".join(filter(None, (*(pane.in_words for pane in self.panes), note, more)))

    @property
    def has_text(self) -> bool:
        return any(pane.in_words for pane in self.panes)

    @property
    def picture(self) -> Shot | None:
        """None if it would show a secret that the words hide."""
        return None if HIDDEN in self.in_words else self.shot


def _value_of(field: Element) -> str:
    return "(empty)" if not field.value else HIDDEN if kinds.SECRET.search(field.name) else field.value


def _hidden(text: str) -> str:
    return hide_secrets(CARD_OR_CODE.sub(HIDDEN, text))
