"""Counting tokens without a tokenizer. The count errs high, since Ollama cuts an overlong prompt in silence."""

import re
from functools import lru_cache

# A piece is about one token: up to six letters of a word, a capital, a digit, a mark, or a space that joins nothing.
PIECE = re.compile(r"[A-Z]?[a-z]{1,6}|\S|[\n\t]| {2,8}| (?=\d)")
# Signs of ids and base64, which tokenize badly: a change of case within a word, or a run of consonants.
GIBBERISH = re.compile(r"[a-z](?=[A-Z0-9])|[b-df-hj-np-tv-xz]{4}")
GAP = "\n[… part of this text is left out …]\n"


def count(text: str) -> int:
    # Small vocabularies spell other scripts byte by byte.
    extra_bytes = len(text.encode("utf-8", "replace")) - len(text)
    return len(PIECE.findall(text)) + len(GIBBERISH.findall(text)) + extra_bytes // 3


@lru_cache(maxsize=256)
def of_json(text: str) -> int:
    """Of compact JSON, whose marks pair up. The same tools are counted at every step."""
    return count(text) * 2 // 3


def clip(text: str, limit: int) -> str:
    """Shorten to `limit` tokens, keeping the start and the end, where the question usually is."""
    most = (max(limit, 0) + 100) * 10  # Counting all of a huge text would take seconds.
    clipped, keep = (text, len(text)) if len(text) <= 2 * most else (text[:most] + GAP + text[-most:], 2 * most)
    while (size := count(clipped)) > limit:
        keep = keep * max(limit, 0) * 19 // (size * 20)
        if keep == 0:
            return ""
        tail = keep // 3
        clipped = text[: keep - tail] + GAP + text[len(text) - tail :]
    return clipped
