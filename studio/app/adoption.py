"""Taking up the version in an app that has replaced the one that JARVIS was installed from."""

import sys
from importlib import metadata
from pathlib import Path

from packaging.utils import parse_wheel_filename
from packaging.version import Version

from guards.errors import JarvisError
from studio.config.home import Home
from studio.upkeep.packages import NAME, PINS
from studio.upkeep.update import from_wheel


def adopt(wheel: Path) -> None:
    """The feed may have brought a later one already."""
    if parse_wheel_filename(wheel.name)[1] > Version(metadata.version(NAME)):
        pins = wheel.with_name(PINS).read_text()
        from_wheel(Home.locate(), wheel.name, wheel.read_bytes(), pins, print, lambda: None)


if __name__ == "__main__":
    try:
        adopt(Path(sys.argv[1]))
    except JarvisError as error:
        sys.exit(str(error))
