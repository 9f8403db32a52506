"""Sending one message and showing its reply."""

import os
import textwrap
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Protocol

from studio.cli.output import Exit, complain, is_terminal, remark, say
from studio.daemon.client import Client

Reply = dict[str, Any]


class Display(Protocol):
    def show(self, text: str) -> None: ...

    def notice(self, text: str, *, quiet: bool = False) -> None: ...

    def close(self) -> None: ...


class PipedReply:
    """A pipe can't take words back, so it gets the reply once that is final."""

    def __init__(self) -> None:
        self._text = ""

    def show(self, text: str) -> None:
        self._text = text

    def notice(self, text: str, *, quiet: bool = False) -> None:
        remark(text)

    def close(self) -> None:
        if self._text:
            say(self._text)


def open_display() -> Display:
    if not is_terminal():
        return PipedReply()
    from studio.cli.markdown import LiveReply

    return LiveReply()


def show_text(text: str) -> None:
    with closing(open_display()) as display:
        display.show(text)


def current_folder() -> str:
    with suppress(OSError):  # It may have been removed.
        return os.fsencode(Path.cwd()).decode(errors="replace")
    return ""


def mode_override(client: Client) -> str | None:
    """The daemon may have been started online from another shell."""
    offline = os.environ.get("OPERATION_MODE") == "offline" and client.get("/status")["mode"] == "online"
    return "offline" if offline else None


def stream(client: Client, **body: Any) -> Generator[tuple[str, Reply], None, None]:
    body |= {"cwd": cwd} if (cwd := current_folder()) else {}
    return client.stream("/chat/stream", **body, mode_override=mode_override(client))


def converse(client: Client, **body: Any) -> Reply:
    """Ctrl-C closes the connection, which cancels the run."""
    text = ""
    with closing(open_display()) as display, closing(stream(client, **body)) as events:
        for kind, data in events:
            if kind == "notice":
                display.notice(data["text"])
            elif kind == "action" and is_terminal() and (data["tool"], data["outcome"]) != ("find_tools", "done"):
                display.notice(_action_line(data), quiet=True)
            elif kind == "action" and _is_a_failed_command(data):
                display.notice(_action_line(data))
            elif kind in ("token", "replace"):
                text = text + data["text"] if kind == "token" else data["text"]
                display.show(text)
            elif kind == "done":
                reply = data
                display.show(reply["response"] or text)
    sign_off(reply)
    return reply


def _action_line(action: dict[str, Any]) -> str:
    if _is_a_failed_command(action):
        command = action["arguments"].get("command", "the tests")
        return f"✗ {command}\n{textwrap.indent(action['problem'], '  ')}"
    first = next(iter(action["arguments"].values()), "")
    subject = " ".join((", ".join(map(str, first)) if isinstance(first, list) else str(first)).split())[:60]
    return f"{'✓' if action['outcome'] == 'done' else '✗'} {action['tool']} {subject}".rstrip()


def _is_a_failed_command(action: dict[str, Any]) -> bool:
    return action["tool"] in ("run_command", "run_tests") and "problem" in action


def sign_off(reply: Reply) -> None:
    if reply["error"]:
        complain(reply["error"])
    elif is_terminal():
        model = "no model" if reply["model_used"] == "none" else reply["model_used"]
        remark(
            " · ".join([reply["agent_used"], model, *(["cloud"] if reply["mode"] == "online" else []), *reply["mood"]])
        )


def exit_code(reply: Reply) -> Exit:
    outcomes = {action["outcome"] for action in reply["actions"][-1:]}  # An earlier failure may have been mended.
    if reply["pending"] or outcomes & {"cancelled", "expired"}:
        return Exit.UNCONFIRMED
    if reply.get("unfinished"):
        return Exit.UNFINISHED
    return Exit.FAILED if reply["error"] or outcomes - {"done"} else Exit.OK
