"""Committing, branching and stashing. Git runs in the sandbox, with nothing turned on that would run a program."""

import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from guards.errors import BadInput, JarvisError, NotFound, Refused
from guards.risk import Risk
from guards.sandbox.run import run
from guards.sandbox.view import View, view_for
from guards.undo.diffs import fenced
from tools.arguments import AnySources, Folder
from tools.context import Context
from tools.files.reading import HERE
from tools.tool import Plan, tool

SAFE = (
    "safe.directory=* core.hooksPath=/dev/null core.fsmonitor=false commit.gpgSign=false gc.auto=0 "
    "maintenance.auto=false submodule.recurse=false diff.ignoreSubmodules=dirty core.quotePath=false color.ui=false"
).split()
# The sandbox hides the owner's home, where these are set.
OWNERS = r"^(user\.(name|email)|core\.(autocrlf|excludesfile))$"
DRIVERS = r"^(filter|merge)\..*\.(clean|smudge|process|driver)$"
FROZEN = ("config", "config.worktree", "hooks", "modules", "info")
DIFF = "--no-ext-diff --no-textconv --stat --patch"
DIFF_BYTES = 200_000
# A copy of the index, with new objects kept apart, shows what a commit would hold without touching the repository.
ON_A_COPY = (
    'cp .git/index "$TMPDIR/index" 2>/dev/null || true; mkdir "$TMPDIR/objects"; export GIT_INDEX_FILE="$TMPDIR/index" '
    'GIT_OBJECT_DIRECTORY="$TMPDIR/objects"; mkdir "$TMPDIR/objects/info"; '
    'echo "$PWD/.git/objects" > "$TMPDIR/objects/info/alternates"'
)
# An index of HEAD with these as they are staged. `git commit PATHS` would read them anew, and not as they were shown.
ONLY_THESE = (
    'git ls-files --stage -z -- {which} > "$TMPDIR/staged" && export GIT_INDEX_FILE="$TMPDIR/only" && '
    "(git read-tree HEAD 2>/dev/null || git read-tree --empty) && "
    'git rm -rfq --cached --ignore-unmatch -- {which} && git update-index -z --index-info < "$TMPDIR/staged"'
)
UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")


@tool(Risk.SENSITIVE, untrusted=True)
def git_change(
    context: Context,
    action: Literal["commit", "branch", "stash", "unstash"],
    text: str = "",
    files: AnySources = None,
    folder: Folder = HERE,
) -> Plan:
    """Commit or stash all changes, or some `files`; or make or switch to a branch. `text` is the message or name."""
    repository = _Repository(context, _top_of(folder, context))
    repository.refuse_drivers()
    where = f"`{repository.top}`, on {repository.git('git branch --show-current') or 'no branch'}"
    if action == "branch":
        return _branching(repository, text.strip(), where)
    if action == "unstash":
        shown = repository.git(
            f"git rev-parse -q --verify refs/stash && git stash show {DIFF} | head -c {DIFF_BYTES}",
            "There is no stash.",
        )
        return Plan(
            f"Put the latest stash back in {where}:\n{fenced(shown)}", lambda: repository.change("git stash pop")
        )
    if action == "commit" and not text.strip():
        raise BadInput("A commit needs a message, as `text`.")
    if any((repository.top / ".git" / each).exists() for each in UNDER_WAY):
        raise Refused(f"{repository.top} is in the middle of a merge, or the like. Please finish it with Git by hand.")
    which, message = repository.pathspec(files), shlex.quote(text.strip() or "Stashed by JARVIS")
    adding = f"git add {'--all' if action == 'commit' else '--update'} -- {which}"
    quietly = f"{adding} 2>$TMPDIR/said || {{ cat $TMPDIR/said; exit 1; }}"
    looking = f"{ON_A_COPY}; {quietly}; git write-tree && git diff --cached {DIFF} -- {which} | head -c {DIFF_BYTES}"
    tree, _, shown = repository.git(looking).partition("\n")
    if not shown.strip():
        raise NotFound(f"There is nothing to {action} in {repository.top}.")
    if action == "stash":
        preview, command = f"Stash this in {where}:", f"git stash push --message {message} -- {which}"
    else:
        preview = (
            f"Commit this in {where}, with no hook run and no signature:\n{fenced(text.strip(), 'text', whole=True)}"
        )
        only_these = ONLY_THESE.format(which=which)
        command = f"git var GIT_AUTHOR_IDENT >/dev/null && {adding} && {only_these} && git commit --message {message}"
    return Plan(f"{preview}\n{fenced(shown)}", lambda: repository.change(command), fingerprint=tree)


