"""Cutting a request into words, in any language."""

import re
import unicodedata

HEAD_CHARS = 400
TAIL_CHARS = 200

# `\w` leaves out Devanagari's vowel signs, and would split its words. The dandas are punctuation.
WORD = re.compile(r"[\w\u0900-\u0963\u0966-\u097f]+")
# Marks that writers use or omit at will: the nukta, joiners, and two forms of the nasal.
VARIANTS = str.maketrans({"\u093c": None, "\u200c": None, "\u200d": None, "\u0901": "\u0902"})


def head_and_tail(text: str) -> str:
    """What is asked is there; the middle of a long request is pasted material."""
    text = text.strip()
    if len(text) > HEAD_CHARS + TAIL_CHARS:
        text = f"{text[:HEAD_CHARS]}\n{text[-TAIL_CHARS:]}"
    return text.encode(errors="replace").decode()


def tokenise(text: str) -> list[str]:
    """The words of its head and tail, in one spelling, with every number alike."""
    folded = unicodedata.normalize("NFKC", head_and_tail(text)).casefold().translate(VARIANTS)
    return WORD.findall(re.sub(r"\d+", "0", head_and_tail(folded)))  # Folding can lengthen it.
