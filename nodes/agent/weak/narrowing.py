"""Which tools, and which of their arguments, a weak model may use in one step. What is not offered can't be misused."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolCall, ToolMessage

from guards.models.messages import Part, part_of
from guards.risk import Risk
from nodes.action.naming import occurs_in
from nodes.agent.calls import COMMANDS
from nodes.agent.weak.excerpts import excerpts_in, has_headings, is_whole, lines_of
from nodes.agent.weak.intent import ALL_FILES, Intent
from nodes.agent.weak.prompt import MOST_CALLS, Function, is_common
from persona import structured
from persona.agents import EVERYDAY_TOOLS, JOB_TOOLS
from tools.arguments import MISSING
from tools.browser.steps import browse, fill_field, follow_link, press_button, read_open_page
from tools.commands import run_command
from tools.files.arranging import delete_file
from tools.files.csv_reading import is_table
from tools.files.sorting import sort_files
from tools.files.tables import query_table
from tools.files.writing import append_file, edit_file, write_file
from tools.git import git_change
from tools.jobs.applying import apply_to_each
from tools.mail.reading import read_mail, search_mail
from tools.mail.sending import draft_mail, send_draft, send_mail
from tools.reminders import list_reminders, set_reminder
from tools.rescheduling import change_reminder
from tools.settings import Service
from tools.steering import STEERING, hand_over
from tools.tool import Tool
from tools.undo import list_changes, undo
from tools.web.pages import fetch_page
from tools.web.search import results_in as found_in
from tools.web.search import search_web
from tools.web.sites import ADDRESS

PATHS = {"type": "array", "items": {"type": "string"}, "minItems": 1, "maxItems": MOST_CALLS}
# Told that there is no such file or day, it would take another. The owner should choose.
ONE_TRY = (delete_file.name, set_reminder.name)
# These take what an earlier result gave, which it would make up.
LATER_TOOLS = (read_mail, send_draft, read_open_page, follow_link, fill_field, press_button)
LATER_ARGUMENTS = ("page", "reply_to_number")
# With a leading zero, it would turn two in the afternoon into 02:00.
CLOCK = {"type": "string", "pattern": "^([1-9]|1[0-9]|2[0-3])(:[0-5][0-9])?([ap]m)?$", "description": "The new time."}
NEW_DAY = {"type": "string", "description": "Null, unless the owner names another day."}
LONGEST_QUERY = 400
TARGETS = {sort_files.name: "folder", change_reminder.name: "which"}
ONLY_IF_NAMED = {*structured.JOBS.values(), *JOB_TOOLS} - set(EVERYDAY_TOOLS)


def only_changes(tool: Tool) -> bool:
    """A browser's or an MCP server's tool may be the way to an answer, whatever its risk."""
    return tool.risk is not Risk.READ and not tool.untrusted


def results_in(messages: Sequence[BaseMessage]) -> list[ToolMessage]:
    """Of this request's calls, but for those that only found tools or an agent."""
    steps = (each for each in messages if part_of(each) is Part.STEP and isinstance(each, ToolMessage))
    return [each for each in steps if each.name not in STEERING]


def calls_in(messages: Sequence[BaseMessage]) -> list[ToolCall]:
    """This request's."""
    steps = (each for each in messages if part_of(each) is Part.STEP and isinstance(each, AIMessage))
    return [call for each in steps for call in each.tool_calls]


def _requiring(function: Function, required: dict[str, Any], others: dict[str, Any]) -> Function:
    fields = {
        "properties": required | {key: each for key, each in others.items() if key not in required},
        "required": list(required),
    }
    return function | {"parameters": function["parameters"] | fields}


@dataclass(frozen=True)
class Offer:
    allowed: Sequence[Function] = ()
    listed: Sequence[Function] = ()
    """Those that the prompt describes. The same list at every step stays in the prompt cache."""
    must_open_a_page: bool = False
    must_call: bool = False


