"""Made-up input for the gateway and for the parsers that we wrote, and input past each stated limit."""

import json
import re
import resource
import subprocess
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import httpx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from guards import network, redaction
from guards.dates import periods as dates
from guards.dates import when
from guards.errors import JarvisError
from guards.models import text_calls
from guards.policy import load_policy
from guards.sandbox.words import check_command
from memory.importing.reading import read_import
from memory.wiki import page as wiki_page
from nodes.action.naming import is_named, occurs_in
from nodes.assistant.command_table import find_command
from nodes.distill.claims import is_supported
from nodes.routing.words import head_and_tail, tokenise
from persona.agents import load_agents
from studio.config.home import Home
from studio.config.settings import load_settings
from tests.rig.shell import BIN, CHECKOUT
from tools import recurrence
from tools.calendar.ics import read_ics
from tools.desktop.keys import chord_of
from tools.mcp.config import load_servers
from tools.toolbox import built_in_tools
from voice.speech.speakable import speakable

NOW, TOOLS = datetime(2027, 3, 15, 9, 30, tzinfo=UTC), built_in_tools()
SLOWEST_SECONDS, MEMORY_CAP = 2, 1500 * 1024**2
PARSERS = {
    "command": find_command,
    "routing": lambda text: tokenise(head_and_tail(text)),
    "naming": lambda text: (occurs_in("a.txt", text), is_named(TOOLS["delete_file"], {"path": text[:200]}, text)),
    "when": lambda text: when.resolve(text, NOW),
    "recurrence": lambda text: recurrence.rule_for(text, NOW),
    "dates": lambda text: (dates.period_in(text, NOW), dates.period_of(text[:80], NOW, ahead=True)),
    "facts": lambda text: (is_supported(text[:300], text), redaction.is_confidential(text[:1000])),
    "wiki": lambda text: wiki_page.blocks_of(text, lambda _: False),
    "calls": lambda text: (
        text_calls.calls_in(text_calls.after_thinking(text), TOOLS),
        text_calls.may_become_a_call(text),
        text_calls.is_garbled_call(text, TOOLS),
    ),
    "speech": lambda text: speakable(text[:20_000]),
    "address": network.parse_address,
    "shell": lambda text: check_command(text, ["git push"]),
    "secrets": redaction.hide_secrets,
    "keys": chord_of,
}
WORDS = (
    "remind me to in at every on the my I am is remember that forget email tell and then reply saying add buy from "
    "name Monday March 31 0 99999999999 1.5 25:61 pm hours days weekday next last ago live moved Ada a@b.test "
    "http://a.test/ [::1] a.txt ../ \" ' ` ``` ** [1] ( ) { } < > : , . ? - # * | $( \\ ctrl+ ² ٣ ß İ है \u202e \n \0 "
).split(" ")
TEXTS = st.text(max_size=60) | st.lists(st.sampled_from(WORDS), max_size=14).flatmap(
    lambda words: st.sampled_from([" ".join(words), "".join(words)])
)
FILES = {
    "config.toml": (
        (CHECKOUT / "config.example.toml").read_text().replace("\n# ", "\n").partition("\n\n")[2],
        lambda path: load_settings(Home(path.parent), {}),
    ),
    "policy.yaml": ((CHECKOUT / "guards/policy.yaml").read_text(), load_policy),
    "agents.toml": (
        '[chef]\ndescription = "Food"\nbrief = "Cook."\ntools = ["read_file"]\n',
        lambda path: load_agents(path, TOOLS),
    ),
    "mcp.json": (
        '{"mcpServers": {"a": {"command": "x", "args": ["-p", 80], "env": {"A": "b"}, "agents": ["research"]}}}',
        load_servers,
    ),
    "turns.jsonl": (
        '{"id": "1", "thread": "a", "time": "2027-01-10T12:00:00Z", "speaker": "me", "text": "Hi"}\n' * 2,
        read_import,
    ),
    "note.md": ("---\ndate: 2027-01-10\n---\n# Trip\n\n- We went to Crete.\n", read_import),
    "a.ics": (
        "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nSUMMARY:A\nDTSTART;TZID=Europe/Oslo:20270301T100000\nDURATION:PT1H\n"
        "RRULE:FREQ=WEEKLY;INTERVAL=1;BYDAY=MO\nEND:VEVENT\nEND:VCALENDAR\n",
        lambda path: read_ics(path.read_bytes(), "a.ics", NOW, NOW.replace(day=30)),
    ),
}


def survives(parser, given):
    began = time.process_time()
    with suppress(JarvisError):
        parser(given)
    assert time.process_time() - began < SLOWEST_SECONDS, repr(given)[:60]


@pytest.mark.parametrize("name", PARSERS)
@settings(max_examples=1500)
@given(text=TEXTS)
def test_a_parser_of_text(name, text):
    survives(PARSERS[name], text)


@pytest.mark.parametrize("name", PARSERS)
def test_a_parser_of_text_on_the_longest_message(name):
    for unit in (*'a \n1"“[{*`,', "A ", "a.", "a@", "'a ", "../", "and ", "I ", "Ada ", "- ", "in 1 "):
        for opening in ("", "email Sam ", "remind me ", "buy ", "“"):
            survives(PARSERS[name], (opening + unit * 100_000)[:100_000])


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=400, suppress_health_check=list(HealthCheck))
@given(
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from([*WORDS, "null", "[]", "{}", "true", "-1"])),
        max_size=3,
    )
)
def test_a_parser_of_files(tmp_path, name, edits):
    text, parser = FILES[name]
    for share, length, new in edits:
        text = text[: (at := int(share * len(text)))] + new + text[at + length :]
    (tmp_path / name).write_text(text)
    survives(parser, tmp_path / name)


