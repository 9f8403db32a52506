"""Reading the files that the owner edits, and writing our own safely."""

import json
import os
import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import takewhile
from operator import getitem
from pathlib import Path
from typing import Any, cast

from guards.errors import BadInput, TooLarge

MAX_FILE_BYTES = 1_000_000
MOST_TRIED = 50


def decode(data: bytes, source: str) -> str:
    """Unicode text, with plain newlines. An older encoding is refused, since a policy must not rest on a guess."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{source} is not UTF-8 text (line {line}). Save it as UTF-8.") from None
    if "\0" in text:
        raise BadInput(f"{source} holds binary data. Save it as UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def expanded(path: str | Path) -> Path:
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise BadInput(f"{path} names a user who doesn't exist. Your home folder is written ~/.") from None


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


def place_in_toml(path: Path, location: Sequence[int | str]) -> str:
    """The file, and the line that sets a key: the last before which the file is whole and lacks it."""
    keys, lines = list(takewhile(lambda key: isinstance(key, str), location)), read_text(path).split("\n")
    naming = [at for at, line in enumerate(lines) if keys and str(keys[-1]) in line.partition("#")[0]]
    for at in reversed(naming[:MOST_TRIED]):
        try:
            reduce(getitem, keys, cast(Any, tomllib.loads("\n".join(lines[:at]))))
        except (KeyError, TypeError):
            return f"{path}, line {at + 1}"
        except tomllib.TOMLDecodeError:
            continue
    return str(path)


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
