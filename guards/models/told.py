"""What the owner has been told about the models, and need not hear again."""

from contextlib import suppress
from pathlib import Path


def is_news(file: Path, subject: str) -> bool:
    """True the first time."""
    with suppress(OSError, ValueError):
        if file.exists() and subject in file.read_text().splitlines():
            return False
        with file.open("a") as told:
            print(subject, file=told)
    return True