@pytest.mark.parametrize("name", FILES)
def test_a_parser_of_files_on_deep_nesting(tmp_path, name):
    for text in (
        "[" * 90_000,
        "a = " + "[" * 90_000,
        '{"a":' * 15_000,
        "a: " + "{a: " * 20_000,
        "BEGIN:VEVENT\n" * 7000,
    ):
        (tmp_path / name).write_text(text)
        survives(FILES[name][1], tmp_path / name)


@pytest.fixture
def daemon(shell):
    shell.run("ask", "remember that I live in Pune")
    yield shell.holder
    assert shell.run("ask", "hello").returncode == 0 and shell.holder.pid
    assert "Traceback" not in (log := (shell.home.logs / "daemon.log").read_text()), log[-3000:]


def test_schemathesis(daemon, tmp_path):
    """But for the routes that stop the server, never end, or write where they are told to."""
    options = [
        "--checks",
        "not_a_server_error,ignored_auth",
        "--max-examples",
        "40",
        "--seed",
        "1",
        "--request-timeout",
        "60",
    ]
    options += [
        "--exclude-path-regex",
        "^/(control/(shutdown|restart|backup)|events|health|console/feed|setup/.*|voice/load)$",
        "--suppress-health-check",
        "all",
    ]
    # 503 is the documented answer where a screen or a model is missing.
    (tmp_path / "schemathesis.toml").write_text('[checks.not_a_server_error]\nexpected-statuses = ["2xx", "4xx", 503]')
    command = [BIN / "schemathesis", "run", f"{daemon.url}/openapi.json", "-H", f"Authorization: Bearer {daemon.token}"]
    done = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    print(done.stdout[-6000 if done.returncode else -700 :])
    assert done.returncode == 0, done.stderr


def test_nothing_without_the_token(shell, daemon):
    with shell.http() as http:
        paths = [
            *http.get("/openapi.json").json()["paths"],
            "/docs",
            "/console/",
            "/console/main.js",
            "/console/enter",
            "/x",
        ]
    opened = {
        (method, path)
        for path in paths
        for method in ("GET", "POST", "PATCH", "DELETE", "HEAD", "OPTIONS")
        for headers in ({}, {"Authorization": "Bearer"}, {"Authorization": f"Bearer {daemon.token[:-1]}"})
        if httpx.request(method, daemon.url + re.sub(r"\{.*?\}", "1", path), headers=headers, verify=False).status_code
        != 401
    }
    assert opened == {("GET", "/health")}


def test_input_past_each_limit_is_refused_at_once(shell, daemon):
    resource.prlimit(daemon.pid, resource.RLIMIT_DATA, (3 * MEMORY_CAP,) * 2)
    deep = json.loads('{"a":' * 25 + "1" + "}" * 25)
    bodies = [
        ("/chat", {"message": "x" * 100_001}),
        ("/chat", {"message": "x", "context": "x" * 200_001}),
        ("/chat", {"message": "x", "context": deep}),
        ("/chat", {"message": "x", "thread_id": "x" * 101}),
        ("/chat", {"message": "x", "image": "A" * 4_000_000}),
        ("/chat", '{"message": "x", "context": ' + "[" * 1_000_000),
        ("/chat", '{"message": "x", "context": {"a": ' + "9" * 100_000 + "}}"),
        ("/route", {"message": "x" * 100_001}),
        ("/memory/query", {"query": "x" * 10_001}),
        ("/memory/query", {"query": "x", "top_k": 101}),
        ("/memory/import", {"facts": [{"fact": "x" * 2001}]}),
        ("/voice/triage", {"thread_id": "a", "text": "x" * 5001}),
        ("/settings", {"name": "persona.address", "value": "x" * 2001}),
        ("/v1/chat/completions", {"messages": [{"role": "user", "content": "x" * 100_001}]}),
        ("/v1/chat/completions", {"messages": [{"role": "user", "content": "x"}] * 5001}),
    ]
    with shell.http() as http:
        for path, body in bodies:
            content = body if isinstance(body, str) else json.dumps(body)
            reply = http.post(path, content=content, headers={"Content-Type": "application/json"}, timeout=5)
            assert reply.status_code in (400, 413, 422) and len(reply.json()["detail"]) < 1000, (path, content[:60])
        endless = (b" " * 100_000 for _ in range(50))
        assert (
            http.post("/chat", content=endless, headers={"Content-Type": "application/json"}, timeout=5).status_code
            == 413
        )
        for unit in ("a", "a.", "and ", "'a ", "email Sam "):
            assert http.post("/chat", json={"message": (unit * 100_000)[:100_000]}, timeout=30).status_code == 200
    assert "larger than" in shell.run("ask", "read this", piped="x" * 800_001).stderr
    for name in ("config.toml", "agents.toml", "policy.yaml", "mcp.json"):
        (shell.folder / name).write_text("#" * 1_000_001)
        with pytest.raises(JarvisError, match="larger than"):
            FILES[name][1](shell.folder / name)
    assert int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{daemon.pid}/status").read_text())[1]) * 1024 < MEMORY_CAP
