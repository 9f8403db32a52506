"""Changing a copy of JARVIS's Python environment, which then takes its place in one step."""

import ctypes
import os
import platform
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from guards.errors import JarvisError

AT_FDCWD, EXCHANGE = -100, 2


@dataclass(frozen=True)
class Copy:
    folder: Path
    original: Path

    @property
    def python(self) -> Path:
        return self.folder / "bin" / "python"

    def swap(self) -> None:
        """Called again, it swaps back."""
        for script in (self.folder / "bin").iterdir():  # An installer writes the interpreter's path into each.
            if script.is_file() and not script.is_symlink() and (text := script.read_bytes()).startswith(b"#!"):
                corrected = text.replace(bytes(self.folder), bytes(self.original))
                if corrected != text:
                    script.write_bytes(corrected)
        os.sync()
        _exchange(self.folder, self.original)


@contextmanager
def copy_of_environment() -> Iterator[Copy]:
    """Installers replace a file and never write into it, so hard links are copy enough."""
    original = Path(sys.prefix)
    folder = original.with_name(f".{original.name}.update")
    shutil.rmtree(folder, ignore_errors=True)
    try:
        shutil.copytree(original, folder, symlinks=True, copy_function=_link_or_copy)
        yield Copy(folder, original)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _exchange(one: Path, other: Path) -> None:
    """With two renames, a kill between them would leave no JARVIS."""
    system = ctypes.CDLL(None, use_errno=True)
    if platform.system() == "Darwin":
        failed = system.renamex_np(bytes(one), bytes(other), EXCHANGE)
    else:
        failed = system.renameat2(AT_FDCWD, bytes(one), AT_FDCWD, bytes(other), EXCHANGE)
    if failed:
        reason = os.strerror(ctypes.get_errno())
        raise JarvisError(f"Its disk can't swap {other} for the new version ({reason}). Install JARVIS again instead.")


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
