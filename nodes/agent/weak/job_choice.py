"""The jobs that the circumstances suggest to a weak model. By itself it names one for a shared word, or not at all."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage

from guards.models.messages import Part, part_of
from nodes.action.naming import occurs_in, share_a_word
from nodes.agent.excerpts import MOST_EXCERPTS
from nodes.agent.weak import matching
from nodes.agent.weak.excerpts import ExcerptReader, excerpts_in, is_whole
from nodes.agent.weak.intent import ALL_FILES, FILE_CHANGERS, Intent
from nodes.agent.weak.prompt import object_of, split_history
from persona import structured
from tools.calendar.agenda import find_free_time, read_calendar
from tools.calendar.events import add_event, cancel_event, change_event
from tools.files.csv_reading import is_table
from tools.files.sorting import sort_files
from tools.jobs.applying import apply_to_each

MOST_REMINDERS, MOST_FOLDERS, FILES_TO_SORT = 3, 2, 6
UNDOABLE = FILE_CHANGERS | {sort_files.name, apply_to_each.name}
CALENDAR_TOOLS = {each.name for each in (read_calendar, add_event, change_event, cancel_event)}
WITH_FILE_NAMES = (Part.HISTORY, Part.FOLDER, Part.EXCERPT)
Choices = dict[str, Intent]


async def choices_for(
    intent: Intent,
    messages: Sequence[BaseMessage],
    request: str,
    reminders: Sequence[str],
    read: ExcerptReader | None,
    day_jobs: Choices,
) -> Choices:
    """Each as it is put to the model, with what the message then wants. None if no job is at hand."""
    earlier, last = split_history(messages)
    jobs = dict(day_jobs)
    if intent.kind != structured.QUESTION and any(map(_changed_files, last)):
        jobs[structured.TO_UNDO] = intent.as_job(structured.UNDO, ALL_FILES)
        jobs[structured.TO_UNDO_A_PART] = intent.as_job(structured.UNDO)
    if intent.wants_a_change:
        for text in _reminders_meant(reminders, [*earlier, *last], request):
            jobs[structured.TO_RESCHEDULE.format(text=text)] = intent.as_job(structured.RESCHEDULE, text)
    if intent.kind in (structured.CHANGE, structured.QUESTION) and read:
        at_hand = await read.in_folders_named(f"{request} {' '.join(intent.files)}")
        typed = (each for each in excerpts_in(messages) if occurs_in(PurePath(each).name, request))
        folders = Counter(str(PurePath(each).parent) for each in at_hand)
        jobs |= await _matchings(intent, folders, [*intent.files, *typed], request, read)
        if not jobs and (summary := await _summary(intent, request, read)):
            return summary
    if intent.kind == structured.CHANGE and read:
        for folder in (each for each, count in folders.most_common(MOST_FOLDERS) if count >= FILES_TO_SORT):
            jobs[structured.TO_SORT.format(folder=folder)] = intent.as_job(structured.SORT, folder)
        if project := await read.project_with_tests(request, [*intent.files, *list(excerpts_in(messages))[:1]]):
            jobs[structured.TO_MEND] = intent.as_job(structured.MEND, project)
    named = intent.actions[0] if intent.job_tools else ""
    if agreeing := {words: each for words, each in jobs.items() if each.actions == [named]}:
        return agreeing
    if named in structured.TO_DO:
        jobs[structured.TO_DO[named]] = intent
    others = _otherwise(intent)
    # It would take a meeting for a file, and make up its name.
    if day_jobs and not _has_a_file(intent, messages, request):
        others = {words: each for words, each in others.items() if words not in structured.TO_FILES_THAT_EXIST}
    return jobs | others if jobs else {}


def day_jobs_for(intent: Intent, shown: Collection[str], findable: Collection[str], *, is_in_doubt: bool) -> Choices:
    """If it wants a change, and the agent works on the calendar or may be the wrong one. It can't weigh a condition."""
    tools = {find_free_time.name, *CALENDAR_TOOLS, *(tool for tool, _ in structured.DAY_JOBS.values())}
    names_mail = not set(structured.MAIL_JOBS.values()).isdisjoint(intent.actions)
    is_near = is_in_doubt and intent.kind == structured.CHANGE and not tools.isdisjoint(shown)
    if not intent.wants_a_change or intent.condition or not (set(shown) >= CALENDAR_TOOLS or is_near or names_mail):
        return {}
    actions = {job: job for job in structured.DAY_JOBS} | structured.MAIL_JOBS
    return {
        words: intent if action in intent.actions else intent.as_job(action)
        for words, action in actions.items()
        if structured.ERRANDS[action] in findable
    }


def schema_of(choices: Mapping[str, Intent]) -> dict[str, Any]:
    return object_of(wants={"type": "string", "enum": list(choices)})


def _otherwise(intent: Intent) -> Choices:
    """It picks "something else" only beside some likely things. Unless it had named a job, its first answer stands."""
    if not intent.job_tools:
        return dict.fromkeys(structured.NO_JOB, intent)
    return {
        words: Intent(wants=intent.wants, kind=kind, actions=actions, files=intent.files, when=intent.when)
        for words, (kind, actions) in structured.NO_JOB.items()
    }


def _has_a_file(intent: Intent, messages: Sequence[BaseMessage], request: str) -> bool:
    known = "\n".join([request, *(each.text for each in messages if part_of(each) in WITH_FILE_NAMES)])
    return any(occurs_in(PurePath(each).name, known) for each in intent.files if PurePath(each).suffix or "/" in each)


def _changed_files(message: BaseMessage) -> bool:
    return isinstance(message, ToolMessage) and message.name in UNDOABLE and message.status != "error"


def _reminders_meant(reminders: Sequence[str], history: Sequence[BaseMessage], request: str) -> list[str]:
    """Those that share a word with the message, and then those that a tool has told of in this conversation."""
    results = "\n".join(each.text for each in history if isinstance(each, ToolMessage))
    told = sorted((each for each in reminders if each in results), key=results.rindex, reverse=True)
    return list(dict.fromkeys([*(each for each in reminders if share_a_word(each, request)), *told]))[:MOST_REMINDERS]


async def _matchings(
    intent: Intent, folders: Counter[str], files: Sequence[str], request: str, read: ExcerptReader
) -> Choices:
    """If a folder of several files is at hand, and one of the files is a table elsewhere."""
    fitting = [folder for folder, count in folders.most_common() if MOST_EXCERPTS < count <= matching.MOST_FILES]
    if not (fitting and (tables := list(filter(is_table, files)))):
        return {}
    question = Intent(wants=intent.wants, kind=structured.QUESTION, files=intent.files)
    for table in excerpts_in(await read(tables, request, with_rows=True)):
        for folder in fitting:
            if PurePath(folder) != PurePath(table).parent:
                job = question.model_copy(update={"actions": [structured.MATCH], "target": folder, "files": [table]})
                return {structured.TO_MATCH.format(folder=folder, table=table): job, structured.TO_ANSWER: question}
    return {}


async def _summary(intent: Intent, request: str, read: ExcerptReader) -> Choices:
    """If a question is about one file, of which it would be shown only a passage."""
    if intent.kind != structured.QUESTION or len(intent.files) != 1 or is_table(intent.files[0]):
        return {}
    for name, excerpt in excerpts_in(await read(intent.files, request, with_rows=False)).items():
        if not is_whole(excerpt):
            job = intent.model_copy(update={"actions": [structured.SUMMARIZE], "target": name})
            asked = {} if intent.actions == job.actions else {structured.TO_LOOK_UP: intent}
            return asked | {structured.TO_SUMMARIZE.format(file=name): job}
    return {}