@dataclass(frozen=True)
class Narrowing:
    toolbox: Mapping[str, Tool]
    intent: Intent
    messages: Sequence[BaseMessage]
    request: str
    is_a_guess: bool

    def __call__(self, functions: Sequence[Function]) -> Offer:
        if any(each.name in ONE_TRY and each.status == "error" for each in self._results):
            return Offer()
        # It says "add" of a new file too. Told that none is like it, it would make a folder.
        if any(each.name == append_file.name and each.text.endswith(MISSING) for each in self._results[-1:]):
            writing = [each for each in functions if each["name"] == write_file.name]
            return Offer(writing, writing)
        named = [self._with_arguments(each) for each in functions if each["name"] in self.intent.job_tools]
        if named and all(each.status == "error" for each in self._results):
            return Offer(named, named, must_call=not self._results)
        functions = [each for each in functions if each["name"] not in ONLY_IF_NAMED]
        opening = self._openers(functions)
        allowed = opening or [self._with_arguments(each) for each in functions if self._suits(each)]
        more = [] if all(map(is_common, allowed)) else [each for each in functions if not is_common(each)]
        return Offer(allowed, [*more, *filter(is_common, allowed)], must_open_a_page=bool(opening))

    def _openers(self, functions: Sequence[Function]) -> list[Function]:
        """Held to the pages that it should open now, if there are any."""
        is_for_acting = self.intent.wants_a_change and (not self._results or browse.name in self.intent.errand_tools)
        names = [browse.name] if is_for_acting else [fetch_page.name, browse.name]
        address = {"properties": {"url": {"type": "string", "enum": (pages := self._pages)}}}
        openers = (each for each in functions if pages and each["name"] in names)
        return [each | {"parameters": each["parameters"] | address} for each in openers]

    @property
    def _pages(self) -> list[str]:
        """Those that the owner gave, or a search has just found. It would guess from an address or a snippet."""
        if not self._results:
            return ADDRESS.findall(self.request) if self.intent.needs_files and not self.intent.files else []
        last = self._results[-1]
        return [each.url for each in found_in(last.text)] if last.name == search_web.name else []

    @cached_property
    def _has_looked(self) -> bool:
        results = (each for each in self.messages if isinstance(each, ToolMessage))
        return any(each.name not in STEERING and each.status != "error" for each in results)

    @cached_property
    def _results(self) -> list[ToolMessage]:
        return results_in(self.messages)

    @cached_property
    def _shown(self) -> dict[str, BaseMessage]:
        return excerpts_in(self.messages)

    @cached_property
    def _service(self) -> Service | None:
        named = (self.toolbox[each].needs for each in self.intent.errand_tools if each in self.toolbox)
        return next(filter(None, named), None) if self.intent.wants_a_change else None

    def _suits(self, function: Function) -> bool:
        tool, kind = self.toolbox[function["name"]], self.intent.kind
        if kind == structured.REMINDER:
            is_for_now = is_common(function) or "repeat" in self.intent.parts_of_time
            return tool is list_reminders or (tool.risk is Risk.SCHEDULE and is_for_now)
        if tool is hand_over:
            is_named = self.intent.only_changes_files or self.intent.errand_tools or self.intent.source
            is_settled = kind == structured.NOTHING or is_named or self._shown
            return self.is_a_guess and not (is_settled or Part.STEP in map(part_of, self.messages))
        # Having named the browser, it would still turn to the mail.
        if self._service and tool.needs not in (None, self._service):
            return False
        if (tool in LATER_TOOLS and not self._has_looked) or not (self._results or self._suits_at_first(function)):
            return False
        return kind == structured.CHANGE or not only_changes(tool)

    def _suits_at_first(self, function: Function) -> bool:
        name = function["name"]
        if name == query_table.name and (self.intent.files or self._shown):
            return any(map(is_table, (*self.intent.files, *self._shown)))
        # It would use a wrong agent's tools, just for being there.
        if self.intent.files and self._shown and not (is_common(function) or self.intent.errand_tools):
            return not (self.is_a_guess or (name in COMMANDS and self.intent.only_changes_files))
        return not self.intent.rules_out(name)

    def _with_arguments(self, function: Function) -> Function:
        name, fields = function["name"], dict(function["parameters"]["properties"])
        # It lists every file in one call, where it would stop after the first of several calls.
        fields |= {key: PATHS for key, kind in self.toolbox[name].parameters.paths.items() if kind.what == "several"}
        if not self._has_looked:
            later = set(LATER_ARGUMENTS) - set(function["parameters"].get("required", ()))
            fields = {key: field for key, field in fields.items() if key not in later}
        if name in (send_mail.name, draft_mail.name) and not self.intent.files:
            del fields["attach"]
        if name == read_mail.name and name not in (each.name for each in self.messages):
            del fields["attachment"]  # It doesn't know their names yet.
        if name == search_mail.name:  # It would narrow every search to today's inbox.
            fields = {key: field for key, field in fields.items() if key not in ("period", "folder")}
        if name == append_file.name and not (self._results or any(map(has_headings, self._shown.values()))):
            del fields["under"]
        if name == edit_file.name:
            fields = self._for_editing(fields)
        if name == set_reminder.name and (parts := self.intent.parts_of_time):
            fields = {key: fields[key] for key in ("text", *parts)}
        if name == sort_files.name:
            fields["by"] = fields["by"] | {"minItems": 1, "maxItems": 2}
        if name in TARGETS and self.intent.target:
            fields[TARGETS[name]] = {"type": "string", "enum": [self.intent.target]}
        if name == change_reminder.name:
            return _requiring(function, {"which": fields["which"], "time": CLOCK}, {"day": NEW_DAY})
        if name == git_change.name:  # It leaves a commit's message out, if it may.
            return _requiring(
                function, {"action": fields["action"], "text": {"type": "string", "minLength": 1}}, fields
            )
        if name == undo.name and list_changes.name not in (each.name for each in self.messages):
            return _requiring(function, self._part_to_undo, {})
        if name == apply_to_each.name:
            return self._for_applying(function, fields)
        if name == query_table.name:  # It can repeat one condition until its time is up.
            fields["query"] = fields["query"] | {"maxLength": LONGEST_QUERY}
        if name == run_command.name and self.intent.kind != structured.CHANGE:
            del fields["writes"]
        return function | {"parameters": function["parameters"] | {"properties": fields}}

    @property
    def _part_to_undo(self) -> dict[str, Any]:
        """A type of file that there is, or a file that the owner named. It would list some paths, or a tool's name."""
        if self.intent.target == ALL_FILES or not self.intent.job_tools:
            return {}
        maps = (each.text for each in self.messages if part_of(each) is Part.FOLDER)
        paths = [PurePath(line) for text in (*maps, self.request.replace(" ", "\n")) for line in text.splitlines()]
        files = [each for each in paths if each.suffix[1:].isalnum()]
        parts = {f"*{each.suffix}" for each in files} | {
            each.name for each in files if occurs_in(each.name, self.request)
        }
        return {"only": {"type": "string", "enum": sorted(parts)}} if parts else {}

    def _for_applying(self, function: Function, fields: dict[str, Any]) -> Function:
        """Unless the paths come first, and must be given, it puts them in the instruction."""
        wanted = {"path": {"type": "string"}} if Part.ATTACHMENT not in map(part_of, self.messages) else {}
        wanted |= {"save_as": {"anyOf": [{"type": "string"}, {"type": "null"}]}, "instruction": fields["instruction"]}
        return _requiring(function, wanted, {})

    def _for_editing(self, fields: dict[str, Any]) -> dict[str, Any]:
        tried = [call["args"] for call in calls_in(self.messages) if call["name"] == edit_file.name]
        if any((old := str(each.get("old", ""))) and occurs_in(old, self.request) for each in tried):
            return fields
        del fields["everywhere"]  # It would replace every "no" in a table, to mark one row.
        # Told that its text is missing or not unique, it would give the same again.
        if tried and (excerpt := self._shown.get(str(tried[-1].get("path")))) and is_whole(excerpt):
            lines = list(dict.fromkeys(filter(str.strip, lines_of(excerpt))))
            return fields | {"old": {"type": "string", "enum": lines}} if lines else fields
        return fields
