"""Between a model's tool calls and the gate's: ids for the ledger, repeats, and results as messages."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from langchain_core.messages import AIMessage, AnyMessage, ToolCall, ToolMessage

from guards import labels
from guards.models.messages import with_record
from guards.risk import Risk
from nodes.state import Action, Call
from persona import prompts
from tools.jobs.planning import set_plan
from tools.screen import look_at_screen
from tools.steering import STEERING
from tools.tool import Tool

COMMANDS = ("run_command", "run_tests")
NO_NEWS = (*STEERING, set_plan.name)


def new_call(request: AnyMessage, earlier: Sequence[Call], tool: str, arguments: dict[str, Any]) -> Call:
    """An id comes from the request and the call, so a replay or a fork finds the same entry in the ledger."""
    occurrence = sum((each["tool"], each["arguments"]) == (tool, arguments) for each in earlier)
    digest = hashlib.sha256(json.dumps([tool, arguments, occurrence], sort_keys=True).encode()).hexdigest()
    return Call(id=f"{request.id}:{digest[:16]}", tool=tool, arguments=arguments)


def without_repeats(calls: Sequence[ToolCall], actions: Sequence[Action], tools: Mapping[str, Tool]) -> list[ToolCall]:
    kept, seen, changes = list[ToolCall](), set[tuple[str, int]](), 0
    for call in calls:
        tool, gist = tools.get(call["name"]), _gist(call["name"], call["args"], tools)
        is_a_look = not tool or tool.risk in (Risk.READ, Risk.FETCH) or tool.name in NO_NEWS
        key = gist, changes if is_a_look else 0  # A look is new again after each change.
        is_new = key not in seen and not _is_a_repeat(gist, actions, tools, after_a_change=changes > 0)
        if is_new or (tool and tool.repeatable):
            kept.append(call)
            seen.add(key)
            changes += not is_a_look
    return kept


def with_results(steps: Sequence[AnyMessage], actions: Sequence[Action]) -> list[AnyMessage]:
    """The steps, with an answer to each call that the last of them makes."""
    calls = steps[-1].tool_calls if steps and isinstance(steps[-1], AIMessage) else []
    results = []
    for call in calls:
        own = [each for each in actions if each.get("call_id") == call["id"]]
        # The prompt has the latest look at the screen, and needs no other.
        told = own[:1] + [each for each in own[1:] if each["tool"] != look_at_screen.name]
        result = ToolMessage(
            "\n\n".join(each["result"] + each.get("rest", "") for each in told) or prompts.NOT_RUN,
            id=str(uuid5(NAMESPACE_OID, f"{steps[-1].id} {call['id']}")),
            name=call["name"],
            tool_call_id=call["id"],
            status="success" if told and told[-1]["outcome"] == "done" else "error",
        )
        results.append(with_record(result, group=steps[-1].id, labels=labels.merge(*(each["labels"] for each in told))))
    return [*steps, *results]


def _is_a_repeat(gist: str, actions: Sequence[Action], tools: Mapping[str, Tool], *, after_a_change: bool) -> bool:
    """A look or a command may come again after a change, and a change after something new has been seen."""
    same = [at for at, each in enumerate(actions) if _gist(each["tool"], each["arguments"], tools) == gist]
    if not same:
        return False
    last, *since = actions[same[-1] :]
    if last["changed"] and last["tool"] not in COMMANDS:
        looks = (each for each in since if not (each["changed"] or each["tool"] in NO_NEWS))
        return not any(each["outcome"] == "done" for each in looks)
    return not (after_a_change or any(each["changed"] for each in since))


def _gist(tool: str, arguments: dict[str, Any], tools: Mapping[str, Tool]) -> str:
    """What makes two calls the same one: not the spelling of a path, nor whether it had leave to write."""
    paths = tools[tool].parameters.paths if tool in tools else {}
    plain = {
        name: os.path.normpath(value) if name in paths and isinstance(value, str) else value
        for name, value in arguments.items()
    }
    kept = {name: value for name, value in plain.items() if name != "writes" and (name, value) != ("folder", ".")}
    return json.dumps([tool, kept], sort_keys=True)
