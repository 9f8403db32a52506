"""Checking what a model found in a turn against the turn itself, and making a claim of it."""

import re
from dataclasses import replace
from datetime import datetime

from guards import labels
from guards.dates.periods import period_of
from guards.redaction import is_confidential
from memory.conversations.transcript import Message
from memory.facts.fact import AREAS, OWNER, Claim, Topic
from memory.words import words_of
from nodes.distill.reader import Statement

LONGEST_PARAGRAPH = 2000
"""Nobody types more without a break, so it was pasted."""
SET_APART = re.compile(r'```.*?(?:```|\Z)|^[ \t]*>[^\n]*|(?<!\w)["“](?:[^\s"“”]+ +){3,}[^"“”]*["”]', re.S | re.M)


def own_words(text: str) -> str:
    """Without what its form shows to be borrowed: code, quotations and very long paragraphs."""
    typed = "\n".join(line for line in text.splitlines() if len(line) <= LONGEST_PARAGRAPH)
    return SET_APART.sub("…", typed).strip()


def is_supported(quote: str, text: str) -> bool:
    words = " ".join(words_of(quote))
    return bool(words) and f" {words} " in f" {' '.join(words_of(own_words(text)))} "


def claim_from(found: Statement, turn: Message) -> Claim | None:
    """None if the owner didn't say the quote, or it is a secret."""
    text, quote = " ".join(found.fact.split()).rstrip(".。।"), " ".join(found.quote.split())
    if not (words_of(text) and is_supported(quote, turn.text)) or is_confidential(f"{quote}\n{text}"):
        return None
    said_at, private = datetime.fromisoformat(turn.time), tuple(sorted(labels.private(turn.labels)))
    claim = Claim(text=text, quote=quote, origin="distilled", said_at=said_at, valid_from=said_at, labels=private)
    return as_read(claim, found)


def as_read(claim: Claim, found: Statement | None) -> Claim:
    """With its entities, its place in the wiki and its dates."""
    if not found:
        return replace(claim, relation="said")
    subject, relation = found.subject.strip(), " ".join(found.relation.lower().split()) or "said"
    subject = OWNER if subject.lower() in (OWNER, "i", "") else subject
    topic = AREAS.get(found.area, Topic.PROFILE)
    claim = replace(
        claim,
        subject=subject,
        relation=relation,
        value=found.object.strip(),
        topic=claim.topic if claim.origin == "wiki" else topic if subject == OWNER else _for_another(topic),
        area=found.area,
        keywords=f"{relation} {found.object} {found.area}",
    )
    if found.area == "plans":
        period = period_of(found.date or "", claim.said_at, ahead=True)
        # The owner's own line in the wiki is never rewritten.
        if not period or str(period.start.year) in claim.text or claim.origin == "wiki":
            return claim
        return replace(claim, text=f"{claim.text} ({period.in_words()})")
    period = period_of(found.date or "", claim.said_at)
    return replace(claim, valid_from=min(period.start, claim.valid_from)) if period else claim


def _for_another(topic: Topic) -> Topic:
    return topic if topic in (Topic.PROJECTS, Topic.CODING) else Topic.PEOPLE
