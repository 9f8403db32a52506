"""A tool's parameters. One that is declared as a path reaches the tool only after the path guard has judged it."""

import glob
import inspect
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol, get_args

from pydantic import ConfigDict, ValidationError, create_model

from guards.errors import BadInput, NotFound, Refused
from guards.paths import PathGuard
from guards.spelling import folded
from tools.files.survey import ending_in, survey

MOST_PATHS, MOST_READ, MOST_NEIGHBOURS = 20_000, 1000, 1000
MISSING = "does not exist."
SHOWN = ("enum", "description", "pattern", "items")


class Malformed(BadInput):
    """A call that doesn't fit its tool."""


@dataclass(frozen=True)
class PathOf:
    what: Literal["file", "files", "folder", "several", "new", "destination"]
    access: Literal["read", "write", "unlink"]


FileToRead = Annotated[Path, PathOf("file", "read")]
FilesToRead = Annotated[list[Path], PathOf("files", "read")]
FileToChange = Annotated[Path, PathOf("file", "write")]
Folder = Annotated[Path, PathOf("folder", "read")]
NewPath = Annotated[Path, PathOf("new", "write")]
Sources = Annotated[list[Path], PathOf("several", "read")]
Removed = Annotated[list[Path], PathOf("several", "unlink")]
# For a parameter whose default is None.
AnyFilesToRead = Annotated[list[Path] | None, PathOf("files", "read")]
AnySources = Annotated[list[Path] | None, PathOf("several", "read")]
AnyNewPath = Annotated[Path | None, PathOf("new", "write")]


@dataclass(frozen=True)
class Place:
    path: Path
    is_folder: bool
    """It is one, or was written with a closing slash."""
    as_written: Path | None = None
    """Its last part is neither followed, nor respelt as the disk has it."""


Destination = Annotated[Place, PathOf("destination", "write")]


class Signature(Protocol):
    paths: dict[str, PathOf]

    def schema(self) -> dict[str, Any]: ...

    def bind(self, given: dict[str, Any], guard: PathGuard) -> dict[str, Any]: ...


