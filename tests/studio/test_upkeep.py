"""Backups, the service's definition, and completion."""

import gzip
import io
import json
import plistlib
import shlex
import subprocess
import tarfile
import threading
from pathlib import Path

import pyrage
import pytest

from guards.errors import BadInput
from studio.setup import permissions
from studio.upkeep import backup, service
from studio.upkeep.moving import restore
from tests.rig.app import contents, put
from tests.rig.servers import call
from tests.rig.shell import Shell, wait_until


def test_a_backup_taken_in_mid_work_opens_whole_on_another_machine(shell, ollama, tmp_path):
    shell.run("ask", "remember that I live in Pune")
    shell.run("ask", "set a timer for 3 hours")
    stop, count = threading.Event(), iter(range(10**6))
    ollama.answer_by = lambda chat: (
        "Done."
        if chat["messages"][-1]["role"] == "tool"
        else call("write_file", path=f"{next(count)}.txt", content="x")
    )

    def keep_working():
        with shell.http() as http:
            while not stop.is_set():
                http.post("/chat", json={"message": "@file_manager carry on"})

    (working := threading.Thread(target=keep_working)).start()
    wait_until(lambda: len(list(shell.workspace.glob("*.txt"))) > 2)
    file = shell.json("backup")["file"]
    stop.set()
    working.join()
    assert "--replace" in shell.run("restore", file).stderr and "exists already" in shell.run("backup", file).stderr
    (tmp_path / "new").mkdir()
    with Shell(tmp_path / "new", OLLAMA_HOST=ollama.url, MODEL_RECEPTIONIST="gemma4:e4b") as other:
        assert other.run("restore", file).returncode == 0
        other.run("status")
        with other.http() as http:
            assert (
                http.post("/memory/query", json={"query": "where do I live"}).json()["hits"][0]["text"]
                == "I live in Pune"
            )
            assert "3 hours" in http.post("/chat", json={"message": "list my reminders"}).json()["response"]
            assert (verdict := http.get("/security/audit").json()["verdict"])["valid"] and verdict["entries"] >= 8
        assert "What was there is in" in other.run("restore", "--replace", file).stdout and other.holder is None


@pytest.mark.parametrize("is_running", [False, True])
def test_an_encrypted_backup_opens_with_its_passphrase_alone(shell, tmp_path, is_running):
    shell.write_config("format = 1")
    shell.home.profile.write_text("I am Quux.")
    if is_running:
        shell.run("status")
    assert shell.run("backup", "--encrypt").returncode == 2
    file = Path(json.loads(shell.run("backup", "--encrypt", "--json", piped="côté cour\r\n").stdout)["file"])
    assert file.name.endswith(".tar.gz.age") and file.stat().st_mode & 0o777 == 0o600
    assert b"I am Quux." in gzip.decompress(pyrage.passphrase.decrypt(file.read_bytes(), "côté cour"))
    shell.home.profile.write_text("Changed.")
    holder, beside = shell.holder, sorted(tmp_path.iterdir())
    wrong = shell.run("restore", "--replace", file, piped="côté jardin")
    assert wrong.returncode == 2 and "passphrase is wrong" in wrong.stderr
    assert (shell.holder, sorted(tmp_path.iterdir()), shell.home.profile.read_text()) == (holder, beside, "Changed.")
    assert shell.run("restore", "--replace", file, piped="côté cour\n").returncode == 0
    assert shell.home.profile.read_text() == "I am Quux."


def test_a_linked_skill_and_a_config_with_a_mistake_come_back(shell, tmp_path):
    shell.write_config("[persona]\naddress = Sam\n")
    (own := tmp_path / "own").mkdir()
    (own / "SKILL.md").write_text("Mine")
    shell.home.skills.mkdir()
    (shell.home.skills / "s").symlink_to(own)
    assert shell.run("restore", shell.json("backup")["file"], JARVIS_HOME=str(tmp_path / "new")).returncode == 0
    assert (tmp_path / "new/skills/s/SKILL.md").read_text() == "Mine"
    assert "address = Sam" in (tmp_path / "new/config.toml").read_text()


def archive_of(path, files):
    with tarfile.open(path, "w:gz") as archive:
        for name, text in files.items():
            (entry := tarfile.TarInfo(name)).size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return path


