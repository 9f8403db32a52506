"""Facts and turns, as they are shown."""

from collections.abc import Sequence
from datetime import datetime

from memory.conversations.transcript import Recorded
from memory.erasure.traces import SENTENCE_END
from memory.facts.fact import Fact
from memory.words import stems

GLIMPSE_CHARACTERS = 100
PASSAGE_CHARACTERS = 400


def day(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


def dated(fact: Fact) -> str:
    """For a model. Until a fact has been read, its "Friday" or its "now" needs the day that it was said."""
    if fact.valid_to:
        return f"{fact.text} (from {day(fact.valid_from)}; no longer true since {day(fact.valid_to)})"
    notes = [f"said on {fact.said_at:%A} {day(fact.said_at)}"] * bool(fact.rival or not fact.relation)
    notes += ["in doubt"] * bool(fact.rival)
    return f"{fact.text} ({'; '.join(notes)})" if notes else fact.text


def lately(fact: Fact) -> str:
    change = f"{'ended' if fact.valid_to else 'learned'} {day(fact.ended_at or fact.learned_at)}"
    return f"{fact.text} (fact {fact.id}, {change}{f', in doubt beside fact {fact.rival}' * bool(fact.rival)})"


def question_about(doubted: Fact, rival: Fact) -> str:
    return (
        f'You told me "{doubted.text}", and later "{rival.text}". Does the first still hold? '
        f'Say "fact {doubted.id} is still true" or "fact {doubted.id} has ended".'
    )


def explained(fact: Fact, sources: Sequence[Recorded]) -> str:
    words = f'"{fact.quote or fact.text}"'
    if fact.origin == "wiki":
        return f"You wrote {words} in the wiki or the console, and I read it on {day(fact.learned_at)}."
    if not sources:
        return f"You said {words} on {day(fact.said_at)}. That message is no longer kept."
    first, *others = sources
    where = "in an imported conversation" if "/" in first.thread_id else f"in conversation {first.thread_id[:8]}"
    again = f" You said it again, last on {day(fact.said_at)}." * bool(others)
    return f"You said {words} on {day(datetime.fromisoformat(first.message.time))}, {where}.{again}"


def glimpse(text: str, limit: int = GLIMPSE_CHARACTERS) -> str:
    line = " ".join(text[: limit * 4].split())
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


def passage_about(query: str, text: str) -> str:
    """A long turn is shown from the sentence that fits best."""
    asked, sentences = stems(query), SENTENCE_END.split(text)
    best = max(range(len(sentences)), key=lambda index: len(asked & stems(sentences[index])))
    start = best if len(text) > PASSAGE_CHARACTERS else 0
    return "…" * bool(start) + glimpse(" ".join(sentences[start:]), PASSAGE_CHARACTERS)
