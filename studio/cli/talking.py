"""`jarvis` and `jarvis ask`."""

import os
import select
import stat
import sys
from typing import Annotated

import typer

from guards.errors import BadInput, TooLarge
from guards.text import Text
from studio.cli.output import AsJson, Yes, accepts_downloads, complain, print_json, remark, say, titled
from studio.cli.reply import Reply, converse, exit_code, stream
from studio.cli.screen import ImageFile, encoded
from studio.config.home import Home
from studio.daemon.client import Client
from studio.setup.first_run import set_up_if_needed
from vision.kinds import ASK_TITLE, CHAT_TITLE

MAX_PIPED_BYTES = 800_000
PATIENCE_SECONDS = 3

Thread = Annotated[str | None, typer.Option("--thread", "-t", help="Go on with a conversation: its id, or 'last'.")]
Version = Annotated[bool, typer.Option("--version", help="Print the version.")]


def chat(context: typer.Context, thread: Thread = None, yes: Yes = False, version: Version = False) -> None:
    """A personal assistant on your own machine. With no command, chat."""
    if version:
        from importlib import metadata

        say(metadata.version("jarvis-assistant"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        start_chat(thread, yes=yes)


def start_chat(thread: str | None, *, yes: bool) -> None:
    from studio.cli.chat import Chat

    home = Home.locate()
    set_up_if_needed(home, yes=yes)
    with titled(CHAT_TITLE):
        raise typer.Exit(Chat(Client(home)).run(thread))


def ask(
    context: typer.Context,
    words: Annotated[list[str] | None, typer.Argument(metavar="TEXT", help="The request.")] = None,
    thread: Thread = None,
    agent: Annotated[str | None, typer.Option(help="The agent to use, whatever the router thinks.")] = None,
    image: ImageFile = None,
    as_json: AsJson = False,
    yes: Yes = False,
) -> None:
    """Ask one thing. Piped input is attached to TEXT, or is the request if there is no TEXT.

    Exits with 0 if answered, 1 on a failure, 2 on bad input, 3 if an action was not confirmed, and 4 if a job
    is unfinished.
    """
    home = Home.locate()
    typed, piped = os.fsencode(" ".join(words or ())).decode(errors="replace"), _piped_input()
    picture = encoded(image)
    set_up_if_needed(home, yes=accepts_downloads(context, yes))
    client, thread = Client(home), thread or context.find_root().params.get("thread")
    body = {
        "message": typed or piped or "What does this show?" * bool(picture),
        "image": picture,
        "context": piped if typed else None,
        "agent": agent,
        "thread_id": thread and client.conversation(thread)["thread_id"],
    }
    with titled(ASK_TITLE):
        reply = _as_json(client, body) if as_json else until_answered(client, converse(client, **body))
    raise typer.Exit(exit_code(reply))


def _as_json(client: Client, body: dict[str, str | None]) -> Reply:
    *_, (_, reply) = stream(client, **body)
    print_json(reply)
    if reply["error"]:
        complain(reply["error"])
    return reply


def until_answered(client: Client, reply: Reply) -> Reply:
    while reply["pending"] and sys.stdin.isatty():
        answer = typer.prompt("›", default="no", show_default=False, prompt_suffix=" ", err=True)
        reply = converse(client, message=answer, thread_id=reply["thread_id"])
    if reply.get("unfinished"):
        remark(f'To continue: jarvis ask --thread {reply["thread_id"]} "go on"')
    if reply["pending"]:
        remark(f'To confirm: jarvis ask --thread {reply["thread_id"]} "{reply["pending"][0]["phrase"]}"')
    return reply


def _piped_input() -> str:
    if sys.stdin is None or stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode):
        return ""
    if not select.select([sys.stdin], [], [], PATIENCE_SECONDS)[0]:
        remark("Waiting for piped input. If there is none, add </dev/null.")
    data = sys.stdin.buffer.read(MAX_PIPED_BYTES + 1)
    if len(data) > MAX_PIPED_BYTES:
        raise TooLarge(f"The piped input is larger than {MAX_PIPED_BYTES:,} bytes. Send a part, with head or tail.")
    if not (read := Text.read(data)):
        raise BadInput("The piped input holds binary data. Pipe in text.")
    return read.text
