"""Read-only SQL over a CSV file, since no model adds up a column reliably."""

import csv
import io
import re
import sqlite3
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from guards.errors import BadInput
from guards.risk import Risk
from tools.arguments import FileToRead
from tools.context import Context
from tools.files.documents import read_plain
from tools.tool import Plan, Result, tool
from tools.wording import amount

DELIMITERS = ",;\t|"
SNIFFED_ROWS, MOST_ROWS, SAMPLE_ROWS = 50, 50, 3
QUERY_SECONDS = 10
LARGEST_VALUE = 1_000_000
READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
DECORATION = re.compile(r"[$€£₹¥%\s]")
# By decimal mark. A leading zero makes it a code, such as a phone number.
NUMBERS = {
    ".": re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|[1-9]\d{0,17}|0)(?:\.\d+)?"),
    ",": re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:\.\d{3})+|[1-9]\d{0,17}|0)(?:,\d+)?"),
}
Cell = str | float | None


@tool(Risk.READ, untrusted=True)
def query_table(context: Context, path: FileToRead, query: str) -> Plan:
    """Run an SQLite SELECT on a CSV file, whose table is `t`. Use it for sums, counts and look-ups."""
    name = context.paths.show(path)

    def act() -> Result:
        header, rows = _table(path)
        about = f"{name} is table t, of {amount(len(rows), 'row')}. Columns: {', '.join(map(_quoted, header))}."
        start = f"It begins:\n{_as_csv(rows[:SAMPLE_ROWS])}"
        try:
            columns, *found = _select(header, rows, path.stem, query)
        except (sqlite3.Error, sqlite3.Warning) as error:
            return Result(f"The query failed: {error}. Give one SELECT. {about} {start}", ok=False)
        if not any(cell is not None for row in found for cell in row):
            return Result(f"{about} No row fits the query. {start}")
        more = f"\n[Only the first {MOST_ROWS} rows are shown. Use OFFSET for more.]" * (len(found) > MOST_ROWS)
        return Result(f"{about} The query gives:\n{_as_csv([columns, *found[:MOST_ROWS]])}{more}")

    return Plan(f"Query {name}", act, slow=True)


def _table(path: Path) -> tuple[list[str], list[list[Cell]]]:
    text = read_plain(path).text
    try:
        delimiter = max(DELIMITERS, key=lambda each: _regularity(_rows(text[:20_000], each)[:SNIFFED_ROWS]))
        rows = _rows(text, delimiter)
    except csv.Error as error:
        raise BadInput(f"{path.name} can't be read as a table: {error}. Read it with read_file.") from None
    if not rows:
        raise BadInput(f"{path.name} is empty, so there is nothing to query.")
    # A title above the header has one cell.
    top = next((at for at, row in enumerate(rows[:SNIFFED_ROWS]) if sum(map(bool, row)) > 1), 0)
    width = max(map(len, rows[top:]))
    header, *body = (row + [""] * (width - len(row)) for row in rows[top:])
    columns = [_typed(column, delimiter) for column in zip(*body, strict=True)]
    return _distinct(header), [list(row) for row in zip(*columns, strict=True)]


def _rows(text: str, delimiter: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    return [row for row in ([cell.strip() for cell in each] for each in reader) if any(row)]


def _regularity(rows: list[list[str]]) -> tuple[int, int]:
    """How many rows have the commonest width, and that width."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _distinct(header: list[str]) -> list[str]:
    names: list[str] = []
    for number, cell in enumerate(header, start=1):
        name = " ".join(cell.split()) or f"column_{number}"
        while name.lower() in map(str.lower, names):
            name += f"_{number}"
        names.append(name)
    return names


def _typed(cells: tuple[str, ...], delimiter: str) -> list[Cell]:
    """Where both decimal marks fit a column, as with 1,234, semicolons between the cells mean a decimal comma."""
    bare = [DECORATION.sub("", cell).replace("−", "-") for cell in cells]
    mark = max(",." if delimiter == ";" else ".,", key=lambda each: sum(map(bool, map(NUMBERS[each].fullmatch, bare))))
    plain = str.maketrans({mark: ".", ",.".replace(mark, ""): None})
    return [
        (float if mark in digits else int)(digits.translate(plain)) if NUMBERS[mark].fullmatch(digits) else cell or None
        for cell, digits in zip(cells, bare, strict=True)
    ]


def _select(header: list[str], rows: list[list[Cell]], stem: str, query: str) -> list[list[Cell]]:
    with closing(sqlite3.connect(":memory:")) as database:
        # Numeric columns let '5' in a query match 5. Others keep their text as it is.
        kinds = [
            "TEXT" if all(isinstance(row[at], str | None) for row in rows) else "NUMERIC" for at in range(len(header))
        ]
        columns = (f"{_quoted(name)} {kind} COLLATE NOCASE" for name, kind in zip(header, kinds, strict=True))
        database.execute(f"CREATE TABLE t ({', '.join(columns)})")
        database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(header))})", rows)
        if not stem.lower().startswith("sqlite_"):
            database.execute(f"CREATE VIEW IF NOT EXISTS {_quoted(stem)} AS SELECT * FROM t")
        deadline = time.monotonic() + QUERY_SECONDS
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LARGEST_VALUE)
        database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        database.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in READING else sqlite3.SQLITE_DENY)
        cursor = database.execute(query)
        return [[each[0] for each in cursor.description or ()], *map(list, cursor.fetchmany(MOST_ROWS + 1))]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _as_csv(rows: list[list[Cell]]) -> str:
    text = io.StringIO()
    rounded = ([round(cell, 8) if isinstance(cell, float) else cell for cell in row] for row in rows)
    csv.writer(text, lineterminator="\n").writerows(rounded)
    return text.getvalue().rstrip()
