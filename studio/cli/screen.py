"""`jarvis screen`."""

import base64
from pathlib import Path
from typing import Annotated

import typer

from guards.errors import BadInput, TooLarge
from studio.cli.output import AsJson, Yes, accepts_downloads, print_json, remark, say
from studio.cli.reply import show_text
from studio.config.home import Home
from studio.daemon.client import Client
from studio.daemon.lock import find_holder
from studio.setup.first_run import set_up_if_needed

LARGEST_FILE, LARGEST_SENT, SENT_SIDE = 50_000_000, 2_200_000, 2560
ImageFile = Annotated[Path | None, typer.Option("--image", metavar="FILE", help="A picture to look at.")]


def screen() -> typer.Typer:
    group = typer.Typer(rich_markup_mode=None)
    group.callback(invoke_without_command=True)(_status_by_default)
    for command in (describe, start, stop, status):
        group.command()(command)
    return group


def _status_by_default(context: typer.Context, as_json: AsJson = False) -> None:
    """See the screen, watch it for trouble, or take back control."""
    if not context.invoked_subcommand:
        status(as_json)


def describe(context: typer.Context, image: ImageFile = None, as_json: AsJson = False, yes: Yes = False) -> None:
    """Say what is on the screen, or in a picture."""
    from studio.cli.views import waiting

    picture = encoded(image)
    client = _ready(context, yes)
    with waiting("Looking"):
        found = client.post("/screen/describe", image=picture)
    if as_json:
        return print_json(found)
    show_text(found["description"])
    return remark(" · ".join(filter(None, (found["app_detected"], found["context"], found["model_used"]))))


def start(context: typer.Context, yes: Yes = False) -> None:
    """Watch the screen, and offer help when it shows trouble."""
    say(_ready(context, yes).post("/screen/start")["message"])


def stop() -> None:
    """Revoke control of the desktop at once, and stop watching."""
    if find_holder(home := Home.locate()):
        return say(Client(home).post("/screen/stop")["message"])
    from studio.config.file import save_setting

    if home.config.exists():
        save_setting(home.config, ("screen", "watch"), False)
    return say("JARVIS isn't running, and won't watch the screen when it starts.")


def status(as_json: AsJson = False) -> None:
    """Say whether JARVIS watches the screen or controls the desktop."""
    found = Client(Home.locate()).get("/screen/status")
    if as_json:
        return print_json(found)
    watching = "Watching the screen." if found["watching"] else found["problem"] or "Not watching the screen."
    control = f"In control of the desktop until {found['control_until'][11:19]}." if found["control_until"] else ""
    return say("\n".join(filter(None, (watching, control, found["suggestion"]))))


def encoded(path: Path | None) -> str | None:
    """One that is too large for a request is scaled down."""
    if not path:
        return None
    if not path.is_file() or not path.stat().st_size:
        raise BadInput(f"{path} is not a file, or is empty. Check its name.")
    if path.stat().st_size > LARGEST_FILE:
        raise TooLarge(f"{path} is larger than {LARGEST_FILE:,} bytes. Crop it or scale it down.")
    from studio.config import extras

    extras.require("screen")
    from vision import pictures

    shot, side = pictures.decode(data := path.read_bytes(), str(path)), SENT_SIDE
    while len(data) > LARGEST_SENT:
        data, side = pictures.as_jpeg(shot, side), side * 3 // 4
    return base64.b64encode(data).decode()


def _ready(context: typer.Context, yes: bool) -> Client:
    from studio.config import extras

    set_up_if_needed(home := Home.locate(), yes=accepts_downloads(context, yes))
    extras.require("screen")  # Here, where the owner sees it being installed.
    return Client(home)
