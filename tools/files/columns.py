"""A column's text as numbers or dates, with a note on whatever could make an answer wrong."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime
from itertools import product

from tools.wording import amount

CURRENCY = re.compile(r"[$€£₹¥]|\b(?:USD|EUR|GBP|INR|JPY|CNY|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|kr|zł)\b")
DECORATION = re.compile(rf"{CURRENCY.pattern}|[%\s]|(?<=\d)['’](?=\d{{3}})")
# SQLite would add up their first digits. A date is no such thing.
LIKE_A_NUMBER = re.compile(r"(?!\d{4}-\d\d)[-+]?\d")
ACCOUNTANTS_MINUS = re.compile(r"^\((.+)\)$|^(.+)-$")
# By decimal mark.
NUMBERS = {
    ".": re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d{1,18})(?:\.\d+(?:[eE][-+]\d\d)?)?"),
    ",": re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:\.\d{3})+|\d{1,18})(?:,\d+(?:[eE][-+]\d\d)?)?"),
}
# Postcodes, account numbers and phone numbers, which would lose digits as numbers.
CODE = re.compile(r"0\d[\d ]+|\d{19,}|\+(?:\d ?){10,}")
DAYS = (
    *("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%d.%m.%y"),
    *("%Y/%m/%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y"),
)
CLOCKS = ("", " %H:%M", " %H:%M:%S")
Cell = str | float | None
Column = tuple[list[Cell], str]
"""The cells, and what has to be said of them."""


def as_dates(cells: tuple[str, ...]) -> Column | None:
    """Only as YYYY-MM-DD do they sort, and suit SQLite's date functions."""
    written, readings = [cell for cell in dict.fromkeys(cells) if cell[:1].isdigit() or cell[-1:].isdigit()], []
    for day, clock in product(DAYS, CLOCKS) if written else ():
        with suppress(ValueError):
            read = {cell: f"{datetime.strptime(cell, day + clock):%Y-%m-%d{clock}}" for cell in written}  # noqa: DTZ007
            readings.append(read)
    if not readings:
        return None
    if unclear := next((cell for cell in written if readings[0][cell] != readings[-1][cell]), None):
        note = f"{unclear} may have the day or the month first, so the dates are text and don't sort. Ask which it is"
        return [cell or None for cell in cells], note
    return [readings[0].get(cell, cell) or None for cell in cells], "write dates as YYYY-MM-DD"


def as_numbers(cells: tuple[str, ...], delimiter: str) -> Column:
    """Where both decimal marks fit a column, as with 1,234, semicolons between the cells mean a decimal comma."""
    if any(map(CODE.fullmatch, cells)):
        return [cell or None for cell in cells], ""
    bare = {cell: bare_number(cell) for cell in cells if cell}
    readings = (_read(bare, mark) for mark in (",." if delimiter == ";" else ".,"))
    read, other = sorted(readings, key=len, reverse=True)
    words, note = [cell for cell in cells if cell and cell not in read], ""
    if words and 2 * len(words) <= sum(map(bool, cells)):
        note = f"text such as '{words[0][:40]}' is in {amount(len(words), 'row')}, which spoils sums, averages and max"
        note += ". Say so, and leave it out with typeof(…) != 'text'"
    elif words and all(LIKE_A_NUMBER.match(bare[cell]) for cell in words):
        note = f"'{words[0][:40]}' and its like are text, which sums, averages and max would misread"
    elif len(currencies := {found[0] for found in map(CURRENCY.search, read) if found}) > 1:
        note = f"the amounts are in {' and '.join(sorted(currencies))}, so sum them by their currency column"
    elif read.keys() == other.keys() and (unclear := next((cell for cell in read if read[cell] != other[cell]), None)):
        is_sure = not delimiter and "," not in unclear  # A sheet's numbers come with a decimal point.
        note = f"{unclear} was read as {read[unclear]}, and not as {other[unclear]}" * (not is_sure)
    return [read.get(cell, cell or None) for cell in cells], note


def bare_number(cell: str) -> str:
    return ACCOUNTANTS_MINUS.sub(r"-\1\2", DECORATION.sub("", unicodedata.normalize("NFKC", cell)).replace("−", "-"))


def _read(bare: dict[str, str], mark: str) -> dict[str, float]:
    plain = str.maketrans({mark: ".", ",.".replace(mark, ""): None})
    fitting = ((cell, digits) for cell, digits in bare.items() if NUMBERS[mark].fullmatch(digits))
    return {cell: (float if mark in digits else int)(digits.translate(plain)) for cell, digits in fitting}
