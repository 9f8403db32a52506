"""What the machine does to JARVIS. Each fault gets a clear message, loses nothing, and passes with its cause."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.rig.app import put
from tests.rig.servers import Say, call
from tests.rig.shell import CHECKOUT, wait_until

FACT = "I live in Pune"
SHIFTED_CLOCK = """
import pathlib, threading, time, time_machine

def follow(clock, hours):
    wanted = float(pathlib.Path(__file__).with_name("hours").read_text() or hours)
    clock.shift(3600 * (wanted - hours))
    (later := threading.Timer(0.1, follow, (clock, wanted))).daemon = True
    later.start()

follow(time_machine.travel(time.time()).start(), 0)
"""


def mount(*arguments):
    subprocess.run(["mount", *arguments], check=True)


@pytest.fixture
def owner(shell):
    """On a small disk of its own, with a fact and a conversation."""
    shell.home.path.mkdir()
    mount("-t", "tmpfs", "-o", "size=48m", "trial", shell.home.path)
    shell.write_config("[models]\nsilence_timeout_seconds = 3")
    shell.thread = shell.json("ask", f"remember that {FACT}")["thread_id"]
    yield shell
    shell.run("stop")
    subprocess.run(["umount", "--lazy", shell.home.path], check=True)


def ask(shell, text):
    return shell.run("ask", "--thread", shell.thread, text)


def fails_clearly(done, *words):
    print(f"\n  {done.stderr.strip()[-300:]}")
    assert done.returncode and "Traceback" not in done.stderr and "unexpected" not in done.stderr, done.stderr
    assert any(word in done.stderr for word in words), done.stderr


def is_whole(shell):
    assert (done := ask(shell, "hello again")).returncode == 0, done.stderr
    with shell.http() as http:
        assert http.post("/memory/query", json={"query": "where do I live"}).json()["hits"][0]["text"] == FACT
        assert FACT in http.get(f"/conversations/{shell.thread}").text
        assert http.get("/security/audit").json()["verdict"]["valid"]
        assert [each for each in http.post("/doctor").json()["findings"] if each["verdict"] == "failed"] == []


@contextmanager
def full_disk(shell, leaving=0):
    with (filler := shell.home.path / "filler").open("wb", buffering=0) as file:
        with suppress(OSError):
            while file.write(b"x" * 65536):
                pass
        file.truncate(file.tell() - leaving)
    yield
    filler.unlink()


@pytest.mark.parametrize("leaving", [0, 150_000, 600_000])
def test_the_disk_fills_while_it_runs(owner, ollama, leaving):
    pid = owner.holder.pid
    with full_disk(owner, leaving):
        for number in range(40):
            ollama.answer_by = lambda chat, number=number: (
                "Done."
                if chat["messages"][-1]["role"] == "tool"
                else call("write_file", path=f"{number}.txt", content="x" * 9000)
            )
            if (done := ask(owner, f"@file_manager job {number} " + "pad " * 500)).returncode:
                break
        fails_clearly(done, "room", "space")
        time.sleep(3)  # For the background work to meet it too.
    ollama.answer_by = None
    is_whole(owner)
    started = [
        each
        for each in owner.json("audit", "--limit", "999")["entries"]
        if (each["event"], each["tool"]) == ("started", "write_file")
    ]
    assert owner.holder.pid == pid and len(list(owner.workspace.glob("*.txt"))) <= len(started)


def test_the_disk_is_full_at_the_start(owner):
    owner.run("stop")
    with full_disk(owner):
        fails_clearly(ask(owner, "hello"), "room", "space")
    is_whole(owner)


def test_a_read_only_data_folder(owner):
    daemon = psutil.Process(owner.holder.pid)
    owner.run("stop")
    wait_until(lambda: not daemon.is_running() or daemon.status() == psutil.STATUS_ZOMBIE)
    mount("-o", "remount,bind,ro", owner.home.path)
    fails_clearly(ask(owner, "hello"), "Read-only")
    mount("-o", "remount,bind,rw", owner.home.path)
    is_whole(owner)


@pytest.mark.parametrize("name", ["transcript.db", "memory.db", "checkpoints.db", "actions.db", "audit.db"])
@pytest.mark.parametrize("start", [0, 4096])
def test_a_damaged_store_is_named_and_left_as_it_is(owner, name, start):
    owner.run("stop")
    good = (store := owner.home.path / name).read_bytes()
    store.write_bytes(bad := good[:start] + b"\xa5" * (len(good) - start))
    fails_clearly(ask(owner, "remember that I own a boat"), f"{name} is damaged")
    owner.run("stop")
    assert store.read_bytes() == bad
    store.write_bytes(good)
    is_whole(owner)


def test_damaged_indexes_and_caches_are_made_again(owner):
    owner.run("memory", "rebuild")
    owner.run("stop")
    for path in (*owner.home.indexes.rglob("*"), owner.home.routing_cache):
        if path.is_file():
            path.write_bytes(path.read_bytes()[:100] + b"\xa5" * 5000)
    is_whole(owner)


@pytest.fixture
def set_clock(owner, tmp_path):
    """Moves the wall clock of every process that starts from here on."""
    owner.run("stop")
    put(tmp_path, {"clock/sitecustomize.py": SHIFTED_CLOCK, "clock/hours": "0"})
    owner.environment["PYTHONPATH"] = f"{tmp_path}/clock:{CHECKOUT}"

    def set_clock(hours):
        (tmp_path / "clock/hours").write_text(str(hours))
        time.sleep(0.5)

    return set_clock


def test_the_clock_jumps_ahead_and_back(owner, ollama, set_clock):
    for number, offset in enumerate((10_000, 0, -72)):
        set_clock(offset)
        for _ in range(2):
            assert ask(owner, f"hello number {number}").returncode == 0
            owner.run("stop")
    ask(owner, "hello at last")
    assert [str(ollama.answers[-1]["messages"]).count(f"hello number {number}") for number in range(3)] == [2, 2, 2]
    ask(owner, "remember that I live in Oslo")
    assert [each["text"] for each in owner.json("memory", "list")["facts"]] == ["I live in Oslo"]


def test_sleep_and_wake(owner, ollama, set_clock):
    put(owner.workspace, {"a.txt": "x"})
    ask(owner, "set a timer for 10 minutes")
    ollama.say(call("delete_file", path="a.txt"))
    ask(owner, "delete a.txt")
    ask(owner, "yes")
    os.kill(pid := owner.holder.pid, signal.SIGSTOP)
    set_clock(9)
    os.kill(pid, signal.SIGCONT)
    time.sleep(1)
    done = ask(owner, "confirm delete")
    assert "expired" in done.stdout and "Timer: 10 minutes" in done.stderr and (owner.workspace / "a.txt").exists()
    is_whole(owner)


def test_ollama_hangs(owner, ollama):
    ollama.say(Say(silent_seconds=30))
    fails_clearly(ask(owner, "hello, are you there?"), "sent nothing for too long")
    is_whole(owner)
    answering = ollama.serve
    ollama.serve = lambda *_: time.sleep(30)
    time.sleep(6)
    assert ask(owner, "what time is it").returncode == 0
    fails_clearly(ask(owner, "and now, are you there?"), "sent nothing for too long")
    ollama.serve = answering
    is_whole(owner)
    wait_until(lambda: "are you there" in owner.run("threads", "export").stdout)
