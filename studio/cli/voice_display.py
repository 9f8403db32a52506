"""What `jarvis voice` shows, and its keys."""

import math
import os
import sys
import termios
import threading
import time
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from studio.cli.output import is_terminal, printable, remark, say
from studio.daemon.listening import OF_THE_DAEMON
from voice.loop import State
from voice.session import Display, Key

KEYS: dict[bytes, Key] = {b" ": "talk", b"\n": "talk", b"m": "mute", b"q": "quit", b"\x04": "quit", b"": "quit"}
COLOURS = {State.IDLE: "dim", State.MUTED: "red", State.THINKING: "yellow", State.SPEAKING: "cyan"}
METER_CELLS, METER_DECIBELS = 12, 54
REDRAW_SECONDS = 0.1


class LiveDisplay:
    def __init__(self, live: Live) -> None:
        self._live = live
        self._reply = ""
        self._drawn: tuple[State, int, str] | None = None
        self._drawn_at = 0.0

    def status(self, state: State, level: float) -> None:
        cells = round(METER_CELLS * min(max(1 + 20 * math.log10(level + 1e-9) / METER_DECIBELS, 0), 1))
        if (state, cells, self._reply) != self._drawn and time.monotonic() - self._drawn_at > REDRAW_SECONDS:
            self._drawn, self._drawn_at = (state, cells, self._reply), time.monotonic()
            line = Text.assemble(
                (f"● {state:<13}", COLOURS.get(state, "green")),
                ("▮" * cells, "green"),
                (f"{'▯' * (METER_CELLS - cells)}  space talks · m mutes · q quits", "dim"),
            )
            self._live.update(Group(*[Text(self._reply)] * bool(self._reply), line), refresh=True)

    def heard(self, text: str) -> None:
        self._live.console.print(Text.assemble(("\n› ", "bold cyan"), printable(text)))

    def said(self, text: str) -> None:
        finished, _, self._reply = (self._reply + printable(text)).rpartition("\n")
        if finished.strip():
            self._live.console.print(Text(finished))

    def notice(self, text: str) -> None:
        self._live.console.print(Text(printable(text), "dim"))


class PlainDisplay:
    def __init__(self, shows_talk: bool) -> None:
        self._shows_talk = shows_talk
        self._state: State | None = None

    def status(self, state: State, level: float) -> None:
        if self._shows_talk and state is not self._state:
            remark(f"[{state}]")
        self._state = state

    def heard(self, text: str) -> None:
        if self._shows_talk:
            say(f"› {text}")

    def said(self, text: str) -> None:
        if self._shows_talk:
            print(printable(text), end="", flush=True)

    def notice(self, text: str) -> None:
        remark(text)


@contextmanager
def open_display() -> Iterator[Display]:
    """Started by the daemon, it writes to a log, where forgetting could not reach what was said."""
    if is_terminal():
        with Live(console=Console(), auto_refresh=False, transient=True) as live:
            yield LiveDisplay(live)
    else:
        yield PlainDisplay(shows_talk=OF_THE_DAEMON not in os.environ)


@contextmanager
def keyboard(press: Callable[[Key], None]) -> Iterator[None]:
    """The daemon's listener quits when the daemon's end of its input closes, as it does even on `kill -9`."""

    def read() -> None:
        while (key := KEYS.get(os.read(sys.stdin.fileno(), 1).lower())) != "quit":
            if key:
                press(key)
        press("quit")

    before = termios.tcgetattr(sys.stdin) if sys.stdin.isatty() else None
    if before:
        tty.setcbreak(sys.stdin)
    if before or OF_THE_DAEMON in os.environ:
        threading.Thread(target=read, daemon=True).start()
    try:
        yield
    finally:
        if before:
            termios.tcsetattr(sys.stdin, termios.TCSADRAIN, before)
