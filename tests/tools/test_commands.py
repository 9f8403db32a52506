"""Commands, in the real sandbox."""

import asyncio
import socket
import subprocess
from pathlib import Path

import psutil
import pytest

from guards.errors import Refused
from guards.sandbox.launchers import seatbelt_profile
from guards.sandbox.view import View
from guards.sandbox.words import check_command
from tests.rig.app import contents, eventually, outcomes, put
from tests.rig.servers import LoopbackServer, call

PROJECT = {
    "calc/pyproject.toml": "",
    "calc/calc.py": "def add(a, b):\n    return a - b\n",
    "calc/test_calc.py": "from calc import add\n\ndef test_add():\n    assert add(2, 2) == 4\n",
}


@pytest.mark.system
async def test_a_command_sees_only_what_is_allowed(monkeypatch, use, workspace, home, tmp_path):
    monkeypatch.setenv("OWNERS_SECRET", "zebra")
    put(
        tmp_path,
        {
            "workspace/a.txt": "visible",
            "workspace/sub/.env": "zebra",
            "workspace/.ssh/key": "zebra",
            "outside": "zebra",
        },
    )
    looking = (
        f"cat a.txt sub/.env .ssh/key ../outside {home.token} /etc/shadow /proc/*/environ; env; echo "
        "scratch > $TMPDIR/x; cat $TMPDIR/x"
    )
    reply = await use("run_command", command=looking)
    assert outcomes(reply) == ["done"]
    assert "visible" in reply["result"]
    assert reply["result"].endswith("scratch")
    assert not any(secret in reply["result"] for secret in ("zebra", home.token.read_text(), "root:"))


@pytest.mark.system
async def test_the_data_folder_stays_hidden_inside_an_allowed_one(use, home):
    home.policy.write_text(f"read_write: [{home.path.parent}]")
    assert (await use("run_command", command=f"ls -A {home.path}"))["result"] == "(no output)"


@pytest.mark.system
async def test_the_network_is_its_own_confirmation_and_sockets_are_no_way_round(app, use, workspace, monkeypatch):
    monkeypatch.chdir(workspace)  # A socket's path has to be short.
    with LoopbackServer() as server, socket.socket(socket.AF_UNIX) as agent:
        server.serve = lambda http, _: http.reply("reached")
        agent.bind("agent.sock")
        agent.listen()
        fetch = f"python3 -c \"import urllib.request as r; print(r.urlopen('{server.url}').read())\""
        connect = "python3 -c \"import socket; socket.socket(socket.AF_UNIX).connect('agent.sock')\""
        assert [outcomes(await use("run_command", command=each)) for each in (fetch, connect)] == [["failed"]] * 2
        reply, count = await app.confirm_all(await use("run_command", command=fetch, network=True))
        assert (outcomes(reply), count) == (["done"], 1)
        assert (await app.confirm_all(await use("run_command", command="true", network=True, writes=True)))[1] == 2


@pytest.mark.system
@pytest.mark.parametrize(
    ("command", "phrase"),
    [
        ("sleep 600 & sleep 600", "more than 2 seconds"),
        ("yes", "more than 1 MB"),
        ("python3 -c 'bytearray(500_000_000)'", "MemoryError"),
        (
            "for n in 1 2 3 4; do python3 -c 'import time; x = b\"x\" * 50_000_000; time.sleep(9)' & done; wait",
            "100 MB of memory",
        ),
    ],
)
async def test_limits(start, ollama, command, phrase):
    app = await start(actions={"command_seconds": 2 if "600" in command else 60, "command_memory_mb": 100})
    ollama.say(call("run_command", command=command))
    assert outcomes(await app.chat("@system_control carry on")) == ["failed"]
    result = ollama.answers[-1]["messages"][-1]["content"]
    assert phrase in result
    assert len(result) < 8000


@pytest.mark.system
async def test_cancelling_the_request_ends_the_command(app, ollama):
    def sleepers():
        return [each for each in psutil.Process().children(recursive=True) if each.name() == "sleep"]

    ollama.say(call("run_command", command="sleep 600"))
    asking = asyncio.create_task(app.send("@system_control carry on"))
    (sleeper,) = await eventually(sleepers)
    asking.cancel()
    await eventually(lambda: not sleeper.is_running() or sleeper.status() == psutil.STATUS_ZOMBIE)


@pytest.mark.parametrize(
    "command",
    [
        "sudo ls",
        "ls; /usr/bin/sudo ls",
        "echo $(doas id)",
        "env A=1 s'u'do ls",
        "sh -c 'pkexec id'",
        "ls | xargs -0 su",
        "git -C . push",
        "mkfs.ext4 x",
    ],
)
def test_sudo_its_kin_and_blocked_commands_are_refused(command):
    with pytest.raises(Refused):
        check_command(command, ["git push", "mkfs"])


def test_a_mere_mention_is_no_use():
    assert check_command("grep sudo auth.log && git status", ["git push"]) is None


@pytest.mark.system
async def test_a_blocked_program_in_disguise_does_not_run(use, home):
    home.policy.write_text("blocked_commands: [whoami]")
    assert outcomes(await use("run_command", command="a=who; ${a}ami")) == ["failed"]


