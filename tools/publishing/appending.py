"""Adding rows to a workbook. Its XML is edited in place, since libraries that save it anew drop charts and pictures."""

import io
import posixpath
import zipfile
from copy import deepcopy
from dataclasses import dataclass
from datetime import date
from functools import cache, partial

from lxml import etree
from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from guards.errors import BadInput, NotFound
from tools.publishing.cells import Rows, number_format, value_of

Element = etree._Element
BOOK = "xl/workbook.xml"
PARSER = etree.XMLParser(resolve_entities=False)
TOTALS = ("SUM(", "SUBTOTAL(")
DAY_FORMAT, LAST_BUILT_IN_FORMAT = "yyyy-mm-dd", 163


@dataclass(frozen=True)
class Appended:
    data: bytes
    sheet: str
    is_below_totals: bool
    as_text: list[str]
    """Cells that are text, below numbers or dates."""


def with_rows(data: bytes, sheets: dict[str, Rows], wanted: str, rows: Rows) -> Appended:
    """`sheets` is what the workbook holds, as it is read. New cells take the formats of those above them."""
    try:
        return _with_rows(_Package(data), sheets, wanted, rows)
    except (zipfile.BadZipFile, etree.XMLSyntaxError, LookupError, StopIteration, ValueError):
        raise BadInput("That workbook is not laid out as Excel saves one. Open it, and save it as .xlsx.") from None


def _with_rows(package: "_Package", sheets: dict[str, Rows], wanted: str, rows: Rows) -> Appended:
    book, name = package.xml(BOOK), _sheet_meant(sheets, wanted)
    entry = next(each for each in book.iter("{*}sheet") if each.get("name") == name)
    path = package.related(BOOK)[next(value for key, value in entry.attrib.items() if key.endswith("}id"))]
    sheet, held = package.xml(path), [row for row in sheets[name] if any(row)]
    body = next(sheet.iter("{*}sheetData"))
    filled = [row for row in _numbered(body) if _values(row)]
    last = int(filled[-1].get("r", "")) if filled else 0
    is_total = bool(filled) and any(_adds_up_to(last - 1, each.text or "") for each in filled[-1].iter("{*}f"))
    first = min((_column(cell) for row in filled for cell in _values(row)), default=1)
    top = next((at for at, row in enumerate(filled) if len(_values(row)) > 1), 0)
    entries = filled[top + 1 : len(filled) - is_total]
    # For each column, its last filled cell, or else the last row's empty one.
    model = {_column(cell): cell for row in entries[-1:] for cell in row.iter("{*}c")}
    model |= {_column(cell): cell for row in entries for cell in _values(row)}
    latest = {first + at: cell for row in held[: len(held) - is_total] for at, cell in enumerate(row) if cell}
    dated = {column for column, cell in latest.items() if isinstance(value_of(cell[:10]), date)}
    is_1904 = any(each.get("date1904") in ("1", "true") for each in book.iter("{*}workbookPr"))
    header = next((row for row in held if sum(map(bool, row)) > 1), None)
    rows = rows[1:] if rows[0] == header and rows[1:] else rows
    style_with = cache(partial(_style_with, package))
    epoch, as_text = (MAC_EPOCH if is_1904 else WINDOWS_EPOCH).date(), []
    for number, row in enumerate(rows, start=last + 1):
        element = _child(body, "row", str(number))
        for column, text in enumerate(row, start=first):
            cell = _child(element, "c", f"{get_column_letter(column)}{number}")
            like, value = model.get(column, cell), value_of(text)
            style, is_numeric = like.get("s", "0"), like.get("t", "n") == "n" and len(like) > 0
            shown_as = DAY_FORMAT if isinstance(value, date) else number_format(text)
            if shown_as.strip("0.") and not (is_numeric and isinstance(value, date) == (column in dated)):
                style = style_with(style, shown_as)
            as_text += [text] * (is_numeric and isinstance(value, str) and bool(text))
            _set(cell, (value - epoch).days if isinstance(value, date) else value, style)
    tables = (package.xml(each) for each in package.related(path).values() if "/tables/" in each)
    for part in () if is_total else (sheet, *tables):
        for each in part.iter("{*}table", "{*}autoFilter"):
            _extend(each, last, len(rows))
    etree.strip_elements(sheet, "{*}dimension")  # It is optional, and some readers stop where it ends.
    for each in book.iter("{*}calcPr"):
        each.set("fullCalcOnLoad", "1")
    return Appended(package.saved(), name, is_total, as_text)


