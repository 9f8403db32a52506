"""`jarvis voice`."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from guards.errors import BadInput
from studio.cli.output import AsJson, Exit, Yes, accepts_downloads, complain, print_json, remark, say, titled
from studio.config import extras
from studio.config.home import Home
from studio.daemon.client import Client
from studio.setup.first_run import set_up_if_needed
from vision.kinds import CHAT_TITLE

Microphone = Annotated[str | None, typer.Option(help="A number or part of a name from `jarvis voice devices`.")]
Speaker = Annotated[str | None, typer.Option(help="The same, for output.")]


def voice() -> typer.Typer:
    group = typer.Typer(rich_markup_mode=None)
    group.callback(invoke_without_command=True)(listen)
    for command in (check, devices):
        group.command()(command)
    return group


def listen(context: typer.Context, microphone: Microphone = None, speaker: Speaker = None, yes: Yes = False) -> None:
    """Listen for "Hey Jarvis", and talk."""
    if context.invoked_subcommand:
        return
    extras.require("voice")
    from studio.cli.voice_display import keyboard, open_display
    from studio.config.settings import load_settings
    from studio.daemon.listening import OF_THE_DAEMON, only_listener
    from studio.setup.voice import VoiceModels
    from voice.hearing.ears import Ears
    from voice.session import Models, Session

    home, yes = Home.locate(), accepts_downloads(context, yes)
    set_up_if_needed(home, yes=yes)
    settings, client = load_settings(home), Client(home)
    chosen = settings.voice.model_copy(update=_chosen_devices(microphone, speaker))
    with only_listener(home):
        getting = VoiceModels(home, settings, yes=yes)
        models = Models(Ears(chosen.wake_model), getting.whisper(), getting.engine())
        client.get("/status")
        address = settings.persona.address
        with titled(CHAT_TITLE), open_display() as display:
            session = Session(chosen, models, client, display, f"Goodbye, {address}." if address else "Goodbye.")
            if OF_THE_DAEMON in os.environ and home.muted.exists():
                session.start_muted()
            display.notice(f'Say "Hey {chosen.wake_word}". {models.engine.name} speaks.')
            with keyboard(session.press):
                session.run()


def check(
    context: typer.Context,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", help="Recordings.")] = None,
    microphone: Microphone = None,
    speaker: Speaker = None,
    as_json: AsJson = False,
    yes: Yes = False,
) -> None:
    """Run recordings through the wake word and Whisper. With none, try the speaker and the microphone."""
    extras.require("voice")
    from studio.config.settings import load_settings
    from studio.setup.voice import VoiceModels
    from voice.hearing.recordings import report_on
    from voice.trial import try_devices

    home = Home.locate()
    settings = load_settings(home)
    getting = VoiceModels(home, settings, yes=accepts_downloads(context, yes))
    whisper, failed = getting.whisper(), False
    if not files:
        chosen = settings.voice.model_copy(update=_chosen_devices(microphone, speaker))
        trial = try_devices(chosen, getting.engine(), whisper, remark)
        print_json(asdict(trial)) if as_json else (complain if trial.problem else say)(trial.in_words())
        raise typer.Exit(Exit.FAILED if trial.problem else Exit.OK)
    for file in files:
        try:
            report = report_on(file, settings.voice, whisper)
        except BadInput as error:
            complain(str(error))
            failed = True
        else:
            say(
                json.dumps(asdict(report))
                if as_json
                else f"{file}: {'woke' if report.woke else 'slept'}: {report.text}"
            )
    raise typer.Exit(Exit.BAD_INPUT if failed else Exit.OK)


def devices(as_json: AsJson = False) -> None:
    """List the microphones and speakers."""
    extras.require("voice")
    from studio.cli import views
    from voice.devices import list_devices

    found = list_devices()
    if as_json:
        return print_json({"devices": [asdict(each) for each in found]})
    rows = [
        (each.number, "yes" * each.records, "yes" * each.plays, each.name + " (default)" * each.is_default)
        for each in found
    ]
    return views.table(rows, "No.", "Records", "Plays", "Name") if rows else remark("There is no sound device.")


def _chosen_devices(microphone: str | None, speaker: str | None) -> dict[str, str]:
    return {name: value for name, value in (("microphone", microphone), ("speaker", speaker)) if value is not None}
