"""Read-only SQL over a CSV file or a workbook, since no model adds up a column reliably."""

import csv
import io
import re
import sqlite3
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

from guards.errors import BadInput
from guards.risk import Risk
from tools.arguments import FileToRead
from tools.context import Context
from tools.files.csv_reading import Cell, Table, read_tables
from tools.tool import Plan, Result, tool
from tools.wording import amount

MOST_ROWS, SAMPLE_ROWS = 50, 3
OUTLINED_COLUMNS, OUTLINED_WORDS, OUTLINED_SHEETS = 20, 6, 8
QUERY_SECONDS = 10
LARGEST_VALUE = 1_000_000
READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
AFTER_FROM = re.compile(r"(?i)\b(?=(?:WHERE|GROUP BY|ORDER BY|LIMIT)\b)|;?\Z")
CONDITION = re.compile(r"(?i)\b(?:WHERE|AND|OR|NOT|WHEN)[\s(]*$")
COMPARISON = re.compile(r"(?i)\s*(?:[=<>!]|(?:NOT|LIKE|IN|IS|BETWEEN)\b)")
QUOTED = re.compile(r"""'[^']*'|"((?:[^"]|"")*)\"""")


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
    return " ".join([f"Columns: {', '.join(map(_quoted, table.header))}.", *table.notes, *_sheets(tables)])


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
        label = name if name.isidentifier() else _quoted(name)
        lines.append(f"{label}: {', '.join([*shown, *['…'] * (len(values) > len(shown))])}")
    return "\n".join([*lines, *_sheets(tables)])


def _sheets(tables: dict[str, Table]) -> list[str]:
    """Unless it is told of them, a model takes the first sheet for the whole."""
    first, *others = tables
    told = [
        " ".join([f"Table {_quoted(name)}: {', '.join(map(_quoted, table.header[:OUTLINED_COLUMNS]))}.", *table.notes])
        for name, table in islice(tables.items(), 1, OUTLINED_SHEETS)
    ]
    more = [f"More tables: {', '.join(map(_quoted, others[len(told) :]))}."] * (len(others) > len(told))
    return [f"t is only the sheet {_quoted(first)}.", *told, *more] if others else []


def _select(tables: dict[str, Table], query: str, most: int) -> list[list[Cell]]:
    with closing(sqlite3.connect(":memory:")) as database:
        for number, (name, table) in enumerate(tables.items()):
            _load(database, stored := f"t{number or ''}", table)
            if not name.lower().startswith("sqlite_") and name.lower() != "t":
                database.execute(f"CREATE TEMP VIEW IF NOT EXISTS {_quoted(name)} AS SELECT * FROM main.{stored}")
        rows = [row for table in tables.values() for row in table.rows]
        deadline = time.monotonic() + QUERY_SECONDS
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LARGEST_VALUE)
        database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        database.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in READING else sqlite3.SQLITE_DENY)
        names = [column for table in tables.values() for column in table.header]
        query = _with_compared_names(query, names)
        try:
            cursor = database.execute(_strictly_quoted(_from_t(query), rows))
        except sqlite3.OperationalError as error:
            if (repaired := _with_names_quoted(query, names)) == query or error.sqlite_errorname != "SQLITE_ERROR":
                raise
            cursor = database.execute(_strictly_quoted(_from_t(repaired), rows))
        return [[each[0] for each in cursor.description or ()], *map(list, cursor.fetchmany(most))]


def _load(database: sqlite3.Connection, name: str, table: Table) -> None:
    header, rows = table.header, table.rows
    # Numeric columns let '5' in a query match 5. Others keep their text as it is.
    kinds = ["TEXT" if all(isinstance(row[at], str | None) for row in rows) else "NUMERIC" for at in range(len(header))]
    columns = (f"{_quoted(column)} {kind} COLLATE NOCASE" for column, kind in zip(header, kinds, strict=True))
    database.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
    database.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(header))})", rows)


def _with_names_quoted(query: str, names: list[str]) -> str:
    """Models leave a name such as `Paid from` or `Group` bare, or join its words with underscores."""
    usable = sorted((each for each in set(names) if not each.isdecimal()), key=len, reverse=True)
    spellings = ("[ _]".join(map(re.escape, name.split(" "))) for name in usable)
    bare = "|".join(f"({each})" for each in spellings)
    pattern = rf"""'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*]|(?<!\w)(?:{bare})(?!\w|\(|\s+(?:BY|t)\b)"""
    return (
        re.sub(
            pattern,
            lambda found: _quoted(usable[found.lastindex - 1]) if found.lastindex else found[0],
            query,
            flags=re.I,
        )
        if usable
        else query
    )


def _with_compared_names(query: str, names: list[str]) -> str:
    """To SQLite, `'Paid by' = 'Ann'` compares two strings, and finds no row."""
    known = {each.lower() for each in names}

    def name(found: re.Match[str]) -> str:
        text = (found[1] or "").replace("''", "'")
        is_compared = COMPARISON.match(query, found.end()) and CONDITION.search(query[: found.start()])
        return _quoted(text) if text.lower() in known and is_compared else found[0]

    return re.sub(r"""'((?:[^']|'')*)'|"[^"]*"|`[^`]*`""", name, query)


def _from_t(query: str) -> str:
    """There is one table, so it may go unsaid."""
    bare = QUOTED.sub(lambda found: "_" * len(found[0]), query)
    if re.search(r"(?i)\bFROM\b", bare) or not (end := AFTER_FROM.search(bare)):
        return query
    return f"{query[: end.start()]} FROM t {query[end.end() :]}"


def _strictly_quoted(query: str, rows: list[list[Cell]]) -> str:
    """SQLite takes a misspelt "column" for a string, and sums it to 0. A `column` is always a name."""
    values = {cell.lower() for row in rows for cell in row if isinstance(cell, str)}

    def strict(found: re.Match[str]) -> str:
        name = (found[1] or "").replace('""', '"')
        return found[0] if not name or "%" in name or name.lower() in values else f"`{name.replace('`', '``')}`"

    return QUOTED.sub(strict, query)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _as_csv(rows: list[list[Cell]]) -> str:
    text = io.StringIO()
    rounded = ([round(cell, 8) if isinstance(cell, float) else cell for cell in row] for row in rows)
    csv.writer(text, lineterminator="\n").writerows(rounded)
    return text.getvalue().rstrip()
