"""What a weak model is told when it calls tools under a schema."""

import json
from collections.abc import Sequence
from typing import Any

Call = tuple[str, dict[str, Any]]
QUESTION, CHANGE, REMINDER, NOTHING = KINDS = ("question", "change", "reminder", "nothing")
CONDITIONAL = "conditional"
ADD, NEW_FILE, RENAME, OTHER = "add", "create file", "rename", "other"
# Each action, and the tools for it among those that change files.
ACTIONS = {
    ADD: ("append_file", "edit_file"),
    "edit": ("edit_file", "append_file"),
    "remove line": ("edit_file",),
    "remove file": ("delete_file",),
    NEW_FILE: ("write_file",),
    "create folder": ("make_folder",),
    "overwrite": ("write_file",),
    RENAME: ("move_file",),
    "move": ("move_file",),
    "copy": ("copy_file",),
    "delete line": ("edit_file",),
    "delete file": ("delete_file",),
}
GIVE_A_NAME = frozenset({RENAME, "move", "copy"})
WHOLE_FILE = GIVE_A_NAME | {"create folder", "remove file", "delete file"}
MAY_FIT = "Files that may fit: {names}"
ASK_INTENT = 'What does this message ask for? "{request}"'
SAID = "Owner: {request}"
RESULT = "Result of {tool}:\n{result}"
MORE_TOOLS = "More tools:"
REPLY, NO_CHANGE = "reply", "no_change"
INSTRUCTIONS = f"""\
Answer in JSON. First you are asked what a message asks for. It is one of five kinds:
- question: they want to know, see or be told something, and nothing is to be saved.
- change: they want something written, edited, fixed, moved, deleted, sent or done, even by a hint.
- {CONDITIONAL}: they want a change only if or unless something is so.
- reminder: they want a reminder, timer or alarm.
- nothing: small talk, a request that they took back or put off, or what someone else wants.
For a change, name its actions ({", ".join(ACTIONS)} or {OTHER}).
For a reminder, say when, in English, beginning with in, on, at or every.
Then give a short note, and either "calls" to use tools or words for the owner. Words do nothing: only calls do.
Never guess what a file holds. Copy paths exactly. Touch only the files that are meant.

Tools:"""
MAKE_THE_CHANGE = "[Make all the calls to {wants}.]"
CHECK_THE_CONDITION = "[In the note, quote the line that tells whether {condition}. Then say if a change is needed.]"
ANSWER_FROM_FILES = "[Answer from the files shown. If the answer is not there, look for it with a tool.]"
USE_A_TOOL = "[Don't guess: if one of these tools can find this out or do it, call it.]"


def intent(
    wants: str, kind: str, files: Sequence[str] = (), actions: Sequence[str] = (), condition: str = "", when: str = ""
) -> str:
    said: dict[str, Any] = {"wants": wants} | ({"kind": CONDITIONAL, "if": condition} if condition else {"kind": kind})
    said |= {"actions": actions} if kind == CHANGE else {}
    return json.dumps(said | ({"when": when} if when else {"files": files}), ensure_ascii=False)


def step(
    note: str, reply: str | None = None, calls: Sequence[Call] = (), field: str = REPLY, needed: bool | None = None
) -> str:
    made = [{"name": name, "arguments": arguments} for name, arguments in calls]
    said = ({"note": note} if note or not made else {}) | ({} if needed is None else {"needed": needed})
    return json.dumps(said | ({"calls": made} if made else {field: reply}), ensure_ascii=False)