def _branching(repository: "_Repository", name: str, where: str) -> Plan:
    if not re.fullmatch(r"\w[\w./+-]{0,200}", name):
        raise BadInput("Give the branch's name as `text`, in letters, digits and . / + -")
    if not repository.git(f"git branch --list {name}"):
        return Plan(
            f"Make the branch `{name}` in {where}, and switch to it.",
            lambda: repository.change(f"git switch -c {name}"),
        )
    repository.refuse_guarded(repository.git(f"git diff --name-only --no-renames HEAD refs/heads/{name}").splitlines())
    shown = repository.git(f"git diff {DIFF} HEAD refs/heads/{name} | head -c {DIFF_BYTES}")
    command = f"git switch --no-guess --no-overwrite-ignore {name}"
    return Plan(f"Switch to the branch `{name}` in {where}:\n{fenced(shown)}", lambda: repository.change(command))


def _top_of(folder: Path, context: Context) -> Path:
    if not (top := next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)):
        raise NotFound(f"{context.paths.show(folder)} is not in a Git repository. Name the project's folder.")
    if (top / ".git").is_symlink() or not (top / ".git").is_dir():
        raise Refused(f"{top} is a worktree or a submodule, whose history is kept elsewhere. Please use Git by hand.")
    return context.paths.writable(top)


@dataclass(frozen=True)
class _Repository:
    context: Context
    top: Path

    def git(self, script: str, if_it_fails: str = "") -> str:
        """With everything read-only."""
        return self._run(script, replace(self._view, writable=[], frozen=[]), if_it_fails)

    def change(self, script: str) -> str:
        own = [path for name in FROZEN if (path := self.top / ".git" / name).exists()]
        frozen = [*(each for each in self._view.frozen if each != self.top / ".git"), *own]
        return self._run(script, replace(self._view, frozen=frozen)) or "Done."

    def refuse_drivers(self) -> None:
        """To run a filter would be to run a program. To skip one might commit a secret in the clear."""
        filtered = (
            "git ls-files -co --exclude-standard | git check-attr --stdin filter | grep -v ': unspecified$' | head -1"
        )
        if self.git(f"git config --local --includes --get-regexp {shlex.quote(DRIVERS)}; {filtered}"):
            raise Refused(f"{self.top} uses a filter or a merge driver, such as Git LFS. Please use Git by hand.")

    def refuse_guarded(self, names: Sequence[str]) -> None:
        """Git would leave such a file as it is, and switch all the same."""
        for path in (self.top / name for name in names):
            if self.context.paths.blocked.hold(path) or any(map(path.is_relative_to, self._view.frozen)):
                raise Refused(f"That would change {path}, which I may not. Please use Git by hand.")

    def pathspec(self, files: Sequence[Path] | None) -> str:
        """Never a blocked file. The backslash makes it a pattern, which Git excludes even if the file is ignored."""
        if outside := [each for each in files or () if not each.is_relative_to(self.top)]:
            raise BadInput(f"{outside[0]} is not in {self.top}. Give the repository's folder too.")
        hidden = (str(each.relative_to(self.top)) for each in self._view.hidden if each.is_relative_to(self.top))
        escaped = ["\\" + name[0] + re.sub(r"([*?[\\])", r"\\\1", name[1:]) for name in hidden]
        wanted = [f":(literal){each.relative_to(self.top)}" for each in files or ()] or ["."]
        return shlex.join([*wanted, *(f":(exclude){name}{below}" for name in escaped for below in ("", "/*"))])

    @cached_property
    def _settings(self) -> dict[str, str]:
        """Reading them runs nothing."""
        command = ["git", "-c", SAFE[0], "-C", str(self.top), "config", "--null", "--get-regexp", OWNERS]
        found = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=10, check=False
        ).stdout
        return {"core.excludesfile": "~/.config/git/ignore"} | dict(
            each.partition("\n")[::2] for each in found.split("\0")[:-1]
        )

    @cached_property
    def _ignored(self) -> Path:
        return Path(os.path.expanduser(self._settings["core.excludesfile"])).absolute()  # noqa: PTH111

    @cached_property
    def _view(self) -> View:
        view = view_for(self.context.paths, self.context.policy, self.top, [self.top], network=False)
        is_usable = self._ignored.is_file() and not self.context.paths.blocked.hold(self._ignored.resolve())
        return replace(view, readable=[*view.readable, *[self._ignored] * is_usable])

    def _run(self, script: str, view: View, if_it_fails: str = "") -> str:
        owners = self._settings | {"core.excludesfile": str(self._ignored)}
        options = shlex.join(part for each in (*map("=".join, owners.items()), *SAFE) for part in ("-c", each))
        command = f'git() {{ command git --no-pager {options} "$@"; }}; {script}'
        done = run(command, self.top, view, self.context.services.settings, self.context.abandon)
        if done.exit_code or done.stopped:
            raise JarvisError(if_it_fails or f"Git failed: {done.stopped or done.output.strip()[-1500:]}")
        return done.output.strip()
