"""Passages of the owner's files, as a model is shown them."""

from contextlib import suppress

from langchain_core.messages import BaseMessage

from guards.errors import JarvisError
from guards.labels import Label
from guards.models.messages import Part, human, with_record
from guards.paths import PathGuard
from memory.documents.index import Hit
from nodes.state import Passage
from persona import prompts
from tools.files.csv_reading import is_table
from tools.files.tables import outline

OF_A_PASSAGE = [Label.PASSAGE.value, Label.TOOL.value, Label.UNTRUSTED.value]
MOST_EXCERPTS = 3


def as_passage(found: Hit, guard: PathGuard, *, with_rows: bool = False) -> Passage:
    text = prompts.excerpt(name := guard.show(found.path), found.text, whole=found.is_whole)
    if is_table(found.path) and not with_rows:
        with suppress(JarvisError, OSError):
            text = prompts.excerpt(name, outline(found.path), whole=True)
    return Passage(text=text, part=Part.EXCERPT.value, labels=OF_A_PASSAGE, path=name)


def as_message(passage: Passage) -> BaseMessage:
    return with_record(human(passage["text"], Part(passage["part"]), passage["labels"]), path=passage.get("path"))
