"""Finding the table in a CSV file or a sheet: its delimiter, its header, its rows and any total."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from guards.errors import BadInput
from tools.documents.reading import WORKBOOKS
from tools.files.columns import CURRENCY, NUMBERS, Cell, as_dates, as_numbers, bare_number
from tools.files.documents import read_plain, read_sheets

DELIMITERS = ",;\t|"
SNIFFED_ROWS = 50


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[Cell]]
    notes: list[str]


def is_table(path: Path | str) -> bool:
    return Path(path).suffix.lower() in (".csv", ".tsv", *WORKBOOKS)


def read_table(path: Path) -> Table:
    return next(iter(read_tables(path).values()))


def read_tables(path: Path) -> dict[str, Table]:
    """By the name of the sheet, or else of the file."""
    if path.suffix.lower() in WORKBOOKS:
        sheets, delimiter, note = {name: _filled(rows) for name, rows in read_sheets(path).items()}, "", ""
    else:
        plain = read_plain(path)
        try:
            delimiter = _delimiter(plain.text[:20_000])
            sheets, note = {path.stem: _rows(plain.text, delimiter)}, plain.note
        except csv.Error as error:
            raise BadInput(f"{path.name} can't be read as a table: {error}. Read it with read_file.") from None
    if not (tables := {name: _table_in(rows, delimiter) for name, rows in sheets.items() if rows}):
        raise BadInput(f"{path.name} is empty, so there is nothing to query.")
    for table in tables.values():
        table.notes.extend(filter(None, [note]))
    return tables


def _delimiter(text: str) -> str:
    first, *others = _rows(text, ";")[:SNIFFED_ROWS] or [[]]
    is_one_column = not re.search(r"[,\t]", "".join(first)) and all(
        NUMBERS[","].fullmatch(bare_number(";".join(row))) for row in others
    )
    if is_one_column and any(re.search(r",\d\d?\b", row[0]) for row in others):  # Of decimal commas.
        return ";"
    return max(DELIMITERS, key=lambda each: _regularity(_rows(text, each)[:SNIFFED_ROWS]))


def _header_at(rows: list[list[str]]) -> int:
    """A title above the header has one cell. So has the header of two columns, if the first has no name."""
    is_narrow = max(map(len, rows)) == 2
    top = next((at for at, row in enumerate(rows) if sum(map(bool, row)) > 1 or (is_narrow and any(row[1:]))), 0)
    return top + _is_above_the_header(rows[top : top + 3])


def _table_in(rows: list[list[str]], delimiter: str) -> Table:
    top = _header_at(rows[:SNIFFED_ROWS])
    width = max(map(len, rows[top:]))
    header, *body = _with_currencies([row + [""] * (width - len(row)) for row in rows[top:]])
    table = _typed(_distinct(header), body, delimiter)
    if not any(sums := _ends_in_its_sums(table.rows)):
        return table
    last = f"The last row ({', '.join(filter(None, body[-1]))[:100]}) is the sum of the others"
    # With no gap where the other rows have a value, it may be chance: 1, 2, 3.
    if not all(sums) or not any(all(above) and not cell for *above, cell in zip(*body, strict=True)):
        table.notes.append(f"{last}. If it is a total, leave it out with WHERE rowid < {len(body)}.")
        return table
    table = _typed(table.header, body[:-1], delimiter)
    table.notes.append(f"{last}, so it is left out.")
    return table


def _with_currencies(rows: list[list[str]]) -> list[list[str]]:
    """A column of amounts in several gets another that says which, since they are read as bare numbers."""
    added = []
    for name, *cells in zip(*rows, strict=True):
        marks = [found[0] if (found := CURRENCY.search(cell)) else "" for cell in cells]
        amounts = (bare_number(cell) for cell, mark in zip(cells, marks, strict=True) if mark)
        if len(set(marks) - {""}) > 1 and all(re.fullmatch(r"[-+]?[\d.,]+", each) for each in amounts):
            added.append([f"{name} currency", *marks])
    return [[*row, *(column[at] for column in added)] for at, row in enumerate(rows)]


def _is_above_the_header(rows: list[list[str]]) -> bool:
    """Labels for groups of columns leave gaps, over a full row of words that has numbers below it."""
    if len(rows) < 3 or all(rows[0]) or not all(rows[1]):
        return False
    return [any(map(str.isdigit, "".join(row))) for row in rows[1:]] == [False, True]


def _rows(text: str, delimiter: str) -> list[list[str]]:
    return _filled(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True))


def _filled(rows: Iterable[list[str]]) -> list[list[str]]:
    return [row for row in ([cell.replace("\xa0", " ").strip() for cell in each] for each in rows) if any(row)]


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


def _typed(header: list[str], body: list[list[str]], delimiter: str) -> Table:
    columns = [as_dates(cells) or as_numbers(cells, delimiter) for cells in zip(*body, strict=True)]
    notes = [f'In "{name}", {note}.' for name, (_, note) in zip(header, columns, strict=False) if note]
    return Table(header, [list(row) for row in zip(*(cells for cells, _ in columns), strict=True)], notes)


def _ends_in_its_sums(rows: list[list[Cell]]) -> list[bool]:
    """For each column that ends in a number, unless it only numbers the rows."""
    verdicts = []
    for *above, last in zip(*rows, strict=True):
        is_a_count = [*above, last] == list(range(1, len(rows) + 1)) and len(rows[0]) > 2
        if isinstance(last, int | float) and not is_a_count:
            numbers = [cell for cell in above if isinstance(cell, int | float) and cell]
            verdicts.append(len(numbers) > 1 and math.isclose(sum(numbers), last, rel_tol=0, abs_tol=0.005))
    return verdicts
