"""A line of JSON Lines: a turn, or a part of JARVIS's own export."""

from typing import Any

from guards import labels
from guards.errors import BadInput
from memory.importing.times import read_time
from memory.importing.turns import Collector

EXPORT_FORMAT = 1
DEFAULT_THREAD = "imported"
NAMES = {
    "id": ("id", "message_id"),
    "thread": ("thread", "thread_id", "conversation_id"),
    "time": ("time", "timestamp", "created_at", "date"),
    "speaker": ("speaker", "role"),
    "text": ("text", "content"),
}


def add_record(found: Collector, record: dict[str, Any], place: str) -> None:
    if "fact" in record:
        found.facts.append(record)
    elif "format" in record and "exported_at" in record:
        _check_format(record["format"], place)
        found.is_export = True
    else:
        _add_turn(found, {name.strip().lower(): value for name, value in record.items()}, place)


def _check_format(number: object, place: str) -> None:
    if type(number) is not int or number < 1:
        raise BadInput(f"{place}: the export's format should be a number, such as {EXPORT_FORMAT}. Export it again.")
    if number > EXPORT_FORMAT:
        raise BadInput(f"{place}: a newer JARVIS wrote this export, in format {number}. Update JARVIS first.")


def _add_turn(found: Collector, record: dict[str, Any], place: str) -> None:
    turn = {field: _field(record, field, place) for field in NAMES}
    if not turn["text"].strip() and not record.keys().isdisjoint(NAMES["text"]):
        found.skipped.append(f"{place}: no text")
        return
    for field in ("text", "speaker", "time"):
        if not turn[field]:
            raise BadInput(f'{place}: the turn has no {field}. Add "{field}" (or "{NAMES[field][1]}") to it.')
    time, thread = read_time(turn["time"], place), turn["thread"] or DEFAULT_THREAD
    turn_id = turn["id"] or found.id_from(thread, turn["time"], turn["speaker"], turn["text"])
    # What was spoken must stay off the cloud. Another program's labels mean something else.
    given = record.get("labels")
    marks = sorted(labels.private(map(str, given))) if isinstance(given, list) else []
    found.add(place, id=turn_id, thread=thread, time=time, speaker=turn["speaker"], text=turn["text"], labels=marks)


def _field(record: dict[str, Any], field: str, place: str) -> str:
    value = next((record[name] for name in NAMES[field] if record.get(name) is not None), "")
    if field == "text" and isinstance(value, list):
        return text_of_parts(value)
    if isinstance(value, bool | dict | list) or value != value:  # NaN
        raise BadInput(f'{place}: the {field} should be text or a number. Write it in "straight quotes".')
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return text if field == "text" else text.strip()


def text_of_parts(parts: list[Any]) -> str:
    """Chat services give a message as strings, or objects of which some have text, such as what was said aloud."""
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str) and text)
