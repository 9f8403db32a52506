"""The chat, on a real pseudo-terminal."""

import base64
import threading

from tests.rig.app import contents, prompt_text, put
from tests.rig.papers import opener
from tests.rig.servers import Say, call
from tests.rig.shell import wait_until
from tests.rig.terminal import Terminal

CTRL_C, CTRL_D, UP = "\x03", "\x04", "\x1b[A"


def test_markdown_streams_and_ctrl_c_cancels_only_the_reply(shell, ollama):
    ollama.say(Say("Some **bold** words and a List<String>", hold=threading.Event()))
    with Terminal(shell) as terminal:
        terminal.types("tell me a story\r")
        terminal.sees("Some bold words and a List<String>")
        terminal.process.send(CTRL_C)
        terminal.sees("Cancelled.")
        assert terminal.text.count("Some bold words") == 1
        wait_until(lambda: ollama.abandoned)
        terminal.types("thank you\r")
        terminal.sees("Very well.\nreceptionist · gemma4:e4b")
        terminal.types(CTRL_D)
        assert terminal.exit_code() == 0


def test_a_reply_taller_than_the_window_is_printed_once(shell, ollama):
    code = "\n\n".join(f"line_{n} = {n}" for n in range(30))
    ollama.say(f"Before.\n\n```python\n{code}\n```\n\n1. one\n\n2. two\n\nAfter \x1b]0;title\x07.")
    with Terminal(shell, rows=12) as terminal:
        terminal.types("@receptionist hello\r")
        terminal.sees("receptionist · ")
        assert f"Before.\n\n{code}\n\n 1 one\n\n 2 two\n\nAfter" in terminal.text
        assert terminal.text.count("line_0") == 1
        assert b"\x1b]0;" not in terminal.raw


def test_the_drawing_fits_the_window_whatever_size_the_environment_claims(shell, ollama):
    shell.environment["LINES"] = "50"
    ollama.say(Say("```\n" + "\n".join(f"line_{n}" for n in range(30)), hold=threading.Event()))
    with Terminal(shell, rows=12) as terminal:
        terminal.types("@receptionist hello\r")
        terminal.sees("line_29....")
        terminal.process.send(CTRL_C)
        terminal.sees("Cancelled.")
        assert terminal.text.count("line_0") == 1


def test_a_paste_is_one_message_and_is_kept_apart_from_the_owners_words(shell, ollama):
    with Terminal(shell) as terminal:
        terminal.types("summarize this: \x1b[200~first line\rsecond line\x1b[201~\r")
        terminal.sees("Very well.")
    assert "first line\nsecond line" in prompt_text(ollama.answers[0])
    messages = shell.json("threads", "export")["messages"]
    assert [(each["origin"], each["text"]) for each in messages[:2]] == [
        ("pasted", "first line\nsecond line"),
        ("owner", "summarize this:"),
    ]


def test_history_slash_commands_and_a_restarted_daemon(shell, ollama):
    shell.run("ask", "my cat is called Miso")
    with Terminal(shell) as terminal:
        terminal.types("/stats\r")
        terminal.sees("Did you mean '/status'?")
        terminal.types("/resume\r")
        terminal.sees("› my cat is called Miso")
        shell.run("stop")
        terminal.types(UP * 3)
        wait_until(lambda: terminal.text.endswith("› my cat is called Miso"))
        terminal.process.send("\r")
        terminal.sees("receptionist · ")
        assert prompt_text(ollama.answers[-1]).count("Miso") == 2
        terminal.types("/replay\r")
        terminal.sees("receptionist/think")
        terminal.types("/quit\r")
        assert terminal.exit_code() == 0


def test_paths_complete_and_the_last_request_is_retried_copied_and_undone(shell, ollama):
    put(here := shell.folder / "my project", {"long name.txt": "one\n"})
    assert shell.run("allow", str(here)).returncode == 0
    shell.folder = here
    ollama.say("Which word?", call("append_file", path="long name.txt", content="two"), "Added it.")
    with Terminal(shell) as terminal:
        terminal.types("@file_manager add to @lo")
        terminal.sees('@"long name.txt"')
        terminal.process.send("\t\r")
        terminal.sees("Which word?")
        assert ollama.answers[0]["messages"][-1]["content"].splitlines()[-1] == f'add to "{here}/long name.txt"'
        terminal.types("/model gemma4:26b\r")
        terminal.sees("● gemma4:26b")
        terminal.types("/retry\r")
        terminal.sees("file_manager · gemma4:26b")
        terminal.types("/copy\r")
        terminal.sees("I asked your terminal")
        assert b"\x1b]52;c;" + base64.b64encode(b"Added it")[:8] in terminal.raw
        assert contents(here) == {"long name.txt": "one\ntwo\n"}
        terminal.types("/undo\r")
        wait_until(lambda: terminal.text and contents(here) == {"long name.txt": "one\n"})


def test_a_failed_command_is_shown_and_an_unfinished_job_has_its_own_exit_code(shell, ollama):
    shell.write_config("[actions]\nmax_steps = 1\n")
    ollama.say(call("run_command", command="cat missing.txt"), "It is not there.")
    stopped = shell.run("ask", "@system_control look for it")
    assert stopped.returncode == 4 and "✗ cat missing.txt" in stopped.stderr and "No such file" in stopped.stderr
    done = shell.run("ask", "--thread", "last", "go on")
    assert done.stdout.strip() == "It is not there."


def test_a_cited_file_is_opened(shell, ollama, tmp_path, monkeypatch):
    put(shell.folder / "workspace", {"my lease.txt": "The notice period is 47 days."})
    opened = opener(tmp_path, monkeypatch)
    shell.environment["PATH"] = f"{tmp_path}/opener:{shell.environment['PATH']}"
    ollama.say("It is 47 days.")
    with Terminal(shell) as terminal:
        terminal.types("what is the notice period?\r")
        terminal.sees("[1] my lease.txt")
        terminal.types("/open 2\r")
        terminal.sees("Choose 1.")
        terminal.types("/open\r")
        terminal.sees("Opened my lease.txt.")
    assert opened() == [str(shell.folder / "workspace" / "my lease.txt")]
