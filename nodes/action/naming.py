"""Whether the owner literally named what a call touches. This compares strings, and reads no sentence."""

import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from memory.words import stems
from tools.tool import Tool

WILDCARD = re.compile(r"[*?]+")


def occurs_in(name: str, words: str) -> bool:
    """As a whole, and not as a part of a longer name."""
    name, words = name.casefold(), words.casefold()
    return name in words and bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", words))


def is_named(tool: Tool, arguments: Mapping[str, Any], words: str) -> bool:
    """Each path by its name. With no path, or a name that lacks its extension, the text must be the owner's too."""
    if tool.quotes_owner:
        return False
    given = [arguments.get(name) for name in tool.parameters.paths]
    paths = [str(each) for value in given for each in (value if isinstance(value, list) else [value]) if each]
    if paths and all(_is_spelt_out(path, words) for path in paths):
        return True
    required = tool.parameters.schema()["required"]
    texts = (str(arguments.get(name, "")) for name in required if name not in tool.parameters.paths)
    by_stem = all(_is_spelt_out(path, words) or _has_its_stem_in(path, words) for path in paths)
    return by_stem and all(_is_said(text, words) for text in texts)


def _is_spelt_out(path: str, words: str) -> bool:
    name = PurePath(path).name
    if not WILDCARD.search(name):
        return bool(name) and occurs_in(name, words)
    pieces = [piece for each in WILDCARD.split(name) if (piece := each.strip("."))]
    # Naming a.txt doesn't name *.txt.
    forms = (rf"(?<![\w-])(?<!\w\.){re.escape(piece)}s?(?![\w-]|\.\w)" for piece in pieces)
    return bool(pieces) and all(re.search(form, words, re.IGNORECASE) for form in forms)


def _is_said(text: str, words: str) -> bool:
    """A text of only stop words, such as "all", has no stems, so it must occur as it is."""
    return own <= stems(words) if (own := stems(text)) else not text or occurs_in(text, words)


def _has_its_stem_in(path: str, words: str) -> bool:
    stem = PurePath(path).stem
    return bool(stem) and any(occurs_in(each, words) for each in (stem, re.sub(r"[_-]", " ", stem)))


def share_a_word(text: str, words: str) -> bool:
    return not stems(text).isdisjoint(stems(words))
