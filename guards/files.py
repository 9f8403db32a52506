"""Reading the files that the owner edits, and writing our own safely."""

import codecs
import os
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from guards.errors import BadInput, TooLarge

MAX_FILE_BYTES = 1_000_000


def decode(data: bytes, source: str) -> str:
    """Text as any common editor saves it, with plain newlines."""
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{source} is not UTF-8 text (line {line}). Save it as UTF-8.") from None
    if "\0" in text:
        raise BadInput(f"{source} holds binary data. Save it as UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, most_bytes: int = MAX_FILE_BYTES) -> str:
    """The file's text, or nothing if there is no such file."""
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise BadInput(f"{path} can't be read: {error.strerror}. Check its permissions.") from None
    if len(data) > most_bytes:
        raise TooLarge(f"{path} is larger than {most_bytes:,} bytes. Shorten it.")
    return decode(data, str(path))


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(
            f'{path} is not valid TOML: {error}. Correct that line; text goes in "straight quotes".'
        ) from None
    except RecursionError:
        raise TooLarge(f"{path} is nested too deeply. Flatten it.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to make, which then takes the path's place in one step. So no link is written through."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".jarvis-") as beside:
        yield (draft := Path(beside) / "draft")
        draft.replace(path)


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step, readable by its owner alone."""
    path = path.resolve()  # A link into the owner's dotfiles stays a link.
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
