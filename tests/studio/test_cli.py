"""The `jarvis` command and its daemon, as real processes."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.rig.app import contents, prompt_text, put
from tests.rig.servers import Say, call
from tests.rig.shell import free_port, wait_until


def test_ask_prints_only_the_reply_and_takes_piped_input(shell, ollama):
    ollama.say("It says \x1b[2Jhello.")
    done = shell.run("ask", "what does", "this say?", piped="PIPED TEXT")
    assert (done.returncode, done.stdout, done.stderr) == (0, "It says [2Jhello.\n", "")
    assert "PIPED TEXT" in prompt_text(ollama.answers[0])
    assert shell.run("ask", piped="what time is it").stdout.startswith("It is ")
    assert shell.run(piped="hello\n/status\n").stdout.startswith("Very well.\nRunning offline")


def test_exit_codes_are_honest(shell, ollama):
    ollama.say(Say("Half", dies=True), Say("Half", dies=True))
    cases = [
        (["hello"], 1, "stopped in mid-reply"),
        (["hello", "--json"], 1, "stopped in mid-reply"),
        ([""], 2, "empty"),
        (["hello", "--thread", "nowhere"], 2, "no conversation"),
        (["go online", "--yes"], 3, "To confirm: jarvis ask --thread"),
    ]
    for arguments, code, phrase in cases:
        done = shell.run("ask", *arguments)
        assert (done.returncode, phrase in done.stderr, done.stderr.count("\n")) == (code, True, 1), done.stderr
    assert shell.run("ask", "--thread", "last", "yes").returncode == 0
    assert shell.run("mode").stdout == "online\n"
    assert shell.run("ask", "hi", piped="x" * 900_000).returncode == 2


def test_the_client_loads_neither_langgraph_nor_a_store():
    listing = "import sys, studio.cli.main, studio.cli.chat, studio.cli.markdown; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", listing], capture_output=True, text=True, check=True).stdout.split()
    assert "httpx" in modules
    assert not {"langgraph", "langchain_core", "sqlite3", "pydantic", "numpy"} & set(modules)


def test_a_conversation_survives_kill_9_in_mid_reply(shell, ollama):
    shell.run("ask", "my cat is called Miso")
    ollama.say(Say("Once upon a time", hold=threading.Event()))
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(shell.run, "ask", "--thread", "last", "tell me a story")
        wait_until(lambda: len(ollama.answers) == 2)
        os.kill(shell.holder.pid, signal.SIGKILL)
    assert asking.result().returncode == 1
    assert "The conversation is saved" in asking.result().stderr
    assert shell.run("ask", "--thread", "last", "hello again").returncode == 0
    assert "Miso" in prompt_text(ollama.answers[-1])
    assert "tell me a story" in prompt_text(ollama.answers[-1])


def test_clients_that_start_together_share_one_daemon(shell):
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda n: shell.run("ask", f"hello {n}"), range(3)))
    assert [done.stdout for done in runs] == ["Very well.\n"] * 3
    assert len(shell.json("threads")["threads"]) == 3


def test_a_second_daemon_is_refused_and_stop_ends_the_first(shell, ollama):
    first = shell.start("jarvis", "serve")
    url = shell.wait_for("daemon").url
    second = shell.run("serve")
    assert (second.returncode, f"already running on {shell.home.path} at {url}" in second.stderr) == (1, True)
    assert shell.json("token") == {"token": shell.home.token.read_text(), "url": url}
    assert shell.run("ask", "hello").returncode == 0
    assert shell.run("stop").stdout == "JARVIS has stopped.\n"
    assert first.wait(30) == 0
    assert not ollama.loaded
    assert shell.run("stop").stdout == "JARVIS wasn't running.\n"


def test_a_port_in_use_is_one_clear_message(shell):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = shell.run("ask", "hello", JARVIS_PORT=str(taken.getsockname()[1]))
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "already in use" in done.stderr
    assert "JARVIS_PORT" in done.stderr


def test_a_misspelt_setting_is_one_clear_message(shell):
    shell.write_config("[persona]\nwitt = 1")
    for command in (["ask", "hello"], ["serve"], ["setup"]):
        done = shell.run(*command)
        assert (done.returncode, done.stderr.count("\n"), "Did you mean 'wit'?" in done.stderr) == (2, 1, True)


def test_threads_are_listed_exported_replayed_forked_and_deleted(shell, tmp_path):
    thread = shell.json("ask", "hello [bold]there")["thread_id"]
    assert "hello [bold]there" in shell.run("threads").stdout
    assert shell.run("threads", "export", thread[:8], "-o", "out.md").returncode == 0
    assert "Very well." in (tmp_path / "out.md").read_text()
    assert shell.run("threads", "export", thread, "-o", "out.md").returncode == 2
    (think,) = (line for line in shell.run("replay").stdout.splitlines() if "receptionist/think" in line)
    fork = shell.json("replay", thread, "--fork", think.split()[0], "--model", "gemma4:26b")
    assert fork["model_used"] == "gemma4:26b"
    assert shell.run("threads", "delete", thread).returncode == 2
    assert shell.run("threads", "delete", thread, "--yes").returncode == 0
    assert [each["thread_id"] for each in shell.json("threads")["threads"]] == [fork["thread_id"]]
    assert "go_online" in shell.run("agents").stdout


def test_deleting_a_conversation_names_its_other_versions(shell):
    thread = shell.json("ask", "hello")["thread_id"]
    request = shell.json("threads", "export", thread)["messages"][0]["id"]
    edited = shell.http().post("/chat", json={"message": "hi", "thread_id": thread, "replaces": request}).json()
    assert edited["thread_id"] in shell.run("threads", "delete", thread, "--yes").stderr
    assert shell.run("threads", "delete", edited["thread_id"], "--yes").stderr == ""


def test_doctor_names_the_part_and_the_remedy(shell):
    done = shell.run("doctor", "--json", OLLAMA_HOST=f"127.0.0.1:{free_port()}")
    failed = {
        each["part"]: each["detail"] for each in json.loads(done.stdout)["findings"] if each["verdict"] == "failed"
    }
    assert (done.returncode, list(failed)) == (1, ["Ollama"])
    assert "Start it" in failed["Ollama"]
    assert shell.holder is None
    shell.home.transcript.write_bytes(b"damage" * 1000)
    assert "transcript.db is damaged" in shell.run("doctor").stdout


def test_allow_undo_and_audit(shell, ollama, tmp_path):
    put(tmp_path, {"elsewhere/a.txt": "a"})
    ollama.say(*[call("delete_file", path=str(tmp_path / "elsewhere/a.txt")), "I can't."] * 2)
    refused = shell.run("ask", "@file_manager carry on")
    assert (refused.returncode, "jarvis allow" in refused.stderr) == (1, True)
    assert [shell.run("allow", name).returncode for name in ("nowhere", "home", "elsewhere")] == [2, 2, 0]
    steps = [["@file_manager carry on"], ["-t", "last", "yes"], ["-t", "last", "confirm delete"]]
    assert [shell.run("ask", *words).returncode for words in steps] == [3, 3, 0]
    assert contents(tmp_path / "elsewhere") == {}
    assert shell.run("undo").returncode == 0
    assert contents(tmp_path / "elsewhere") == {"a.txt": "a"}
    assert "delete_file" in shell.run("audit").stdout
    assert shell.json("audit", "verify") == {"valid": True, "entries": 6, "problem": None}
    shell.home.audit_chain.write_text(shell.home.audit_chain.read_text().replace("refused", "done"))
    assert shell.run("audit", "verify").returncode == 1


def test_what_a_command_removed_comes_back_after_kill_9(shell, ollama):
    put(shell.workspace, {"a.txt": "a"})
    ollama.say(call("run_command", command="echo x >> runs; rm a.txt; sleep 600", writes=True))
    shell.run("ask", "@system_control carry on")
    with ThreadPoolExecutor() as pool:
        pool.submit(shell.run, "ask", "-t", "last", "yes")
        wait_until(lambda: not (shell.workspace / "a.txt").exists())
        os.kill(shell.holder.pid, signal.SIGKILL)
    last_step = shell.json("replay")["runs"][0]["steps"][-1]
    assert "won't repeat it" in shell.run("replay", "--fork", last_step["checkpoint_id"]).stdout
    assert contents(shell.workspace) == {"a.txt": "a", "runs": "x\n"}
    assert shell.json("audit", "verify")["valid"]
