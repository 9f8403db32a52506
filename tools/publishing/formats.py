"""Which writer makes which file. Each is loaded when it is first needed."""

import re
from collections.abc import Callable

from guards.errors import BadInput, TooLarge

WRITTEN = (".docx", ".xlsx", ".pdf")
MOST_CHARACTERS = 2_000_000
UNWRITABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def maker_of(suffix: str, content: str) -> Callable[[], bytes]:
    """What is wrong with the content is raised now, and the work is left for later."""
    from tools.publishing import blocks, cells

    check_content(content)
    if suffix.lower() == ".xlsx":
        from tools.publishing.workbook import workbook_file

        sheets = cells.sheets_in(content)
        return lambda: workbook_file(sheets)
    if suffix.lower() == ".docx":
        from tools.publishing.word import word_file

        return lambda: word_file(blocks.blocks_of(content))
    from tools.publishing.typesetting import pdf_file

    return lambda: pdf_file(blocks.blocks_of(content))


def check_content(content: str) -> None:
    if len(content) > MOST_CHARACTERS:
        raise TooLarge(f"That is more than {MOST_CHARACTERS:,} characters. Split it among several files.")
    if found := UNWRITABLE.search(content):
        raise BadInput(f"A document can't hold the control character {found[0]!a}. Leave it out.")
