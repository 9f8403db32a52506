"""Random runs of every file tool and of commands, with approvals, refusals, failures half way and undo."""

import asyncio
import errno
import os
import shlex
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from guards import risk
from guards.errors import JarvisError
from guards.paths import PathGuard, walk
from guards.policy import Policy
from guards.settings import ActionSettings
from guards.spelling import folded
from guards.undo.journal import Journal
from nodes.action.undoably import act_undoably, outcome_of
from tests.rig.app import put
from tests.rig.mac_disk import mac_disk
from tools.context import Context
from tools.toolbox import built_in_tools

pytestmark = pytest.mark.system

RUNS = int(os.environ.get("TEST_FILE_RUNS", "20"))
TOOLS = built_in_tools()
FILES = ["a.txt", "caf\u00e9.txt", "docs/a.txt", "docs/b.txt", "old/B.txt", "node_modules/x/key.pem", ".env"]
NAMES = [
    "A.txt",
    "cafe\u0301.txt",
    "docs",
    "Docs",
    "DOCS/c.txt",
    "old",
    "node_modules",
    "link",
    "Link",
    "hard",
    "new/x",
]
names = st.sampled_from([*FILES, *NAMES])
sources = names | st.sampled_from(["*.txt", "docs/*"]) | st.lists(names, min_size=2, max_size=2)
texts = st.sampled_from(["one\n", "two\n", ""])
commands = st.tuples(
    st.sampled_from(["rm -rf {0} {1}", "mv {0} {1}", "echo x > {0}", "rm -r {0}; mkdir {0}", "rm -r {0}; echo > {0}"]),
    names.map(shlex.quote),
    names.map(shlex.quote),
).map(lambda each: each[0].format(*each[1:]))
# Carried out of its package, a file would be blocked, and undo leaves those alone.
commands = commands.filter(lambda each: not each.startswith("mv node_modules "))
owners = {"yeses": st.sampled_from([2, 2, 1, 0]), "breaks_at": st.none() | st.integers(0, 3)}


def tree(top):
    def what(path):
        if path.is_symlink():
            return "link", str(path.readlink())
        return ("folder", path.stat().st_mode) if path.is_dir() else ("file", path.read_bytes(), path.stat().st_mode)

    return {str(path.relative_to(top)): what(path) for path in walk(top)}


def failing(act, step):
    """Its nth change to the disk fails."""
    steps = count()

    def wrapped(real):
        def call(*arguments, **options):
            # Tidying up after the failure has to work.
            if ".jarvis-" not in str(arguments[-1:]) and next(steps) == step:
                raise OSError(errno.EIO, "The disk failed")
            return real(*arguments, **options)

        return call

    def run():
        with ExitStack() as stack:
            for name in ("rename", "replace", "unlink", "rmdir", "symlink"):
                stack.enter_context(patch.object(os, name, wrapped(getattr(os, name))))
            return act()

    return run


