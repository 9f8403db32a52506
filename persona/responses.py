"""The twelve kinds of reply, each with a written and a spoken form."""

from enum import StrEnum
from typing import NamedTuple


class ResponseType(StrEnum):
    SIMPLE_FACT = "simple_fact"
    LIST = "list"
    OPINION = "opinion"
    COMPARISON = "comparison"
    CODE_WRITING = "code_writing"
    CODE_EXPLAINING = "code_explaining"
    DEBUGGING = "debugging"
    TASK_CONFIRMATION = "task_confirmation"
    RESEARCH_SUMMARY = "research_summary"
    PLAN = "plan"
    CASUAL_CHAT = "casual_chat"
    SYSTEM_STATUS = "system_status"


class Form(NamedTuple):
    written: str
    spoken: str


FORMS = {
    ResponseType.SIMPLE_FACT: Form(
        "Answer directly, in a sentence or two.",
        "Say the answer in one short sentence.",
    ),
    ResponseType.LIST: Form(
        "Give a short Markdown list, one line an item.",
        "Name at most five items in one flowing sentence.",
    ),
    ResponseType.OPINION: Form(
        "Give your recommendation first, then the main reason.",
        "Say what you would choose and why, in two sentences.",
    ),
    ResponseType.COMPARISON: Form(
        "Give the differences that matter, as a small table or list, then a verdict.",
        "Say the biggest difference, then your verdict.",
    ),
    ResponseType.CODE_WRITING: Form(
        "Give working code in one fenced block, then a line on how to use it.",
        "Describe the approach in two sentences, without reading out code.",
    ),
    ResponseType.CODE_EXPLAINING: Form(
        "Say what the code does overall, then explain the parts that matter.",
        "Explain the idea in plain words, without symbols.",
    ),
    ResponseType.DEBUGGING: Form(
        "Name the likely cause, then give the fix.",
        "Say the likely cause and the fix, without reading out code.",
    ),
    ResponseType.TASK_CONFIRMATION: Form(
        "Once your tools have run, say in a line or two what came of it.",
        "Once your tools have run, say in one sentence what came of it.",
    ),
    ResponseType.RESEARCH_SUMMARY: Form(
        "Give the finding first, then a few supporting points, and what is uncertain.",
        "Say the main finding in three sentences at most, without addresses.",
    ),
    ResponseType.PLAN: Form(
        "Give numbered steps, in order, each one a line.",
        "Say how many steps there are, then walk through the first three.",
    ),
    ResponseType.CASUAL_CHAT: Form(
        "Reply naturally and briefly.",
        "Reply as in conversation, in a sentence or two.",
    ),
    ResponseType.SYSTEM_STATUS: Form(
        "Put any problem first. Give only figures that you were shown.",
        "Say whether all is well, with only figures that you were shown, rounded.",
    ),
}


def response_format(kind: ResponseType, *, spoken: bool) -> str:
    form = FORMS[kind]
    return f"{form.spoken} This is read aloud: no Markdown." if spoken else form.written
