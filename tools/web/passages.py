"""Cutting a long text down to the parts that bear on a question."""

import re

from guards.models import tokens
from memory.indexes.relevance import word_scores
from memory.words import stems

LONGEST_PASSAGE = 500
MOST_PASSAGES = 3000
GAP = "[…]"


def most_relevant(text: str, question: str, budget: int) -> str:
    """Within `budget` tokens, in the text's own order. With nothing to go by, that is its start."""
    if len(text) < 10 * budget and tokens.count(text) <= budget:
        return text
    parts = _passages(text)[:MOST_PASSAGES]
    scores = word_scores(stems(question), list(map(stems, parts)))
    # A heading that fits is answered by what follows it.
    scores = [score + before / 2 for score, before in zip(scores, [0, *scores], strict=False)]
    kept = set()
    for at in sorted(range(len(parts)), key=lambda at: -scores[at]):
        if (budget := budget - tokens.count(parts[at]) - 3) < 0:
            break
        kept.add(at)
    shown = (part if at in kept else GAP for at, part in enumerate(parts) if at in kept or at - 1 in kept)
    return "\n".join(shown)


def part_of(text: str, question: str, budget: int, page: int, main: str = "") -> str:
    """A numbered page of a long text, or for page 0 what bears on the question. It says how to get the rest.

    `main` is the text without menus and the like, from which page 0 is taken.
    """
    if page < 1 and (relevant := most_relevant(main or text, question, budget)).split() == text.split():
        return relevant
    pages, room = list[list[str]](), 0
    for passage in _passages(text):
        if (room := room - tokens.count(passage) - 1) < 0:
            pages.append([])
            room = budget - tokens.count(passage) - 1
        pages[-1].append(passage)
    if page < 1:
        return f"{relevant}\n[These are extracts. For all of it, ask for page 1 to {len(pages)}.]" if pages else ""
    return "\n".join([*(pages[page - 1] if page <= len(pages) else ()), f"[Page {page} of {len(pages)}.]"])


def _passages(text: str) -> list[str]:
    pieces = re.compile(rf"\S.{{0,{LONGEST_PASSAGE}}}(?:$|[.!?](?= ))|\S.{{0,{LONGEST_PASSAGE}}}", re.MULTILINE)
    return pieces.findall(text)