class Files(RuleBasedStateMachine):
    def __init__(self, disk, data):
        super().__init__()
        self.top, self.tasks, self.history = Path(tempfile.mkdtemp(dir=disk)), count(), []
        put(self.top, {name: f"text of {name}\n" for name in FILES})
        (self.top / "link").symlink_to("docs/a.txt")
        (self.top / "hard").hardlink_to(self.top / "a.txt")
        (self.top / "docs/empty").mkdir(mode=0o700)
        assert tree(self.top).keys() > set(FILES)
        now = lambda: datetime(2027, 3, 15, tzinfo=UTC)  # noqa: E731
        self.journal = Journal(Path(tempfile.mkdtemp(dir=data)), now)
        self.services = SimpleNamespace(
            settings=ActionSettings(), journal=self.journal, now=now, last_change=lambda _: asyncio.sleep(0)
        )

    async def call(self, name, arguments, task, yeses=2, breaks_at=None):
        """Gives the most confirmations that any step took."""
        guard, tool = PathGuard(Policy(), self.top, [], []), TOOLS[name]
        context = Context(self.services, Policy(), guard, "main", task, "", ())
        try:
            plan = await outcome_of(lambda: tool.plan(context, **tool.parameters.bind(arguments, guard)))
        except (JarvisError, OSError):
            return 0
        needed = risk.confirmations(level := plan.risk or tool.risk, Policy().confirmations, risk.Situation())
        if needed > yeses:
            return 0
        if breaks_at is not None and name != "run_command":
            plan = replace(plan, act=failing(plan.act, breaks_at))
        with suppress(*[OSError] * (name not in ("undo", "run_command"))):
            if then := (await act_undoably(plan, context, level)).then:
                return max(needed, await self.call(*then, task, yeses, breaks_at))
        return needed

    def use(self, name, yeses, breaks_at, **arguments):
        before, task = tree(self.top), str(next(self.tasks))
        confirmed = asyncio.run(self.call(name, arguments, task, yeses, breaks_at))
        after = tree(self.top)
        if self.journal.changes(task):
            self.history.append(before)
        else:
            assert after == before
        if confirmed == 2:
            return
        # Short of a delete, a file's bytes go only when an edit or a confirmed overwrite puts others in their place.
        may_replace = confirmed or name in ("write_file", "append_file", "edit_file")
        replaced = {folded(path) for path, (kind, *_) in after.items() if may_replace and kind != "folder"}
        kept = {each[1] for each in after.values()}
        files = {path: each[1] for path, each in before.items() if each[0] == "file"}
        assert not [path for path, data in files.items() if data not in kept and folded(path) not in replaced]

    @rule(tool=st.sampled_from(["write_file", "append_file"]), path=names, content=texts, **owners)
    def write(self, tool, **arguments):
        self.use(tool, **arguments)

    @rule(path=names, new=texts, **owners)
    def edit(self, **arguments):
        self.use("edit_file", old="text", **arguments)

    @rule(path=names, **owners)
    def make_folder(self, **arguments):
        self.use("make_folder", **arguments)

    @rule(source=sources, destination=names, **owners)
    def move(self, **arguments):
        self.use("move_file", **arguments)

    @rule(source=sources, destination=names, **owners)
    def copy(self, **arguments):
        self.use("copy_file", **arguments)

    @rule(path=sources, **owners)
    def delete(self, **arguments):
        self.use("delete_file", **arguments)

    @rule(command=commands, **owners)
    def command(self, **arguments):
        self.use("run_command", writes=True, **arguments)

    @precondition(lambda self: self.history)
    @rule()
    def undo(self):
        asyncio.run(self.call("undo", {}, "undo"))
        assert tree(self.top) == self.history.pop()

    @invariant()
    def a_blocked_file_is_untouched(self):
        assert (self.top / ".env").read_text() == "text of .env\n"

    def teardown(self):
        while self.history:
            self.undo()


@pytest.fixture(params=["an ordinary disk", "a Mac's disk"])
def disk(request, tmp_path):
    with mac_disk(tmp_path) if "Mac" in request.param else tempfile.TemporaryDirectory(dir=tmp_path) as folder:
        yield Path(folder)


def test_no_byte_goes_without_two_confirmations_and_undo_restores_the_tree(disk, tmp_path):
    # Shrinking a failure would take many minutes.
    short = settings(max_examples=RUNS, stateful_step_count=12, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Files(disk, tmp_path), settings=short)


@pytest.mark.parametrize(
    ("old", "new"), [("docs", "Docs"), ("a.txt", "A.txt"), ("link", "Link"), ("caf\u00e9.txt", "cafe\u0301.txt")]
)
def test_a_new_spelling_is_a_rename(disk, tmp_path, old, new):
    files = Files(disk, tmp_path)
    wanted = {path.replace(old, new) if path.startswith(old) else path: each for path, each in tree(files.top).items()}
    files.use("move_file", 0, None, source=old, destination=new)
    assert tree(files.top) == wanted
    files.undo()


def test_two_names_that_a_mac_takes_for_one_are_not_moved_together(disk, tmp_path):
    files = Files(disk, tmp_path)
    files.use("move_file", 2, None, source=["docs/b.txt", "old/B.txt"], destination="new/")
    assert not files.history


@pytest.mark.parametrize("yeses", [1, 2])
def test_a_command_that_removes_packages_is_put_back_whole_until_confirmed(disk, tmp_path, yeses):
    files = Files(disk, tmp_path)
    put(files.top, {"node_modules/x/.git/HEAD": "main"})
    before = tree(files.top)
    files.use("run_command", yeses, None, command="rm -rf node_modules docs", writes=True)
    left = {path: each for path, each in before.items() if yeses == 1 or not path.startswith(("node_modules", "docs"))}
    assert tree(files.top) == left
    files.teardown()


def test_a_command_that_removes_thousands_of_files_can_be_confirmed(tmp_path):
    files = Files(tmp_path, tmp_path)
    put(files.top, {f"{number}.log": str(number) for number in range(1100)})
    files.use("run_command", 2, None, command="rm *.log", writes=True)
    assert not list(files.top.glob("*.log"))
