"""Telling the owner what was done, from the record and not from a model."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from guards.labels import Label
from guards.models import tokens
from guards.risk import Risk
from guards.undo.diffs import fenced, task_diff
from memory.wording import glimpse
from nodes.state import Action
from tools.browser.steps import THE_PAGE
from tools.context import Context
from tools.jobs.planning import set_plan, steps_left
from tools.screen import look_at_screen
from tools.settings import Service
from tools.tool import Tool
from tools.wording import listed

PAGE_TOKENS = 250
A_LIST = re.compile(r"(?:The (?:inbox|mailbox|calendar) .*:\n)?- ")
UNDO_HINT = 'Say "undo that" to reverse it.'


def report(actions: Sequence[Action], tools: Mapping[str, Tool]) -> str:
    """What was only read on the way to something else is left out."""
    actions = [each for each in actions if each["tool"] != look_at_screen.name or each["outcome"] != "done"]
    told = [each for each in actions[:-1] if each["changed"] or each.get("for_owner")] + list(actions[-1:])
    return "\n\n".join(filter(None, (_shown(each, tools.get(each["tool"]), each is told[-1]) for each in told)))


def what_is_left(actions: Sequence[Action], request: str) -> str:
    """Of a job that stopped at its budget."""
    counts = Counter(each["tool"] for each in actions if each["outcome"] == "done" and each["tool"] != set_plan.name)
    plans = [each["arguments"] for each in actions if each["tool"] == set_plan.name and each["outcome"] == "done"]
    left = (steps_left(**plans[-1]) if plans else []) or [f'The rest of "{glimpse(request)}"']
    so_far = [f"So far: {', '.join(f'{tool} ×{count}' for tool, count in counts.items())}."] * bool(counts)
    so_far += [actions[-1]["result"]] * actions[-1].get("is_partial", False)
    return f'{" ".join(["I have not finished.", *so_far])} This is left:\n{listed(left)}\n\nSay "go on" to continue.'


def account_of_changes(context: Context) -> str:
    """The one diff and the one undo for a task. This reads files."""
    journal = context.services.journal
    if not (changes := journal.changes(context.task)):
        return ""
    edited = any(change.before.keys() & change.after.keys() and not change.moves for change in changes)
    diff = task_diff(journal.copies, changes, context.paths.show) if edited or context.granted else ""
    return f"{diff}\n\n{UNDO_HINT}".strip()


def _shown(action: Action, tool: Tool | None, is_last: bool) -> str:
    if text := action.get("for_owner"):
        return text
    if tool and tool.needs is Service.BROWSER and action["outcome"] == "done":
        deed, _, page = action["result"].partition(THE_PAGE)
        heading, _, text = page.partition("\n")
        shown = f"\n{THE_PAGE}{heading}\n\n{fenced(tokens.clip(text, PAGE_TOKENS), 'text')}"
        return (deed + shown * is_last).strip()
    is_raw = tool and tool.risk is Risk.READ and not tool.owner_only and Label.MEMORY not in action["labels"]
    is_output = is_raw and "\n" in action["result"] and not A_LIST.match(action["result"])
    return fenced(action["result"], "text", whole=True) if is_output else action["result"]
