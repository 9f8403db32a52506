"""Set-up and conversations on real Ollama, with SmolLM2-135M and MiniLM."""

import base64
import json
import os
import random
import signal
import sys
from pathlib import Path

import httpx
import ollama
import openai
import psutil
import pytest

from guards.models import tokens
from memory.indexes.reranker import rerank
from persona.core import BUILT_IN_CORE
from studio.config.home import Home
from studio.config.settings import load_settings
from studio.daemon.ollama_server import OllamaServer
from studio.setup.starters import CHATML_WITH_TOOLS, TINY_BACKBONE
from tests.rig import real
from tests.rig.app import contents, put, running_app
from tests.rig.memory import files_with
from tests.rig.shell import wait_until
from tests.rig.terminal import Terminal
from tools.toolbox import built_in_tools

pytestmark = pytest.mark.alone
# With no tools, the prompt is a tenth as long. A fresh Ollama has to read all of it.
TALKERS = """
talker = {description = "Talk", brief = "Be brief.", routed = false}
typist = {description = "Code", brief = "Be brief.", routed = false, role = "coder", complexity = 8}
"""


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    owners, printed = real.set_up(tmp_path_factory.mktemp("real"), config="max_reply_tokens = 200")
    assert "starter models" in printed
    assert "schemas: yes" in printed
    owners.home.agents.write_text(TALKERS)
    with owners:
        owners.run("stop")
        yield owners


def ask(shell, *words):
    """Whatever its exit code, since this model may call any tool, and so leave a question open."""
    return json.loads(shell.run("ask", "--json", *words).stdout)


def ollama_processes(shell):
    children = psutil.Process(shell.holder.pid).children(recursive=True)
    return [child for child in children if child.name() == "ollama"]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_streamed_conversation_in_the_terminal(shell):
    with Terminal(shell) as terminal:
        terminal.types("What is the capital of France?\r")
        terminal.sees(f"receptionist · {TINY_BACKBONE}")
    thread = shell.json("threads")["threads"][0]["thread_id"]
    with shell.http() as http:
        events = http.post("/chat/stream", json={"message": "Tell me more about it", "thread_id": thread}).text
    reply = json.loads(events.rsplit("data: ", 1)[1])
    assert "event: token" in events and reply["response"] and reply["error"] is None
    backbone = shell.json("status")["models"][0]
    assert backbone["state"] == "loaded"
    assert backbone["processor"] in ("CPU", "GPU")
    if backbone["processor"] == "CPU" and sys.platform == "linux":
        assert "FlashAttention:Auto" not in (log := (shell.home.logs / "ollama.log").read_text())
        assert "FlashAttention:Disabled" in log


@pytest.mark.parametrize(
    ("message", "agent"),
    [
        ("will I need an umbrella in Leeds this evening", "research"),
        ("is anything booked for me on Thursday afternoon", "communication"),
        ("why is my laptop's fan so loud", "system_control"),
        ("kal subah 6 baje ka alarm laga do", "receptionist"),
        ("आज दिल्ली में मौसम कैसा है", "research"),
    ],
)
def test_routing_with_the_real_embedder(shell, message, agent):
    shell.json("status")
    with shell.http() as http:
        assert http.post("/route", json={"message": message}).json()["agent"] == agent


@pytest.mark.parametrize(
    "text",
    [
        BUILT_IN_CORE.read_text(),
        Path(tokens.__file__).read_text(),
        "आज मौसम बहुत अच्छा है और हम बाज़ार जा रहे हैं। " * 5,
        base64.b64encode(random.Random(0).randbytes(300)).decode(),
        "2027-03-15 09:30:01 ERROR pid=4417 0x7f3a9c " * 8,
    ],
    ids=["prose", "code", "hindi", "base64", "log"],
)
def test_the_token_estimate_is_not_low(shell, text):
    body = {"model": TINY_BACKBONE, "prompt": text, "raw": True, "stream": False}
    body["options"] = {"num_predict": 1, "num_ctx": 8192}
    counted = httpx.post(shell.json("status")["ollama"] + "/api/generate", json=body, timeout=300).json()
    assert counted["prompt_eval_count"] <= tokens.count(text) <= counted["prompt_eval_count"] * 1.6


@pytest.mark.parametrize(
    "message", ["delete old.log", "add milk to list.txt", "tidy this place up", "what do I have to buy?"]
)
def test_whatever_it_calls_is_valid_and_nothing_unnamed_changes_without_a_preview(shell, message):
    put(shell.workspace, {"logs/old.log": "old", "logs/new.log": "new", "list.txt": "eggs\n"})
    before, reply = contents(shell.workspace), ask(shell, f"@file_manager {message}")
    changed = {path for path, _ in before.items() ^ contents(shell.workspace).items()}
    assert all(Path(path).stem in message for path in changed), reply
    assert "old" in contents(shell.workspace).values()
    tools = built_in_tools()
    for each in (*reply["actions"], *reply["pending"]):
        for made in each["arguments"].get("calls", [each]):
            schema = tools[made["tool"]].parameters.schema()
            assert set(schema["required"]) <= set(made["arguments"]) <= set(schema["properties"]), made


