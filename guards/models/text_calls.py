"""What a server's parser can leave in a reply's text: the model's thoughts, and its tool calls."""

import json
import re
from collections.abc import Collection
from typing import Any
from uuid import uuid4

from langchain_core.messages import ToolCall
from langchain_core.messages.tool import tool_call

# How models mark their thoughts. The last four are Gemma 4's, gpt-oss's, Mistral's and Kimi's.
THOUGHTS = {
    **{f"<{tag}>": f"</{tag}>" for tag in ("think", "thinking", "thought", "reasoning", "seed:think")},
    "<|channel>": "<channel|>",
    "<|channel|>": "final<|message|>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
}
CLOSING = r"(?:</think(?:ing)?>|<channel\|>)"
UNOPENED = re.compile(rf"(?<=[.\n]){CLOSING}|{CLOSING}(?=[\w\n])")
MOST_THOUGHTS = 50
# How models mark a call.
MARKS = ("<tool_call", "<|tool_call", "[TOOL_CALLS]", "<function=", "<function ")
WRAPPING = re.compile(r"\A(?:<tool_call>|\[TOOL_CALLS\]|```\w*)|(?:</tool_call>|```)\Z")
BETWEEN_CALLS = re.compile(r"</tool_call>\s*<tool_call>")
STARTS_AS_JSON = re.compile(r"(?:`{1,3}(?:[a-z_]{0,12}\Z|\w*\s+))?\[?\s*(?:\{|\Z)")
NAMES = ("name", "tool", "action")
ARGUMENTS = ("arguments", "parameters", "args", "action_input")


def after_thinking(text: str) -> str:
    """Also of a reply that is still being written."""
    text = text.lstrip()
    for opening, closing in THOUGHTS.items():
        if text.startswith(opening):
            return after_thinking(text.partition(closing)[2]) if text.count(opening) < MOST_THOUGHTS else ""
        if opening.startswith(text):
            return ""
    # A template may write the opening itself. A mark inside a sentence, or in code, is being talked about.
    if (found := UNOPENED.search(text)) and not re.search(r"<think>|<\|channel>|```", text[: found.start()]):
        return text[found.end() :].lstrip()
    return text


def may_become_a_call(text: str) -> bool:
    """Of a reply that is still being written."""
    return bool(STARTS_AS_JSON.match(text)) or any(mark.startswith(text[: len(mark)]) for mark in MARKS)


def is_garbled_call(text: str, tools: Collection[str]) -> bool:
    """Of a finished reply in which `calls_in` found nothing."""
    if text.startswith((*MARKS, *(f"call:{name}{{" for name in tools))):
        return True
    return text.startswith("{") and text.endswith("}") and any(f'"{name}"' in text[:80] for name in tools)


def calls_in(text: str, tools: Collection[str]) -> list[ToolCall]:
    """Only if the reply is nothing but calls. One that is shown among words is an example."""
    try:
        found = json.loads(f"[{BETWEEN_CALLS.sub(',', WRAPPING.sub('', text.strip()))}]")
        calls = [_call(each) for item in found for each in (item if isinstance(item, list) else [item])]
    except (ValueError, RecursionError, AttributeError, TypeError):
        return []
    return calls if all(call["name"] in tools and isinstance(call["args"], dict) for call in calls) else []


def _call(found: dict[str, Any]) -> ToolCall:
    found = found["function"] if isinstance(found.get("function"), dict) else found
    name = next((found[key] for key in (*NAMES, "function") if isinstance(found.get(key), str)), "")
    arguments: Any = next((found[key] for key in ARGUMENTS if key in found), {})
    return tool_call(name=name, args=json.loads(arguments) if isinstance(arguments, str) else arguments, id=new_id())


def new_id() -> str:
    """Mistral's template wants nine letters or digits."""
    return uuid4().hex[:9]
