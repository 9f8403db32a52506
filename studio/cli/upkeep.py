"""`jarvis console`, `backup`, `restore`, `update`, `tray` and `service`."""

import base64
import os
import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from guards.errors import BadInput, JarvisError
from guards.files import decode, expanded
from studio.cli.output import AsJson, Yes, accepts_downloads, print_json, remark, say
from studio.config import extras
from studio.config.home import Home
from studio.daemon import control
from studio.daemon.client import Client
from studio.daemon.lock import find_holder
from studio.setup.first_run import set_up_if_needed
from studio.upkeep import service as services

UNENCRYPTED = "It is not encrypted (--encrypt does that), and holds all that you have told JARVIS"
LONGEST_PASSPHRASE = 1000


def console(
    context: typer.Context,
    browser: Annotated[bool, typer.Option(help="Open it in your browser.")] = True,
    as_json: AsJson = False,
    yes: Yes = False,
) -> None:
    """Open the web console, signed in."""
    import webbrowser

    home = Home.locate()
    if accepts_downloads(context, yes):  # Otherwise the console leads through set-up.
        set_up_if_needed(home, yes=True)
    client = Client(home)
    if as_json:
        return print_json(client.post("/console/ticket"))
    remark("This address signs you in. It works once, within two minutes.")
    say(client.post("/console/ticket")["url"])
    if browser:
        webbrowser.open(client.post("/console/ticket")["url"])
    return None


def backup(
    file: Annotated[Path, typer.Argument(help="A new .tar.gz file, or a folder to put one in.")] = Path(),
    encrypt: Annotated[bool, typer.Option("--encrypt", help="With a passphrase, typed or piped in.")] = False,
    as_json: AsJson = False,
) -> None:
    """Save conversations, memory, settings and the audit log in one file."""
    from studio.upkeep import backup as archive
    from studio.upkeep.moving import back_up

    target = expanded(file).absolute()
    target = target / (archive.default_name() + ".age" * encrypt) if target.is_dir() else target
    if not target.parent.is_dir():
        raise BadInput(f"{target.parent} is not a folder. Give one that exists.")
    count = back_up(Home.locate(), target, _passphrase(is_new=True) if encrypt else "")
    if as_json:
        return print_json({"file": str(target), "files": count})
    warning = "Without the passphrase, nobody can open it" if encrypt else UNENCRYPTED
    remark(f"{warning}. Your workspace and keyring are not in it.")
    return say(f"Saved {count:,} files in {target}")


def restore(
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Move a data folder that is in use aside.")] = False,
) -> None:
    """Make the data folder what a backup holds."""
    from studio.upkeep import encryption, moving

    passphrase = _passphrase(is_new=False) if encryption.is_encrypted(source := expanded(file).absolute()) else ""
    aside = moving.restore(home := Home.locate(), source, replace=replace, passphrase=passphrase)
    say(f"Restored into {home.path}." + f" What was there is in {aside}; delete that when you are sure." * bool(aside))


def _passphrase(*, is_new: bool) -> str:
    if sys.stdin.isatty():
        given = str(typer.prompt("Passphrase", hide_input=True, confirmation_prompt=is_new, err=True))
    else:
        given = decode(sys.stdin.buffer.read(4 * LONGEST_PASSPHRASE + 8), "The passphrase").partition("\n")[0]
    if not given.strip() or len(given) > LONGEST_PASSPHRASE:
        raise BadInput(f"It takes a passphrase of 1 to {LONGEST_PASSPHRASE:,} characters. Type one, or pipe it in.")
    return given


def update(
    check: Annotated[bool, typer.Option("--check", help="Only show what the release feed has.")] = False,
    when_idle: Annotated[bool, typer.Option("--when-idle", help="Restart only when you have been away.")] = False,
) -> None:
    """Install the feed's release, or else from where JARVIS came. If it doesn't start, nothing changes."""
    from studio.config.settings import load_settings
    from studio.upkeep.packages import Origin
    from studio.upkeep.update import from_origin

    home = Home.locate()
    if not check and (Origin.find().checkout or not load_settings(home).updates.feed):
        from_origin(home, remark)
        return say("JARVIS is up to date, and starts.")
    found = Client(home).post("/updates/check")
    if not found["available"]:
        return say(f"The feed has nothing newer than {found['installed']}.")
    say(f"JARVIS {found['available']} is out, and you have {found['installed']}.\n\n{found['notes']}".strip())
    return None if check else _install_release(home, found["available"], when_idle)


