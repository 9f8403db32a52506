"""`jarvis allow`, `jarvis undo` and `jarvis audit`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from guards.errors import BadInput
from guards.files import expanded
from studio.cli.output import AsJson, Exit, complain, print_json, say
from studio.cli.reply import converse, exit_code
from studio.cli.talking import until_answered
from studio.config.home import Home
from studio.daemon.client import Client
from studio.daemon.lock import find_holder


class AuditAction(StrEnum):
    SHOW = "show"
    VERIFY = "verify"


def allow(
    path: Path, read_only: Annotated[bool, typer.Option("--read-only", help="Let them only read it.")] = False
) -> None:
    """Let agents work in a folder."""
    from studio.config.file import allow_folder

    folder = allow_folder(home := Home.locate(), str(expanded(path).absolute()), read_only=read_only)
    if (holder := find_holder(home)) and holder.url:
        Client(home).get("/security/policy")  # Which logs it. Otherwise the next start does.
    say(f"Agents may now read{'' if read_only else ' and change'} {folder}. To take that back, edit {home.policy}.")


def undo(
    listing: Annotated[bool, typer.Option("--list", help="Show what can be undone.")] = False,
    job: Annotated[int, typer.Option(min=0, metavar="N", help="That job.")] = 0,
    change: Annotated[int, typer.Option(min=0, metavar="N", help="That one change.")] = 0,
    only: Annotated[str, typer.Option(metavar="PATTERN", help="Only the files that fit, such as '*.mp3'.")] = "",
    as_json: AsJson = False,
) -> None:
    """Put back the files as they were before the last task. Run it again to go further back."""
    if (job and change) or max(job, change) >= 10**9 or '"' in only:
        raise BadInput("Give one of --job and --change, from `jarvis undo --list`, and a pattern without quotes.")
    which = f" job {job}" * bool(job) + f" change {change}" * bool(change) + f' only "{only}"' * bool(only)
    client, message = Client(Home.locate()), "what can be undone" if listing else f"undo{which}"
    if as_json:
        print_json(reply := client.post("/chat", message=message))
    else:
        reply = until_answered(client, converse(client, message=message))
    raise typer.Exit(exit_code(reply))


def audit(
    action: Annotated[AuditAction, typer.Argument(metavar="[show|verify]")] = AuditAction.SHOW,
    limit: Annotated[int, typer.Option(min=1, help="How many entries to show.")] = 30,
    as_json: AsJson = False,
) -> None:
    """Show what was done and refused, or verify that the log has not been altered."""
    from studio.cli import views

    log = Client(Home.locate()).get("/security/audit", limit=limit)
    verdict = log["verdict"]
    if as_json:
        print_json(verdict if action is AuditAction.VERIFY else log)
    elif action is AuditAction.SHOW:
        views.audit(log["entries"])
    elif verdict["valid"]:
        say(f"The chain holds, with {verdict['entries']:,} entries.")
    if not verdict["valid"]:
        complain(f"The audit log has been altered. {verdict['problem']}")
        raise typer.Exit(Exit.FAILED)
