"""A new Excel workbook."""

import io
from collections.abc import Sequence

from openpyxl import Workbook
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.workbook.child import INVALID_TITLE_REGEX

from tools.publishing.cells import Rows, number_format, value_of

LONGEST_TITLE, WIDEST_COLUMN = 29, 60
"""Excel allows 31 characters, and a repeated title gets a number."""


def workbook_file(sheets: Sequence[tuple[str, Rows]]) -> bytes:
    book = Workbook()
    book.remove(book.worksheets[0])
    book.properties.creator = None
    for title, rows in sheets:
        sheet = book.create_sheet(INVALID_TITLE_REGEX.sub(" ", title)[:LONGEST_TITLE].strip("' ") or "Sheet")
        header = next((number for number, row in enumerate(rows, start=1) if len(row) > 1), 1)
        for number, row in enumerate(rows, start=1):
            for column, text in enumerate(row, start=1):
                cell = sheet.cell(number, column, value := value_of(text) if text else None)
                if isinstance(value, str):
                    cell.data_type = "s"
                cell.number_format = number_format(text) or cell.number_format
                if number == header:
                    cell.font = Font(bold=True)
                size = sheet.column_dimensions[get_column_letter(column)]
                size.width = max(size.width, min(len(text) + 2, WIDEST_COLUMN) * (number >= header))
    book.save(saved := io.BytesIO())
    return saved.getvalue()