def test_the_starters_template_shows_tools_and_calls_as_json(shell):
    tool, call = (
        built_in_tools()["read_file"].for_model(),
        {"function": {"name": "read_file", "arguments": {"path": "a"}}},
    )
    messages = [
        {"role": "system", "content": "."},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "user", "content": "."},
    ]
    with ollama.Client(shell.json("status")["ollama"]) as client:
        client.create("template-trial", from_=TINY_BACKBONE, template=CHATML_WITH_TOOLS)
        body = {
            "model": "template-trial",
            "messages": messages,
            "tools": [tool],
            "stream": False,
            "_debug_render_only": True,
        }
        shown = httpx.post(shell.json("status")["ollama"] + "/api/chat", json=body, timeout=300).text
        client.delete("template-trial")
    prompt = json.loads(shown)["_debug_info"]["rendered_template"]
    assert json.loads(prompt.split("<tools>")[1].split("</tools>")[0])[0]["name"] == "read_file"
    assert '"arguments": {"path":"a"}' in prompt


def test_doctor_finds_every_part_working(shell):
    verdicts = {each["part"]: each["verdict"] for each in shell.json("doctor")["findings"]}
    assert {part for part, verdict in verdicts.items() if verdict != "ok"} == {"Backbone", "Planner", "Coder"}


def test_ollama_is_restarted_if_it_dies_and_never_outlives_the_daemon(shell):
    thread = ask(shell, "@talker hello")["thread_id"]
    first = ollama_processes(shell)
    first[0].kill()
    wait_until(lambda: is_gone(first[0]))
    assert ask(shell, "@talker hello again", "--thread", thread)["model_used"] == TINY_BACKBONE
    second = ollama_processes(shell)
    assert second
    os.kill(shell.holder.pid, signal.SIGKILL)
    wait_until(lambda: all(map(is_gone, first + second)))


def test_a_fact_is_recalled_in_other_words_after_a_restart_and_then_forgotten(shell):
    assert shell.run("memory", "remember", "my exam is on Friday").returncode == 0
    with shell.http() as http:
        http.post("/memory/import", json={"facts": [{"fact": "I live in Quuxville"}]}).raise_for_status()
    shell.run("stop")
    thread = ask(shell, "@talker when is my test?")["thread_id"]
    steps = shell.json("replay", thread)["runs"][0]["steps"]
    recalled = next(step["changed"]["recalled"] for step in steps if step["node"] == "recall")
    assert [fact["text"][:20] for fact in recalled] == ["My exam is on Friday"]
    assert shell.json("memory", "search", "where is my home?")["hits"][0]["text"] == "I live in Quuxville"
    assert shell.json("memory", "search", "how do I sort a list in Python?")["hits"] == []

    thread = ask(shell, "forget that I live in Quuxville")["thread_id"]
    assert "It is gone" in shell.json("ask", "--thread", thread, "yes")["response"]
    assert files_with(shell.home, "Quuxville") == []


async def test_a_second_ollama_answers_by_either_interface_until_it_is_down(shell, tmp_path):
    shell.run("stop")
    settings = load_settings(shell.home, shell.environment)
    (elsewhere := Home(tmp_path)).create()
    (tower := OllamaServer(elsewhere, settings)).start()
    own = {"url": tower.url, "own": True}
    hosts = {"native": own | {"backbone": TINY_BACKBONE}, "openai": own | {"kind": "openai", "coder": TINY_BACKBONE}}
    models = settings.models.model_dump() | {"max_reply_tokens": 200}
    try:
        async with running_app(shell.home, settings.model_dump() | {"hosts": hosts, "models": models}) as app:
            client = openai.AsyncOpenAI(base_url=f"{app.http.base_url}/v1", api_key=app.jarvis.token)
            hello = {"role": "user", "content": "@talker hello"}
            said = await client.chat.completions.create(model="jarvis", messages=[hello])
            assert said.choices[0].message.content and said.jarvis["model_used"] == f"{TINY_BACKBONE}@native"
            reply = await app.chat("@typist Write a Python function that adds two numbers", "code")
            assert reply["model_used"] == f"{TINY_BACKBONE}@openai"
            tower.stop()
            reply = await app.chat("@talker hello", "alone")
            assert reply["model_used"] == TINY_BACKBONE and "The host native" in reply["notices"][0]
    finally:
        tower.stop()


def test_set_up_gets_a_reranker_that_scores_as_its_model_card_does_and_leaves_other_scripts_alone(shell):
    folder = load_settings(shell.home, shell.environment).reranker_folder
    texts = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ]
    assert rerank(folder, "How many people live in Berlin?", texts) == pytest.approx([8.607, -4.320], abs=0.02)
    assert rerank(folder, "बर्लिन में कितने लोग रहते हैं?", texts) is None
