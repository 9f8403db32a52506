"""The `jarvis` command."""

import io
import sys

import typer

from guards.errors import BadInput, JarvisError, file_trouble
from studio.cli import (
    actions,
    conversations,
    documents,
    mcp,
    memory,
    routines,
    running,
    screen,
    services,
    talking,
    upkeep,
    voice,
)
from studio.cli.output import Exit, complain
from studio.config.telemetry import silence_telemetry


def build() -> typer.Typer:
    app = typer.Typer(
        name="jarvis",
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(talking.chat)
    for command in (talking.ask, *running.COMMANDS, conversations.replay, actions.allow, actions.undo, actions.audit):
        app.command()(command)
    for other in (routines.routines, routines.approve, services.disable, services.secret, *upkeep.COMMANDS):
        app.command()(other)
    app.add_typer(services.enable(), name="enable")
    app.add_typer(mcp.mcp(), name="mcp")
    app.add_typer(conversations.threads(), name="threads")
    app.add_typer(memory.memory(), name="memory")
    app.add_typer(documents.documents(), name="documents")
    app.add_typer(voice.voice(), name="voice")
    app.add_typer(screen.screen(), name="screen")
    app.add_typer(upkeep.service(), name="service")
    return app


def main() -> None:
    silence_telemetry()
    if isinstance(sys.stdout, io.TextIOWrapper):  # The locale may have no way to show a name.
        sys.stdout.reconfigure(errors="replace")
    try:
        build()()
    except JarvisError as error:
        complain(str(error))
        sys.exit(Exit.BAD_INPUT if isinstance(error, BadInput) else Exit.FAILED)
    except OSError as error:
        complain(file_trouble(error))
        sys.exit(Exit.FAILED)