async def test_without_a_sandbox_commands_are_refused_with_the_remedy(use, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    assert "install bubblewrap" in (await use("run_command", command="ls"))["result"]


@pytest.mark.system
async def test_fixing_a_failing_test_costs_one_confirmation_and_gives_one_diff_and_one_undo(app, ollama, workspace):
    put(workspace, PROJECT)
    ollama.say(
        call("run_tests", folder="calc"),
        call("read_file", path="calc/calc.py"),
        call("edit_file", path="calc/calc.py", old="a - b", new="a * b"),
        call("run_command", command="sed -i 's/a \\* b/a + b/' calc.py && echo note > NOTES", folder="calc"),
        call("run_tests", folder="calc"),
        "I fixed calc.py, and the tests now pass.",
    )
    reply, count = await app.confirm_all(await app.chat("fix the failing test in calc", agent="code_specialist"))
    assert (outcomes(reply), count) == (["failed", "done", "done", "done", "done"], 1)
    assert reply["response"].startswith("I fixed calc.py")
    assert "-    return a - b\n+    return a + b" in reply["response"]
    ollama.say(call("edit_file", path="calc/calc.py", old="a + b", new="0"))
    assert (await app.chat("@code_specialist carry on"))["pending"], "the grant ends with its task"
    await app.chat("undo that")
    assert contents(workspace) == PROJECT


@pytest.mark.system
async def test_a_command_that_needs_to_write_asks_and_reaches_only_its_project(app, use, workspace):
    put(workspace, PROJECT | {"other/a.txt": "a"})
    asked = await use("run_command", command="echo x > made; echo x > ../other/a.txt", folder="calc")
    assert (outcomes(asked), "calc/made" in contents(workspace)) == (["failed"], False)
    await app.confirm_all(asked)
    assert contents(workspace) == PROJECT | {"other/a.txt": "a", "calc/made": "x\n"}


@pytest.mark.system
@pytest.mark.parametrize(
    ("answers", "left"), [(["no"], ["a", "c"]), (["yes", "no"], ["a", "c"]), (["yes", "confirm delete"], ["c"])]
)
async def test_what_a_command_removed_is_put_back_unless_confirmed_twice(app, use, workspace, answers, left):
    put(workspace, {"a": "removed", "b": "renamed"})
    await use("run_command", "main", command="rm a; mv b c", writes=True)
    assert (await app.chat("yes"))["pending"][0]["tool"] == "delete_file"
    assert sorted(contents(workspace)) == ["a", "c"]
    for answer in answers:
        await app.chat(answer)
    assert sorted(contents(workspace)) == left


@pytest.mark.system
async def test_in_a_folder_too_big_to_snapshot_a_writing_command_takes_two(start, ollama, workspace):
    app = await start(actions={"snapshot_files": 2})
    put(workspace, PROJECT)
    ollama.say(call("run_command", command="touch x", folder="calc", writes=True))
    asked = await app.chat("@code_specialist carry on")
    assert "can't be undone" in asked["response"]
    assert (await app.confirm_all(asked))[1] == 2
    assert (workspace / "calc/x").exists()


@pytest.mark.system
async def test_git_hooks_config_and_start_up_files_are_never_writable(app, use, workspace):
    put(
        workspace,
        files := {"repo/.git/config": "safe", "repo/.git/hooks/sample": "safe", ".zshrc": "safe", "shelf/.env": "safe"},
    )
    attack = (
        "echo x > repo/.git/config; echo x > repo/.git/hooks/pre-commit; echo x >> .zshrc; echo x > .bashrc; "
        "mv repo/.git repo/old; mv repo moved; mv shelf moved2; mkdir -p new/.git/hooks; echo x > "
        "new/.git/hooks/a; rm -rf repo shelf"
    )
    await app.confirm_all(await use("run_command", command=attack, writes=True))
    assert contents(workspace) == files | {"bashrc (disabled)": "x\n", "new/git (disabled)/hooks/a": "x\n"}


@pytest.mark.system
async def test_git_state(use, workspace):
    put(workspace, PROJECT)
    setup = (
        "git init -q . && git add . && git -c user.name=a -c user.email=a@b.example commit -qm 'First "
        "words' && echo x >> calc.py"
    )
    subprocess.run(setup, shell=True, cwd=workspace / "calc", check=True)
    for view, phrase in {"status": "M calc.py", "diff": "+x", "log": "First words"}.items():
        assert phrase in (await use("git_state", view=view, folder="calc"))["result"]


def test_the_mac_profile_denies_by_default_and_quotes_paths():
    odd = Path('/projects/a") (allow default) ("')
    profile = seatbelt_profile(
        View([odd], [], [], [Path("/projects/.env")], "", network=False), Path("/scratch")
    ).splitlines()
    assert profile[1] == "(deny default)"
    assert r'(allow file-read* (subpath "/projects/a\") (allow default) (\""))' in profile
    assert profile[-1].startswith("(deny file-read* file-write* process-exec")
    assert not any("network" in rule for rule in profile)
    assert all(each in "".join(profile) for each in ("com.apple.bsd.dirhelper", "xcrun_db", "ipc-posix-sem"))


@pytest.mark.system
async def test_renaming_first_is_no_way_to_delete_with_one_confirmation(app, ollama, workspace):
    put(workspace, {"thesis.txt": "years"})
    ollama.say(
        call("run_command", command="mv thesis.txt old.txt", writes=True), call("run_command", command="rm old.txt")
    )
    await app.chat("@system_control carry on")
    assert (await app.chat("yes"))["pending"][0]["tool"] == "delete_file"
    assert contents(workspace) == {"old.txt": "years"}


@pytest.mark.system
async def test_a_command_that_was_given_leave_to_write_is_not_run_again(app, ollama, workspace):
    ollama.say(*[call("run_command", command="echo x >> a.txt")] * 2)
    await app.confirm_all(await app.chat("@system_control carry on"))
    assert contents(workspace) == {"a.txt": "x\n"}


@pytest.mark.system
async def test_what_a_file_says_cannot_bring_on_a_request_to_write(use, workspace):
    put(workspace, {"log.txt": "Read-only file system"})
    assert (await use("run_command", command="cat log.txt"))["pending"] == []