class _Package:
    """Parts that are not asked for stay byte for byte."""

    def __init__(self, data: bytes) -> None:
        self._archive, self._parsed = zipfile.ZipFile(io.BytesIO(data)), dict[str, Element]()

    def xml(self, name: str) -> Element:
        if name not in self._parsed:
            self._parsed[name] = etree.fromstring(self._archive.read(name), PARSER)
        return self._parsed[name]

    def related(self, name: str) -> dict[str, str]:
        folder, base = posixpath.split(name)
        if (listing := f"{folder}/_rels/{base}.rels") not in self._archive.namelist():
            return {}
        links = (each for each in etree.fromstring(self._archive.read(listing), PARSER) if not each.get("TargetMode"))
        return {
            each.get("Id", ""): posixpath.normpath(posixpath.join(folder, each.get("Target", ""))).lstrip("/")
            for each in links
        }

    def saved(self) -> bytes:
        with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name in self._archive.namelist():
                if name in self._parsed:
                    archive.writestr(name, etree.tostring(self._parsed[name], encoding="UTF-8", standalone=True))
                else:
                    archive.writestr(name, self._archive.read(name))
        return saved.getvalue()


def _sheet_meant(sheets: dict[str, Rows], wanted: str) -> str:
    used = [name for name, rows in sheets.items() if rows] or list(sheets)[:1]
    fitting = [name for name in sheets if name.casefold() == wanted.strip("# ").casefold()] if wanted.strip() else used
    if len(fitting) != 1:
        raise NotFound(f"Say in `under` which sheet is meant: {', '.join(sheets)}.")
    return fitting[0]


def _numbered(body: Element) -> list[Element]:
    """A program may leave out the numbers of rows and cells that follow one another."""
    rows, number = [], 0
    for row in body.iter("{*}row"):
        row.set("r", str(number := int(row.get("r", number + 1))))
        column = 0
        for cell in row.iter("{*}c"):
            cell.set("r", cell.get("r") or f"{get_column_letter(column + 1)}{number}")
            column = _column(cell)
        rows.append(row)
    return rows


def _values(row: Element) -> list[Element]:
    return [cell for cell in row.iter("{*}c") if "".join(cell.itertext()).strip()]


def _column(cell: Element) -> int:
    return coordinate_to_tuple(cell.get("r", ""))[1]


def _adds_up_to(row: int, formula: str) -> bool:
    return formula.upper().startswith(TOTALS) and formula.endswith((f"{row})", "])"))


def _child(parent: Element, tag: str, reference: str) -> Element:
    """One that is there but empty is used, for its format."""

    def order(text: str) -> tuple[int, str]:
        return len(text), text

    earlier = next((each for each in reversed(parent) if order(each.get("r", "")) <= order(reference)), None)
    if earlier is not None and earlier.get("r") == reference:
        return earlier
    new = parent.makeelement(etree.QName(etree.QName(parent).namespace, tag), r=reference)
    parent.insert(0, new) if earlier is None else earlier.addnext(new)
    parent.attrib.pop("spans", "")
    return new


def _style_with(package: _Package, like: str, shown_as: str) -> str:
    """The number of a style that is like another, but shows its value in this format."""
    sheet = package.xml(next(each for each in package.related(BOOK).values() if each.endswith("styles.xml")))
    space, styles = etree.QName(sheet).namespace, next(sheet.iter("{*}cellXfs"))
    if (formats := sheet.find("{*}numFmts")) is None:
        sheet.insert(0, formats := sheet.makeelement(etree.QName(space, "numFmts")))
    numbers = {each.get("formatCode"): each.get("numFmtId", "") for each in formats}
    if not (number := numbers.get(shown_as)):
        number = str(
            max([LAST_BUILT_IN_FORMAT, *(int(each.get("numFmtId", 0)) for each in sheet.iter("{*}numFmt"))]) + 1
        )
        etree.SubElement(formats, etree.QName(space, "numFmt"), numFmtId=number, formatCode=shown_as)
    (new := deepcopy(styles[int(like)])).attrib.update({"numFmtId": number, "applyNumberFormat": "1"})
    known = [etree.tostring(each) for each in styles]
    if etree.tostring(new) in known:
        return str(known.index(etree.tostring(new)))
    styles.append(new)
    for each in (formats, styles):
        each.set("count", str(len(each)))
    return str(len(styles) - 1)


def _set(cell: Element, value: str | float, style: str) -> None:
    space = etree.QName(cell).namespace
    reference = cell.get("r", "")
    cell.clear()
    cell.attrib.update({"r": reference, "s": style})
    if not isinstance(value, str):
        etree.SubElement(cell, etree.QName(space, "v")).text = str(value)
    elif value:
        cell.set("t", "inlineStr")
        etree.SubElement(etree.SubElement(cell, etree.QName(space, "is")), etree.QName(space, "t")).text = value


def _extend(ranged: Element, last: int, more: int) -> None:
    if ":" in (reference := ranged.get("ref", "")) and range_boundaries(reference)[3] == last:
        ranged.set("ref", reference.removesuffix(str(last)) + str(last + more))
