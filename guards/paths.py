"""Which files agents may read and change. Always judged by the real path."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from guards.errors import Refused
from guards.policy import Policy
from guards.spelling import as_stored, folded

SECRET_PLACES = (
    "~/.config/gcloud ~/.config/gh ~/.config/google-chrome ~/.config/chromium ~/.mozilla ~/.local/share/keyrings "
    "~/Library/Keychains ~/Library/Cookies ~/.ollama ~/.jarvis ~/.cache/huggingface/token /etc/shadow /proc /sys /dev"
)
SECRET_NAMES = (
    ".ssh .gnupg .aws .azure .kube .docker .password-store .netrc .pgpass .npmrc .pypirc .git-credentials "
    "_netrc .htpasswd .vault-token .s3cfg .boto .my.cnf *.env .env.* .env-* .env_* .envrc .dev.vars .langgraph_api "
    "id_rsa* id_ed25519* id_ecdsa* id_dsa* *.pem *.key *.ppk *.p8 *.p12 *.pfx *.jks *.keystore *.kdbx *.tfstate "
    "credentials.json client_secret*.json *service?account*.json token.json secrets.json secrets.y*ml secrets.toml "
    "credentials.y*ml *.key.bak *.key.old *.pem.bak *.pem.old jarvis-backup-* .jarvis.*"
)
# A project shares these, to show which secrets it needs.
TEMPLATES = r"\.env(?:[._-]\w+)?[._-](?:example|sample|template|dist)"
# Other people's packages hold certificates and look-alike names, and are most of the files.
DEPENDENCIES = frozenset({"node_modules", "site-packages", "__pycache__"})
# What the owner's shell, desktop or Git would run later, outside any sandbox.
STARTUP_PLACES = (
    "~/.config/fish ~/.config/git ~/.config/autostart ~/.config/systemd ~/.local/bin ~/.local/share/applications "
    "~/Library/LaunchAgents ~/.oh-my-zsh"
)
STARTUP_NAMES = (
    ".git .githooks .husky .gitconfig .bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile "
    ".zshrc .zshenv .zprofile .zlogin .zlogout .cshrc .tcshrc .kshrc .xprofile .xinitrc .envrc"
)
PROJECT_MARKS = (".git", "pyproject.toml", "package.json", "Cargo.toml", "go.mod", "Makefile")
LONGEST_PATH = 4096


class Outside(Refused):
    def __init__(self, path: Path, given: str | Path) -> None:
        super().__init__(f"{given} is outside the folders that I may use. `jarvis allow FOLDER` grants one.")
        self.path = path


class Places:
    """Matches without regard to letter case or accents' encoding, as a Mac's disk does."""

    def __init__(self, entries: Iterable[str | Path], unless_a_template: Iterable[str] = ()) -> None:
        texts = list(map(str, entries))
        paths = [_real(text) for text in texts if text.startswith(("/", "~"))]
        self.paths = [path for path in paths if "*" not in str(path)]
        self._prefixes = tuple(f"{folded(path)}/" for path in self.paths)
        names = [_glob(folded(path)) for path in paths if path not in self.paths]
        names += [f".*/{_glob(folded(text))}" for text in texts if not text.startswith(("/", "~"))]
        names += [f".*/(?!{TEMPLATES}(?:/|$)){_glob(name)}" for name in unless_a_template]
        self._pattern = re.compile(f"(?:{'|'.join(names)})(?:/|$)", re.DOTALL) if names else None

    def hold(self, path: Path | str) -> bool:
        name = folded(path)
        return f"{name}/".startswith(self._prefixes) or bool(self._pattern and self._pattern.match(name))


class PathGuard:
    here: Path | None = None
    """The owner's current folder, if it is allowed and is not the workspace."""
    unallowed: Path | None = None
    """Their current folder, if it is not allowed and could be."""

    def __init__(self, policy: Policy, workspace: Path, own_data: Sequence[Path], own_code: Sequence[Path]) -> None:
        self.workspace = as_stored(_real(workspace))
        self.writable_roots = [self.workspace, *(as_stored(_real(each)) for each in policy.read_write)]
        self.read_only_roots = [as_stored(_real(each)) for each in policy.read_only]
        self.blocked = Places([*own_data, *SECRET_PLACES.split(), *policy.blocked], SECRET_NAMES.split())
        # A start-up file is often a link into a folder of dotfiles.
        at_home = (f"~/{name}" for name in STARTUP_NAMES.split())
        self.protected = Places([*own_code, *STARTUP_PLACES.split(), *STARTUP_NAMES.split(), *at_home])

    def at(self, cwd: str) -> "PathGuard":
        """The same guard, for an owner who is in that folder."""
        guard = copy(self)
        with suppress(Refused, OSError):
            if cwd and (folder := self._resolve(cwd, follow=True)).is_dir() and folder != self.workspace:
                try:
                    guard.here = self.readable(folder)
                except Outside:
                    # A terminal opens in the home folder, which is too much to grant in passing.
                    is_wide = any(each.is_relative_to(folder) for each in (self.workspace, _real("~")))
                    guard.unallowed = None if is_wide else folder
        return guard

    def readable(self, given: str | Path) -> Path:
        path = self._resolve(given, follow=True)
        self._root_of(path, given)
        return path

    def writable(self, given: str | Path, *, follow: bool = True) -> Path:
        """Without `follow`, a link at the end is meant itself, as in a move or a delete."""
        path = self._resolve(given, follow=follow)
        if self._root_of(path, given) in self.read_only_roots:
            raise Refused(f"{given} is in a read-only folder. `jarvis allow` on that folder lets me change it.")
        if self.protected.hold(path) or self.protected.hold(os.path.normpath(self._start(given))):
            raise Refused(
                f"{given} is Git's, a start-up file or my own code. I never change those; please do it by hand."
            )
        return path

    def not_off_limits(self, given: str, *, changing: bool) -> None:
        """For a path that another program is to use, in folders that the owner gave to that program."""
        path = self._resolve(given, follow=True)
        is_read_only = any(map(path.is_relative_to, self.read_only_roots)) and not self.may_change(path)
        if self.blocked.hold(path) or (changing and (is_read_only or self.protected.hold(path))):
            raise Refused(f"{given} is off limits: it is blocked, read-only or a start-up file. Handle it by hand.")

    def may_change(self, given: str | Path) -> bool:
        try:
            return bool(self.writable(given))
        except Refused:
            return False

    def contents(self, top: Path, *, deleting: bool = False) -> list[Path]:
        """All that is under a path that is about to be moved, copied or deleted. Raises if any is off limits."""
        inside = list(walk(top))
        for path in inside:
            # A whole repository may go, as long as nothing in it is changed.
            in_git = ".git" in path.relative_to(top).parts
            is_special = self.blocked.hold(path) or (not in_git and self.protected.hold(path))
            if (is_special and not (deleting and self.is_in_a_package(path))) or path in self.read_only_roots:
                raise Refused(f"{self.show(top)} holds {path.name}, which is off limits. Please handle it by hand.")
        return inside

    def is_in_a_package(self, path: Path) -> bool:
        """There, a name alone doesn't keep a file from being removed."""
        roots = [root for root in (*self.read_only_roots, *self.writable_roots) if path.is_relative_to(root)]
        is_inside = any(not DEPENDENCIES.isdisjoint(path.relative_to(root).parts[:-1]) for root in roots)
        return is_inside and not any(map(path.is_relative_to, (*self.blocked.paths, *self.protected.paths)))

    def project_of(self, path: Path) -> Path:
        """The folder that one confirmation grants for a change to this path."""
        root = self._root_of(path, path)
        folders = [each for each in (path, *path.parents) if root in (each, *each.parents) and each.is_dir()]
        marked = (each for each in folders if any((each / mark).exists() for mark in PROJECT_MARKS))
        return next(marked, folders[-2] if len(folders) > 1 else root)

    def show(self, path: Path) -> str:
        """As the owner and a model should write it."""
        names = (path.relative_to(top) for top in (self.here, self.workspace) if top and path.is_relative_to(top))
        text = str(next((name for name in names if self._base(name) / name == path), path))
        return text if text.isprintable() else ascii(text)

    def _start(self, given: str | Path) -> Path:
        if "\0" in str(given) or len(str(given)) > LONGEST_PATH:
            raise Refused("That is not a usable path. Give a file's name, such as notes.txt.")
        path = Path(os.path.expanduser(given))  # noqa: PTH111  Path's version raises on "~nobody".
        return (self.here if self.here and str(given).startswith("./") else self._base(path)) / path

    def _base(self, name: Path) -> Path:
        """A relative path starts at the owner's current folder, unless it is in the workspace."""
        if not self.here or name.parts[:1] in ((), ("..",)):
            return self.here or self.workspace
        own, local = self.workspace / name, self.here / name
        is_own = os.path.lexists(own) or (os.path.isdir(own.parent) and not os.path.isdir(local.parent))  # noqa: PTH112
        return self.workspace if is_own else self.here

    def _resolve(self, given: str | Path, *, follow: bool) -> Path:
        start = self._start(given)
        path = _real(start) if follow or start.name == ".." else _real(start.parent) / start.name
        if any(map(os.path.islink, (*path.parents, *[path] * follow))):
            raise Refused(f"{given} leads round a loop of links. Give the file's real path.")
        path = as_stored(path)
        for root in (*self.read_only_roots, *self.writable_roots):  # In case a folder on the way can't be listed.
            head = Path(*path.parts[: len(root.parts)])
            if head != root and folded(head) == folded(root) and _is_same_folder(head, root):
                path = root / path.relative_to(head)
        return path

    def _root_of(self, path: Path, given: str | Path) -> Path:
        if self.blocked.hold(path):
            raise Refused(f"{given} is blocked: it holds credentials or my own data, or the policy blocks it.")
        roots = [root for root in (*self.read_only_roots, *self.writable_roots) if path.is_relative_to(root)]
        if not roots:
            raise Outside(path, given)
        return max(roots, key=lambda root: len(root.parts))


class GuardLoader(Protocol):
    def __call__(self, cwd: str = "") -> tuple[Policy, PathGuard]: ...


def walk(
    top: Path, skip: frozenset[str] = frozenset(), leave_out: Callable[[Path], bool] | None = None
) -> Iterator[Path]:
    """A path and all under it, parents first, following no link and entering no folder named in `skip`."""
    pending = [top] if os.path.lexists(top) else []
    while pending:
        yield (path := pending.pop())
        if path.is_dir() and not path.is_symlink() and (path == top or path.name not in skip):
            with suppress(PermissionError):
                pending += sorted(
                    (each for each in path.iterdir() if not (leave_out and leave_out(each))), reverse=True
                )


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


@lru_cache(maxsize=512)
def _glob(pattern: str) -> str:
    wild = {"/**/": "/(?:.*/)?", "*": "[^/]*", "?": "[^/]"}
    parts = re.findall(r"/\*\*/|\*+|.", re.sub(r"(?:/\*\*)+/", "/**/", pattern), re.DOTALL)
    return "".join(wild.get("*" if each[0] == "*" else each, re.escape(each)) for each in parts)


def _is_same_folder(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and not one.is_symlink() and one.samefile(other)
