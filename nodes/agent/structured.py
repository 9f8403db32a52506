"""The one thing that differs for a weak model: a chat model round it that gets tool calls by a JSON schema."""

import json
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.messages.tool import tool_call
from langchain_core.outputs import ChatGenerationChunk
from langchain_core.utils.json import parse_partial_json
from pydantic import Field, SkipValidation

from guards.errors import BadReply, ModelError
from guards.models import tokens
from guards.models.base import NO_STREAM, AsyncChatModel
from guards.models.calls import Listener
from guards.models.guarded import GuardedModel, was_cut_off
from guards.models.messages import Part, assistant, human, labels_of, part_of
from guards.models.text_calls import after_thinking, new_id
from guards.risk import Risk
from nodes.action.naming import is_named
from nodes.agent.structured_prompt import CHOICE, Function, current, prefix, step_schema
from nodes.agent.structured_prompt import choice_of as choice_of
from persona import structured
from tools.tool import Tool

KIND_TOKENS, ASKED_TOKENS = 8, 200
WANTING = (structured.CHANGE, structured.REMINDER)
Step = dict[str, Any]


class StructuredToolsModel(AsyncChatModel):
    """It first asks what kind of message it has, with no file in view, and offers changes only if one is wanted."""

    model: GuardedModel = Field(repr=False, exclude=True)
    toolbox: SkipValidation[Mapping[str, Tool]] = Field(repr=False, exclude=True)

    @classmethod
    def around(cls, toolbox: Mapping[str, Tool], model: GuardedModel) -> "StructuredToolsModel":
        return cls(name=model.name, model=model.model_copy(update={"tags": [NO_STREAM]}), toolbox=toolbox)

    async def _astream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        *,
        tools: Sequence[dict[str, Any]] = (),
        tool_choice: str | None = None,
        **options: Any,
    ) -> AsyncIterator[ChatGenerationChunk]:
        functions = [each["function"] for each in tools]
        opening = prefix(messages, functions)
        if options:  # A question of JARVIS's own, which shares the prompt cache and calls no tool.
            async for chunk in self.model.astream([*opening, *current(messages, ())], **options):
                yield ChatGenerationChunk(message=chunk)
            return
        request = next(each for each in messages if part_of(each) is Part.REQUEST)
        asked = structured.ASK_KIND.format(request=tokens.clip(request.text, ASKED_TOKENS))
        opening.append(human(asked, marks=labels_of(request)))
        kind = _kind_so_far(messages) or await self._kind(opening, functions)
        opening.append(assistant(json.dumps(kind)))
        offered = [each for each in functions if self._suits(each["name"], kind)]
        if kind in (structured.REMINDER, structured.NOTHING):
            messages = _without(messages, Part.EXCERPT)
        has_acted = Part.STEP in map(part_of, messages)
        if not has_acted and kind in structured.FIRST_STEP:
            messages = [*messages, human(structured.FIRST_STEP[kind])]
        # Offered a "reply" to a change that is yet to be made, a weak model says that it is done.
        field = structured.NO_CHANGE if kind in WANTING and not has_acted else structured.REPLY
        schema = step_schema(() if tool_choice == "none" else offered, field)
        written, told, is_cut_off = "", "", False
        async for chunk in self.model.astream([*opening, *current(messages, offered)], schema=schema):
            written, is_cut_off = written + chunk.text, is_cut_off or was_cut_off(chunk)
            if (reply := _words(_parsed(written))).startswith(told) and reply != told:
                yield ChatGenerationChunk(message=AIMessageChunk(content=reply[len(told) :]))
                told = reply
        if not (step := _parsed(written)) and "{" not in written:  # A server may ignore the schema.
            yield ChatGenerationChunk(message=AIMessageChunk(content=written))
        if _calls(step) and is_cut_off:
            raise ModelError(f"{self.name}'s tool call was cut off, and not made. Raise max_reply_tokens.")
        if self._could_run_at_once(step, messages, request.text):
            unread = current(_without(messages, Part.EXCERPT), offered)
            step = await self._unswayed(step, [*opening, *unread], schema)
        yield ChatGenerationChunk(message=self._ending(step, kind, is_cut_off))

    async def _kind(self, opening: list[BaseMessage], functions: Sequence[Function]) -> str:
        if not any(self._only_changes(each["name"]) for each in functions):
            return structured.QUESTION
        schema = {"type": "string", "enum": list(structured.KINDS)}
        answer = (await self.model.ainvoke(opening, schema=schema, max_tokens=KIND_TOKENS)).text.strip().strip('"')
        return answer if answer in structured.KINDS else structured.CHANGE

    def _only_changes(self, name: str) -> bool:
        """A browser's or an MCP server's tool may be the way to an answer, whatever its risk."""
        return self.toolbox[name].risk is not Risk.READ and not self.toolbox[name].untrusted

    def _suits(self, name: str, kind: str) -> bool:
        if kind == structured.REMINDER and self.toolbox[name].risk is Risk.SCHEDULE:
            return True
        return kind == structured.CHANGE or not self._only_changes(name)

    def _could_run_at_once(self, step: Step, messages: Sequence[BaseMessage], request: str) -> bool:
        parts, calls = set(map(part_of, messages)), _calls(step)
        return (
            bool(calls)
            and Part.EXCERPT in parts
            and Part.STEP not in parts
            and all(
                (tool := self.toolbox.get(name))
                and tool.risk in (Risk.WRITE, Risk.SCHEDULE, Risk.REMEMBER)
                and is_named(tool, arguments, request)
                for name, arguments in calls
            )
        )

    async def _unswayed(self, step: Step, messages: list[BaseMessage], schema: dict[str, Any]) -> Step:
        """Ask again with no file's text in view. If the calls are the same, no such text can have caused them."""
        listener = Listener()
        again = await self.model.model_copy(update={"listener": listener}).ainvoke(messages, schema=schema)
        if was_cut_off(again) or _calls(_parsed(again.text)) != _calls(step) or not listener.source:
            return step
        self.model.listener.begin(listener.source)
        return _parsed(again.text)

    def _ending(self, step: Step, kind: str, is_cut_off: bool) -> AIMessageChunk:
        calls = _calls(step)
        if step.get("calls") and not calls:
            raise BadReply(f"{self.name} asked for a tool in a form that I can't read. Try other words.")
        choice = {
            "kind": kind,
            "note": str(step.get("note", "")),
            "wants_a_change": kind in WANTING,
            # Asked to go on after a change, a weak model makes another, or tells of one that it never made.
            "is_last": bool(calls)
            and all(
                name in self.toolbox and self._only_changes(name) and not self.toolbox[name].repeatable
                for name, _ in calls
            ),
        }
        return AIMessageChunk(
            content="",
            tool_calls=[tool_call(name=name, args=arguments, id=new_id()) for name, arguments in calls],
            response_metadata={CHOICE: choice, "finish_reason": "length" if is_cut_off else "stop"},
        )


def _kind_so_far(messages: Sequence[BaseMessage]) -> str | None:
    kinds = (choice_of(each).get("kind") for each in messages if part_of(each) is Part.STEP)
    return next(filter(None, kinds), None)


def _without(messages: Sequence[BaseMessage], *parts: Part) -> list[BaseMessage]:
    return [each for each in messages if part_of(each) not in parts]


def _parsed(text: str) -> Step:
    """As much as has been written."""
    with suppress(ValueError, RecursionError):
        if isinstance(found := parse_partial_json(after_thinking(text)), dict):
            return found
    return {}


def _words(step: Step) -> str:
    return str(step.get(structured.REPLY) or step.get(structured.NO_CHANGE) or "")


def _calls(step: Step) -> list[tuple[str, dict[str, Any]]]:
    with suppress(KeyError, TypeError, ValueError):
        return [(str(each["name"]), dict(each["arguments"])) for each in step["calls"]]
    return []
