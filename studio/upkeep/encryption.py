"""A backup under a passphrase, in the age format. `age --decrypt` opens it too."""

from pathlib import Path

import psutil
import pyrage

from guards.errors import BadInput, TooLarge

MARK = b"age-encryption.org/"
# The library takes a passphrase only for data that is in memory, and makes copies of it.
COPIES = 4


def is_encrypted(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as opened:
        return opened.read(len(MARK)) == MARK


def encrypted(file: Path, passphrase: str) -> bytes:
    return bytes(
        pyrage.passphrase.encrypt(_whole(file, "Back up without --encrypt, and use the age program"), passphrase)
    )


def decrypted(file: Path, passphrase: str) -> bytes:
    try:
        return bytes(pyrage.passphrase.decrypt(_whole(file, "Open it with `age --decrypt` first"), passphrase))
    except pyrage.DecryptError:
        raise BadInput(f"The passphrase is wrong, or {file} is damaged. Nothing was changed.") from None


def _whole(file: Path, remedy: str) -> bytes:
    if file.stat().st_size * COPIES > psutil.virtual_memory().available:
        raise TooLarge(f"The backup is too large for the free memory. {remedy}.")
    return file.read_bytes()
