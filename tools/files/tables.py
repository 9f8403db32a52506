"""Read-only SQL over a CSV file or a workbook, since no model adds up a column reliably."""

import csv
import io
import sqlite3
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

from guards.errors import BadInput
from guards.risk import Risk
from tools.arguments import FileToRead
from tools.context import Context
from tools.files.columns import Cell
from tools.files.csv_reading import Table, read_tables
from tools.files.sql_case import FOLDED, fold_every_alphabet
from tools.files.sql_repair import as_meant, quoted, with_compared_names, with_names_quoted
from tools.tool import Plan, Result, tool
from tools.wording import amount

MOST_ROWS, SAMPLE_ROWS = 50, 3
OUTLINED_COLUMNS, OUTLINED_WORDS, OUTLINED_SHEETS = 20, 6, 8
QUERY_SECONDS = 10
LARGEST_VALUE = 1_000_000
READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)


@tool(Risk.READ, untrusted=True)
def query_table(context: Context, path: FileToRead, query: str) -> Plan:
    """Run an SQLite SELECT on a CSV or Excel file, whose table is `t`. Use it for sums, counts and look-ups."""
    name = context.paths.show(path)

    def act() -> Result:
        tables = read_tables(path)
        table = next(iter(tables.values()))
        about = f"{name} is table t, of {amount(len(table.rows), 'row')} after its first line. {_columns(tables)}"
        start = f"It begins:\n{_as_csv(table.rows[:SAMPLE_ROWS])}"
        try:
            columns, *found = _select(tables, query, MOST_ROWS + 1)
        except (sqlite3.Error, sqlite3.Warning) as error:
            return Result(f"{_failure(error)} {about} {start}", ok=False)
        if not any(cell is not None for row in found for cell in row):
            return Result(f"{about} No row fits the query. {start}")
        more = f"\n[Only the first {MOST_ROWS} rows are shown. Use OFFSET for more.]" * (len(found) > MOST_ROWS)
        return Result(f"{about} The query gives:\n{_as_csv([columns, *found[:MOST_ROWS]])}{more}")

    return Plan(f"Query {name}", act, slow=True)


def select(tables: dict[str, Table], query: str, most: int) -> list[list[Cell]]:
    """The columns' names, and then the rows."""
    try:
        return _select(tables, query, most)
    except (sqlite3.Error, sqlite3.Warning) as error:
        raise BadInput(f"{_failure(error)} {_columns(tables)}") from None


def _failure(error: Exception) -> str:
    is_late = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT
    reason = f"it took more than {amount(QUERY_SECONDS, 'second')}" if is_late else error
    return f"The query failed: {reason}. Give one SELECT … FROM t."


def _columns(tables: dict[str, Table]) -> str:
    table = next(iter(tables.values()))
    return " ".join([f"Columns: {', '.join(map(quoted, table.header))}.", *table.notes, *_sheets(tables)])


def outline(path: Path) -> str:
    """What a query needs to know. Shown the rows, a model would add them up in its head."""
    tables = read_tables(path)
    table = next(iter(tables.values()))
    lines = [f"Table t, of {amount(len(table.rows), 'row')}. Use query_table. Its columns, and some of their values:"]
    for name, *cells in islice(zip(table.header, *table.rows, strict=True), OUTLINED_COLUMNS):
        values = list(dict.fromkeys(cell for cell in cells if cell is not None))
        is_words = all(isinstance(cell, str) and cell[0].isalpha() for cell in values)
        shown = [
            repr(cell[:40] if isinstance(cell, str) else cell) for cell in values[: OUTLINED_WORDS if is_words else 2]
        ]
        label = name if name.isidentifier() else quoted(name)
        lines.append(f"{label}: {', '.join([*shown, *['…'] * (len(values) > len(shown))])}")
    return "\n".join([*lines, *_sheets(tables)])


def _sheets(tables: dict[str, Table]) -> list[str]:
    """Unless it is told of them, a model takes the first sheet for the whole."""
    first, *others = tables
    told = [
        " ".join([f"Table {quoted(name)}: {', '.join(map(quoted, table.header[:OUTLINED_COLUMNS]))}.", *table.notes])
        for name, table in islice(tables.items(), 1, OUTLINED_SHEETS)
    ]
    more = [f"More tables: {', '.join(map(quoted, others[len(told) :]))}."] * (len(others) > len(told))
    return [f"t is only the sheet {quoted(first)}.", *told, *more] if others else []


def _select(tables: dict[str, Table], query: str, most: int) -> list[list[Cell]]:
    with closing(sqlite3.connect(":memory:")) as database:
        fold_every_alphabet(database)
        for number, (name, table) in enumerate(tables.items()):
            _load(database, stored := f"t{number or ''}", table)
            if not name.lower().startswith("sqlite_") and name.lower() != "t":
                database.execute(f"CREATE TEMP VIEW IF NOT EXISTS {quoted(name)} AS SELECT * FROM main.{stored}")
        rows = [row for table in tables.values() for row in table.rows]
        deadline = time.monotonic() + QUERY_SECONDS
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LARGEST_VALUE)
        database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        database.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in READING else sqlite3.SQLITE_DENY)
        names = [column for table in tables.values() for column in table.header]
        query = with_compared_names(query, names)
        try:
            cursor = database.execute(as_meant(query, rows))
        except sqlite3.OperationalError as error:
            if (repaired := with_names_quoted(query, names)) == query or error.sqlite_errorname != "SQLITE_ERROR":
                raise
            cursor = database.execute(as_meant(repaired, rows))
        return [[each[0] for each in cursor.description or ()], *map(list, cursor.fetchmany(most))]


def _load(database: sqlite3.Connection, name: str, table: Table) -> None:
    columns = (f"{quoted(each)} {_type_of([row[at] for row in table.rows])}" for at, each in enumerate(table.header))
    database.execute(f"CREATE TABLE main.{name} ({', '.join(columns)})")
    database.executemany(f"INSERT INTO main.{name} VALUES ({', '.join('?' * len(table.header))})", table.rows)


def _type_of(cells: list[Cell]) -> str:
    """Numeric columns let '5' in a query match 5. Others keep their text as it is."""
    kind = "TEXT" if all(isinstance(cell, str | None) for cell in cells) else "NUMERIC"
    kind = "REAL" if any(isinstance(cell, float) for cell in cells) else kind  # NUMERIC would make 250.00 whole.
    return f"{kind} COLLATE {'NOCASE' if all(str(cell).isascii() for cell in cells) else FOLDED}"


def _as_csv(rows: list[list[Cell]]) -> str:
    text = io.StringIO()
    rounded = ([round(cell, 8) if isinstance(cell, float) else cell for cell in row] for row in rows)
    csv.writer(text, lineterminator="\n").writerows(rounded)
    return text.getvalue().rstrip()