class Parameters:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.paths: dict[str, PathOf] = {}
        fields: dict[str, Any] = {}
        for name, parameter in list(inspect.signature(function, eval_str=True).parameters.items())[1:]:
            kind, default = parameter.annotation, ... if parameter.default is parameter.empty else parameter.default
            if marks := [each for each in get_args(kind) if isinstance(each, PathOf)]:
                self.paths[name] = marks[0]
                kind = str | list[str] if marks[0].what in ("several", "files") else str
                default = default if default in (..., None) else str(default)
            fields[name] = (kind, default)
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        self._model = create_model(function.__name__, __config__=config, **fields)
        self._schema = self._model.model_json_schema()

    def schema(self) -> dict[str, Any]:
        """As short as it can be, since a model reads it at every step."""
        properties = {
            name: {"type": field.get("type", "string")} | {key: field[key] for key in SHOWN if key in field}
            for name, field in self._schema["properties"].items()
            if not field.get("hidden")
        }
        return {"type": "object", "properties": properties, "required": self._schema.get("required", [])}

    def bind(self, given: dict[str, Any], guard: PathGuard) -> dict[str, Any]:
        try:
            values = self._model.model_validate({name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            wanted = ", ".join(self._schema["properties"]) or "no arguments"
            raise Malformed(f"Argument '{problem['loc'][0]}': {problem['msg']}. This tool takes {wanted}.") from None
        judged = {name: self._judged(name, value, guard) for name, value in values}
        several = (value for name, value in values if name in self.paths and self.paths[name].what == "several")
        if any("*" in each for value in several for each in _listed(value or [])):
            judged |= {name: _for_many(each) for name, each in judged.items() if isinstance(each, Place)}
        return judged

    def _judged(self, name: str, value: Any, guard: PathGuard) -> Any:
        if name not in self.paths:
            return value
        return (
            _judge(self.paths[name], value, guard)
            if value or self._model.model_fields[name].default is not None
            else None
        )


def _judge(kind: PathOf, given: Any, guard: PathGuard) -> Path | Place | list[Path]:
    if kind.what == "files":
        return _files(given, guard)
    if kind.what == "several":
        names = [name for each in _listed(given) for name in _expand(each, guard)]
        if not 0 < len(names) <= MOST_PATHS:
            raise Refused(f"Name between 1 and {MOST_PATHS:,} paths, or their folder.")
        paths = {_existing(_allowed(kind, name, guard), name, guard) for name in names}
        return sorted(path for path in paths if paths.isdisjoint(path.parents))
    path = _allowed(kind, given, guard)
    if kind.what == "destination":
        return Place(path, path.is_dir() or given.endswith("/"), _as_written(given, guard))
    if kind.what == "file" and kind.access == "read" and not os.path.lexists(path):
        path = _only_one_ending_in(given, guard) or path
    if kind.what == "file" and not _existing(path, given, guard).is_file():
        raise NotFound(f"{given} is not a plain file. If it is a folder, list it with list_files.")
    if kind.what == "folder" and "*" in path.name and not os.path.lexists(path):
        raise NotFound(f"{given} is a pattern. Give its folder, {guard.show(path.parent)}, or read it with read_file.")
    if kind.what == "folder" and not _existing(path, given, guard).is_dir():
        raise NotFound(
            f"{given} is not a folder. Give its folder, {guard.show(path.parent)}, or read it with read_file."
        )
    return path


def _for_many(place: Place) -> Place:
    """*.pdf to Invoices means a folder, even if only one file fits."""
    return place if place.path.suffix or place.path.exists() else replace(place, is_folder=True)


def _listed(given: str | list[str]) -> list[str]:
    return [given] if isinstance(given, str) else given


def _files(given: str | list[str], guard: PathGuard) -> list[Path]:
    """A pattern passes over folders, and over what may not be read."""
    found: list[Any] = []
    for name in _listed(given):
        if (matches := _expand(name, guard)) == [name]:
            found.append(_judge(PathOf("file", "read"), name, guard))
            continue
        for match in sorted(matches):
            with suppress(Refused):
                found += filter(Path.is_file, [guard.readable(match)])
    if not 0 < len(found) <= MOST_READ:
        raise Refused(f"That is {len(found):,} files that I may read. Name between 1 and {MOST_READ:,}.")
    return list(dict.fromkeys(found))


def _as_written(given: str, guard: PathGuard) -> Path | None:
    with suppress(Refused):
        if folded((stored := guard.writable(given, follow=False)).name) == folded(name := Path(given).name) and name:
            return stored.with_name(name)
    return None


def _allowed(kind: PathOf, name: str, guard: PathGuard) -> Path:
    if kind.access == "read":
        return guard.readable(name)
    if not name.strip():
        raise Malformed("The path is empty. Give a file's name, such as notes.txt.")
    path = guard.writable(name, follow=kind.access == "write")
    if kind.access == "unlink" and any(root.is_relative_to(path) for root in guard.writable_roots):
        raise Refused(f"{name} is a folder that I was given to work in. I can remove only what is inside it.")
    return path


def _expand(name: str, guard: PathGuard) -> list[str]:
    """A pattern in the last part only, so that the folder can be judged before it is looked into."""
    folder, _, pattern = name.rpartition("/")
    if not any(mark in pattern for mark in "*?") or os.path.lexists(guard.readable(name)):
        return [name]
    place = guard.readable(folder or ("/" if name.startswith("/") else "."))
    # A camera writes .JPG.
    pattern = re.sub(r"(?<=\.)[A-Za-z]\w*$", lambda suffix: _in_any_case(suffix[0]), pattern.replace("[", "[[]"))
    found = islice(glob.iglob(pattern, root_dir=place), MOST_PATHS + 1)  # noqa: PTH207  Skips dotfiles.
    if not (matches := [str(place / each) for each in found]):
        raise NotFound(f"Nothing matches {name}.")
    return matches


def _in_any_case(word: str) -> str:
    return "".join(f"[{each.lower()}{each.upper()}]" for each in word)


def _only_one_ending_in(given: str, guard: PathGuard) -> Path | None:
    """Reading the wrong file does no harm, and its result names it. A change is never redirected."""
    fitting = ending_in(given, survey(guard).paths)
    return guard.readable(fitting[0]) if len(fitting) == 1 else None


def _existing(path: Path, given: str, guard: PathGuard) -> Path:
    if os.path.lexists(path):
        return path
    known = survey(guard)
    beside = [each for each in islice(path.parent.glob("[!.]*"), MOST_NEIGHBOURS) if not guard.blocked.hold(each)]
    pool = list(dict.fromkeys([*beside, *known.paths]))
    names = get_close_matches(path.name.casefold(), {each.name.casefold() for each in pool}, n=3, cutoff=0.6)
    near = [guard.show(each) for name in names for each in pool if each.name.casefold() == name][:5]
    hint = f" Similar names: {', '.join(near)}." if near else ""
    limit = "" if known.is_whole else f" I stopped looking elsewhere at {len(known.paths):,} entries."
    raise NotFound(f"{given} {MISSING}{hint}{limit}")
