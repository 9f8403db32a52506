"""Results that are too long to show a model at once. They are held in memory, for their request alone."""

from collections import deque
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from guards.errors import NotFound
from guards.models import tokens

MOST_HELD = 8
MOST_CHARACTERS_A_TOKEN = 10


class Held(NamedTuple):
    number: int
    request: tuple[str, str]
    text: str
    labels: Sequence[str]


class LongResults:
    def __init__(self) -> None:
        self._held: deque[Held] = deque(maxlen=MOST_HELD)
        self._numbers = count(1)

    def hold(self, request: tuple[str, str], text: str, shown: str, labels: Sequence[str]) -> str:
        """Gives the words that say how to get what is not `shown`. A request is its conversation and its id."""
        self._held.append(Held(number := next(self._numbers), request, text, labels))
        return how_to_go_on(number, len(shown.partition(tokens.GAP)[0]), text)

    def find(self, request: tuple[str, str], number: int) -> Held:
        for each in self._held:
            if (each.number, each.request) == (number, request):
                return each
        raise NotFound(f"Result {number} is not held any more. Call the tool that gave it again.")

    def drop(self, request: tuple[str, str]) -> None:
        self._held = deque((each for each in self._held if each.request != request), MOST_HELD)


def how_to_go_on(number: int, start: int, text: str) -> str:
    return f"[It has {len(text):,} characters. To read on, call read_result with number={number}, start={start}.]"


def page_of(text: str, start: int, limit: int) -> str:
    """It ends with a whole paragraph, line, sentence or word, if one ends near enough."""
    page = text[start : start + limit * MOST_CHARACTERS_A_TOKEN]
    while (size := tokens.count(page)) > limit:
        page = page[: len(page) * limit * 19 // (size * 20)]
    if start + len(page) == len(text):
        return page
    ends = (page.rfind(mark) + len(mark) for mark in ("\n\n", "\n", ". ", "。", " ") if mark in page)
    return page[: next((end for end in ends if end > len(page) // 2), None)]
