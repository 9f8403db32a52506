"""A weak model's way to fix a failing test. Code runs the tests and finds the source, and the model corrects a line."""

from collections.abc import Sequence

from langchain_core.messages import BaseMessage

from guards.models.messages import human
from nodes.agent.weak.excerpts import ExcerptReader, excerpts_in, lines_of
from nodes.agent.weak.narrowing import calls_in, results_in
from nodes.agent.weak.prompt import Ask, Step, calling, object_of
from persona import prompts, structured
from tools.commands import EXIT_CODE, run_tests
from tools.files.writing import edit_file

EDIT, MOST_TRIES = edit_file.name, 3
LINE = {"type": "string", "minLength": 1, "maxLength": 240}


async def mending_step(project: str, messages: Sequence[BaseMessage], read: ExcerptReader, ask: Ask) -> Step:
    """The tests judge each try, and one that they don't bear out is taken back."""
    results, edits = results_in(messages), [each["args"] for each in calls_in(messages) if each["name"] == EDIT]
    is_on_trial = len(edits) % 2 == 1
    if not results or (is_on_trial and results[-1].name == EDIT and results[-1].status != "error"):
        return calling(run_tests.name, folder=project)
    first, last = results[0], results[-1]
    if last.name == run_tests.name and last.status != "error":
        return {structured.REPLY: structured.TESTS_PASS_NOW if edits else structured.TESTS_PASS}
    if not first.text.startswith(EXIT_CODE):
        return {structured.REPLY: structured.TESTS_NOT_RUN}
    if last.name == EDIT and last.status == "error":
        return {structured.REPLY: structured.TESTS_FAIL}
    if is_on_trial:
        return calling(EDIT, path=edits[-1]["path"], old=edits[-1]["new"], new=edits[-1]["old"])
    tried = [each["old"] for each in edits[::2]]
    sources = await read.source_under_test(project, first.text) if len(tried) < MOST_TRIES else []
    for name, source in excerpts_in(sources).items():
        if correction := await _correction(name, source, first, tried, ask):
            return calling(EDIT, path=name, **correction)
    return {structured.REPLY: structured.TESTS_FAIL}


async def _correction(
    name: str, source: BaseMessage, failure: BaseMessage, tried: Sequence[str], ask: Ask
) -> dict[str, str]:
    """It picks a line, and then writes it afresh with the old one hidden, which it would only copy."""
    every = lines_of(source)
    bare = [line.strip() for line in every]
    # Offered a function's heading, it picks that for the whole function.
    doing = (line for line in every if (line[:1].isspace() or "=" in line) and line not in tried)
    lines = {text: line for line in doing if (text := line.strip()) and bare.count(text) == 1}
    for _ in range(min(MOST_TRIES - len(tried), len(lines))):
        picking = object_of(wrong_line={"type": "string", "enum": list(lines)})
        old = str((await ask([failure, source, human(structured.PICK_A_LINE)], picking)).get("wrong_line"))
        if not (line := lines.pop(old, "")):
            break
        hidden = (line.replace(old, structured.GAP) if each == line else each for each in every)
        gapped = source.model_copy(update={"content": prompts.excerpt(name, "\n".join(hidden), whole=True)})
        written = await ask([failure, gapped, human(structured.FILL_THE_GAP)], object_of(missing_line=LINE))
        # The twin of another line could not be found again, to be taken back.
        if (new := str(written.get("missing_line", "")).strip()) and new not in bare:
            return {"old": line, "new": line.replace(old, new)}
    return {}
