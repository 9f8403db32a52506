"""The line that the owner types on: history, completion and pasting."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.patch_stdout import patch_stdout

from studio.cli import mentions


class WordsAndPaths(Completer):
    def __init__(self, words: Mapping[str, str], folders: Sequence[Path]) -> None:
        self._words, self._folders = words, folders

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        typed = document.text_before_cursor
        for word, meaning in self._words.items():
            if typed and word.startswith(typed):
                yield Completion(word, -len(typed), display_meta=meaning)
        yield from (Completion(path, -length) for path, length in mentions.completions(typed, self._folders))


class Prompt:
    def __init__(self, history: list[str], completer: Completer, mark: Callable[[], str]) -> None:
        self._pastes: list[str] = []
        keys = KeyBindings()
        keys.add("escape", "enter")(lambda event: event.current_buffer.insert_text("\n"))
        keys.add(Keys.BracketedPaste)(self._paste)
        self._session: PromptSession[str] = PromptSession(
            lambda: [("ansired", mark()), ("bold ansicyan", "› ")],
            refresh_interval=1,
            history=InMemoryHistory(history),
            completer=completer,
            key_bindings=keys,
            prompt_continuation="  ",
            reserve_space_for_menu=5,
        )

    def read(self) -> tuple[str, str]:
        """What was typed, and apart from it any block that was pasted in, which is not the owner's own words."""
        self._pastes.clear()
        with patch_stdout(raw=True):  # A reminder is printed above the line being typed.
            whole = self._session.prompt()
        typed, blocks = whole, [paste for paste in self._pastes if paste in whole]
        for block in blocks:
            typed = typed.replace(block, " ", 1)
        return (typed, "\n\n".join(blocks)) if typed.strip() else (whole, "")

    def _paste(self, event: KeyPressEvent) -> None:
        text = event.data.replace("\r\n", "\n").replace("\r", "\n")
        event.current_buffer.insert_text(text)
        if "\n" in text.strip():
            self._pastes.append(text)
