"""Rows as a model writes them, and what each cell's text is in a sheet."""

import csv
import io
import re
from contextlib import suppress
from datetime import date
from decimal import Decimal

from guards.errors import BadInput
from tools.publishing.blocks import blocks_of, plain

Rows = list[list[str]]
# Not 007 or a 16-digit card number, which would lose digits.
NUMBER = re.compile(r"(-?)([$€£₹¥]?)(0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:,\d{3}){1,4})(\.\d{1,15})?(%?)", re.ASCII)
DAY = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
RULE = re.compile(r"\|?(?: *:?-+:? *\|)+(?: *:?-+:? *)?")
NO_DELIMITERS = r'"[^"]*"|(?<=\d),(?=\d{3}\b|\d\d?(?:[;\t|]|$))'
"""What is quoted, and the comma of 1,200 or 12,50."""
LONGEST_CELL, MOST_COLUMNS = 32_767, 16_384


def sheets_in(content: str) -> list[tuple[str, Rows]]:
    """Each Markdown table, under the heading before it. Other text is kept, a row for each paragraph."""
    blocks = blocks_of(content)
    if not any(each.kind == "table" for each in blocks):
        return [("", rows_in(content))]
    sheets: list[tuple[str, Rows]] = [("", [])]
    for block in blocks:
        if block.kind == "heading":
            sheets.append((plain(block.runs), []))
        elif rows := [list(map(plain, row)) for row in block.rows] or [[plain(block.runs)]] * bool(block.runs):
            sheets[-1][1].extend([*[[]] * bool(sheets[-1][1]), *_checked(rows)])
    return [each for each in sheets if each[1]]


def rows_in(content: str) -> Rows:
    """Lines of CSV, or of cells between tabs or bars."""
    lines = [line for line in content.strip("\n").splitlines(keepends=True) if not RULE.fullmatch(line.strip())]
    if all(line.startswith("|") for line in lines):
        rows = [re.split(r"(?<!\\)\|", line.strip().removesuffix("|"))[1:] for line in lines]
        return _checked([[cell.strip().replace("\\|", "|") for cell in row] for row in rows])
    try:
        delimiter = max(",\t;|", key=re.sub(NO_DELIMITERS, "", lines[0]).count)
        reader = csv.reader(io.StringIO("".join(lines)), delimiter=delimiter, skipinitialspace=True)
        return _checked([[cell.strip() for cell in row] for row in reader if row])
    except csv.Error as error:
        raise BadInput(f"Those rows can't be read: {error}. Give them as CSV, or as a Markdown table.") from None


def value_of(cell: str) -> str | float | date:
    if found := NUMBER.fullmatch(cell):
        sign, _, whole, fraction, percent = found.groups("")
        number = Decimal(sign + whole.replace(",", "") + fraction) / (100 if percent else 1)
        return float(number) if fraction or percent else int(number)
    with suppress(ValueError):
        if DAY.fullmatch(cell) and cell > "1904":
            return date.fromisoformat(cell)
    return cell


def number_format(cell: str) -> str:
    """The one that shows a number as it was written."""
    if not (found := NUMBER.fullmatch(cell)):
        return ""
    _, currency, whole, fraction, percent = found.groups("")
    return f'"{currency}"' * bool(currency) + "#,##" * ("," in whole) + "0" + re.sub(r"\d", "0", fraction) + percent


def _checked(rows: Rows) -> Rows:
    if not rows:
        raise BadInput("There are no rows. Give them as CSV, or as a Markdown table.")
    if any(len(row) > MOST_COLUMNS or max(map(len, row), default=0) > LONGEST_CELL for row in rows):
        raise BadInput(f"A sheet takes {MOST_COLUMNS:,} columns, and {LONGEST_CELL:,} characters a cell. Split them.")
    return rows
