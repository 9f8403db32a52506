"""The text of a file, whatever it is saved as."""

import zipfile
from pathlib import Path
from typing import BinaryIO

from guards.errors import BadInput, TooLarge
from guards.text import Text
from tools.wording import size, some

MAX_BYTES = 20 * 1024**2
MAX_UNPACKED_BYTES = 100 * 1024**2
MAX_PDF_CHARACTERS = 2_000_000
DOCUMENTS = (".pdf", ".docx")


def read_plain(path: Path) -> Text:
    _check_size(path)
    data = path.read_bytes()
    if path.suffix.lower() in DOCUMENTS or not (read := Text.read(data)):
        raise BadInput(f"{path.name} is not plain text ({size(len(data))}), so I can't work on its content.")
    return read


def read_any(path: Path) -> str:
    if path.suffix.lower() not in DOCUMENTS:
        return read_plain(path).text
    _check_size(path)
    try:
        text = pdf_text(path) if path.suffix.lower() == ".pdf" else _docx_text(path)
    except (TooLarge, OSError):
        raise
    except Exception as error:  # Each parser has failures of its own.
        raise BadInput(f"{path.name} is damaged or locked with a password, so I can't read it.") from error
    return text if text.strip() else "(It has no text. It may be a scan.)"


def pdf_text(source: Path | BinaryIO) -> str:
    from pypdf import PdfReader

    text, blank = "", []
    for number, page in enumerate(PdfReader(source).pages, start=1):
        blank += [str(number)] * (not (words := page.extract_text()).strip())
        if len(text := f"{text}{words}\n") > MAX_PDF_CHARACTERS:
            return f"{text}(What follows page {number} is too long to read. Split the file.)"
    return text + f"(Pages with no text, which may be scans: {some(blank, 20)}.)" * bool(blank and text.strip())


def _docx_text(path: Path) -> str:
    import docx
    from docx.table import Table

    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise TooLarge(f"{path.name} unpacks to more than {size(MAX_UNPACKED_BYTES)}. Split it.")
    lines: list[str] = []
    for part in docx.Document(str(path)).iter_inner_content():
        lines += (
            [" | ".join(cell.text for cell in row.cells) for row in part.rows]
            if isinstance(part, Table)
            else [part.text]
        )
    return "\n".join(lines)


def _check_size(path: Path) -> None:
    if (found := path.stat().st_size) > MAX_BYTES:
        raise TooLarge(
            f"{path.name} has {size(found)}, and I read up to {size(MAX_BYTES)}. Use a command such as tail."
        )
