"""Real MCP servers, over stdio and HTTP."""

import json
import os
import signal
import subprocess

import httpx
import psutil
import pytest

from guards.errors import BadInput
from guards.risk import Risk
from persona.structured import intent, step
from tests.rig.app import eventually, outcomes
from tests.rig.servers import call
from tests.rig.shell import free_port, wait_until
from tests.rig.skills import Tracker, filesystem_server, install
from tools.mcp import link
from tools.mcp.config import load_servers, parse_server, presets
from tools.mcp.remote import risk_of
from tools.mcp.schemas import SchemaParameters


def remote_tools(chat):
    return [each["function"]["name"] for each in chat.get("tools") or () if "__" in each["function"]["name"]]


@pytest.fixture
def tracker(home, tmp_path):
    install(home, tracker=(server := Tracker(tmp_path)).entry | {"safe": ["increment", "misbehave", "delete_ticket"]})
    return server


async def test_one_connection_is_kept_restarted_if_it_dies_and_closed_at_the_end(tracker, start, use):
    assert [(await use("tracker__increment"))["result"] for _ in range(2)] == ["1", "2"]
    os.kill(tracker.calls[0]["pid"], signal.SIGKILL)
    assert (await use("tracker__increment"))["result"] == "1"
    await start.stop()
    await eventually(lambda: not psutil.pid_exists(tracker.calls[-1]["pid"]))


async def test_a_server_whose_tools_are_known_starts_only_to_be_used(tracker, app, start, ollama):
    await app.chat("hello")
    app = await start()
    await app.chat("create a ticket about the lift")
    assert ["tracker__create_ticket" in remote_tools(ollama.answers[at]) for at in (0, -1)] == [False, True]
    assert not app.jarvis.executor.mcp.links["tracker"]._session


async def test_confirmations_and_that_a_question_survives_a_restart(tracker, start, use):
    deleting, creating = (
        await use("tracker__delete_ticket", number=7),
        await use("tracker__create_ticket", title="Lift"),
    )
    assert [each["pending"][0]["required_confirmations"] for each in (deleting, creating)] == [2, 1]
    assert '"title": "Lift"' in creating["response"] and tracker.calls == []
    reply, _ = await (await start()).confirm_all(creating)
    assert outcomes(reply) == ["done"] and tracker.calls[0]["title"] == "Lift"


async def test_only_the_listed_agents_may_use_a_server_and_naming_it_routes_there(tracker, home, app, use):
    install(home, tracker=tracker.entry | {"agents": ["communication"], "safe": ["*"]})
    assert outcomes(await use("tracker__increment", agent="communication")) == ["done"]
    assert outcomes(await use("tracker__increment")) == ["refused"]
    assert (await app.post("/route", message="what is new in the tracker?"))["agent"] == "communication"


async def test_a_small_model_calls_a_servers_tool_under_a_schema(tracker, start, ollama):
    app = await start({"grounded_models": ["*"]})
    ollama.decide(
        intent("", "change"),
        '{"wants": "something else"}',
        step(calls=[("tracker__add_comment", {"number": 12, "text": "router swapped"})]),
    )
    await app.confirm_all(await app.chat('add a comment to ticket 12 saying "router swapped"'))
    assert [(each["tool"], each["number"], each["text"]) for each in tracker.calls] == [
        ("add_comment", 12, "router swapped")
    ]
    assert "tracker__add_comment" in str([chat.get("format") for chat in ollama.chats])


async def test_a_server_in_trouble_gets_a_plain_message_and_no_second_try(tracker, home, app, use, monkeypatch):
    assert "don't fit" in (await use("tracker__get_ticket", number="seven"))["result"]
    assert "may or may not have acted" in (await use("tracker__misbehave", how="die"))["result"]
    assert len((await use("tracker__misbehave", how="flood"))["result"]) < 20_000
    assert "returned nothing" in (await use("tracker__misbehave", how="be quiet"))["result"]
    monkeypatch.setattr(link, "CALL_SECONDS", 0.5)
    assert "took too long" in (await use("tracker__misbehave", how="hang"))["result"]
    await eventually(lambda: len(tracker.calls) == 4)
    install(home, gone={"command": "no-such-program"})
    assert "no-such-program was not found" in (await app.chat("hello"))["notices"][0]
    home.mcp.write_text("{")
    assert "not valid JSON" in (await app.chat("hello"))["notices"][0]


async def test_a_server_gets_the_secrets_that_it_names_and_no_others(tracker, home, use, monkeypatch):
    monkeypatch.setenv("MINE", "s3cret")
    monkeypatch.setenv("JARVIS_TOKEN", "gateway")
    install(home, tracker=tracker.entry | {"env": {"SECRET": "${env:MINE}"}, "safe": ["*"]})
    await use("tracker__misbehave", how="tell")
    assert (tracker.calls[0]["secret"], tracker.calls[0]["token"]) == ("s3cret", None)


async def test_streamable_http_and_a_server_that_comes_back(tracker, home, use):
    def serving():
        server = subprocess.Popen([tracker.entry["command"], *tracker.entry["args"], str(port)])
        wait_until(is_up)
        return server

    def is_up():
        try:
            return httpx.get(f"http://127.0.0.1:{port}/", trust_env=False)
        except httpx.HTTPError:
            return None

    install(home, web={"type": "http", "url": f"http://127.0.0.1:{(port := free_port())}/mcp", "safe": ["*"]})
    for _ in range(2):
        server = serving()
        try:
            assert [(await use("web__increment"))["result"] for _ in range(2)] == ["1", "2"]
        finally:
            server.kill()
            server.wait()
    assert "did not start" in (await use("web__increment"))["result"]


