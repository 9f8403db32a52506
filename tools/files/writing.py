"""Changing what files hold."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from guards.errors import BadInput, NotFound
from guards.files import replacing
from guards.models.tokens import GAP
from guards.risk import Risk
from guards.text import LINE_END, Edit, Text
from guards.undo.diffs import diff, fenced
from tools.arguments import FileToChange, NewPath
from tools.context import Context
from tools.files.documents import read_plain, read_sheets
from tools.files.stamps import stamp, with_new_parents
from tools.publishing.formats import WRITTEN, check_content, maker_of
from tools.tool import Plan, tool
from tools.wording import some

# Text under such a name is a file that its own program can't open.
NOT_TEXT = (
    ".doc .xls .xlsm .ppt .pptx .odt .ods .odp .pages .numbers .epub "
    ".png .jpg .jpeg .gif .webp .heic .mp3 .m4a .wav .mp4 .mov .zip .gz .tar .7z .sqlite"
).split()
BELOW_TOTALS = " They are below its totals, which don't count them."


@tool(Risk.WRITE)
def write_file(context: Context, path: NewPath, content: str) -> Plan:
    """Create or replace a file: text, or .docx, .pdf or .xlsx from Markdown."""
    if path.suffix.lower() in NOT_TEXT or (path.exists() and not path.is_file()):
        raise BadInput(f"I write plain text, {', '.join(WRITTEN)}, and {path.name} is none of them. Use another name.")
    if path.suffix.lower() in WRITTEN:
        return saving_bytes(context, path, maker_of(path.suffix, content), shown=content)
    if not path.exists():
        return _saving(context, path, Text(), [Edit(0, 0, content)], ("Create", "Created"))
    old = read_plain(path)
    end, content = len(old.text), LINE_END.sub("\n", content)
    if content.startswith(old.text):
        return _saving(context, path, old, [Edit(end, end, content[end:])], ("Add to", "Added to"))
    return _saving(context, path, old, old.edits_to(content), ("Overwrite", "Overwrote"), Risk.OVERWRITE)


@tool(Risk.WRITE)
def append_file(context: Context, path: FileToChange, content: str, under: str = "") -> Plan:
    """Add lines to the end of a file, or of the section that is `under` a heading. Or rows to a sheet."""
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _adding_rows(context, path, content, under)
    old = read_plain(path)
    at = _end_of_section(old.text, under, path) if under.strip() else len(old.text)
    gap = "\n" if at and old.text[at - 1] != "\n" else ""
    return _saving(context, path, old, [Edit(at, at, gap + content.strip("\r\n") + "\n")], ("Add to", "Added to"))


def _adding_rows(context: Context, path: Path, content: str, sheet: str) -> Plan:
    from tools.publishing import appending, cells

    check_content(content)
    name, before = context.paths.show(path), stamp([path])
    sheets = read_sheets(path)  # First, in the process that refuses a damaged or huge file.
    new = appending.with_rows(path.read_bytes(), sheets, sheet, cells.rows_in(content))

    def act() -> str:
        _replace(path, new.data)
        as_text = f" Unlike the cells above, this is text, which sums leave out: {some(new.as_text, 3)}."
        notes = BELOW_TOTALS * new.is_below_totals + as_text * bool(new.as_text)
        return f"Added to the sheet {new.sheet} of {name}.{notes}"

    preview = f"Add to the sheet {new.sheet} of {name}\n{fenced(content, 'text')}"
    return Plan(preview, act, fingerprint=before, changes=[path])


def _end_of_section(text: str, heading: str, path: Path) -> int:
    """A Markdown section lasts until the next heading, and any other until an empty line."""
    found = re.search(rf"(?im)^(#*)[ \t]*{re.escape(heading.strip('# :'))}[ \t:]*$", text)
    if not found:
        raise NotFound(f"{path.name} has no heading {heading[:80]!r}. Give one that it has, or leave `under` out.")
    following = re.compile(r"\n#+ |\Z" if found[1] else r"\n[ \t]*\n|\Z").search(text, found.end())
    assert following
    last_line = text.find("\n", len(text[: following.start()].rstrip()))
    return last_line + 1 if last_line >= 0 else len(text)


@tool(Risk.WRITE)
def edit_file(context: Context, path: FileToChange, old: str, new: str, everywhere: bool = False) -> Plan:
    """Replace the exact text `old` with `new` in a file. An empty `new` removes it."""
    text, old = read_plain(path), LINE_END.sub("\n", old)
    if not old or old not in text.text:
        raise NotFound(f"{path.name} does not contain {old[:80]!r}. Read it, and give the text exactly.")
    if old == new:
        raise BadInput("The old and the new text are the same, so nothing was changed.")
    # A line that is removed leaves no gap.
    as_line = rf"(?m)^{re.escape(old)}$" + r"\n?" * (not new and not old.endswith("\n"))
    found, lines = text.text.count(old), len(re.findall(as_line, text.text))
    if found > 1 and lines != 1 and not everywhere:
        advice = "Unless all are meant (`everywhere`), give the whole line as `old`, and all of its new form as `new`."
        raise BadInput(f"That text is in {path.name} {found} times. {advice}")
    is_by_line = lines == found or (lines and not everywhere)
    edits = [Edit(*each.span(), new) for each in re.finditer(as_line if is_by_line else re.escape(old), text.text)]
    # Replacing all of a file of several lines is an overwrite by another name.
    whole = old.strip() == text.text.strip() and "\n" in old.strip()
    return _saving(context, path, text, edits, ("Edit", "Edited"), Risk.OVERWRITE if whole else Risk.WRITE)


@tool(Risk.WRITE)
def make_folder(context: Context, path: NewPath) -> Plan:
    """Create a folder."""
    name = context.paths.show(path)
    if os.path.lexists(path):
        raise BadInput(f"{name} already exists.")

    def act() -> str:
        path.mkdir(parents=True)
        return f"Created the folder {name}."

    return Plan(f"Create the folder {name}", act, changes=[with_new_parents(path)])


def _saving(
    context: Context, path: Path, old: Text, edits: list[Edit], verbs: tuple[str, str], risk: Risk = Risk.WRITE
) -> Plan:
    name, new = context.paths.show(path), old.edited(edits)
    if GAP.strip() in new.text and GAP.strip() not in old.text:
        raise BadInput("That text has a part left out. Write all of it, reading its source again if need be.")
    is_rtf = path.suffix.lower() == ".rtf" and old.text.startswith("{\\rtf")
    if is_rtf and not (new.text.rstrip("\0\n ").endswith("}") and (new.text.isascii() or not old.text.isascii())):
        raise BadInput(f"That would not show in {name}. In RTF I can only replace words, with letters from A to Z.")

    def act() -> str:
        _replace(path, new.data)
        return f"{verbs[1]} {name}."

    preview = f"{verbs[0]} {name}\n{fenced(diff(name, old.text, new.text))}".strip()
    return Plan(preview, act, risk, stamp([path]), changes=[with_new_parents(path)])


def saving_bytes(context: Context, path: Path, make: Callable[[], bytes], *, detail: str = "", shown: str = "") -> Plan:
    """For a file that is made whole, and has no diff."""
    name, exists = context.paths.show(path), os.path.lexists(path)
    if path.is_dir():
        raise BadInput(f"{name} is a folder. Give the file another name.")

    def act() -> str:
        _replace(path, make())
        return f"{'Overwrote' if exists else 'Created'} {name}{detail}."

    preview = f"{'Overwrite all of' if exists else 'Create'} {name}{detail}\n{fenced(shown, 'text')}".strip()
    return Plan(preview, act, Risk.OVERWRITE if exists else Risk.WRITE, stamp([path]), changes=[with_new_parents(path)])


def _replace(path: Path, data: bytes) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
