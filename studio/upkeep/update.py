"""Installing a new version beside this one, trying it on a copy of the data, and only then putting it in place."""

import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from guards.errors import Conflict, JarvisError
from guards.files import write_private
from studio.config import extras
from studio.config.home import Home
from studio.daemon import control
from studio.daemon.lock import NAMES, DataLock, exclusively, find_holder
from studio.upkeep import backup, packages
from studio.upkeep.environments import copy_of_environment
from studio.upkeep.packages import Origin
from studio.upkeep.releases import NOT_SET

Tell = Callable[[str], None]
START_SECONDS = 900


class NotPutBack(JarvisError):
    pass


def from_origin(home: Home, tell: Tell) -> None:
    origin = Origin.find()
    if (pins := Path(sys.prefix, packages.PINS)).exists() and pins.stat().st_size:
        raise Conflict(f"This JARVIS came as an app or from a feed, which is where new versions come from. {NOT_SET}")
    tell(f"Installing from {origin.url or 'the package index'}.")
    with _as_it_was_on_failure(home):
        if origin.checkout:
            _pull(home, origin.checkout, tell)
        else:
            _replace(home, origin, "", tell, lambda: None)


def from_wheel(home: Home, name: str, wheel: bytes, pins: str, tell: Tell, wait: Callable[[], None]) -> None:
    """`wait` returns when the daemon may be stopped."""
    with _as_it_was_on_failure(home), TemporaryDirectory() as folder:
        (file := Path(folder, name)).write_bytes(wheel)
        _replace(home, Origin(file.as_uri()), pins, tell, wait)


def _replace(home: Home, origin: Origin, pins: str, tell: Tell, wait: Callable[[], None]) -> None:
    with copy_of_environment() as new:
        write_private(new.folder / packages.PINS, pins)
        wanted = origin.requirement(list(filter(extras.is_installed, extras.MODULES)))
        packages.install([wanted], afresh=True, python=new.python)
        wait()
        with _restarted(home, undo=new.swap):
            _back_up(home, tell)
            _try(home, new.python)
            new.swap()


def _pull(home: Home, checkout: Path, tell: Tell) -> None:
    head = subprocess.run(["git", "-C", checkout, "rev-parse", "HEAD"], capture_output=True, text=True, check=False)
    if head.returncode:
        raise JarvisError(f"{checkout} is not a Git checkout, so there is nowhere to update from.")

    def go(*git: str) -> None:
        packages.run("git", "-C", checkout, *git)
        packages.run(checkout / "scripts" / "install")

    def go_back() -> None:
        go("reset", "--keep", head.stdout.strip())

    with _restarted(home, undo=go_back):
        _back_up(home, tell)
        try:
            go("pull", "--ff-only")
        except BaseException:
            go_back()
            raise


@contextmanager
def _as_it_was_on_failure(home: Home) -> Iterator[None]:
    if sys.prefix == sys.base_prefix:
        raise Conflict("JARVIS has no environment of its own here. Update it the way that you installed it.")
    home.create()
    for number in (signal.SIGTERM, signal.SIGHUP):  # As from `jarvis stop`, or logging out.
        signal.signal(number, signal.default_int_handler)
    with exclusively(home.update_lock, "Another update is under way. Wait for it to end."):
        try:
            yield
        except NotPutBack:
            raise
        except (JarvisError, OSError, KeyboardInterrupt) as error:
            message = f"The update did not go through, so JARVIS and its data are as they were. {error}"
            raise JarvisError(message) from None


@contextmanager
def _restarted(home: Home, undo: Callable[[], None]) -> Iterator[None]:
    """The block replaces JARVIS, which is stopped meanwhile. If the new one doesn't start, all is put back."""
    if (holder := find_holder(home)) and holder.kind in ("setup", "upkeep"):
        raise Conflict(f"{NAMES[holder.kind]} is running. Update when it has finished.")
    was_running, is_replaced = holder is not None, False
    control.stop(home)
    try:
        with closing(DataLock(home, "upkeep")):
            yield
            is_replaced = True
        _start(home)
    except BaseException:
        if is_replaced:
            _put_back(home, undo)
        with suppress(JarvisError):
            if was_running:
                _start(home)
        raise
    if not was_running:
        control.stop(home)


def _put_back(home: Home, undo: Callable[[], None]) -> None:
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.SIG_IGN)
    try:
        undo()
        control.stop(home)
        with closing(DataLock(home, "upkeep")):  # It may have migrated the stores.
            backup.put_back(home, home.update_backup)
    except (JarvisError, OSError) as error:
        kept = home.update_backup.rename(home.path.with_name(backup.default_name()))
        raise NotPutBack(
            f"The new version did not start, and not all could be put back: {error} "
            f"Your data is safe in {kept}. When that is mended, run `jarvis restore --replace` on it."
        ) from None


def _back_up(home: Home, tell: Tell) -> None:
    home.backups.mkdir(mode=0o700, exist_ok=True)
    home.update_backup.unlink(missing_ok=True)
    backup.write(home, home.update_backup)
    tell(f"Backed up to {home.update_backup}.")


def _try(home: Home, python: Path) -> None:
    shutil.rmtree(home.update_trial, ignore_errors=True)
    home.update_trial.mkdir(mode=0o700)
    try:
        backup.unpack(home.update_backup, home.update_trial)
        _run(python, home.update_trial, "studio.upkeep.trial")
    finally:
        shutil.rmtree(home.update_trial, ignore_errors=True)


def _start(home: Home) -> None:
    """In another process, since this one's files have been replaced under it."""
    _run(sys.executable, home.path, "studio", "status")


def _run(python: str | Path, data: Path, *module: str) -> None:
    try:
        packages.run(python, "-P", "-m", *module, variables={"JARVIS_HOME": str(data)}, seconds=START_SECONDS)
    except JarvisError as error:
        raise JarvisError(f"JARVIS did not start: {str(error).strip().splitlines()[-1]}") from None
