"""The text of a file, whatever it is saved as."""

from pathlib import Path

from guards.errors import BadInput, TooLarge
from guards.text import Text
from tools.documents.reading import DOCUMENTS, PICTURES, Abandon, document_text, workbook_sheets
from tools.wording import size

MAX_BYTES, MAX_DOCUMENT_BYTES = 20 * 1024**2, 100 * 1024**2
NEVER_EDITED = DOCUMENTS - {".rtf", ".eml"}


def read_plain(path: Path) -> Text:
    data = _bytes_of(path, MAX_BYTES, "Use a command such as tail.")
    if path.suffix.lower() in NEVER_EDITED or not (read := Text.read(data)):
        raise BadInput(f"{path.name} is not plain text ({size(len(data))}), so I can't work on its content.")
    return read


def is_parsed(path: Path, *, scans: bool = False) -> bool:
    return path.suffix.lower() in DOCUMENTS or (scans and path.suffix.lower() in PICTURES)


def read_any(path: Path, *, scans: bool = False, abandon: Abandon = None) -> str:
    """With `scans`, also the words in photos and scanned pages."""
    if not is_parsed(path, scans=scans):
        return read_plain(path).text
    data = _bytes_of(path, MAX_DOCUMENT_BYTES, "Split it.")
    text = document_text(data, path.suffix, path.name, scans=scans, abandon=abandon)
    return text if text.strip() else "(It has no text.)"


def read_sheets(path: Path) -> dict[str, list[list[str]]]:
    return workbook_sheets(_bytes_of(path, MAX_BYTES, "Split it."), path.name)


def _bytes_of(path: Path, most: int, remedy: str) -> bytes:
    if (found := path.stat().st_size) > most:
        raise TooLarge(f"{path.name} has {size(found)}, and I read up to {size(most)}. {remedy}")
    return path.read_bytes()
