"""Recognising a fact wherever it was said, repeated or recorded."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from guards.dates.periods import period_of
from guards.dates.when import GRAMMARS, split
from memory.facts.fact import Fact
from memory.words import STOP_WORDS, folded, stem, stems, words_of

SENTENCE_END = re.compile(r"(?<=[.!?।])\s+|\n|(?<=[。！？])")
# "I use Redux" comes back as "you use Redux".
SAME_PERSON = {"we": "i", "you": "i", "im": "i", "our": "my", "your": "my"}
UNCOUNTED = frozenset("a an the am is are was were also still now really just currently".split())
SHORTEST_VALUE_BYTES = 4
SHORTEST_STATEMENT = 4
Words = tuple[str, ...]


@dataclass(frozen=True)
class Traces:
    stated: tuple[Words, ...] = ()
    """A sentence that has one of these runs of words states the fact, unless it asks."""
    values: tuple[Words, ...] = ()
    """Stems that are only what it is about: "Redux". A text that has all of a group mentions it."""
    anywhere: bool = False
    """Whether a mere mention has to go too."""

    @classmethod
    def of(cls, facts: Iterable[Fact], asked: str, *, anywhere: bool = False) -> "Traces":
        facts, values = list(facts), [stems(asked)] * anywhere
        stated = [_run(asked)] * (not facts or _run(asked)[:1] == ("i",))
        for fact in facts:
            text, quote = _run(fact.text), _run(fact.quote)
            # A quote may be a mere name, which states nothing.
            stated += [text, *[quote] * (quote[:1] == text[:1] or len(quote) >= SHORTEST_STATEMENT)]
            values += map(stems, telling_values(fact))
        groups = (tuple(sorted(each)) for each in values if each)
        return cls(
            tuple(sorted({run for run in stated if set(run) - STOP_WORDS})), tuple(sorted(set(groups))), anywhere
        )

    def are_stated_in(self, text: str) -> bool:
        if self.anywhere and self.are_mentioned_in(text):
            return True
        sentences = SENTENCE_END.split(text) if _may_show(self.stated, text) else ()
        return any(_has_one_of(self.stated, each) for each in sentences if not each.endswith(("?", "？")))

    def are_mentioned_in(self, text: str) -> bool:
        return _may_show(self.values, text) and any(map(stems(text).issuperset, self.values))

    def are_added_by(self, source: str, text: str) -> bool:
        """Whether a fact's source tells of it, beyond what the fact's own text does."""
        extra = (each for each in self.values if not stems(text).issuperset(each))
        is_named = _may_show(self.values, source) and any(map(stems(source).issuperset, extra))
        return is_named or (self.are_stated_in(source) and not self.are_stated_in(text))

    def may_be_in(self, packed: str) -> bool:
        """In packed state, a letter that stands for a length may be stuck to the first word."""
        if self.anywhere and _may_show(self.values, packed):
            return True
        return _may_show(self.stated, packed) and _has_one_of([run[len(run) > 1 :] for run in self.stated], packed)


def telling_values(fact: Fact) -> list[str]:
    """None that is everywhere, such as "7" or "Friday". Of an unread fact, its names, or else all of it."""
    names = [word for word in re.findall(r"\w+", fact.text)[1:] if word[0].isupper()]
    values = [fact.value] if fact.value else names or [fact.text]
    return [
        each
        for each in values
        if is_telling(each) and not (period_of(each, fact.said_at) or split(each.lower(), GRAMMARS))
    ]


def is_telling(phrase: str) -> bool:
    return len(phrase.encode(errors="replace")) >= SHORTEST_VALUE_BYTES


def _run(text: str) -> Words:
    return tuple(SAME_PERSON.get(word) or stem(word) for word in words_of(text) if word not in UNCOUNTED)


def _has_one_of(runs: Iterable[Words], text: str) -> bool:
    words = f" {' '.join(_run(text))} "
    return any(f" {' '.join(run)} " in words for run in runs)


def _may_show(groups: Iterable[Words], text: str) -> bool:
    """A quick first look. A stem's last letters may not be the word's: "happi", "die" for "dying"."""
    plain = folded(text).replace("'", "").replace("’", "")
    return any(all(word.rstrip("ie") in plain for word in group if word not in STOP_WORDS) for group in groups)
