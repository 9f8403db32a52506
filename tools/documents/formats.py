"""Which library reads which document. Headings, sheets, slides and pages come out as Markdown headings."""

import email
import email.policy
import io
import re
import zipfile

import anydoc
import office_oxide

from guards.errors import BadInput, TooLarge
from guards.markup import text_of
from guards.text import Text
from tools.documents.pdf import pdf_text
from tools.documents.reading import LOCKED, PICTURES
from tools.documents.scans import Scanner

MAIL_HEADERS = ("From", "To", "Cc", "Date", "Subject")
STYLE = re.compile(r"\\([^\w\s]|_)|\*{2,3}|</?su[bp]>")
POWER = re.compile(r"(?<=\d)\**<sup>(?=[-−+\d])")
TABLE_RULE = re.compile(r"(?:\| :?---:? )+\|")
# Built-in or custom, with no date in it.
TIME_FORMAT = re.compile(rb'<xf [^>]*numFmtId="(?:1[89]|2[01]|4[5-7])"|formatCode="[^"dyDY]*[hHmM\]]:[mMsS][^"dyDY]*"')
UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
UNCALCULATED_NOTE = "[Some formulas have no saved result, and are shown empty. Open the file and save it.]"


def text_in(data: bytes, suffix: str, scanner: Scanner) -> str:
    """The content decides the format, since files are often misnamed. An error's words follow the file's name."""
    kind = anydoc.format_from_bytes(data)
    if suffix == ".eml":
        return _mail(data)
    if kind == "pdf" or (suffix == ".pdf" and not kind):
        return pdf_text(data, scanner)
    if suffix in PICTURES:
        return scanner.picture(data)
    if not kind and suffix in (".xls", ".doc") and (plain := Text.read(data)):  # As banks export them.
        return text_of(plain.text) if plain.text.lstrip().startswith("<") else plain.text
    if kind in ("docx", "xlsx", "pptx") and data.startswith(b"PK") and suffix != ".xlsb":
        if kind == "xlsx" and _has_part(data, "/styles", TIME_FORMAT):  # office-oxide gives 0.375 for 09:00.
            text = _without_styles(anydoc.to_markdown_bytes(data, kind))
        else:  # Of the libraries tried, it alone keeps headers, footers and comments.
            text = _without_styles(office_oxide.Document.from_bytes(data, kind).to_markdown())
        lacks_results = kind == "xlsx" and _has_part(data, "/worksheets/", UNCALCULATED)
        return f"{text}\n{UNCALCULATED_NOTE}" if lacks_results else text
    try:
        return _without_styles(anydoc.to_markdown_bytes(data, kind or anydoc.format_from_extension(suffix)))
    except anydoc.EncryptedError:
        raise BadInput(LOCKED) from None
    except anydoc.ResourceLimitError:
        raise TooLarge("unpacks to more than I can read. Split it.") from None


def _mail(data: bytes) -> str:
    from tools.mail import letters

    message = email.message_from_bytes(data, policy=email.policy.default)
    lines = [f"{name}: {text}" for name in MAIL_HEADERS if (text := letters.header(message, name, 2000))]
    lines += [f"Attached, and not read: {name}" for name in letters.attachments_of(message)]
    return "\n".join([*lines, "", letters.body_of(message)])


def _has_part(workbook: bytes, named: str, holding: re.Pattern[bytes]) -> bool:
    with zipfile.ZipFile(io.BytesIO(workbook)) as parts:
        return any(holding.search(parts.read(name)) for name in parts.namelist() if named in name)


def _without_styles(markdown: str) -> str:
    """Bold or an escape in the middle of a phrase would hide it from a search."""
    lines, is_code = [], False
    for line in markdown.splitlines():
        is_code ^= line.startswith("```")
        if is_code:
            lines.append(line)
        elif line.strip() and not TABLE_RULE.fullmatch(line):
            lines.append(STYLE.sub(r"\1", POWER.sub("^", line).replace("<br>", " ")))
    return "\n".join(lines)
