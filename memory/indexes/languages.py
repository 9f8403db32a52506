"""Whether the embedding model reads the owner's language."""

import unicodedata
from collections.abc import Mapping, Sequence

ENGLISH_ONLY = ("nomic-embed-text", "jarvis-minilm", "all-minilm")
MULTILINGUAL = "nomic-embed-text-v2-moe"
FEWEST_TEXTS, SHARE = 5, 0.2


def reads_only_english(embedder: str) -> bool:
    return embedder.partition(":")[0] in ENGLISH_ONLY


def is_locale_english(environment: Mapping[str, str]) -> bool:
    name = next(filter(None, map(environment.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "C")
    return name.partition(".")[0].partition("_")[0] in ("C", "POSIX", "en")


def are_often_not_english(texts: Sequence[str]) -> bool:
    """By their letters, so a language with no accents is missed."""
    others = sum(any(not each.isascii() and unicodedata.category(each)[0] == "L" for each in text) for text in texts)
    return others >= max(FEWEST_TEXTS, SHARE * len(texts))
