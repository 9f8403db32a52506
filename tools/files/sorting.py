"""Sorting a folder's files into subfolders, however many they are."""

import mimetypes
import os
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Literal

from guards.errors import BadInput, NotFound
from guards.risk import Risk
from tools.arguments import Folder
from tools.context import Context
from tools.files.stamps import stamp, with_new_parents
from tools.tool import Plan, tool
from tools.wording import amount, listed, some

KINDS = {"image": "Pictures", "audio": "Audio", "video": "Video", "text": "Documents"}
BY_EXTENSION = {
    **dict.fromkeys(".pdf .doc .docx .odt .rtf .epub .md .pages".split(), "Documents"),
    **dict.fromkeys(".csv .tsv .xls .xlsx .ods .numbers".split(), "Spreadsheets"),
    **dict.fromkeys(".ppt .pptx .odp".split(), "Presentations"),
    **dict.fromkeys(".zip .gz .tgz .tar .bz2 .xz .7z .rar".split(), "Archives"),
    **dict.fromkeys(".dmg .pkg .deb .rpm .appimage .exe .msi .iso".split(), "Installers"),
    **dict.fromkeys(".heic .webp".split(), "Pictures"),
}
Key = Literal["type", "extension", "year", "month"]


@tool(Risk.WRITE)
def sort_files(context: Context, folder: Folder, by: list[Key]) -> Plan:
    """Move all the files of a folder into subfolders, one level for each of `by`."""
    paths, zone = context.paths, context.services.now().tzinfo
    if not by:
        raise BadInput("Say what to sort by: type, extension, year or month.")
    pairs, left = [], []
    for file in sorted(each for each in paths.writable(folder).iterdir() if each.is_file() and not each.is_symlink()):
        names = _names_for(file, datetime.fromtimestamp(file.stat().st_mtime, zone))
        target = folder.joinpath(*(names[key] for key in dict.fromkeys(by)), file.name)
        is_free = not os.path.lexists(target) and not any(map(Path.is_file, target.parents))
        if is_free and paths.may_change(file) and paths.may_change(target) and not file.name.startswith("."):
            pairs.append((file, paths.writable(target, follow=False)))
        elif not paths.blocked.hold(file):
            left.append(file.name)
    if not pairs:
        raise NotFound(f"{paths.show(folder)} has no loose file that I can move.")
    counts = Counter(paths.show(target.parent) for _, target in pairs)
    summary = f"{amount(len(pairs), 'file')} of `{paths.show(folder)}` into:\n"
    summary += listed([f"{place}/ ({count:,})" for place, count in sorted(counts.items())])
    summary += f"\n\nThese stay, being hidden or there already: {some(left, 20)}." * bool(left)

    def act() -> str:
        for file, target in pairs:
            target.parent.mkdir(parents=True, exist_ok=True)
            file.rename(target)
        return f"Sorted {summary}"

    made = list(dict.fromkeys(with_new_parents(target) for _, target in pairs))
    fingerprint = stamp(path for pair in pairs for path in pair)
    return Plan(f"Sort {summary}", act, fingerprint=fingerprint, changes=made, moves=pairs, asks=True)


def _names_for(file: Path, changed: datetime) -> dict[Key, str]:
    family, extension = (mimetypes.guess_type(file.name)[0] or "").partition("/")[0], file.suffix.lower()
    kind = BY_EXTENSION.get(extension) or KINDS.get(family, "Other")
    return {"type": kind, "extension": extension[1:] or "none", "year": f"{changed:%Y}", "month": f"{changed:%Y-%m}"}
