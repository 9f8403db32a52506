"""Telling what kind of thing a path holds."""

import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from guards.errors import BadInput, TooLarge
from memory.importing.chatgpt import add_conversation, is_conversation
from memory.importing.json_values import values_in
from memory.importing.lines import add_record
from memory.importing.notes import NOTE_SUFFIXES, add_note, add_notes
from memory.importing.turns import MAX_TOTAL_BYTES, Collector, Import

CONVERSATIONS = re.compile(r"conversations(?:-\d+)?\.json")
KINDS = "Give a file of JSON Lines turns, a ChatGPT export, or a folder of Markdown notes."


def read_import(path: Path) -> Import:
    found = Collector()
    try:
        _add_path(found, path)
    except FileNotFoundError as error:
        raise BadInput(f"{error.filename} does not exist. {KINDS}") from None
    except OSError as error:
        raise BadInput(f"{error.filename or path} can't be read: {error.strerror}. Check its permissions.") from None
    result = found.result()
    if not (result.turns or result.facts or result.skipped or found.is_export):
        raise BadInput(f"{path} holds nothing to import. {KINDS}")
    return result


def _add_path(found: Collector, path: Path) -> None:
    if path.is_dir():
        conversations = sorted(file for file in path.iterdir() if CONVERSATIONS.fullmatch(file.name))
        for file in conversations:
            _add_json(found, found.read(file), str(file))
        if not conversations:
            add_notes(found, path)
    elif path.suffix.lower() in NOTE_SUFFIXES:
        add_note(found, path, path.name)
    elif path.suffix.lower() == ".zip" or (path.is_file() and zipfile.is_zipfile(path)):
        _add_zip(found, path)
    else:
        _add_json(found, found.read(path), str(path))


def _add_zip(found: Collector, path: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [
                item for item in archive.infolist() if CONVERSATIONS.fullmatch(PurePosixPath(item.filename).name)
            ]
            if not members:
                raise BadInput(f"{path} has no conversations.json, so it is no ChatGPT export. Unzip it first.")
            if sum(member.file_size for member in members) > MAX_TOTAL_BYTES:
                raise TooLarge(f"{path} unzips to over {MAX_TOTAL_BYTES:,} bytes of chats. Import its files singly.")
            for member in sorted(members, key=lambda member: member.filename):
                source = f"{path}/{member.filename}"
                with archive.open(member) as file:
                    _add_json(found, found.read_from(file, member.file_size, source), source)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise BadInput(f"{path} is a damaged or encrypted zip. Download it again, or unzip it first.") from None


def _add_json(found: Collector, text: str, source: str) -> None:
    for place, value in values_in(text, source):
        if not isinstance(value, dict):
            raise BadInput(f'{place}: this is no turn. Write each as {{"time": ..., "speaker": ..., "text": ...}}.')
        if is_conversation(value):
            add_conversation(found, value, place)
        else:
            add_record(found, value, place)
