"""Plain output, and what the commands have in common."""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Annotated, Any

import typer

# A model or a file could otherwise move the cursor, retitle the window or write to the clipboard.
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Accept set-up's downloads.")]


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    UNCONFIRMED = 3
    UNFINISHED = 4


def printable(text: str) -> str:
    return CONTROL.sub("", text)


def say(text: str) -> None:
    print(printable(text), flush=True)


def remark(text: str) -> None:
    typer.secho(printable(text), dim=True, err=True)


def complain(text: str) -> None:
    typer.secho(printable(text), fg="red", err=True)


def print_json(data: Any) -> None:
    print(json.dumps(data, indent=2))


def accepts_downloads(context: typer.Context, yes: bool) -> bool:
    """`--yes` may come before the command or after it."""
    return yes or bool(context.find_root().params.get("yes"))


@contextmanager
def titled(title: str) -> Iterator[None]:
    """By its title, JARVIS knows its own window on the screen. The old one is pushed, and popped afterwards."""
    if not (sys.stderr.isatty() and os.environ.get("TERM") not in (None, "dumb", "linux")):
        yield
        return
    print(f"\x1b[22;0t\x1b]2;{title}\x07", end="", file=sys.stderr, flush=True)
    try:
        yield
    finally:
        print("\x1b]2;\x07\x1b[23;0t", end="", file=sys.stderr, flush=True)


def is_terminal() -> bool:
    return sys.stdout.isatty()