@pytest.mark.parametrize(
    ("files", "cut", "message"),
    [
        ({"notes.txt": "x"}, None, "not a backup"),
        ({"backup.json": '{"format": 1}', "../out": "x"}, None, "not a backup"),
        ({"backup.json": '{"format": 1}', "profile.md": "x"}, -6, "damaged"),
        ({"backup.json": '{"format": 2}'}, None, "newer JARVIS"),
        ({"backup.json": '{"format": 1}', "config.toml": "format = 2"}, None, "Update JARVIS"),
    ],
)
def test_a_bad_backup_changes_nothing(home, tmp_path, files, cut, message):
    put(home.path, {"transcript.db": "mine"})
    (file := archive_of(tmp_path / "b.tar.gz", files)).write_bytes(file.read_bytes()[:cut])
    with pytest.raises(BadInput, match=message):
        restore(home, file, replace=True)
    assert contents(home.path) == {"transcript.db": "mine"} and sorted(tmp_path.iterdir()) == [file, home.path]


def test_a_backup_is_private_and_follows_a_linked_setting(home, tmp_path):
    put(tmp_path, {"dotfiles/config.toml": "format = 1"})
    home.config.symlink_to(tmp_path / "dotfiles/config.toml")
    backup.write(home, file := tmp_path / "b.tar.gz")
    restore(home, file, replace=True)
    assert file.stat().st_mode & 0o777 == 0o600 and contents(home.path) == {"config.toml": "format = 1"}


@pytest.mark.system
def test_the_unit_is_valid_and_its_command_serves(ollama, tmp_path):
    (folder := tmp_path / 'a "100%" folder').mkdir()
    private = {name: str(tmp_path) for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR")}
    with Shell(
        folder, OLLAMA_HOST=ollama.url, MODEL_RECEPTIONIST="gemma4:e4b", GSETTINGS_BACKEND="keyfile", **private
    ) as shell:
        assert "GNOME extension is installed" in shell.run("service", "install").stdout
        report = shell.json("service", "status")
        checked = subprocess.run(
            ["systemd-analyze", "--user", "verify", report["file"]],
            env=shell.environment,
            capture_output=True,
            text=True,
        )
        assert report["installed"] and checked.returncode == 0 and "jarvis" not in checked.stderr
        lines = [
            line.replace("%%", "%").partition("=")
            for line in (tmp_path / "systemd/user/jarvis.service").read_text().splitlines()
        ]
        variables = dict(shlex.split(value)[0].split("=", 1) for key, _, value in lines if key == "Environment")
        daemon = subprocess.Popen(
            next(shlex.split(value) for key, _, value in lines if key == "ExecStart"), env=variables
        )
        assert shell.wait_for("daemon").pid == daemon.pid
        assert "another data folder" in shell.run("service", "uninstall", JARVIS_HOME=str(tmp_path / "other")).stderr
        shell.run("service", "uninstall")
        assert not shell.json("service", "status")["installed"] and not list(tmp_path.glob("gnome-shell/*/*"))
    assert daemon.wait() == 0


def test_the_launchd_agent_comes_back_after_a_crash_but_not_after_stop():
    agent = plistlib.loads(service.Launchd().definition({"JARVIS_HOME": "/Users/a & b/.jarvis"}).encode())
    assert agent["KeepAlive"] == {"SuccessfulExit": False} and agent["ProgramArguments"][-1] == "serve"
    assert agent["StandardErrorPath"] == "/Users/a & b/.jarvis/logs/daemon.log"


def test_a_mac_is_asked_only_for_what_it_lacks(tmp_path, monkeypatch):
    scripts = {
        "osascript": 'case "$4" in *soun*) echo true;; *) echo false;; esac',
        "open": f'echo "$1" >>{tmp_path}/opened',
    }
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    permissions.walk_through((told := []).append, lambda question: "Screen" in question)
    assert (tmp_path / "opened").read_text().split() == [permissions.PANE.format("ScreenCapture")]
    assert [each.split(" is ")[0] for each in told[1:]] == ["Screen Recording", "Accessibility"]


def test_the_shell_completes_commands_without_starting_the_daemon(shell):
    offered = shell.run(_JARVIS_COMPLETE="complete_bash", COMP_WORDS="jarvis service un", COMP_CWORD="2").stdout
    assert offered.split() == ["uninstall"] and shell.holder is None
