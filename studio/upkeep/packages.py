"""Installing into JARVIS's own environment, whether uv, pipx or pip made it."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from guards.errors import JarvisError

NAME = "jarvis-assistant"
PINS = "constraints.txt"
"""In an environment that the app or the feed made, the versions that its release was tested with."""


@dataclass(frozen=True)
class Origin:
    """Where JARVIS was installed from. Without a `url`, that was a package index."""

    url: str = ""
    checkout: Path | None = None

    @classmethod
    def find(cls) -> "Origin":
        from importlib import metadata

        found = json.loads(metadata.distribution(NAME).read_text("direct_url.json") or "{}")
        if found.get("dir_info", {}).get("editable"):
            return cls(found["url"], Path(url2pathname(urlsplit(found["url"]).path)))
        if vcs := found.get("vcs_info"):
            revision = f"@{vcs['requested_revision']}" if "requested_revision" in vcs else ""
            return cls(f"{vcs['vcs']}+{found['url']}{revision}")
        return cls(found.get("url", ""))

    def requirement(self, extras: Sequence[str]) -> str:
        return NAME + f"[{','.join(extras)}]" * bool(extras) + f" @ {self.url}" * bool(self.url)


def requirements_of(extra: str) -> list[str]:
    from importlib import metadata

    from packaging.requirements import Requirement

    every = map(Requirement, metadata.requires(NAME) or ())
    chosen = [each for each in every if each.marker and each.marker.evaluate({"extra": extra})]
    return [str(each).partition(";")[0].strip() for each in chosen]


def install(requirements: Sequence[str], *, afresh: bool = False, python: str | Path = sys.executable) -> None:
    """With `afresh`, JARVIS itself is fetched again, even at the same version."""
    folder = Path(python).parent
    if (pins := folder.with_name(PINS)).exists():  # As an address, since uv splits this option's value at spaces.
        requirements = ["--constraint", pins.as_uri(), *requirements]
    if uv := shutil.which("uv") or shutil.which("uv", path=folder):
        again = ["--reinstall-package", NAME, "--upgrade-package", NAME] * afresh
        return run(uv, "pip", "install", "--quiet", "--python", python, *again, *requirements)
    if not find_spec("pip"):
        raise JarvisError("Neither uv nor pip can be found to install with. Put uv on your PATH.")
    pip = (python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    if afresh:
        run(*pip, "--force-reinstall", "--no-deps", "--no-cache-dir", *requirements)
    return run(*pip, *requirements)


def run(*command: str | Path, variables: Mapping[str, str] | None = None, seconds: float | None = None) -> None:
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            env={**os.environ, **(variables or {})},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise JarvisError(f"{Path(command[0]).name} took more than {seconds:g} seconds.") from None
    if done.returncode:
        raise JarvisError(f"{Path(command[0]).name} failed: {(done.stderr or done.stdout).strip()[-1500:]}")
