"""Graphiti's Kuzu driver, mended. It blocks, so it belongs on a thread of its own."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import kuzu
from graphiti_core.driver.kuzu_driver import SCHEMA_QUERIES, KuzuDriver

from guards.heap import give_back_memory

GROUP = "jarvis"
BUFFER_POOL_BYTES = 64 * 2**20
MAX_FILE_BYTES = 2**33
TABLES = ("Entity", "RelatesToNode_", "RELATES_TO")
"""Graphiti's others would stay empty, and cost 5 MB each."""
Row = dict[str, Any]


class Driver(KuzuDriver):
    def __init__(self, file: Path) -> None:
        # The stock constructor reserves 80% of RAM and 8 TiB of addresses, and starts threads of its own.
        self.db = kuzu.Database(file, buffer_pool_size=BUFFER_POOL_BYTES, max_db_size=MAX_FILE_BYTES, max_num_threads=1)
        self._connection = kuzu.Connection(self.db)
        self._database = GROUP
        for statement in SCHEMA_QUERIES.split(";"):
            if any(f"EXISTS {table}" in statement for table in TABLES):
                self.run(statement)

    def run(self, query: str, /, **parameters: Any) -> list[Row]:
        """Unlike the stock driver, logs nothing: the parameters are the owner's words."""
        result = self._connection.execute(query, _stored(parameters))
        assert isinstance(result, kuzu.QueryResult)
        with result:  # A result that outlives its database crashes the process.
            names = result.get_column_names()
            return [dict(zip(names, map(_loaded, row), strict=True)) for row in result.get_all()]

    async def execute_query(self, cypher_query_: str, **kwargs: Any) -> tuple[list[Row], None, None]:
        # TOP comes before the date filter, so closed facts would crowd out the ones that are asked for.
        query = cypher_query_.replace(", TOP := $limit", "")
        return self.run(query, **{name: value for name, value in kwargs.items() if f"${name}" in query}), None, None

    def checkpoint(self) -> None:
        self.run("CHECKPOINT")
        give_back_memory()

    def shut(self) -> None:
        self._connection.close()
        self.db.close()
        give_back_memory()


def _stored(value: Any) -> Any:
    """Kuzu drops a time's offset, and takes no half of a surrogate pair."""
    if isinstance(value, datetime):
        return value.astimezone(UTC).replace(tzinfo=None)
    if isinstance(value, str):
        return value.encode(errors="replace").decode().replace("\0", " ")
    if isinstance(value, dict):
        return {name: _stored(item) for name, item in value.items()}
    return [_stored(item) for item in value] if isinstance(value, list) else value


def _loaded(value: Any) -> Any:
    return value.replace(tzinfo=UTC) if isinstance(value, datetime) else value
