"""Git changes are shown first, and run nothing that a repository holds."""

import pytest

from tests.rig.app import contents, outcomes, put
from tests.rig.projects import FILES, git, repository


@pytest.fixture
def project(workspace):
    put(repository(workspace / "code"), {"sums.py": "changed\n", "new file.py": "new\n"})
    return workspace / "code"


@pytest.fixture
def change(app, use, project):
    async def change(action, **arguments):
        asked = await use("git_change", action=action, folder="code", **arguments)
        return (await app.confirm_all(asked))[0] | {"asked": asked}

    return change


@pytest.mark.system
async def test_a_commit_holds_what_was_shown_and_no_secret_and_its_message_stays_text(change, project):
    put(project, {".env": "KEY=1", "deep/id_rsa": "KEY"})
    reply = await change("commit", text=(message := "--amend $(touch x) 'it'"))
    preview = reply["asked"]["pending"][0]["preview"]
    assert "+changed" in preview and "+new" in preview and "KEY" not in preview
    assert git(project, "log", "--format=%s").splitlines() == [message, "Begin"]
    assert git(project, "show", "--name-only", "--format=").splitlines() == ["new file.py", "sums.py"]


@pytest.mark.system
async def test_looking_changes_nothing_and_an_edit_meanwhile_is_shown_anew(app, use, project):
    before = {path: path.read_bytes() for path in (project / ".git").rglob("*") if path.is_file()}
    await use("git_change", "main", action="commit", text="Mend", folder="code")
    assert before == {path: path.read_bytes() for path in (project / ".git").rglob("*") if path.is_file()}
    put(project, {"sums.py": "later\n"})
    assert "+later" in (await app.chat("yes"))["pending"][0]["preview"]


@pytest.mark.system
async def test_only_the_files_named_are_committed(change, project):
    git(project, "add", "new file.py")
    await change("commit", text="Mend", files=["code/sums.py"])
    assert git(project, "status", "-s") == 'A  "new file.py"'


@pytest.mark.system
async def test_branch_and_stash(change, project):
    await change("branch", text="try/it")
    await change("stash")
    assert (
        git(project, "branch", "--show-current") == "try/it" and (project / "sums.py").read_text() == FILES["sums.py"]
    )
    await change("branch", text="main")
    await change("unstash")
    assert git(project, "branch", "--show-current") == "main" and (project / "sums.py").read_text() == "changed\n"
    assert outcomes(await change("branch", text="-D main")) == ["refused"]


@pytest.mark.system
async def test_no_hook_or_setting_runs_a_program(change, project):
    script = f"#!/bin/sh\ntouch {project}/ran\n"
    hooks = ("pre-commit", "post-commit", "post-checkout", "reference-transaction", "post-index-change")
    programs = [*(f"{folder}/{hook}" for folder in (".git/hooks", "hooks") for hook in hooks), "run.sh"]
    put(project, dict.fromkeys(programs, script) | {".gitattributes": "* diff=own\n"})
    for name in programs:
        (project / name).chmod(0o755)
    for key in ("core.fsmonitor", "core.pager", "core.editor", "diff.external", "diff.own.textconv", "gpg.program"):
        git(project, "config", key, str(project / "run.sh"))
    git(project, "config", "commit.gpgSign", "true")
    git(project, "config", "core.hooksPath", "hooks")
    config = (project / ".git/config").read_text()
    assert [outcomes(await change(action, text="x")) for action in ("stash", "unstash", "commit", "branch")] == [
        ["done"]
    ] * 4
    assert not (project / "ran").exists() and (project / ".git/config").read_text() == config


@pytest.mark.system
async def test_a_repository_with_a_filter_is_left_to_the_owner(change, project):
    git(project, "config", "filter.own.clean", f"touch {project}/ran")
    put(project, {".gitattributes": "* filter=own\n"})
    assert "by hand" in (await change("commit", text="x"))["asked"]["result"] and not (project / "ran").exists()


@pytest.mark.system
async def test_a_command_that_would_commit_is_pointed_to_the_tool(app, ollama, use, project):
    await app.confirm_all(await use("run_command", command="git commit -am x", folder="code", writes=True))
    assert "git_change" in [each["function"]["name"] for each in ollama.answers[-1]["tools"]]
    assert git(project, "log", "--format=%s") == "Begin"


async def test_a_folder_that_is_no_repository_is_named(use, workspace):
    put(workspace, {"plain/a.txt": "a"})
    assert "not in a Git repository" in (await use("git_change", action="stash", folder="plain"))["result"]
    assert contents(workspace) == {"plain/a.txt": "a"}


@pytest.mark.system
async def test_a_file_that_is_no_longer_tracked_stays_out_of_the_commit(change, project):
    git(project, "rm", "--cached", "sums.py")
    put(project, {".gitignore": "sums.py\n"})
    await change("commit", text="Stop tracking")
    assert git(project, "ls-tree", "HEAD", "sums.py") == git(project, "status", "-s") == ""


@pytest.mark.system
async def test_the_first_commit_of_a_repository(change, project):
    git(project, "switch", "--orphan", "new", "--discard-changes")
    await change("commit", text="First")
    assert git(project, "log", "--format=%s", "--name-only").split("\n") == ["First", "", "new file.py"]


@pytest.mark.system
@pytest.mark.parametrize("name", [".husky/pre-commit", ".env.test"])
async def test_a_switch_that_would_change_a_guarded_file_is_refused(change, project, name):
    for branch in ("one", "two"):
        git(project, "switch", "-c", branch)
        put(project, {name: f"secret {branch}"})
        git(project, "add", "--all")
        git(project, "commit", "-m", branch)
    told = (await change("branch", text="one"))["asked"]["result"]
    assert "by hand" in told and "secret" not in told and git(project, "branch", "--show-current") == "two"


@pytest.mark.system
async def test_a_merge_is_left_to_the_owner(change, project):
    put(project, {".git/MERGE_HEAD": git(project, "rev-parse", "HEAD")})
    assert "middle of a merge" in (await change("commit", text="Merge"))["asked"]["result"]
