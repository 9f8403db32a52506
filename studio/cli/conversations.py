"""`jarvis threads` and `jarvis replay`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from guards.errors import BadInput
from studio.cli.output import AsJson, print_json, remark, say
from studio.cli.reply import exit_code, mode_override, show_text, sign_off
from studio.cli.talking import start_chat
from studio.config.home import Home
from studio.daemon.client import Client, conversation_path

Name = Annotated[str, typer.Argument(metavar="ID", help="A conversation's id, the start of it, or 'last'.")]
Limit = Annotated[int, typer.Option(min=1, help="How many to list.")]


def threads() -> typer.Typer:
    group = typer.Typer(rich_markup_mode=None)
    group.callback(invoke_without_command=True)(_list_by_default)
    group.command("list")(list_threads)
    for command in (resume, export, delete):
        group.command()(command)
    return group


def _list_by_default(context: typer.Context, limit: Limit = 30, as_json: AsJson = False) -> None:
    """List, resume, export or delete conversations."""
    if context.invoked_subcommand is None:
        list_threads(limit, as_json)


def list_threads(limit: Limit = 30, as_json: AsJson = False) -> None:
    """List the conversations, newest first."""
    from studio.cli import views

    listing = Client(Home.locate()).get("/threads", limit=limit)
    (print_json if as_json else views.threads)(listing)


def resume(name: Name = "last") -> None:
    """Go on with a conversation."""
    start_chat(name, yes=False)


def export(
    name: Name = "last",
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A new file to write.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print a whole conversation as Markdown."""
    from studio.cli import views

    conversation = Client(Home.locate()).conversation(name)
    text = json.dumps(conversation, indent=2) + "\n" if as_json else views.transcript(conversation)
    if output is None:
        return say(text.rstrip())
    if output.exists():
        raise BadInput(f"{output} exists, and was left as it is. Choose another name.")
    output.write_text(text, encoding="utf-8")
    return remark(f"Wrote {output}.")


def delete(name: Name, yes: Annotated[bool, typer.Option("--yes", "-y", help="Don't ask first.")] = False) -> None:
    """Erase a conversation for good."""
    client = Client(Home.locate())
    conversation = client.conversation(name)
    thread_id, messages = conversation["thread_id"], conversation["messages"]
    if not yes:
        if not sys.stdin.isatty():
            raise BadInput("Deleting can't be undone, and there is no terminal to ask at. Add --yes.")
        opening = next(message["text"] for message in messages if message["origin"] == "owner")
        typer.confirm(f"Erase {len(messages)} messages, beginning {opening[:60]!r}, for good?", abort=True)
    client.call("DELETE", conversation_path(thread_id))
    say(f"Deleted {thread_id}.")
    if others := [each for each in conversation["versions"] if each != thread_id]:
        remark(f"Its other versions keep their copy of the earlier messages. Delete them too: {', '.join(others)}")


def replay(
    name: Name = "last",
    every_run: Annotated[bool, typer.Option("--all", help="Show every run that is kept, not just the last.")] = False,
    fork: Annotated[
        str | None, typer.Option(metavar="CHECKPOINT", help="Run on from here, in a new conversation.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="Answer on this model. Alone, it forks the last run.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show a run node by node, or fork from one of its checkpoints."""
    from studio.cli import views

    client = Client(Home.locate())
    kept = client.get(f"{conversation_path(name)}/runs")
    if not (fork or model):
        kept["runs"] = kept["runs"] if every_run else kept["runs"][-1:]
        return print_json(kept) if as_json else views.runs(kept["runs"])
    if not (fork or kept["runs"]):
        raise BadInput("This conversation's runs have been pruned. Resume it and ask again.")
    checkpoint = fork or kept["runs"][-1]["steps"][0]["checkpoint_id"]
    with views.waiting("Running the fork"):
        path = f"{conversation_path(kept['thread_id'])}/fork"
        reply = client.post(path, checkpoint_id=checkpoint, model=model, mode_override=mode_override(client))
    if as_json:
        print_json(reply)
    else:
        for notice in reply["notices"]:
            remark(notice)
        show_text(reply["response"])
        sign_off(reply)
        remark(f"To go on with this fork: jarvis threads resume {views.short_thread_id(reply['thread_id'])}")
    raise typer.Exit(exit_code(reply))
