"""Which tools, and which of their arguments, a weak model may use in one step. What is not offered can't be misused."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from guards.models.messages import Part, part_of
from guards.risk import Risk
from nodes.action.naming import occurs_in
from nodes.agent.excerpts import excerpts_in
from nodes.agent.intent import Intent
from nodes.agent.structured_prompt import MOST_CALLS, Function, is_common
from persona import structured
from tools.commands import run_command
from tools.files.arranging import delete_file
from tools.files.tables import TABLES, query_table
from tools.files.writing import append_file, edit_file
from tools.reminders import set_reminder
from tools.steering import hand_over
from tools.tool import Tool

HEADING = re.compile(r"^#+ |:$", re.MULTILINE)
PATHS = {"type": "array", "items": {"type": "string"}, "minItems": 1, "maxItems": MOST_CALLS}


def only_changes(tool: Tool) -> bool:
    """A browser's or an MCP server's tool may be the way to an answer, whatever its risk."""
    return tool.risk is not Risk.READ and not tool.untrusted


@dataclass(frozen=True)
class Narrowing:
    toolbox: Mapping[str, Tool]
    intent: Intent
    messages: Sequence[BaseMessage]
    request: str
    is_first: bool
    is_a_guess: bool

    def __call__(self, functions: Sequence[Function]) -> list[Function]:
        return [self._with_arguments(each) for each in functions if self._suits(each)]

    def _suits(self, function: Function) -> bool:
        tool, kind = self.toolbox[function["name"]], self.intent.kind
        # It would use a wrong agent's tools, just for being there.
        is_about_files = self.is_a_guess and self.intent.files and excerpts_in(self.messages)
        if self.is_first and (self.intent.rules_out(tool.name) or (is_about_files and not is_common(function))):
            return False
        if tool is hand_over:
            is_settled = kind == structured.NOTHING or self.intent.only_changes_files or excerpts_in(self.messages)
            return self.is_a_guess and self.is_first and not is_settled
        if tool is query_table and self.is_first and self.intent.files:
            return any(each.lower().endswith(TABLES) for each in (*self.intent.files, *excerpts_in(self.messages)))
        if tool is delete_file and self._tried(tool):  # Told that there is no such file, it would take another.
            return False
        if kind == structured.REMINDER and tool.risk is Risk.SCHEDULE:
            return is_common(function) or "repeat" in self.intent.parts_of_time
        return kind == structured.CHANGE or not only_changes(tool)

    def _with_arguments(self, function: Function) -> Function:
        fields = dict(function["parameters"]["properties"])
        # It lists every file in one call, where it would stop after the first of several calls.
        paths = self.toolbox[function["name"]].parameters.paths
        fields |= {name: PATHS for name, kind in paths.items() if kind.what == "several"}
        texts = (each.text.partition("\n")[2] for each in excerpts_in(self.messages).values())
        if function["name"] == append_file.name and self.is_first and not any(map(HEADING.search, texts)):
            del fields["under"]
        if function["name"] == edit_file.name and not self._tried_the_owners_words():
            del fields["everywhere"]  # It would replace every "no" in a table, to mark one row.
        if function["name"] == set_reminder.name and (parts := self.intent.parts_of_time):
            fields = {name: fields[name] for name in ("text", *parts)}
        if function["name"] == run_command.name and self.intent.kind != structured.CHANGE:
            del fields["writes"]
        return function | {"parameters": function["parameters"] | {"properties": fields}}

    def _tried(self, tool: Tool) -> list[dict[str, Any]]:
        steps = (each for each in self.messages if part_of(each) is Part.STEP and isinstance(each, AIMessage))
        return [call["args"] for each in steps for call in each.tool_calls if call["name"] == tool.name]

    def _tried_the_owners_words(self) -> bool:
        tried = (each.get("old") for each in self._tried(edit_file))
        return any(old and occurs_in(str(old), self.request) for old in tried)
