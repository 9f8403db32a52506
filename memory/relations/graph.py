"""Facts as Graphiti's nodes and edges. The backbone has named them already, and meaning is Chroma's job."""

import asyncio
from datetime import UTC, datetime
from pathlib import Path

from graphiti_core.edges import EntityEdge
from graphiti_core.nodes import EntityNode

from guards.dates.periods import Period
from memory.facts.fact import Fact
from memory.relations.driver import GROUP, Driver, Row
from memory.relations.search import entity_key, find, linked, terms
from memory.words import stems

# EntityEdge.save() costs three queries a fact. These write the same rows for a whole batch.
ADD_NODES = """
UNWIND $rows AS row
CREATE (:Entity {uuid: row.uuid, name: row.name, group_id: row.group_id, labels: ['Entity'],
                 created_at: row.created_at, summary: row.summary, attributes: '{}'})
"""
# Unwound twice to go a row at a time: given several at once, Kuzu indexes all under the words of the first.
ADD_EDGES = """
UNWIND $rows AS one UNWIND [one] AS row
CREATE (:RelatesToNode_ {uuid: row.uuid, name: row.name, fact: row.fact, group_id: row.group_id, episodes: [],
                         created_at: row.created_at, valid_at: row.valid_at, terms: row.terms, attributes: '{}'})
"""
LINK = """
UNWIND $rows AS row
WITH row.uuid AS uuid, row.source_node_uuid AS source, row.target_node_uuid AS target
MATCH (n:Entity {uuid: source}) WITH n, uuid, target
MATCH (e:RelatesToNode_ {uuid: uuid}) WITH n, e, target
MATCH (m:Entity {uuid: target})
CREATE (n)-[:RELATES_TO]->(e)-[:RELATES_TO]->(m)
"""
CLOSE_EDGES = """
UNWIND $rows AS row
WITH row.uuid AS uuid, row.invalid_at AS invalid_at, row.expired_at AS expired_at
MATCH (e:RelatesToNode_ {uuid: uuid}) SET e.invalid_at = invalid_at, e.expired_at = expired_at
"""
REOPEN_EDGES = """
UNWIND $rows AS row WITH row.uuid AS uuid
MATCH (e:RelatesToNode_ {uuid: uuid}) SET e.invalid_at = NULL, e.expired_at = NULL
"""
# Graphiti searches an index of this name, but never makes it on Kuzu. The extension is built in: nothing is installed.
INDEX_WORDS = (
    "ALTER TABLE RelatesToNode_ ADD terms STRING",
    "CALL CREATE_FTS_INDEX('RelatesToNode_', 'edge_name_and_fact', ['terms'], stemmer := 'none')",
)


class Graph:
    def __init__(self, file: Path) -> None:
        is_new = not file.exists()
        self._driver = Driver(file)
        if is_new:
            for statement in INDEX_WORDS:
                self._driver.run(statement)

    def save(self, facts: list[Fact]) -> int:
        """Returns how many were new. Of a known fact, only the end can change. An unread one has no edge yet."""
        facts = [fact for fact in facts if fact.relation]
        edges = {edge.uuid: edge for edge in map(_edge, facts)}
        names = [(name, fact.learned_at) for fact in reversed(facts) for name in (fact.value, fact.subject)]
        nodes = {node.uuid: node for node in (_node(*name) for name in names)}
        new_nodes = [nodes[uuid] for uuid in self._unknown("Entity", list(nodes))]
        new_edges = [edges[uuid] for uuid in self._unknown("RelatesToNode_", list(edges))]
        closed = [edge for edge in edges.values() if edge.invalid_at]
        reopened = {edge.uuid for edge in edges.values() if not edge.invalid_at} - {edge.uuid for edge in new_edges}
        searched = {str(fact.id): f"{fact.relation} {fact.searched_text}" for fact in facts}
        self._write(ADD_NODES, _rows(new_nodes, "uuid name group_id created_at summary"))
        rows = _rows(new_edges, "uuid name fact group_id created_at valid_at")
        self._write(ADD_EDGES, [row | {"terms": terms(stems(searched[row["uuid"]]))} for row in rows])
        self._write(LINK, _rows(new_edges, "uuid source_node_uuid target_node_uuid"))
        self._write(CLOSE_EDGES, _rows(closed, "uuid invalid_at expired_at"))
        self._write(REOPEN_EDGES, [{"uuid": uuid} for uuid in reopened])
        self._driver.checkpoint()
        return len(new_edges)

    def search(self, question: str, during: Period | None, limit: int) -> list[int]:
        return [int(uuid) for uuid in asyncio.run(find(self._driver, question, during, limit))]

    def linked(self, seeds: list[Fact], during: Period | None) -> dict[int, int]:
        return linked(self._driver, seeds, during)

    def close(self) -> None:
        self._driver.shut()

    def _unknown(self, table: str, uuids: list[str]) -> list[str]:
        rows = self._driver.run(f"UNWIND $uuids AS uuid MATCH (n:{table} {{uuid: uuid}}) RETURN uuid", uuids=uuids)
        known = {row["uuid"] for row in rows}
        return [uuid for uuid in uuids if uuid not in known]

    def _write(self, query: str, rows: list[Row]) -> None:
        if rows:
            self._driver.run(query, rows=rows)


def _node(name: str, seen_at: datetime) -> EntityNode:
    return EntityNode(uuid=entity_key(name), name=name, group_id=GROUP, created_at=seen_at)


def _edge(fact: Fact) -> EntityEdge:
    return EntityEdge(
        uuid=str(fact.id),
        group_id=GROUP,
        source_node_uuid=entity_key(fact.subject),
        target_node_uuid=entity_key(fact.value),
        name=entity_key(fact.relation),
        fact=fact.text,
        created_at=fact.learned_at,
        valid_at=fact.valid_from,
        invalid_at=fact.valid_to,
        expired_at=datetime.now(UTC) if fact.valid_to else None,
    )


def _rows(models: list[EntityNode] | list[EntityEdge], fields: str) -> list[Row]:
    return [model.model_dump(include=set(fields.split())) for model in models]
