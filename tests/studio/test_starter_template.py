"""The starter's chat template, as real Ollama renders it."""

import httpx
import ollama
import pytest

from studio.setup import starters
from tests.rig import real

pytestmark = pytest.mark.alone

HEADER = "<|im_start|>system\n## Metadata\n\nReasoning Mode: /no_think\n\n## Custom Instructions\n\n"
ASSISTANT = "<|im_start|>assistant\n<think>\n\n</think>\n"
TOOL = {"type": "function", "function": {"name": "read", "parameters": {"type": "object", "properties": {}}}}


@pytest.fixture(scope="module")
def render(tmp_path_factory):
    shell, _ = real.set_up(tmp_path_factory.mktemp("template"))

    def render(messages, tools=()):
        body = {"model": "smollm3-template", "messages": messages, "tools": tools, "_debug_render_only": True}
        reply = httpx.post(f"{url}/api/chat", json=body, timeout=300, trust_env=False)
        return reply.json()["_debug_info"]["rendered_template"]

    with shell, ollama.Client(url := shell.json("status")["ollama"]) as client:
        client.create("smollm3-template", from_=starters.TINY_BACKBONE, template=starters.SMOLLM3_TEMPLATE)
        yield render
        client.delete("smollm3-template")


def said(role, content):
    return {"role": role, "content": content}


def turn(role, content):
    return f"<|im_start|>{role}\n{content}<|im_end|>\n"


def test_a_later_system_message_does_not_disturb_the_prefix(render):
    prompt = render([said("system", "Be brief."), said("user", "Hi"), said("system", "Late."), said("user", "Oh")])
    assert (
        prompt == f"{HEADER}Be brief.\n\n{turn('user', 'Hi')}{turn('system', 'Late.')}{turn('user', 'Oh')}{ASSISTANT}"
    )


def test_tools_calls_and_results_are_shown_as_the_model_learnt_them(render):
    calls = [{"function": {"name": "read", "arguments": {"path": path}}} for path in "ab"]
    messages = [said("user", "Hi"), {"role": "assistant", "tool_calls": calls}, said("tool", "A"), said("tool", "B")]
    system, rest = render(messages, [TOOL]).split("<|im_end|>\n", 1)
    shown = "\n".join(f'<tool_call>\n{{"name": "read", "arguments": {{"path":"{p}"}}}}\n</tool_call>' for p in "ab")
    assert '<tools>\n{"name":"read",' in system
    assert (
        rest == f"{turn('user', 'Hi')}{ASSISTANT}{shown}<|im_end|>\n{turn('user', 'A')}{turn('user', 'B')}{ASSISTANT}"
    )
