"""One process at a time owns a data folder. The lock file also says how to reach that process."""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from guards.errors import Conflict, StoreError
from studio.config.home import Home

Kind = Literal["daemon", "studio", "setup", "upkeep"]
NAMES = {
    "daemon": "JARVIS",
    "studio": "JARVIS, under the dev server,",
    "setup": "Set-up",
    "upkeep": "A backup or an update",
}


class Holder(NamedTuple):
    kind: Kind = "daemon"
    pid: int = 0
    url: str = ""
    """Empty until it is ready for requests."""
    token: str = ""

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}


def find_holder(home: Home) -> Holder | None:
    """The system drops a dead process's lock, so an address left in the file is never used."""
    try:
        with home.lock.open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return Holder(**json.load(file))
    except ValueError:
        return Holder()  # It is being written.
    except OSError:
        pass
    return None


@contextmanager
def exclusively(path: Path, refusal: str) -> Iterator[None]:
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict(refusal) from None
        yield


class DataLock:
    def __init__(self, home: Home, kind: Kind) -> None:
        self._kind = kind
        try:
            self._descriptor = os.open(home.lock, os.O_RDWR | os.O_CREAT, 0o600)
        except OSError as error:
            raise StoreError(
                f"{home.lock} can't be opened: {error.strerror}. Check the folder's permissions."
            ) from None
        if not self._acquire():
            os.close(self._descriptor)
            holder = find_holder(home) or Holder()
            where = f" at {holder.url}" if holder.url else ""
            raise Conflict(
                f"{NAMES[holder.kind]} is already running on {home.path}{where} (process {holder.pid}). "
                "Use that one, or end it with `jarvis stop`."
            )
        self.publish()

    def publish(self, url: str = "", token: str = "") -> None:
        os.ftruncate(self._descriptor, 0)
        os.pwrite(self._descriptor, json.dumps(Holder(self._kind, os.getpid(), url, token)._asdict()).encode(), 0)

    def close(self) -> None:
        os.ftruncate(self._descriptor, 0)
        os.close(self._descriptor)

    def _acquire(self) -> bool:
        # A client that is looking holds the lock for an instant.
        for _ in range(10):
            try:
                fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.02)
            else:
                return True
        return False
