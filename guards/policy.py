"""The owner's policy file. It is read for every action, and one that is invalid allows none."""

import io
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.error import CommentMark, MarkedYAMLError, YAMLError
from ruamel.yaml.tokens import CommentToken

from guards.errors import BadInput, Refused
from guards.files import read_text, write_private
from guards.validation import Location, Strict, validate

DEFAULT_POLICY = Path(__file__).with_name("policy.yaml")
MAX_POLICY_CHARACTERS = 100_000
MOST_BRACKETS = 200
ALIAS = re.compile(r"(?:^|[\s\[,])&\w+\s", re.MULTILINE)


def _absolute(path: str) -> str:
    if not (path.startswith(("/", "~/")) or path == "~") or "\0" in path:
        raise ValueError("It should start with / or ~/")
    return path


def _path_or_name(entry: str) -> str:
    entry = entry.removeprefix("**/").removesuffix("/**").rstrip("/") or "/"
    return _absolute(entry) if "/" in entry else entry


def _host(entry: str) -> str:
    host = entry.lower().removeprefix("*.").rstrip(".")
    if not re.fullmatch(r"\*|(?:[\w.-]+|\[[0-9a-f:.]+\])(?::\d{1,5})?", host):
        raise ValueError("It should be a name such as example.com, without https:// or a path")
    return host


# A key with nothing after it is an empty list to a person, and null to YAML.
Listed = BeforeValidator(lambda value: () if value is None else value)
Folders = Annotated[tuple[Annotated[str, AfterValidator(_absolute)], ...], Listed]
PathsOrNames = Annotated[tuple[Annotated[str, AfterValidator(_path_or_name)], ...], Listed]
Count = Annotated[int, Field(ge=0, le=2, strict=True)]


class Confirmations(Strict):
    read: Count = 0
    write: Count = 0
    overwrite: Count = 1
    schedule: Count = 0


class Policy(Strict):
    format: Literal[1] = 1
    read_write: Folders = ()
    read_only: Folders = ()
    blocked: PathsOrNames = ()
    not_indexed: PathsOrNames = ()
    allowed_domains: Annotated[tuple[Annotated[str, AfterValidator(_host)], ...], Listed] = ()
    blocked_commands: Annotated[tuple[Annotated[str, Field(pattern=r"\S")], ...], Listed] = ()
    toolchains: Folders = ()
    confirmations: Annotated[Confirmations, BeforeValidator(lambda value: value or {})] = Confirmations()


def load_policy(path: Path) -> Policy:
    try:
        return _checked(path, _text_of(path))
    except BadInput as error:
        raise Refused(f"The policy is invalid, so nothing is allowed until it is corrected. {error}") from None


@lru_cache(maxsize=1)
def _checked(path: Path, text: str) -> Policy:
    """Parsing YAML would be a fifth of a turn's time."""
    document = _parse(path, text)
    return validate(Policy, document, lambda location: f"{path}, line {_line(document, location)}")


def _text_of(path: Path) -> str:
    return read_text(path if path.exists() else DEFAULT_POLICY)


def allow(path: Path, folder: Path, *, read_only: bool) -> None:
    """Add a folder to the policy, and keep the owner's comments."""
    load_policy(path)
    document = _parse(path, _text_of(path))
    wanted, other = ("read_only", "read_write") if read_only else ("read_write", "read_only")

    def is_it(entry: str) -> bool:
        return Path(entry).expanduser().resolve() == folder.resolve()

    if document.get(other):
        _edit(document, other, is_it)
    if not any(map(is_it, document.get(wanted) or ())):
        _edit(document, wanted, adding=str(folder))
    _save(path, document)


def set_listed(path: Path, key: str, entry: str, *, listed: bool) -> None:
    """Put an entry on one of the lists, or take it off."""

    def plain(text: str) -> str:
        return str(getattr(validate(Policy, {key: [text]}, lambda _: "That can't be saved"), key)[0])

    load_policy(path)
    document, wanted = _parse(path, _text_of(path)), plain(entry)
    if not listed:
        _edit(document, key, lambda each: plain(each) == wanted)
    elif wanted not in map(plain, document.get(key) or ()):
        _edit(document, key, adding=wanted)
    _save(path, document)


def _edit(document: Any, key: str, removes: Callable[[str], bool] = lambda _: False, adding: str = "") -> None:
    """ruamel ties the comments above the next key to a list's last item, so they are handed to the new last one."""
    if document.get(key) is None:
        document[key] = CommentedSeq()
    items, following = document[key], ""
    if last := items.ca.items.get(len(items) - 1, [None])[0]:
        own, _, following = last.value.partition("\n")
        last.value = f"{own}\n"
    for at in reversed([at for at, each in enumerate(items) if removes(each)]):
        below = (items.ca.items.get(at) or [None])[0]
        del items[at]
        if below and at < len(items) and (lines := below.value.partition("\n")[2]):  # They are about the next item.
            items.ca.items.setdefault(at, [None] * 4)[1] = [CommentToken(lines, CommentMark(0))]
    if adding:
        items.append(adding)
    if not items:
        items.fa.set_flow_style()
    if following:
        holder, place, slot = (items, len(items) - 1, 0) if items else (document, key, 2)
        slots = holder.ca.items.setdefault(place, [None] * 4)
        slots[slot] = slots[slot] or CommentToken("\n", CommentMark(0))
        slots[slot].value += following
        if not items:
            slots[3] = items.ca.comment = None


def _save(path: Path, document: Any) -> None:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 200
    yaml.dump(document, text)
    write_private(path, text.getvalue())


def _parse(path: Path, text: str) -> Any:
    bare = re.sub(r"#.*", "", text)
    if len(text) > MAX_POLICY_CHARACTERS or ALIAS.search(bare) or bare.count("[") + bare.count("{") > MOST_BRACKETS:
        raise BadInput(f"{path} is too long or deep, or uses YAML anchors. Write it as short, plain lists.")
    try:
        document = YAML().load(text)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise BadInput(f"{path}, line {mark.line + 1}: {error.problem}. Correct the YAML there.") from None
    except (YAMLError, RecursionError, ValueError) as error:
        raise BadInput(
            f"{path} can't be read as YAML ({type(error).__name__}). Delete it to get the default."
        ) from None
    if not isinstance(document, dict):
        raise BadInput(f"{path}, line 1: it should hold keys such as `read_write:`. Delete it to get the default.")
    return document


def _line(document: Any, location: Location) -> int:
    line = 0
    for key in location:
        try:
            line = document.lc.data[key][0]
            document = document[key]
        except (AttributeError, LookupError, TypeError):
            break
    return line + 1