def _install_release(home: Home, version: str, when_idle: bool) -> None:
    from studio.upkeep.update import from_wheel
    from studio.upkeep.updater import LOOK_SECONDS, Attempt

    def wait() -> None:
        while when_idle and find_holder(home) and not client.get("/updates")["is_idle"]:
            time.sleep(LOOK_SECONDS)

    client = Client(home)
    Attempt(version=version).save(home)
    try:
        got = client.post("/updates/download")
        from_wheel(home, got["name"], base64.b64decode(got["wheel"]), got["constraints"], remark, wait)
    except JarvisError as error:
        Attempt(version=version, problem=str(error)).save(home)
        raise
    say(f"JARVIS is now at {version}, and starts.")


def tray(console: Annotated[bool, typer.Option("--console", help="Open the console too.")] = False) -> None:
    """Show JARVIS's mark in the menu bar or the tray."""
    from vision.desktop.choice import has_a_display

    if not has_a_display():
        raise JarvisError("There is no display to show a mark on. Run this from your desktop.")
    extras.require("tray")
    from studio.app.tray import show

    show(Home.locate(), opens_console=console)


def service() -> typer.Typer:
    group = typer.Typer(rich_markup_mode=None, no_args_is_help=True, help="Run JARVIS from when you log in.")
    for command in (install, status, uninstall):
        group.command()(command)
    return group


def install(
    context: typer.Context,
    voice: Annotated[bool, typer.Option(help='Listen for "Hey Jarvis" too.')] = False,
    extension: Annotated[bool, typer.Option(help="On GNOME, add the panel extension.")] = True,
    yes: Yes = False,
) -> None:
    """Write a systemd user unit or a launchd agent, and start it."""
    from studio.config.file import furnish
    from studio.config.settings import ENVIRONMENT, load_settings
    from studio.desktop import gnome

    home, yes = Home.locate(), accepts_downloads(context, yes)
    set_up_if_needed(home, yes=yes)
    settings = load_settings(home)
    furnish(home)
    if voice:  # A service has nobody to ask about downloads.
        extras.require("voice")
        from studio.setup.voice import VoiceModels

        (getting := VoiceModels(home, settings, yes=yes)).whisper()
        getting.engine()
    variables = {name: os.environ[name] for name in (*ENVIRONMENT, "PATH") if os.environ.get(name)}
    places = {"JARVIS_WORKSPACE": settings.workspace, "JARVIS_CACHE": settings.cache_folder}
    variables |= {name: str(path) for name, path in places.items() if name in variables}
    control.stop(home)
    manager = services.manager()
    if services.install(home, variables | ({"VOICE_ENABLED": "true"} if voice else {})):
        control.ensure_running(home)
        say(f"JARVIS is running{' and listening' * voice}, and starts when you log in. Its log: {manager.logs}")
    else:
        say(f"Wrote {manager.file}, but {manager.name} can't be reached. Run this again from your own login session.")
    if extension and gnome.install():
        say("The GNOME extension is installed. It shows in the panel from your next login.")


def status(as_json: AsJson = False) -> None:
    """Say whether the service is installed and running."""
    found = services.report(Home.locate())
    state = f"The service is {'running' if found.active else 'installed, but not running'} ({found.file})."
    print_json(asdict(found)) if as_json else say(state if found.installed else "The service is not installed.")


def uninstall() -> None:
    """Stop the service, and remove it and the GNOME extension. Your data stays."""
    from studio.desktop import gnome

    was_there = services.uninstall(Home.locate())
    gnome.uninstall()
    say("The service is removed." if was_there else "The service wasn't installed.")


COMMANDS = (console, backup, restore, update, tray)