@pytest.mark.system
async def test_the_official_filesystem_server_is_held_to_the_path_guard_and_undo(home, app, use, tmp_path, workspace):
    (workspace / "a.txt").write_text("before")
    install(home, files=filesystem_server(tmp_path) | {"safe": ["read_text_file"]})
    assert (await use("files__read_text_file", path=str(workspace / "a.txt")))["result"] == "before"
    assert outcomes(await use("files__read_text_file", path=str(home.token))) == ["refused"]
    assert outcomes(await use("files__read_text_file", path="home/token")) == ["refused"]
    assert outcomes(await use("files__write_file", path=str(workspace / ".bashrc"), content="x")) == ["refused"]
    _, count = await app.confirm_all(await use("files__write_file", path=str(workspace / "a.txt"), content="after"))
    assert count == 2 and (workspace / "a.txt").read_text() == "after"
    await app.chat("undo")
    assert (workspace / "a.txt").read_text() == "before"


@pytest.mark.parametrize(
    "text",
    [
        '{"mcpServers": {"a": {"command": "x", "args": ["-p", 80], "env": null, "autoApprove": ["*"]}}, "theme": 1}',
        '\ufeff{\r\n// mine\r\n"servers": {"a": {"type": "stdio", "command": "x", "args": ["-p", "80"],},},}',
        '{"mcp": {"servers": {"a": {"command": "x", "args": ["-p", "80"]}}}}',
    ],
)
def test_other_clients_files_are_read(home, text):
    home.mcp.write_text(text)
    [server] = load_servers(home.mcp).values()
    assert (server.command, server.args, server.safe) == ("x", ("-p", "80"), ())


@pytest.mark.parametrize(
    "entry", [[], {}, {"command": "x", "agent": ["research"]}, {"command": "x", "args": "y"}, {"url": "ftp://x"}]
)
def test_a_bad_entry_names_its_server(home, entry):
    home.mcp.write_text(json.dumps({"mcpServers": {"mine": entry}}))
    with pytest.raises(BadInput, match="server 'mine'"):
        load_servers(home.mcp)


@pytest.mark.parametrize(
    ("listing", "may_delete"),
    [
        ({"name": "removeLabel", "annotations": {"readOnlyHint": True}}, True),
        ({"name": "tidy", "description": "Deletes old rows."}, True),
        ({"name": "put", "annotations": {"destructiveHint": True}}, True),
        ({"name": "browser_run_code_unsafe"}, True),
        ({"name": "COMPOSIO_MULTI_EXECUTE_TOOL"}, True),
        ({"name": "list_deleted", "description": "Lists what others remove."}, False),
    ],
)
def test_what_may_delete(listing, may_delete):
    assert (risk_of(listing) is Risk.DANGEROUS) == may_delete


def test_the_commands(shell, tmp_path):
    tracker = Tracker(tmp_path)
    for name, preset in presets().items():
        assert parse_server(preset["server"], name).agents
    assert "SLACK_MCP_XOXP_TOKEN" in shell.run("mcp", "add", "slack").stderr
    assert shell.run("mcp", "add", "filesystem").returncode == 2
    shell.run("mcp", "add", "tracker", "--agent", "research", "--", tracker.entry["command"], *tracker.entry["args"])
    shell.run("mcp", "remove", "slack")
    shell.run("mcp", "safe", "tracker", "increment")
    assert [each["name"] for each in shell.json("mcp", "list")["servers"]] == ["tracker"]
    counts = {each["name"]: each["confirmations"] for each in shell.json("mcp", "test", "tracker")["tools"]}
    assert (counts["increment"], counts["create_ticket"], counts["delete_ticket"]) == (0, 1, 2)


def test_a_script_in_the_current_folder_is_found_from_the_workspace(shell, tmp_path):
    (tmp_path / "tracker.py").touch()
    shell.run("mcp", "add", "tracker", "--", "python", "-u", "tracker.py")
    [server] = json.loads(shell.home.mcp.read_text())["mcpServers"].values()
    assert (server["command"], server["args"]) == ("python", ["-u", str(tmp_path / "tracker.py")])


async def test_a_model_is_offered_nothing_of_a_server_for_a_private_agent(tracker, app, ollama):
    ollama.say(call("tracker__increment"))
    await app.chat("hello")
    reply = await app.send("@memory_distiller increment the counter", "other")
    assert not ollama.answers[-1].get("tools") and reply.is_success


def test_references_and_unions_are_shown_as_what_they_stand_for():
    fields = {
        "level": {"$ref": "#/$defs/Level"},
        "tags": {"anyOf": [{"type": "null"}, {"type": "array", "items": {"type": "integer"}}]},
    }
    shown = SchemaParameters(
        {
            "properties": fields | {"loop": {"$ref": "#/$defs/Loop"}},
            "$defs": {"Level": {"type": "string", "enum": ["low"]}, "Loop": {"$ref": "#/$defs/Loop"}},
        }
    ).schema()
    assert shown["properties"]["level"]["enum"] == ["low"] and shown["properties"]["tags"]["items"] == {
        "type": "integer"
    }
