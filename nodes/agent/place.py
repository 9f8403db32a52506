"""Telling a model where the owner is."""

from contextlib import suppress

from guards.errors import JarvisError
from guards.models import tokens
from guards.models.messages import Part
from guards.paths import PathGuard
from nodes.agent.excerpts import OF_A_PASSAGE
from nodes.state import Passage
from persona import prompts
from tools.files.documents import read_plain

GUIDE = "AGENTS.md"
GUIDE_TOKENS = 500


def whereabouts(guard: PathGuard) -> list[str]:
    """Lines for the map of the folders."""
    lines = [f"{root}/ may be used too" for root in guard.writable_roots[1:]]
    lines += [f"{root}/ may be read" for root in guard.read_only_roots]
    if guard.here:
        lines.append(prompts.CURRENT_FOLDER.format(folder=guard.here, workspace=guard.workspace))
    elif guard.unallowed:
        lines.append(prompts.UNALLOWED_FOLDER.format(folder=guard.unallowed))
    return lines


def guides(guard: PathGuard) -> list[Passage]:
    """The nearest AGENTS.md, within the allowed folder. Anyone may have written it."""
    for folder in (guard.here, *guard.here.parents) if guard.here else ():
        with suppress(JarvisError, OSError):
            text = tokens.clip(read_plain(path := guard.readable(folder / GUIDE)).text.strip(), GUIDE_TOKENS)
            return [Passage(text=prompts.guide(guard.show(path), text), part=Part.FOLDER.value, labels=OF_A_PASSAGE)]
    return []
