"""The commands that set JARVIS up, run it and report on it."""

from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import typer

from studio.cli.output import AsJson, Exit, Yes, accepts_downloads, print_json, remark, say
from studio.cli.reply import show_text
from studio.config.home import Home
from studio.daemon import control
from studio.daemon.client import Client
from studio.daemon.lock import find_holder
from studio.setup.first_run import set_up_if_needed


class ModeName(StrEnum):
    OFFLINE = "offline"
    ONLINE = "online"


def setup(context: typer.Context, yes: Yes = False) -> None:
    """Get Ollama and the models that suit this machine, and try them."""
    from guards.models.machine import ThisMachine
    from studio.setup.flow import Setup

    Setup(Home.locate(), ThisMachine(), yes=accepts_downloads(context, yes)).run()


def serve(context: typer.Context, yes: Yes = False) -> None:
    """Run the daemon in the foreground. Other commands start it by themselves."""
    from studio.config.settings import load_settings
    from studio.daemon import serve as server

    home = Home.locate()
    if not find_holder(home):
        set_up_if_needed(home, yes=accepts_downloads(context, yes))
    server.serve(home, load_settings(home))


def stop() -> None:
    """Stop the daemon, and any Ollama that it started."""
    say("JARVIS has stopped." if control.stop(Home.locate()) else "JARVIS wasn't running.")


def status(as_json: AsJson = False) -> None:
    """Show the mode, the models and where they run, and the free memory."""
    found = Client(Home.locate()).get("/status")
    if as_json:
        print_json(found)
    else:
        show_text(found["summary"])


def doctor(as_json: AsJson = False) -> None:
    """Try each part, and name the remedy for any that fails."""
    from studio.cli import views
    from studio.doctor.outside import examine

    with views.waiting("Trying each part"):
        findings = [asdict(finding) for finding in examine(Home.locate())]
    healthy = all(finding["verdict"] != "failed" for finding in findings)
    if as_json:
        print_json({"healthy": healthy, "findings": findings})
    else:
        views.findings(findings)
    raise typer.Exit(Exit.OK if healthy else Exit.FAILED)


def agents(as_json: AsJson = False) -> None:
    """List the agents, with their models and tools."""
    from studio.cli import views

    (print_json if as_json else views.agents)(Client(Home.locate()).get("/agents"))


def mode(
    new: Annotated[ModeName | None, typer.Argument(metavar="[offline|online]")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the mode, or set it. Online, requests that aren't private go to a cloud model."""
    if new is ModeName.ONLINE:
        remark("The first time, this may install a library, which takes a minute or two.")
    client = Client(Home.locate())
    found = client.post("/mode", mode=new) if new else {"mode": client.get("/status")["mode"]}
    if as_json:
        print_json(found)
    else:
        say(found.get("message", found["mode"]))


def token(as_json: AsJson = False) -> None:
    """Print the token that the HTTP API needs."""
    from studio.config.settings import load_settings
    from studio.config.token import gateway_token

    home = Home.locate()
    holder = find_holder(home)
    secret = (holder and holder.token) or gateway_token(home, load_settings(home))
    if as_json:
        print_json({"token": secret, "url": (holder and holder.url) or None})
    else:
        say(secret)


def studio(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="By default, the gateway's own.")] = None,
    browser: Annotated[bool, typer.Option(help="Open Studio's page.")] = True,
    yes: Yes = False,
) -> None:
    """Serve the graphs to LangGraph Studio, in the daemon's place."""
    from studio.config.settings import load_settings
    from studio.dev.launch import launch

    home = Home.locate()
    set_up_if_needed(home, yes=accepts_downloads(context, yes))
    launch(home, load_settings(home), port=port, open_browser=browser)


COMMANDS = (setup, serve, stop, status, doctor, agents, mode, token, studio)
