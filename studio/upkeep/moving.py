"""Backing up and restoring, whether or not the daemon runs."""

import shutil
import tempfile
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from guards.errors import BadInput, Conflict
from guards.files import read_toml
from studio.config.home import Home
from studio.config.settings import refuse_newer_settings
from studio.daemon import control
from studio.daemon.client import Client
from studio.daemon.lock import DataLock, find_holder
from studio.upkeep import backup


def back_up(home: Home, target: Path, passphrase: str = "") -> int:
    if not home.config.exists():
        raise BadInput(f"There is nothing to back up in {home.path}. Check JARVIS_HOME.")
    if find_holder(home):
        secret = {"passphrase": passphrase} if passphrase else {}  # A daemon from before an update knows none.
        return int(Client(home).post("/control/backup", file=str(target), **secret)["files"])
    with closing(DataLock(home, "upkeep")):
        return backup.write(home, target, passphrase)


def restore(home: Home, source: Path, *, replace: bool, passphrase: str = "") -> Path | None:
    """The backup is unpacked and checked beside the folder first. Gives the place of what was there."""
    from studio.wiring.stores import check_formats  # It takes seconds, and only this command needs it.

    place = home.path.resolve()
    if home.transcript.exists() and not replace:
        raise Conflict(f"{home.path} is in use. Add --replace, and it is moved aside for the backup to take its place.")
    place.parent.mkdir(parents=True, exist_ok=True)
    new = Home(Path(tempfile.mkdtemp(dir=place.parent, prefix=f"{place.name}.restoring-")))
    try:
        backup.unpack(source, new.path, passphrase)
        settings = {}
        with suppress(BadInput):  # The next start names a mistake in it, once it is where it can be corrected.
            settings = read_toml(new.config)
        refuse_newer_settings(settings, source)
        check_formats(new)
        return _swap(Home(place), new)
    finally:
        shutil.rmtree(new.path, ignore_errors=True)


def _swap(home: Home, new: Home) -> Path | None:
    aside = None
    if home.path.exists() and any(home.path.iterdir()):
        control.stop(home)
        with closing(DataLock(home, "upkeep")):
            with suppress(BadInput, OSError):
                if read_toml(home.config).get("models") == read_toml(new.config).get("models"):
                    shutil.copy(home.probes, new.probes)  # This machine is set up for those already.
            stamp = f"{datetime.now().astimezone():%Y%m%d-%H%M%S}"
            aside = home.path.rename(tempfile.mkdtemp(dir=home.path.parent, prefix=f"{home.path.name}.before-{stamp}-"))
    new.path.rename(home.path)
    return aside
