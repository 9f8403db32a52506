"""The real dev server, through langgraph-sdk."""

import re
import shutil
import signal
import threading
from contextlib import contextmanager, suppress

import httpx
import pytest
from langgraph_sdk import get_sync_client

from tests.rig.app import contents, outcomes, prompt_text, put
from tests.rig.memory import files_with
from tests.rig.servers import Say, call
from tests.rig.shell import CHECKOUT, free_port, wait_until

STUDIO = {"Origin": "https://smith.langchain.com", "x-auth-scheme": "langsmith"}


@contextmanager
def serving(shell, *command, cwd=None):
    process = shell.start(*command, "--no-browser", cwd=cwd)
    try:
        yield shell.wait_for("studio")
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(60)
        print(shell.output.read_text()[-6000:])


def sdk(holder, headers=None):
    return get_sync_client(url=holder.url, api_key=None, headers=headers or {"Authorization": f"Bearer {holder.token}"})


def say(client, thread, text):
    return client.runs.wait(thread, "assistant", input={"messages": [{"role": "user", "content": text}]})


def test_langgraph_dev_takes_over_shares_conversations_and_hands_back(shell, ollama, tmp_path):
    thread = shell.json("ask", "my cat is called Miso")["thread_id"]
    shutil.copy(CHECKOUT / "langgraph.json", folder := tmp_path)
    with serving(shell, "langgraph", "dev", "--port", str(free_port()), cwd=folder) as holder:
        client = sdk(holder)
        assert [each["thread_id"] for each in client.threads.search()] == [thread]
        assert client.threads.get_state(thread)["values"]["messages"][0]["content"] == "my cat is called Miso"
        assert len(client.threads.get_history(thread, limit=50)) > 5
        assert say(client, thread, "hello from Studio")["messages"][-1]["content"] == "Very well."
        assert "Miso" in prompt_text(ollama.answers[-1])
        assert {"receptionist", "code_specialist", "action"} <= set(client.assistants.get_subgraphs(_assistant(client)))
        assert shell.run("ask", "--thread", thread, "hello from the terminal").returncode == 0
        assert shell.json("doctor")["healthy"]
        assert shell.holder == holder
    assert "will see your conversations" in shell.output.read_text()
    assert "Blocking call" not in shell.output.read_text()
    shell.wait_for("daemon")
    assert len(shell.json("threads", "export", thread)["messages"]) == 6


def test_jarvis_studio_on_an_empty_folder(shell, ollama, tmp_path):
    shell.home.create()
    shell.home.dev_server.mkdir()
    (stale := shell.home.dev_server / "stale").touch()
    with serving(shell, "jarvis", "studio") as holder:
        assert not stale.exists()
        client = sdk(holder, STUDIO)
        thread = client.threads.create()["thread_id"]
        message = {"messages": [{"role": "user", "content": "hello"}]}
        parts = list(
            client.runs.stream(thread, "assistant", input=message, stream_mode=["custom"], stream_subgraphs=True)
        )
        assert "".join(part.data["data"]["text"] for part in parts if part.event.startswith("custom")) == "Very well."
        assert "Running offline" in say(client, thread, "status")["messages"][-1]["content"]
        assert "Tokyo" in say(client, thread, "what time is it in Tokyo")["messages"][-1]["content"]

        assert "empty" in say(client, thread, " ")["draft"]["error"]

        ollama.say(Say("Once", hold=(finish := threading.Event())))
        client.runs.create(thread, "assistant", input=message)
        wait_until(lambda: len(ollama.answers) == 2)
        threading.Timer(3, finish.set).start()
        shell.run("ask", "--thread", thread, "my cat is called Miso")
        say(client, thread, "hello")
        assert {"Once", "Miso"} <= set(re.findall(r"\w+", prompt_text(ollama.answers[-1])))

        other = shell.json("ask", "hello")["thread_id"]
        (first,) = say(client, thread, "delete my other conversations")["__interrupt__"]
        posing = {"configurable": {"langgraph_auth_user_id": "owner"}}
        for extra in ({}, {"config": posing}, {"context": posing["configurable"]}):
            with suppress(httpx.HTTPStatusError):
                client.runs.wait(thread, "assistant", command={"resume": first["value"]["confirmation_key"]}, **extra)
        assert shell.http().get("/security/pending").json()["pending"] == [first["value"]]
        with pytest.raises(httpx.HTTPStatusError, match="token"):
            client.threads.delete(other)
        client = sdk(holder, STUDIO | {"Authorization": f"Bearer {holder.token}"})
        (second,) = client.runs.wait(thread, "assistant", command={"resume": "yes"})["__interrupt__"]
        assert first["value"]["confirmation_key"] != second["value"]["confirmation_key"]
        assert len(client.threads.search()) == 2
        done = client.runs.wait(thread, "assistant", command={"resume": second["value"]["confirmation_key"]})
        assert done["actions"][0]["outcome"] == "done"
        assert other not in [each["thread_id"] for each in client.threads.search()]

        put(shell.workspace, {"a.txt": "a"})
        ollama.say(call("run_command", command="ls"), call("delete_file", path="a.txt"))
        say(client, thread, "@file_manager carry on")
        client.runs.wait(thread, "assistant", command={"resume": "yes"})
        assert (shell.workspace / "a.txt").exists()
        done = client.runs.wait(thread, "assistant", command={"resume": "confirm delete"})
        assert (outcomes(done), contents(shell.workspace)) == (["done", "done"], {})

        client.threads.delete(thread)
        assert shell.json("threads")["threads"] == []
        _check_who_is_let_in(holder)
    assert not shell.home.dev_server.exists()
    assert not list(tmp_path.rglob(".langgraph_api"))
    assert shell.holder is None


