"""The table of commands: whole messages that need no model. All else, however like one of them, goes to a model."""

import re
from typing import NamedTuple

from guards.phrases import DEVANAGARI, STOP, plain_words

LONGEST_COMMAND = 200
# Matched without regard to case and punctuation. Each is listed in docs/commands.md.
TABLE = {
    "time": r"(?:what time is it|what(?:s| is) the time)(?: in (?P<place>[\w ]+?))?|kitne baje hain?|कितने बजे हैं",
    "date": r"what(?:s| is) (?:the|todays) date|what day is (?:it|today)|आज क्या तारीख़? है",
    "status": r"status",
    "undo": r"undo(?: that)?",
    "undo_request": r"undo request (?P<request>[0-9a-f]{8})",
    "list_changes": r"what can (?:be undone|i undo)",
    "allow_folder": r"allow this folder",
    "snooze_reminder": r"snooze(?: for (?P<span>\d{1,4} (?:minute|hour|day)s?))?",
    "control_routine": r"(?P<action>pause|resume|run|skip) routine (?P<which>\d{1,9})",
    "list_instructions": r"(?:list|show) my instructions",
    "drop_instruction": r"drop instruction (?P<which>\d{1,9})",
    "set_reminder": r"set a timer for (?P<span>\d{1,4} (?:second|minute|hour)s?)",
    "list_reminders": r"(?:list|show) my (?:reminders|timers)",
    "cancel_reminder": r"cancel (?:reminder|timer) (?P<which>r?\d{1,9})",
    "list_routines": r"(?:list|show) my routines",
    "cancel_routine": r"cancel routine (?P<which>\d{1,9})",
    "give_brief": r"brief me",
    "clear_inbox": r"clear my inbox",
    "list_todos": r"(?:list|show) my to ?dos",
    "go_online": r"go online",
    "go_offline": r"go offline",
    "stop_control": STOP.pattern,
    "watch_screen": r"watch my screen",
    "stop_watching": r"stop watching(?: my screen)?",
    "revoke_camera": r"stop using (?:the|my) camera",
    "be_brief": r"be brief(?:er)?",
    "be_fuller": r"be more detailed",
    "list_facts": r"what do you know about me",
    "recent_facts": r"what have you learn(?:ed|t) lately",
    "revise_fact": r"fact (?P<number>\d{1,9}) (?:is still|is|has) (?P<verdict>true|ended|wrong)",
    "forget": r"forget (?:what i just said|(?P<what>fact \d{1,9}))",
    "pause_learning": r"pause learning(?: for (?P<duration>\d{1,6} (?:minute|hour|day)s?))?",
    "resume_learning": r"resume learning",
    "delete_other_conversations": r"delete my other conversations",
}
# These take their text as it is.
WITH_TEXT = {
    "remember": r"remember that (?P<text>.*[^?])",
    "add_routine": r"add routine (?P<schedule>.{1,100}?): (?P<request>.+)",
    "forget": r"forget (?:that |(?=everything about ))(?P<what>.+)",
    "add_instruction": r"add instruction: (?P<text>.+)",
    "undo": r'undo(?= \S)(?: job (?P<job>\d{1,9})| change (?P<change>\d{1,9}))?(?: only "(?P<only>[^"]+)")?[.!]?',
}
ADDRESS = r"(?:(?:hey,? )?jarvis[,.!]? )?(?:please,? )?"
COMMANDS = {name: re.compile(rf"{ADDRESS}(?:{form})(?: please)?") for name, form in TABLE.items()}


class Command(NamedTuple):
    name: str
    arguments: dict[str, str]
    in_hindi: bool = False


def find_command(text: str) -> Command | None:
    for name, form in WITH_TEXT.items():
        if found := re.fullmatch(ADDRESS + form, text.strip(), re.IGNORECASE | re.DOTALL):
            given = {key: value.rstrip(".!। ") for key, value in found.groupdict().items() if value}
            return Command(name, given) if all(map(str.strip, given.values())) else None
    # Without its punctuation, ".5 hours" would be five.
    words = plain_words(text) if len(text) <= LONGEST_COMMAND and not re.search(r"[.,-]\d", text) else ""
    for name, pattern in COMMANDS.items():
        if found := pattern.fullmatch(words):
            given = {key: value for key, value in found.groupdict().items() if value}
            timer = {"text": f"Timer: {given['span']}"} if name == "set_reminder" else {}
            return Command(name, given | timer, bool(DEVANAGARI.search(text)))
    return None
