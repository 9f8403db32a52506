"""A workbook's values. Its text shows them as they are formatted, which rounds them."""

import io
from decimal import Decimal

from python_calamine import CalamineWorkbook, PasswordError

from guards.errors import BadInput
from tools.documents.reading import LOCKED


def sheets_in(data: bytes) -> dict[str, list[list[str]]]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise BadInput(LOCKED) from None
    rows = {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}
    return {name: [list(map(_written, row)) for row in each] for name, each in rows.items()}


def _written(value: object) -> str:
    return f"{Decimal(repr(value)).normalize():f}" if isinstance(value, float) else str(value)
