"""A PDF's pages, with what was filled in or noted on them."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from guards.errors import BadInput
from tools.documents.reading import LOCKED, UNREAD_SCANS
from tools.documents.scans import Scanner
from tools.wording import some

FEW_CHARACTERS = 100
"""A page with a picture and less text than this is taken for a scan, which may bear a stamp or a number."""
SCAN_PIXELS = 2000


def pdf_text(data: bytes, scanner: Scanner) -> str:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise BadInput(LOCKED) from None
        raise
    lines, unread = list[str](), list[str]()
    with document:
        document.init_forms()
        for number, page in enumerate(document, start=1):
            text = page.get_textpage().get_text_bounded().replace("\r\n", "\n").replace("\x02", "").strip()
            if len(text) < FEW_CHARACTERS and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                if scanner.obstacle():
                    unread.append(str(number))
                else:
                    text = scanner.read(page.render(SCAN_PIXELS / max(page.get_size())).to_pil()) or text
            lines += [*[f"# Page {number}"] * (len(document) > 1), text, *_annotations(page, document)]
            page.close()
    lines += [f"{UNREAD_SCANS}{some(unread, 20)}. {scanner.obstacle()}]"] * bool(unread)
    return "\n".join(filter(None, lines))


def _annotations(page: pdfium.PdfPage, document: pdfium.PdfDocument) -> Iterator[str]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_WIDGET and document.formenv:
            label, name, value = (
                _string(partial(get, document.formenv, annotation))
                for get in (
                    raw.FPDFAnnot_GetFormFieldAlternateName,
                    raw.FPDFAnnot_GetFormFieldName,
                    raw.FPDFAnnot_GetFormFieldValue,
                )
            )
            yield f"{label or name}: {value}" * bool(value)
        elif kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            note = _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
            yield f"Note: {note}" * bool(note)
        raw.FPDFPage_CloseAnnot(annotation)


def _string(get: Callable[..., int]) -> str:
    """PDFium first gives the size, and then fills a buffer."""
    buffer = ctypes.create_string_buffer(size := get(None, 0))
    get(ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0")
