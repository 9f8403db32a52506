"""Writing the files that the owner edits: the commented settings, and a start for each of the others."""

import json
import os
import re
import textwrap
import tomllib
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path

import tomlkit
from pydantic import BaseModel

from guards import policy
from guards.errors import BadInput, Conflict
from guards.files import expanded, place_in_toml, read_text, read_toml, write_private
from guards.paths import PathGuard
from guards.policy import DEFAULT_POLICY
from persona.core import BUILT_IN_CORE
from studio.config.home import Home
from studio.config.settings import ENVIRONMENT, Settings, checked
from studio.daemon.lock import find_holder

CANT = "That can't be saved"
LONGEST_NAME = 255
HEADER = """\
# JARVIS's settings, each with its default. To change one, remove its "#" and run `jarvis stop`;
# the next command starts JARVIS again. An environment variable, where one is named, wins over this file.
"""
PROFILE = """\
<!-- What JARVIS should always know about you, in a few lines: your name, city, languages, work.
     This is private. Text inside these marks is ignored. -->
"""
AGENTS = """\
# Change a built-in agent or add your own, then run `jarvis stop`. `jarvis agents` lists them.
#
# [research]
# examples = ["what did the central bank decide today"]
#
# [chef]
# description = "Recipes and meal plans"
# brief = "You are a practical home cook. Use metric units."
# examples = ["what can I cook with leeks and rice", "plan this week's dinners"]
"""


HOSTS = """
## Other machines that run models, a table for each. `kind` is "ollama", "openai" or "groq", and `key` names a secret.
## Give a model for any of backbone, planner and coder. Without own = true, a host counts as cloud.
# [hosts.tower]
# url = "192.168.1.20:11434"
# own = true
# planner = "qwen3.5:27b-q4_K_M\""""


def example_config() -> str:
    return HEADER + "\n".join(_lines(Settings(), ())) + "\n"


def _lines(settings: BaseModel, section: tuple[str, ...]) -> Iterator[str]:
    variables = {location: name for name, location in ENVIRONMENT.items()}
    for name, field in type(settings).model_fields.items():
        value = getattr(settings, name)
        if name == "hosts":
            yield HOSTS
            continue
        if isinstance(value, BaseModel):
            yield from ("", f"[{name}]", *_lines(value, (name,)))
            continue
        variable = variables.get((*section, name))
        explanation = f"{field.description} ({variable})" if variable else str(field.description)
        yield ""
        yield from (f"## {line}" for line in textwrap.wrap(explanation, 100))
        yield f"{'' if name == 'format' else '# '}{name} = {json.dumps(value)}"


def change_settings(home: Home, changes: Mapping[tuple[str, ...], object]) -> None:
    """Save them all, or none if JARVIS would then not start."""
    furnish(home)
    text = _changed(home.config, changes)
    settings = checked(tomllib.loads(text), lambda at: CANT if at[:2] in changes else place_in_toml(home.config, at))
    for location, folder in ((("cache",), settings.cache), (("actions", "workspace"), settings.actions.workspace)):
        if location in changes and (problem := _trouble_with(Path(folder).expanduser(), home)):
            raise BadInput(f"{CANT}: '{'.'.join(location)}' can't be {folder!r:.60}. {problem}.")
    if ("gateway", "port") in changes:
        _try_port(settings.gateway.port, home)
    write_private(home.config, text)


def _trouble_with(folder: Path, home: Home) -> str:
    if not folder.is_absolute():
        return "It should start with / or ~/"
    if any(len(os.fsencode(part)) > LONGEST_NAME for part in folder.parts):
        return "That name is too long for a folder"
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        return f"{nearest} is not a folder that you may write in"
    return "It should be outside the data folder" * folder.resolve().is_relative_to(home.path.resolve())


def _try_port(port: int, home: Home) -> None:
    from studio.daemon.serve import listen

    if not ((holder := find_holder(home)) and holder.url.endswith(f":{port}")):
        try:
            listen(port).close()
        except Conflict:
            raise BadInput(f"{CANT}: 'gateway.port' can't be {port}, which is in use or reserved.") from None


def furnish(home: Home) -> None:
    """Make the data folder, with whichever of the owner's files it lacks."""
    home.create()
    starts = {
        home.config: example_config(),
        home.core: read_text(BUILT_IN_CORE),
        home.profile: PROFILE,
        home.agents: AGENTS,
        home.policy: read_text(DEFAULT_POLICY),
    }
    for path, text in starts.items():
        if not path.exists():
            write_private(path, text)


def save_setting(path: Path, location: tuple[str, ...], value: object) -> None:
    """For a value of JARVIS's own choosing."""
    write_private(path, _changed(path, {location: value}))


def _changed(path: Path, changes: Mapping[tuple[str, ...], object]) -> str:
    """The owner's comments and layout stay as they are."""
    settings, text = read_toml(path), read_text(path)
    for location, value in changes.items():
        *sections, key = location
        try:
            # Setting it where the example shows it keeps the owner from setting it a second time there.
            if key not in (settings.get(sections[0], {}) if sections else settings):
                section = rf"^\[{sections[0]}\]$" if sections else r"\A"
                text = re.sub(rf"({section}(?:(?!^\[).)*?^)# ({key} = )", r"\1\2", text, count=1, flags=re.M | re.S)
            document = tomlkit.parse(text)
            (document.setdefault(sections[0], tomlkit.table()) if sections else document)[key] = value
            tomllib.loads(text := tomlkit.dumps(document))
        except (ValueError, TypeError):
            raise BadInput(f"{CANT}: '{'.'.join(location)}' would make {path} unreadable. Edit it there.") from None
    return text


def allow_folder(home: Home, given: str, *, read_only: bool) -> Path:
    """Let agents work in a folder that exists, and that isn't blocked."""
    if not given.startswith(("/", "~/")) and given != "~":
        raise BadInput(f"{CANT}: a folder should start with / or ~/.")
    if not (folder := expanded(given).resolve()).is_dir():
        others = [each.name for each in folder.parent.glob("*/")]
        nearest = "".join(
            f" Did you mean {folder.with_name(each)}?" for each in get_close_matches(folder.name, others, 1)
        )
        raise BadInput(f"{folder} is not a folder. Give one that exists.{nearest}")
    furnish(home)
    if PathGuard(policy.load_policy(home.policy), folder, [home.path], []).blocked.hold(folder):
        raise BadInput(f"{folder} holds credentials or JARVIS's own data, or the policy blocks it. Choose another.")
    policy.allow(home.policy, folder, read_only=read_only)
    return folder
