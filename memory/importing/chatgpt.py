"""A conversation of a ChatGPT export: a tree of messages, of which the branch last shown counts."""

import re
from typing import Any

from guards.errors import BadInput
from memory.importing.lines import text_of_parts
from memory.importing.times import read_time
from memory.importing.turns import MAX_TEXT_CHARACTERS, Collector

CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201")
"""Markup for ChatGPT's own screen."""


def is_conversation(value: dict[str, Any]) -> bool:
    return "mapping" in value


def add_conversation(found: Collector, conversation: dict[str, Any], place: str) -> None:
    title = str(conversation.get("title") or "untitled")
    place = f"{place}, conversation {title[:60]!r}"
    if conversation.get("is_do_not_remember") is True:
        found.skipped.append(f"{place}: marked as not to be remembered")
        return
    try:
        _add_messages(found, conversation, title, place)
    except (AttributeError, KeyError, TypeError):
        raise BadInput(f"{place}: this is not laid out as ChatGPT exports it. Export it again.") from None


def _add_messages(found: Collector, conversation: dict[str, Any], title: str, place: str) -> None:
    time = conversation.get("create_time") or conversation.get("update_time")
    thread = str(conversation.get("conversation_id") or conversation.get("id") or found.id_from(title, str(time)))
    for node_id, message in _shown_branch(conversation, place):
        time = message.get("create_time") or time
        if not _is_dialogue(message):
            continue
        text = CITATION.sub("", text_of_parts(_parts(message))).strip()
        if len(text) > MAX_TEXT_CHARACTERS:  # Nobody can be asked to edit an export.
            found.skipped.append(f"{place}: a message longer than {MAX_TEXT_CHARACTERS:,} characters")
        elif text:
            speaker = message["author"]["role"]
            found.add(place, id=node_id, thread=thread, time=read_time(time, place), speaker=speaker, text=text)
        elif any(_parts(message)):
            found.skipped.append(f"{place}: a message with no text, such as a picture")


def _shown_branch(conversation: dict[str, Any], place: str) -> list[tuple[str, dict[str, Any]]]:
    mapping, branch = conversation["mapping"], {}
    node_id = conversation.get("current_node") or _newest(mapping)
    while node_id:
        if node_id in branch or node_id not in mapping:
            raise BadInput(f"{place}: its messages don't link up at {str(node_id)[:60]!r}. Export it again.")
        branch[node_id] = mapping[node_id].get("message")
        node_id = mapping[node_id].get("parent")
    return [(node_id, message) for node_id, message in reversed(branch.items()) if message]


def _newest(mapping: dict[str, Any]) -> str | None:
    leaves = sorted(mapping.keys() - {node.get("parent") for node in mapping.values()})
    return max(leaves, key=lambda leaf: (mapping[leaf].get("message") or {}).get("create_time") or 0, default=None)


def _is_dialogue(message: dict[str, Any]) -> bool:
    """Not instructions, reasoning, or a call to a tool."""
    metadata = message.get("metadata") or {}
    return (
        message["author"]["role"] in ("user", "assistant")
        and message["content"]["content_type"] in ("text", "multimodal_text")
        and message.get("recipient") in (None, "all")
        and not metadata.get("is_visually_hidden_from_conversation")
        and not metadata.get("is_user_system_message")
    )


def _parts(message: dict[str, Any]) -> list[Any]:
    parts = message["content"].get("parts") or []
    return parts if isinstance(parts, list) else [parts]
