"""Which files a weak model is shown. The search knows what files hold, and the model what their names mean."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from langchain_core.messages import BaseMessage

from guards.models.messages import Part, part_of
from nodes.action.naming import occurs_in
from nodes.agent.excerpts import MOST_EXCERPTS, ExcerptReader, excerpts_in, meant_by, without_excerpts
from nodes.agent.intent import Intent
from persona import structured
from tools.files.tables import TABLES

LAYOUT = re.compile(r"^#+ |:$|^\s*[-*] ", re.MULTILINE)


async def with_files_for(
    intent: Intent, messages: list[BaseMessage], request: str, read: ExcerptReader | None
) -> tuple[list[BaseMessage], list[str]]:
    """The messages with those files, and the true paths of its picks."""
    others, shown = without_excerpts(messages), excerpts_in(messages)
    if not intent.needs_files:
        return others, []
    if read and Part.FOLDER in map(part_of, messages):
        shown = await _chosen(intent, shown, request, read)
    typed = [each for each in intent.files if occurs_in(Path(each).name, request)]
    files = [name for each in intent.files if (name := meant_by(each, shown) or each * (each in typed))]
    if _names_are_enough(intent, files, shown, request):
        return others, files
    at = next(at for at, each in enumerate(others) if part_of(each) in (Part.ATTACHMENT, Part.REQUEST))
    return [*others[:at], *shown.values(), *others[at:]], files


async def _chosen(
    intent: Intent, shown: dict[str, BaseMessage], request: str, read: ExcerptReader
) -> dict[str, BaseMessage]:
    found, is_a_change = list(shown), intent.wants_a_change
    is_named = any(occurs_in(Path(name).name, request) for name in found)
    is_new = set(intent.actions) - {structured.OTHER} == {structured.NEW_FILE}
    picks = [] if is_named else intent.files
    # Its own words are English, as the embedder's are, whatever the owner's.
    picks = picks or ([] if found or is_new else await read.nearest(intent.wants))
    picked = excerpts_in(await read(picks, request, with_rows=is_a_change))
    # What else was found would only distract, unless a condition may rest on it.
    if not (is_named or intent.condition):
        found = [] if is_new else found[: 1 if picked else None]
    if is_a_change and (tables := [name for name in found if name.lower().endswith(TABLES)]):
        shown = shown | excerpts_in(await read(tables, request, with_rows=True))
    return {name: (picked | shown)[name] for name in list(dict.fromkeys([*found[:1], *picked, *found]))[:MOST_EXCERPTS]}


def _names_are_enough(intent: Intent, files: Sequence[str], shown: Mapping[str, BaseMessage], request: str) -> bool:
    """Whether the owner named the files, and their text can't matter. It would only cost a preview, or mislead."""
    is_named = all(occurs_in(Path(each).name, request) or occurs_in(Path(each).stem, request) for each in files)
    if intent.condition or not (files and is_named):
        return False
    if not (known := [each for each in files if each in shown]):
        # Unless the name is a new one, there is no such file, and it would take a similar one for it.
        return not structured.GIVE_A_NAME.intersection(intent.actions)
    texts = (shown[each].text.partition("\n")[2] for each in known)
    is_laid_out = any(each.lower().endswith(TABLES) for each in known) or any(map(LAYOUT.search, texts))
    blind = structured.WHOLE_FILE if is_laid_out else structured.WHOLE_FILE | {structured.ADD}
    return bool(intent.actions) and blind.issuperset(intent.actions)
