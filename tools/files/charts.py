"""A chart of what a query gives."""

import math
import re
from typing import Annotated, Literal

from pydantic import Field

from guards.errors import BadInput
from guards.risk import Risk
from tools.arguments import FileToRead, NewPath
from tools.context import Context
from tools.files.columns import Cell
from tools.files.csv_reading import Table, read_tables
from tools.files.tables import select
from tools.files.writing import saving_bytes
from tools.tool import Plan, tool

MOST_POINTS, MOST_SERIES, LABEL_CHARACTERS = 400, 6, 30
Query = Annotated[str, Field(description="An SQLite SELECT on table t, of a label and then numbers.")]


@tool(Risk.WRITE)
def plot_table(
    context: Context, path: FileToRead, query: Query, save_as: NewPath, style: Literal["bar", "line"] = "bar"
) -> Plan:
    """Plot a CSV or Excel file as a bar chart or a line graph, saved as .png, .svg or .pdf."""
    from tools.publishing.typesetting import CHART_FORMATS, chart_file

    if save_as.suffix.lower() not in CHART_FORMATS:
        raise BadInput(f"A chart is saved as {', '.join(CHART_FORMATS)}. Use a name such as {save_as.stem}.png.")
    (by, *names), *rows = select(tables := read_tables(path), query, MOST_POINTS + 1)
    if not (0 < len(rows) <= MOST_POINTS and 0 < len(names) <= MOST_SERIES):
        raise BadInput(
            f"A chart takes 1 to {MOST_POINTS} rows, each of a label and 1 to {MOST_SERIES} numbers. Use GROUP BY."
        )
    if not re.search(r"\border\s+by\b", query, re.IGNORECASE):
        rows = _in_the_tables_order(rows, next(iter(tables.values())))
    labels = ["(none)" if row[0] is None else str(row[0])[:LABEL_CHARACTERS] for row in rows]
    series = [(str(name), [_number(row[at]) for row in rows]) for at, name in enumerate(names, start=1)]
    title = f"{', '.join(map(str, names))} by {by}"
    return saving_bytes(
        context,
        save_as,
        lambda: chart_file(save_as.suffix, style, title, labels, series),
        detail=f", a chart of {context.paths.show(path)} by {' '.join(query.split())}",
    )


def _in_the_tables_order(rows: list[list[Cell]], table: Table) -> list[list[Cell]]:
    """GROUP BY sorts, which suits numbers and dates, but puts April before January."""
    places = {cell: at for at, cell in enumerate(dict.fromkeys(cell for row in table.rows for cell in row))}
    are_words = all(row[0] in places and str(row[0])[:1].isalpha() for row in rows)
    return sorted(rows, key=lambda row: places[row[0]]) if are_words else rows


def _number(cell: Cell) -> float | None:
    if cell is not None and not (isinstance(cell, int | float) and math.isfinite(cell)):
        raise BadInput("After the label, the query must give only numbers. Put the label first.")
    return cell
