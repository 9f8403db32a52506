"""Graphiti's search by words and dates, and a step from some facts to those on the same people and things."""

from collections.abc import Sequence

from graphiti_core.driver.driver import GraphProvider
from graphiti_core.search.search_filters import (
    ComparisonOperator,
    DateFilter,
    SearchFilters,
    edge_search_filter_query_constructor,
)
from graphiti_core.search.search_utils import edge_fulltext_search

from guards.dates.periods import Period
from memory.facts.fact import OWNER, Fact
from memory.relations.driver import Driver
from memory.words import content_words, stems, words_of

MOST_WORDS = 64
MOST_NEIGHBOURS = 100
WIDE_DIGITS = str.maketrans("0123456789", "０１２３４５６７８９")


def terms(words: frozenset[str]) -> str:
    """Disguised, as Kuzu drops digits and words such as "use" or "name", and crashes if given another list."""
    return " ".join(f"q{word}q" for word in sorted(words)).translate(WIDE_DIGITS)


def entity_key(name: str) -> str:
    """The same for "my Sister" and "sister", or for "Zoë" and "Zoe"."""
    return " ".join(content_words(name) or words_of(name)) or name


async def find(driver: Driver, question: str, during: Period | None, limit: int) -> list[str]:
    if not (asked := stems(" ".join(content_words(question)[:MOST_WORDS]))):
        return []
    return [edge.uuid for edge in await edge_fulltext_search(driver, terms(asked), _true_during(during), limit=limit)]


def linked(driver: Driver, seeds: Sequence[Fact], during: Period | None) -> dict[int, int]:
    """For each fact that shares an entity with a seed, the first such seed. The owner links nothing.

    Graphiti's own walk goes only from subject to value, through the owner, and stops at random edges.
    """
    conditions, dates = edge_search_filter_query_constructor(_true_during(during), GraphProvider.KUZU)

    def edges(condition: str, keys: set[str]) -> list[dict[str, str]]:
        return driver.run(
            f"""MATCH (n:Entity)-[:RELATES_TO]->(e:RelatesToNode_)-[:RELATES_TO]->(m:Entity)
            WHERE {condition} AND {" AND ".join(conditions)}
            RETURN e.uuid AS fact, m.uuid AS value ORDER BY e.valid_at DESC LIMIT {MOST_NEIGHBOURS}""",
            keys=sorted(keys),
            **dates,
        )

    links: dict[int, int] = {}
    for seed in reversed(seeds):
        # The owner's "sister" is Ana, so what is known under either is known of both.
        role = seed.relation if seed.subject == OWNER else seed.subject
        keys = {entity_key(role), entity_key(seed.value)}
        named = edges(f"n.uuid = '{OWNER}' AND e.name IN $keys", {entity_key(role)}) if seed.subject != OWNER else []
        keys = (keys | {row["value"] for row in named}) - {OWNER, ""}
        rows = (*named, *edges("n.uuid IN $keys", keys), *edges("m.uuid IN $keys", keys))
        links |= {int(row["fact"]): seed.id for row in rows if int(row["fact"]) != seed.id}
    return links


def _true_during(period: Period | None) -> SearchFilters:
    not_closed = [DateFilter(comparison_operator=ComparisonOperator.is_null)]
    if period is None:
        return SearchFilters(invalid_at=[not_closed])
    return SearchFilters(
        valid_at=[[DateFilter(date=period.end, comparison_operator=ComparisonOperator.less_than)]],
        invalid_at=[[DateFilter(date=period.start, comparison_operator=ComparisonOperator.greater_than)], not_closed],
    )
