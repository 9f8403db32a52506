"""Packages from npm, kept beside the tests' models."""

import subprocess
from pathlib import Path

from tests.rig.real import model_cache


def npm_file(package, name):
    """Of a package such as `axe-core@4.0.0`."""
    place = Path(model_cache(), "npm", package.replace("/", "-"))
    if not (file := place / "node_modules" / package.rpartition("@")[0] / name).exists():
        place.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "install", "--silent", "--no-audit", "--prefix", place, package], check=True)
    return file
