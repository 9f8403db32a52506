"""What a weak model is told when it calls tools under a schema."""

import json
from collections.abc import Sequence
from typing import Any

Call = tuple[str, dict[str, Any]]
QUESTION, CHANGE, REMINDER, NOTHING = KINDS = ("question", "change", "reminder", "nothing")
CONDITIONAL, RESCHEDULE, SORT, UNDO, MEND = "conditional", "reschedule", "organize folder", "undo", "fix tests"
ADD, EDIT, NEW_FILE, RENAME, MATCH, OTHER = "add", "edit", "create file", "rename", "match", "other"
# Each action, and the tools for it among those that change files.
ACTIONS = {
    ADD: ("append_file", "edit_file"),
    EDIT: ("edit_file", "append_file"),
    "mark done": ("edit_file",),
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
OPEN, PLOT, SUMMARIZE = "read web page", "plot chart", "summarize"
# The jobs in mail and the calendar, as a weak model is asked about them, each with its tool and the arguments for it.
MAILS = "which=pick sender topic=words date=period"
EVENTS = "which=pick with_person=person topic=title date=period"
DAY_JOBS = {
    "put a new meeting or event in the calendar": (
        "add_event",
        "event_name=title with_person=guests date=day time duration=length repeats=repeat",
    ),
    "move a meeting or event in the calendar to another time": (
        "change_event",
        f"{EVENTS} move_by=shift new_date=new_day new_time",
    ),
    "rename a meeting or event in the calendar": ("change_event", f"new_name=new_title {EVENTS}"),
    "change how long a meeting or event in the calendar lasts": (
        "change_event",
        f"{EVENTS} new_duration=new_length",
    ),
    "delete a meeting or event from the calendar, or cancel it": ("cancel_event", EVENTS),
    "add a to-do to the calendar": ("add_todo", "to_do=title due_date=due"),
    "mark a to-do in the calendar as done": ("finish_todo", "to_do=title"),
    "send a reply to an email that they got": ("reply_mail", "sender topic=words reply_text=body"),
    "forward an email that they got to someone else": ("forward_mail", f"forward_to=to {MAILS}"),
    "delete an email that they got": ("delete_mail", f"{MAILS}"),
    "archive, flag or move an email that they got": ("organize_mail", f"action {MAILS} to_folder"),
    "tidy up the whole inbox": ("clear_inbox", ""),
    "be told when a certain email arrives": ("watch_mail", "sender topic=words"),
}
"""Each with its tool and its form. A field is the argument's name, or `label=argument`."""
PICKS = {"the latest one": "latest", "the first or next one": "first", "the last one": "last", "all of them": "all"}
FILL_IN = "[Copy from the message. Write null for what it does not say.]"
MAIL_JOBS = {"write and send a new mail": "send mail", "save a draft of a mail, without sending it": "draft mail"}
# Each has one tool that does all of it, which is offered for nothing else. A weak model picks a name for any word
# that it shares with the message, so these have no word in common use for other things.
JOBS = {
    "translate": "apply_to_each",
    SORT: "sort_files",
    UNDO: "undo",
    "git commit": "git_change",
    RESCHEDULE: "change_reminder",
    "control routine": "control_routine",
    "standing rule": "add_instruction",
    PLOT: "plot_table",
    **{job: tool for job, (tool, _) in DAY_JOBS.items()},
}
# Actions, and places to look, whose tool an agent may have to find first.
ERRANDS = {
    "run": "run_command",
    "send mail": "send_mail",
    "draft mail": "draft_mail",
    "use website": "browse",
    OPEN: "fetch_page",
    MEND: "run_tests",
    **JOBS,
}
LISTING = "folder listing"
SOURCES = {
    LISTING: "list_files",
    "mail": "search_mail",
    "calendar": "read_calendar",
    "web": "search_web",
    "computer": "system_report",
}
APP, CHAT, KNOWLEDGE = "app", "this chat", "general knowledge"
# Once it has said "change", it needs a way back, or the schema turns these into an edit.
TELLING = ("list", "read", SUMMARIZE, "explain", "calculate")
ALL_ACTIONS = tuple(each for each in (*ACTIONS, *ERRANDS, *TELLING) if each not in (RESCHEDULE, MEND, *DAY_JOBS))
ALL_SOURCES = (*SOURCES, APP, CHAT, KNOWLEDGE)
GIVE_A_NAME = frozenset({RENAME, "move", "copy"})
WHOLE_FILE = GIVE_A_NAME | {"create folder", "remove file", "delete file"}
MAY_FIT = "Files that may fit: {names}"
ASK_JOB = 'The owner said: "{request}"\nWhich of these do they want you to do?\n{choices}'
TO_UNDO = "undo it for all of the files"
TO_UNDO_A_PART = "undo it for only some of the files, and leave the rest"
TO_RESCHEDULE = "change the time of the existing reminder to {text}"
TO_SORT = "sort all the files in {folder} into subfolders by type or date"
TO_MEND = "fix a failing test, or the bug that makes it fail"
TO_MATCH = "check the files in {folder} against {table}, and tell which are missing from it"
TO_SUMMARIZE, TO_LOOK_UP = "give a summary of the whole of {file}", "look up one thing and tell them"
SUMMARY = "Summarize it. The owner asked: {request}"
TO_ANSWER = "answer some other question"
TO_DO = {
    "translate": "translate a text",
    SORT: TO_SORT.format(folder="a folder"),
    UNDO: "undo the last change",
    "git commit": "commit to Git",
    "control routine": "pause, resume or run a scheduled routine",
    "standing rule": "always behave differently from now on",
    PLOT: "draw a chart or graph of a table",
}
# What else may be wanted, with its kind and actions.
NO_JOB = {
    "rename something, or move or copy it to a new place": (CHANGE, ["move", "copy"]),
    "fix, edit or add to the text in a file": (CHANGE, [EDIT]),
    "set a new reminder": (REMINDER, []),
    "delete something": (CHANGE, ["delete file", "delete line"]),
    "create a file or a folder": (CHANGE, [NEW_FILE, "create folder"]),
    "something else": (CHANGE, [OTHER]),
    "nothing": (NOTHING, []),
}
TO_FILES_THAT_EXIST = [words for words, (_, does) in NO_JOB.items() if {"move", EDIT, "delete file"} & set(does)]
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
For a change, name its actions ({", ".join(ALL_ACTIONS)} or {OTHER}).
For a question that no file answers, name its source ({", ".join(ALL_SOURCES)}).
For a reminder, say when, in English, beginning with in, on, at or every.
Then give either "calls" to use tools, or a full answer for the owner. Words do nothing: only calls do.
Never guess what a file holds. Copy paths exactly, and start a new one at the workspace, without a "/".
Touch only the files that are meant.

Tools:"""
TOOL_INSTRUCTIONS = """\
Answer in JSON. Say what the owner wants. Then note whether a tool does exactly that and they gave all that it \
requires. If so, call it. If not, reply in words. Never make up an argument: what the owner didn't say is null.

Tools:"""
MAKE_THE_CHANGE = "[Make all the calls to {wants}.]"
CHECK_THE_CONDITION = "[In the note, quote the line that tells whether {condition}. Then say if a change is needed.]"
ANSWER_FROM_FILES = "[Answer from the files shown. If the answer is not there, look for it with a tool.]"
LOOK_IT_UP = (
    "[The files shown may be about something else. Quote the words in them that are nearest to the question. "
    "Then say whether they state the very thing that is asked. Only if they do, answer.]"
)
NOT_IN_THE_FILES = "I couldn't find that in your files."
GO_THROUGH_EACH = "[All the files are shown. Go through them one by one, a line for each, and then answer.]"
PICK_A_LINE = "[The test is right. Which line of this code gives the wrong result?]"
GAP = "???"
FILL_THE_GAP = f"[Write the line that belongs at {GAP}, so that the code does what it is meant to and the test passes.]"
TESTS_PASS, TESTS_PASS_NOW = "The tests pass, so there was nothing to fix.", "The tests pass now."
TESTS_FAIL, TESTS_NOT_RUN = "The tests still fail, and I couldn't find a fix.", "I couldn't run the tests."
READ_A_FILE = "[Say whom that file is from and to, and give its reference number and its total. Null if it has none.]"
NO_ROW, A_NEAR_ROW, A_ROW, NOT_READ = MATCHES = (
    "Nothing in {table} matches these:",
    "A row matches these only in part, so check them:",
    "These are in {table}:",
    "I couldn't read these:",
)
SET_THE_REMINDER = "[Set it {when}.]"
REPLY_OR_GO_ON = "[If that is enough, reply to the owner with what it says. If not, take the next step.]"
GO_ON = "[Take the next step to {wants}. If it is done, tell the owner.]"
READ_A_PAGE = "[Open the page that is most likely to help.]"
EXAMPLES_END = "[Those were examples, about things that don't exist. The real conversation starts here.]"
USE_A_TOOL = "[Don't guess: if one of these tools can find this out or do it, call it.]"


def intent(wants: str, kind: str, files: Sequence[str] = (), actions: Sequence[str] = (), **more: str) -> str:
    """`more` may have a `condition`, a `when` or a `source`."""
    condition, when, source = (more.get(each) for each in ("condition", "when", "source"))
    said: dict[str, Any] = {"wants": wants} | ({"kind": CONDITIONAL, "if": condition} if condition else {"kind": kind})
    said |= {"actions": actions} if kind == CHANGE else {}
    said |= {"when": when} if when else {"files": files}
    return json.dumps(said | ({"source": source} if source else {}), ensure_ascii=False)


def step(reply: str = "", calls: Sequence[Call] = (), field: str = REPLY, **notes: str) -> str:
    """Notes weigh a condition, or whether a tool fits."""
    made = [{"name": name, "arguments": arguments} for name, arguments in calls]
    said = notes | {"needed": bool(made)} if notes else {}
    return json.dumps(said | ({"calls": made} if made else {field: reply}), ensure_ascii=False)