def test_studio_can_be_shut_out_and_stop_ends_the_server(shell):
    shell.write_config("[gateway]\nallow_studio = false")
    shell.run("status")
    with serving(shell, "jarvis", "studio") as holder:
        with pytest.raises(httpx.HTTPStatusError, match="Other web pages"):
            sdk(holder, STUDIO).threads.search()
        assert sdk(holder).threads.search() == []
        assert "already running" in shell.run("studio").stderr
        assert shell.run("stop").returncode == 0
    assert shell.holder is None
    assert not shell.home.dev_server.exists()


def _assistant(client):
    return client.assistants.search(graph_id="assistant")[0]["assistant_id"]


def _check_who_is_let_in(holder):
    token = {"Authorization": f"Bearer {holder.token}"}
    cases = [
        ("POST", "/threads/search", {}, 401),
        ("POST", "/threads/search", {"x-auth-scheme": "langsmith"}, 401),
        ("POST", "/threads/search", token | {"Origin": "https://elsewhere.example"}, 403),
        ("POST", "/threads/search", STUDIO | {"Host": "rebound.example"}, 403),
        ("POST", "/security/confirm", STUDIO, 403),
        ("POST", "/threads/prune", STUDIO, 401),
        ("GET", "/deploy", STUDIO, 403),
        ("GET", "/metrics", {}, 401),
        ("GET", "/threads", token, 200),
        ("OPTIONS", "/threads/search", STUDIO | {"Access-Control-Request-Method": "POST"}, 200),
    ]
    for method, path, headers, status in cases:
        assert httpx.request(method, holder.url + path, headers=headers, json={}).status_code == status, (path, headers)


def test_memory_under_the_dev_server(shell):
    with serving(shell, "jarvis", "studio") as holder:
        client = sdk(holder)
        thread = client.threads.create()["thread_id"]
        say(client, thread, "I work at Quuxcorp")
        tally = client.runs.wait(client.threads.create()["thread_id"], "distillation", input={})
        assert tally["facts"] == 1
        assert "Quuxcorp" in str(say(client, thread, "where did I work before?")["recalled"])
        say(client, thread, "forget that I work at Quuxcorp")
        client.runs.wait(thread, "assistant", command={"resume": "yes"})
        wait_until(lambda: all(name.startswith("dev-server") for name in files_with(shell.home, "Quuxcorp")))
    assert "Blocking call" not in shell.output.read_text()
    assert files_with(shell.home, "Quuxcorp") == []
