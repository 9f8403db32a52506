"""Which files a weak model is shown. The search knows what files hold, and the model what their names mean."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from langchain_core.messages import BaseMessage

from guards.models.fitting import size
from guards.models.messages import Part, part_of
from nodes.action.naming import occurs_in
from nodes.agent.excerpts import MOST_EXCERPTS
from nodes.agent.weak.excerpts import (
    ExcerptReader,
    excerpts_in,
    has_headings,
    is_whole,
    lines_of,
    meant_by,
    without_excerpts,
)
from nodes.agent.weak.intent import Intent
from persona import structured
from tools.files.csv_reading import is_table

MOST_OF_A_FOLDER, FOLDER_TOKENS = 20, 2000


async def with_files_for(
    intent: Intent, messages: list[BaseMessage], request: str, read: ExcerptReader | None
) -> tuple[list[BaseMessage], list[str]]:
    """The messages with those files, and the true paths of its picks."""
    others, shown = without_excerpts(messages), excerpts_in(messages)
    # It takes some questions for talk, and would make up what a file that the owner named holds.
    is_talk_of_a_file = intent.kind == structured.NOTHING and any(
        occurs_in(Path(x).name, request) for x in intent.files
    )
    if not (intent.needs_files or is_talk_of_a_file):
        return others, intent.files * bool(intent.job_tools)
    if read and Part.FOLDER in map(part_of, messages):
        if folder := await _whole_folder(intent, shown, request, read):
            return _with(others, folder), list(folder)
        shown = await _chosen(intent, shown, request, read)
    typed = [each for each in intent.files if occurs_in(Path(each).name, request)]
    files = [name for each in intent.files if (name := meant_by(each, shown) or each * (each in typed))]
    if _names_are_enough(intent, files, shown, request):
        return others, files
    return _with(others, shown), files


def _with(others: list[BaseMessage], shown: Mapping[str, BaseMessage]) -> list[BaseMessage]:
    at = next(at for at, each in enumerate(others) if part_of(each) in (Part.ATTACHMENT, Part.REQUEST))
    return [*others[:at], *shown.values(), *others[at:]]


async def _whole_folder(
    intent: Intent, shown: Mapping[str, BaseMessage], request: str, read: ExcerptReader
) -> dict[str, BaseMessage]:
    """For a question about a folder's files, if they all fit, with the others that it picked or the search found."""
    if intent.wants_a_change:
        return {}
    in_folders = await read.in_folders_named(request)
    named = {each for each in (*in_folders, *shown) if occurs_in(Path(each).name, request)}
    picked = {meant_by(each, in_folders) for each in intent.files} - {None}
    # It picked several, or they are to be set against a file elsewhere.
    is_about_them = (len(picked) > 1 or named) and named.isdisjoint(in_folders)
    if not (is_about_them and MOST_EXCERPTS < len(in_folders) <= MOST_OF_A_FOLDER):
        return {}
    every = excerpts_in(await read([*in_folders, *intent.files, *shown], request, with_rows=True))
    is_all = every.keys() >= set(in_folders) and all(map(is_whole, every.values()))
    return every if is_all and size(*every.values()) <= FOLDER_TOKENS else {}


async def _chosen(
    intent: Intent, shown: dict[str, BaseMessage], request: str, read: ExcerptReader
) -> dict[str, BaseMessage]:
    found, is_a_change = list(shown), intent.wants_a_change and not intent.job_tools
    is_named = any(occurs_in(Path(name).name, request) for name in found)
    is_new = set(intent.actions) - {structured.OTHER} == {structured.NEW_FILE}
    picks = [] if is_named else intent.files
    # Its own words are English, as the embedder's are, whatever the owner's.
    picks = picks or ([] if found or is_new else await read.nearest(intent.wants))
    picked = excerpts_in(await read(picks, request, with_rows=is_a_change))
    # What else was found would only distract, unless a condition may rest on it.
    if not (is_named or intent.condition):
        found = [] if is_new else found[: 1 if picked else None]
    if is_a_change and (tables := [name for name in found if is_table(name)]):
        shown = shown | excerpts_in(await read(tables, request, with_rows=True))
    return {name: (picked | shown)[name] for name in list(dict.fromkeys([*found[:1], *picked, *found]))[:MOST_EXCERPTS]}


def _names_are_enough(intent: Intent, files: Sequence[str], shown: Mapping[str, BaseMessage], request: str) -> bool:
    """Whether the owner named the files, and their text can't matter. It would only cost a preview, or mislead."""
    is_named = all(occurs_in(Path(each).name, request) or occurs_in(Path(each).stem, request) for each in files)
    if intent.condition or not (files and is_named):
        return False
    if not (known := [each for each in files if each in shown]):
        # Unless the name is a new one, there is no such file, and it would take a similar one for it.
        return intent.actions[:1] == [structured.NEW_FILE] or structured.GIVE_A_NAME.isdisjoint(intent.actions)
    is_laid_out = any(is_table(each) or has_headings(shown[each]) or _has_bullets(shown[each]) for each in known)
    blind = structured.WHOLE_FILE if is_laid_out else structured.WHOLE_FILE | {structured.ADD}
    return bool(intent.actions) and blind.issuperset(intent.actions)


def _has_bullets(excerpt: BaseMessage) -> bool:
    return any(line.lstrip().startswith(("- ", "* ")) for line in lines_of(excerpt))
