"""Whatever a model server sends, the owner gets an answer or a plain message."""

import json
import os
import random

import pytest

from tests.rig.app import outcomes
from tests.rig.servers import Say, ScriptedOpenAI

THOUGHTS = [
    "<think>SECRET</think>",
    "\n<think>\nSECRET\n</think>\n\n<think>SECRET</think>",
    "The user wants SECRET things.\n</think>\n\n",
    "<thinking>SECRET</thinking> ",
    "<|channel>thought\nSECRET\n<channel|>",
    "SECRET, then </thinking>\n",
    "thought SECRET<channel|>",
    "<|channel|>analysis<|message|>SECRET<|end|><|start|>assistant<|channel|>final<|message|>",
    "[THINK]SECRET[/THINK]",
]
VALUES = [None, True, 7, float("nan"), "", " ", "\ud83d", "\0", "{", "[]", "Fine.", [], [None], ["a"], {}, {"a": {}}]
CALL = {"index": 0, "id": "c1", "function": {"name": "list_files", "arguments": {"path": "."}}}


def shown_at_last(events):
    text = ""
    for kind, data in events:
        text = text + data["text"] if kind == "token" else data["text"] if kind == "replace" else text
    return text


async def test_thoughts_in_any_form_are_neither_shown_nor_kept(app, ollama):
    for number, thought in enumerate(THOUGHTS):
        ollama.say(f"{thought}It is four.")
        events = await app.events("two and two?", f"t{number}", agent="receptionist")
        assert shown_at_last(events) == events[-1][1]["response"] == "It is four.", thought
        assert "SECRET" not in str(await app.state(f"t{number}"))


async def test_a_reply_about_those_marks_is_whole(app, ollama):
    for text in (
        "It ends with `</think>`, (</think>) or **</think>**, Sir.",
        "Like so:\n```\na\n</think>\n```",
        "Write <think>, then\n</think>.",
    ):
        ollama.say(text)
        assert (await app.chat("how?", agent="receptionist"))["response"] == text


async def test_a_reply_that_is_all_thought_is_asked_for_again(app, ollama):
    ollama.say(Say("<think>On and on", done_reason="length"))
    ollama.decide('{"kind": "question"}', '{"reply": "It is four."}')
    assert (await app.chat("two and two?", agent="receptionist"))["response"] == "It is four."


async def test_an_error_in_mid_stream_voids_the_text_and_is_followed_by_a_try_under_a_schema(app, ollama):
    ollama.say(Say(lines=[{"message": {"role": "assistant", "content": "Let me"}}, {"error": "XML syntax error"}]))
    ollama.decide('{"kind": "question"}', '{"calls": [{"name": "list_files", "arguments": {}}]}')
    events = await app.events("what is here?", agent="receptionist")
    assert outcomes(events[-1][1]) == ["done"] and shown_at_last(events) == "Very well."


def damaged(value, chance):
    """With one part, at any depth, replaced or left out."""
    if not (value and isinstance(value, dict | list)) or chance.random() < 0.15:
        return chance.choice(VALUES)
    copy, key = value.copy(), chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.15:
        del copy[key]
    else:
        copy[key] = damaged(value[key], chance)
    return copy


def as_ollama():
    parts = [{"thinking": "Hm."}, {"content": "Fine."}, {"tool_calls": [CALL]}]
    lines = [{"message": {"role": "assistant", **each}, "done": False} for each in parts]
    return [*lines, {"message": {"role": "assistant", "content": ""}, "done": True, "done_reason": "stop"}]


def as_openai():
    call = CALL | {"function": {"name": "list_files", "arguments": json.dumps({"path": "."})}}
    blocks = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}, {"type": "text", "text": "Fine."}]
    deltas = [{"role": "assistant", "reasoning_content": "Hm."}, {"content": blocks}, {"tool_calls": [call]}]
    return [*({"choices": [{"delta": each}]} for each in deltas), {"choices": [{"finish_reason": "stop"}]}]


@pytest.mark.filterwarnings("ignore:Pydantic serializer")
@pytest.mark.parametrize("stream", [as_ollama, as_openai])
async def test_no_damage_to_a_stream_gives_anything_but_an_answer_or_a_plain_message(start, ollama, stream, caplog):
    chance = random.Random(1)
    with ScriptedOpenAI() as far:
        host = {"kind": "openai", "url": far.url, "backbone": far.MODEL, "own": True}
        app = await start(hosts={"far": host} if stream is as_openai else {})
        for number in range(int(os.environ.get("TEST_STREAMS", 40))):
            lines = damaged(stream(), chance)
            reply = Say(lines=lines if isinstance(lines, list) else [lines])
            far.script.append(reply) if stream is as_openai else ollama.say(reply)
            response = await app.send("hello", f"t{number}", agent="receptionist")
            assert response.status_code in (200, 503), lines
            words = response.json().get("response") or response.json()["detail"]
            assert words.strip() and "Hm." not in words, lines
            for each in app.jarvis.registry.hosts.values():
                each._down_until = 0
    assert not [each for each in caplog.records if each.exc_info]
