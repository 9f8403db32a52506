"""A weak model's way to fix a failing test. Code runs the tests and finds the source, and the model corrects a line."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage

from guards.models.messages import human
from nodes.agent.excerpts import ExcerptReader, excerpts_in, lines_of
from nodes.agent.structured_prompt import Step, calling, object_of
from persona import structured
from tools.commands import EXIT_CODE, run_tests
from tools.files.writing import edit_file

MOST_TRIES = 2
FAULT, LINE = {"type": "string", "maxLength": 300}, {"type": "string", "maxLength": 240}
Ask = Callable[[list[BaseMessage], dict[str, Any]], Awaitable[Step]]


async def mending_step(project: str, results: Sequence[ToolMessage], read: ExcerptReader, ask: Ask) -> Step:
    """The tests judge each try, so the reply is never the model's word for it."""
    tries = sum(each.name == edit_file.name for each in results)
    if not results or (results[-1].name == edit_file.name and results[-1].status != "error"):
        return calling(run_tests.name, folder=project)
    last_run = next(each for each in reversed(results) if each.name == run_tests.name)
    if last_run.status != "error":
        return {structured.REPLY: structured.TESTS_PASS_NOW if tries else structured.TESTS_PASS}
    has_failed = last_run.text.startswith(EXIT_CODE)
    sources = await read.source_under_test(project, last_run.text) if has_failed and tries < MOST_TRIES else []
    for name, source in excerpts_in(sources).items():
        if lines := _unique_lines(source):
            schema = object_of(fault=FAULT, wrong_line={"type": "string", "enum": lines}, corrected_line=LINE)
            fix = await ask([source, human(structured.CORRECT_A_LINE.format(name=name))], schema)
            if "corrected_line" in fix:
                return calling(edit_file.name, path=name, old=fix["wrong_line"], new=fix["corrected_line"].strip())
    return {structured.REPLY: structured.TESTS_FAIL if has_failed else structured.TESTS_NOT_RUN}


def _unique_lines(source: BaseMessage) -> list[str]:
    """Without their indentation, which it would not copy rightly."""
    text = "\n".join(lines := lines_of(source))
    return [line for line in map(str.strip, lines) if line and text.count(line) == 1]
