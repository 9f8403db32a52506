"""Every offline feature under strace, with real Ollama. A look-up shows as a connection to a resolver."""

import json
import re
import subprocess
import sys
import wave

import httpx
from playwright.sync_api import sync_playwright

from tests.rig import real, voices
from tests.rig.app import put
from tests.rig.dav import ics
from tests.rig.desktop import X11
from tests.rig.servers import BACKBONE, Say
from tests.rig.shell import BIN
from tests.rig.skills import Tracker, install
from tests.rig.sound import Listener, Room
from tools.browser.session import find_chromium

TRACER = """#!/bin/sh
exec strace -DDD -ff --seccomp-bpf -qq -e trace=connect,sendto,sendmsg,sendmmsg -e signal=none -s 0 -o {} {} "$@"
"""
# The real model is too weak to choose tools, so a scripted one makes these calls afterwards.
REQUESTS = {
    "hello": None,
    "I live in Pune": None,
    "remember that my sister is called Ana": None,
    "where did I live before?": None,
    "read a.txt": ("read_file", {"path": "a.txt"}),
    "add milk to a.txt": ("append_file", {"path": "a.txt", "content": "milk"}),
    "undo": None,
    "run the command `ls`": ("run_command", {"command": "ls"}),
    "how much disk space is left?": ("system_report", {"topic": "disk"}),
    "set a timer for 5 minutes": None,
    "add routine every day at 8: read a.txt": None,
    "list the open tickets": ("tracker__list_tickets", {}),
    "what's the weather in Leeds?": ("search_web", {"query": "weather in Leeds"}),
    "email it to sam@work.test": ("send_mail", {"to": "sam@work.test", "subject": "List", "body": "eggs"}),
    "what do my papers say about notice?": ("search_files", {"query": "notice"}),
    "what is on today?": ("read_calendar", {}),
    "@screen_vision_deep what is on my screen?": None,
    "forget everything about Ana": None,
}


def attempts(folder):
    lines = (line for path in folder.glob("trace.*") for line in path.read_text().splitlines())
    return [line for line in lines if re.search(r"sa_family=AF_INET|nscd|resolve", line)]


def to_the_outside(lines):
    is_a_look_up = re.compile(r"htons\(53\)|systemd/resolve")
    return [each for each in lines if is_a_look_up.search(each) or not re.search(r'"127\.0\.0\.1"|"::1"|nscd', each)]


def traced(folder, program):
    (folder / "bin").mkdir(parents=True, exist_ok=True)
    (wrapper := folder / "bin" / "jarvis").write_text(TRACER.format(folder / "trace", program))
    wrapper.chmod(0o700)
    return wrapper


def test_the_recorder_sees_a_look_up_and_a_connection(tmp_path):
    for name, code in {
        "name": "getaddrinfo('trial.test', 80)",
        "address": "create_connection(('192.0.2.1', 80))",
    }.items():
        subprocess.run(
            [traced(tmp_path / name, sys.executable), "-c", f"import socket; socket.{code}"], capture_output=True
        )
        assert to_the_outside(attempts(tmp_path / name))


def ask(shell, request):
    result = json.loads(shell.run("ask", "--json", request).stdout)
    if result["pending"]:
        result = json.loads(shell.run("ask", "--json", "--thread", "last", "yes").stdout)
    return result


def test_nothing_tries_to_leave(tmp_path, ollama):
    calendar = f'[mail]\ncalendars = ["{tmp_path}/diary.ics"]'
    shell, _ = real.set_up(tmp_path, config=f"max_reply_tokens = 16\n{voices.voice_config()}\n{calendar}")
    shell.bin = traced(tmp_path / "traces", BIN / "jarvis").parent
    put(shell.workspace, {"a.txt": "eggs\n", "lease.rtf": r"{\rtf1 The notice is two months.}"})
    put(tmp_path, {"notes/trip.md": "# Trip\n\nWe went to Crete.", "diary.ics": ics("UID:1\nDTSTART:20270301T090000Z")})
    install(shell.home, tracker=Tracker(tmp_path).entry | {"safe": ["*"]})
    with wave.open(str(tmp_path / "call.wav"), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(
            ((question := voices.person_saying("Hey Jarvis, what time is it?")) * 32767).astype("<i2").tobytes()
        )
    commands = (
        *("memory distill", "memory import notes", "memory search Crete", "memory rebuild", "memory export", "doctor"),
        *("screen describe", "screen start", "voice check call.wav", "replay", "audit verify", "backup", "screen stop"),
        *("documents rebuild", "documents search notice"),
    )
    with X11() as desktop, Room() as room, shell:
        shell.environment |= desktop.variables | room.variables
        desktop.dialog("Error", "--error", "--text=KeyError: 'port'")
        assert shell.run("setup", "--yes").returncode == 0
        # Started by a client, the daemon would keep that client's tracer alive, and with it the client's output.
        shell.start("jarvis", "serve")
        shell.wait_for("daemon")
        for request in (text for text, made in REQUESTS.items() if not made):
            assert "response" in ask(shell, request)
        for command in commands:  # None may restart the daemon, for the same reason.
            done = shell.run(*command.split())
            assert done.returncode == 0, (command, done.stdout, done.stderr)
        assert "jarvis enable updates" in shell.run("update", "--check").stderr
        with Listener(shell) as listener:
            room.say(question)
            listener.shows("It is")
        with sync_playwright() as playwright:
            page, asked = playwright.chromium.launch(executable_path=find_chromium("")).new_page(), []
            page.on("request", lambda request: asked.append(request.url))
            page.goto(shell.json("console")["url"])
            for link in page.locator("header nav a").all():
                link.click()
            assert {httpx.URL(each).host for each in asked} == {"127.0.0.1"}
        studio = shell.start("jarvis", "studio", "--no-browser")
        shell.wait_for("studio")
        with shell.http() as http:
            run = {"assistant_id": "assistant", "input": {"messages": [{"role": "user", "content": "hello"}]}}
            assert http.post(
                f"/threads/{http.post('/threads', json={}).json()['thread_id']}/runs/wait", json=run
            ).is_success
        shell.run("stop")
        studio.wait(60)
        ollama.sizes = dict.fromkeys(ollama.sizes, 1000)
        shell.write_config(f'[models]\nhost = "{ollama.url}"\nlarge_from_score = 11\n{calendar}')
        shell.environment["MODEL_RECEPTIONIST"] = BACKBONE
        shell.start("jarvis", "serve")
        shell.wait_for("daemon")
        for request, made in REQUESTS.items():
            ollama.say(*[Say(calls=[made])] * bool(made))
            result = ask(shell, f"@receptionist {request}" if made else request)
            undone = [each["outcome"] for each in result["actions"] if each["outcome"] != "done"]
            needs_the_network = "weather" in request or "email" in request
            assert result["error"] is None and undone == ["refused"] * needs_the_network, result
            assert not made or result["actions"][0]["tool"] == made[0], result
    recorded = attempts(tmp_path / "traces")
    print(f"\n{len(recorded)} connections by {len(list(tmp_path.glob('traces/trace.*')))} processes and threads")
    assert recorded and to_the_outside(recorded) == []
