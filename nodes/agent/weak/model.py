"""The one thing that differs for a weak model: a chat model round it that gets tool calls by a JSON schema."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.messages.tool import tool_call
from langchain_core.outputs import ChatGenerationChunk
from langchain_core.utils.json import parse_partial_json
from pydantic import Field, SkipValidation

from guards.dates.when import GRAMMARS, split
from guards.errors import BadReply, ModelError
from guards.labels import Label
from guards.models import tokens
from guards.models.base import NO_STREAM, AsyncChatModel
from guards.models.calls import Listener
from guards.models.guarded import GuardedModel, was_cut_off
from guards.models.messages import Part, assistant, human, labels_of, part_of
from guards.models.text_calls import after_thinking, new_id
from guards.risk import Risk
from nodes.action.naming import is_named
from nodes.agent.calls import COMMANDS
from nodes.agent.weak import intent as intents
from nodes.agent.weak.day_forms import form_step
from nodes.agent.weak.excerpts import ExcerptReader, excerpts_in, respelt, without_excerpts
from nodes.agent.weak.file_choice import with_files_for
from nodes.agent.weak.intent import Intent
from nodes.agent.weak.job_choice import choices_for, day_jobs_for, schema_of
from nodes.agent.weak.matching import matching_step
from nodes.agent.weak.mending import mending_step
from nodes.agent.weak.narrowing import Narrowing, Offer, only_changes, results_in
from nodes.agent.weak.prompt import CHOICE, Function, Step, calling, choice_of, current, plain, prefix
from nodes.agent.weak.step_question import StepQuestion, tool_query
from persona import structured
from tools.jobs.applying import apply_to_each
from tools.reminders import set_reminder
from tools.steering import find_tools
from tools.tool import Tool

ASKED_TOKENS, STEP_TOKENS = 200, 320


class StructuredToolsModel(AsyncChatModel):
    """It first asks what the message wants, with no file's text in view, and offers changes only if one is wanted."""

    model: GuardedModel = Field(repr=False, exclude=True)
    toolbox: SkipValidation[Mapping[str, Tool]] = Field(repr=False, exclude=True)
    read_excerpts: SkipValidation[ExcerptReader | None] = Field(None, repr=False, exclude=True)
    findable: list[str] = Field([], repr=False, exclude=True)
    """The tools that `find_tools` can give."""
    is_a_guess: bool = False
    """Whether the router was unsure of the agent."""
    follows_up: bool = False
    """Whether the agent only stays from the last turn."""
    reminders: SkipValidation[Callable[[], Awaitable[list[str]]] | None] = Field(None, repr=False, exclude=True)
    """Gives the texts of those that are set."""

    @classmethod
    def around(cls, toolbox: Mapping[str, Tool], model: GuardedModel, **fields: Any) -> "StructuredToolsModel":
        return cls(name=model.name, model=model.model_copy(update={"tags": [NO_STREAM]}), toolbox=toolbox, **fields)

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
        is_asked = any(only_changes(self.toolbox[each["name"]]) for each in functions)
        opening = prefix(messages, functions, with_intent=is_asked)
        if options:  # A question of JARVIS's own, which shares the prompt cache and calls no tool.
            async for chunk in self.model.astream([*opening, *current(messages, ())], **options):
                yield ChatGenerationChunk(message=chunk)
            return
        request = next(each for each in messages if part_of(each) is Part.REQUEST)
        intent = Intent(kind=structured.QUESTION)
        if is_asked:
            asked = structured.ASK_INTENT.format(request=tokens.clip(request.text, ASKED_TOKENS))
            if found := excerpts_in(messages):
                opening.append(human(structured.MAY_FIT.format(names=", ".join(found)), Part.FOLDER, [Label.TOOL]))
            opening.append(human(asked, marks=labels_of(request)))
            intent = _intent_so_far(messages) or await self._intent(opening, messages, request, functions)
        if tool_choice != "none" and (step := await self._set_step(intent, opening, messages, functions)):
            yield ChatGenerationChunk(message=AIMessageChunk(content=_words(step)))
            yield ChatGenerationChunk(message=self._ending(step, intent, without_excerpts(messages), is_cut_off=False))
            return
        messages, files = await with_files_for(intent, messages, request.text, self.read_excerpts)
        offer = Narrowing(self.toolbox, intent, messages, request.text, self.is_a_guess)(functions)
        # It would copy a wrong path from its own answer.
        opening += [assistant(intent.model_copy(update={"files": files}).as_said())] * is_asked
        callable_now = Offer() if tool_choice == "none" else offer
        question = StepQuestion(self.toolbox, intent, messages, callable_now, files, is_asked)
        schema, messages = question.schema, [*messages, *map(human, filter(None, [question.hint]))]
        written, told, is_cut_off = "", "", False
        async for chunk in self.model.astream([*opening, *current(messages, offer.listed)], schema=schema):
            written, is_cut_off = written + chunk.text, is_cut_off or was_cut_off(chunk)
            if (reply := _words(_parsed(written))).startswith(told) and reply != told:
                yield ChatGenerationChunk(message=AIMessageChunk(content=reply[len(told) :]))
                told = reply
        if not (step := _parsed(written)) and "{" not in written:  # A server may ignore the schema.
            yield ChatGenerationChunk(message=AIMessageChunk(content=written))
        elif not (told or step.get("calls")):  # The smallest models can't talk in JSON.
            async for chunk in self.model.astream(plain(messages)):
                yield ChatGenerationChunk(message=AIMessageChunk(content=chunk.text))
        if _calls(step) and is_cut_off:
            raise ModelError(f"{self.name}'s tool call was cut off, and not made. Raise max_reply_tokens.")
        if self._could_run_at_once(step, messages, request.text):
            unread = current(without_excerpts(messages), offer.listed)
            step = await self._unswayed(step, [*opening, *unread], schema)
        yield ChatGenerationChunk(message=self._ending(step, intent, messages, is_cut_off))

    async def _set_step(
        self, intent: Intent, opening: list[BaseMessage], messages: list[BaseMessage], functions: Sequence[Function]
    ) -> Step:
        """One that follows from the intent, if any does."""
        if query := tool_query(intent, messages, functions, {name: self.toolbox[name] for name in self.findable}):
            return calling(find_tools.name, query=query)
        if intent.actions == [structured.SUMMARIZE] and intent.target and not results_in(messages):
            request = next(each.text for each in messages if part_of(each) is Part.REQUEST)
            instruction = structured.SUMMARY.format(request=tokens.clip(request, ASKED_TOKENS))
            if any(each["name"] == apply_to_each.name for each in functions):
                return calling(apply_to_each.name, instruction=instruction, path=intent.target, combine=True)

        async def ask(more: list[BaseMessage], schema: dict[str, Any]) -> Step:
            request = (each for each in without_excerpts(messages) if part_of(each) is not Part.STEP)
            asked = [*opening, assistant(intent.as_said()), *current([*request, *more], ())]
            return await self._whole_answer(asked, schema)

        async def ask_afresh(more: list[BaseMessage], schema: dict[str, Any]) -> Step:
            """With its first answer, its brief or the date in view, it would copy from those."""
            request = next(each for each in messages if part_of(each) is Part.REQUEST)
            said = human(structured.SAID.format(request=request.text), Part.REQUEST, labels_of(request))
            return await self._whole_answer([*opening[:-1], said, *more], schema)

        if (job := intent.actions[0] if intent.job_tools else "") in structured.DAY_JOBS:
            for function in (each for each in functions if each["name"] in intent.job_tools):
                return await form_step(function, job, messages, ask_afresh)
        if intent.actions not in ([structured.MEND], [structured.MATCH]) or not (read := self.read_excerpts):
            return {}
        if intent.actions == [structured.MATCH]:
            return await matching_step(intent.target, intent.files[0], intent.wants, read, ask)
        return await mending_step(intent.target, messages, read, ask)

    async def _intent(
        self,
        opening: list[BaseMessage],
        messages: list[BaseMessage],
        request: BaseMessage,
        functions: Sequence[Function],
    ) -> Intent:
        intent = Intent.read(await self._ask(opening, intents.SCHEMA))
        reminders = await self.reminders() if self.reminders else []
        shown, is_in_doubt = [each["name"] for each in functions], self.is_a_guess or self.follows_up
        day_jobs = day_jobs_for(intent, shown, self.findable, is_in_doubt=is_in_doubt)
        choices = await choices_for(intent, messages, request.text, reminders, self.read_excerpts, day_jobs)
        if len(choices) < 2:
            return next(iter(choices.values()), intent)
        listed = "\n".join(f"- {each}" for each in choices)
        question = structured.ASK_JOB.format(request=tokens.clip(request.text, ASKED_TOKENS), choices=listed)
        # Without its first answer in view, which it would only repeat.
        asked = [*opening[:-1], human(question, marks=[*labels_of(request), Label.TOOL])]
        return choices.get(str(_parsed(await self._ask(asked, schema_of(choices))).get("wants")), intent)

    async def _whole_answer(self, messages: list[BaseMessage], schema: dict[str, Any]) -> Step:
        with suppress(ValueError):  # Half an answer would be a wrong one.
            return dict(json.loads(await self._ask(messages, schema, STEP_TOKENS)))
        return {}

    async def _ask(self, messages: list[BaseMessage], schema: dict[str, Any], most: int = intents.TOKENS) -> str:
        return after_thinking((await self.model.ainvoke(messages, schema=schema, max_tokens=most)).text)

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

    def _respelt(self, name: str, arguments: dict[str, Any], known: Collection[str]) -> dict[str, Any]:
        """It tends to write my_list.txt for the "my list.txt" that it has just been shown."""
        paths = self.toolbox[name].parameters.paths if name in self.toolbox else {}
        existing = (
            key for key, kind in paths.items() if kind.what in ("file", "files") and isinstance(arguments.get(key), str)
        )
        return arguments | {key: respelt(arguments[key], known) for key in existing}

    def _ending(self, step: Step, intent: Intent, messages: list[BaseMessage], is_cut_off: bool) -> AIMessageChunk:
        calls = [(name, self._respelt(name, arguments, excerpts_in(messages))) for name, arguments in _calls(step)]
        if intent.actions == [structured.RENAME]:
            calls = [(name, _in_place(arguments)) for name, arguments in calls]
        # In copying its phrase into parts, it drops a "pm" or a date.
        if len(calls) == 1 and calls[0][0] == set_reminder.name and (parts := split(intent.when.lower(), GRAMMARS)):
            calls = [(name, {"text": arguments.get("text", "")} | parts) for name, arguments in calls]
        # It could only pass a long result on by writing it out again.
        calls = [(name, given | {"show": True} if name == apply_to_each.name else given) for name, given in calls]
        if step.get("calls") and not calls:
            raise BadReply(f"{self.name} asked for a tool in a form that I can't read. Try other words.")
        tools = [self.toolbox[name] for name, _ in calls if name in self.toolbox]
        has_run = any(name in COMMANDS for name in (*dict(calls), *(each.name for each in results_in(messages))))
        choice = {
            "intent": intent.model_dump(),
            "files": list(excerpts_in(messages)),
            "wants_a_change": intent.wants_a_change and (intent.only_changes_files or not has_run),
            # Asked to go on after a change, a weak model makes another, or tells of one that it never made.
            "is_last": (any(map(only_changes, tools)) or any(name in intent.job_tools for name, _ in calls))
            and not (any(each.repeatable for each in tools) or structured.MEND in intent.actions),
        }
        return AIMessageChunk(
            content="",
            tool_calls=[tool_call(name=name, args=arguments, id=new_id()) for name, arguments in calls],
            response_metadata={CHOICE: choice, "finish_reason": "length" if is_cut_off else "stop"},
        )


def _in_place(arguments: dict[str, Any]) -> dict[str, Any]:
    """It gives a new name without the folder, which would also move the file."""
    match arguments:
        case {"source": [str(source)], "destination": str(name)} if "/" not in name:
            return arguments | {"destination": str(PurePath(source).parent / name)}
    return arguments


def _intent_so_far(messages: Sequence[BaseMessage]) -> Intent | None:
    given = (choice_of(each).get("intent") for each in messages if part_of(each) is Part.STEP)
    return next((Intent(**each) for each in given if each), None)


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
        return [(str(each["name"]), _given(dict(each["arguments"]))) for each in step["calls"]]
    return []


def _given(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}
