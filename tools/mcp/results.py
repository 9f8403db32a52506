"""An MCP tool's result as text. What text can't hold is named."""

import json
from collections.abc import Iterator
from typing import Any


def in_words(result: dict[str, Any]) -> str:
    text = "\n".join(map(_block, result.get("content", ())))
    structured = result.get("structuredContent")
    # The protocol only advises that the text repeat it.
    is_repeated = all(value in text or json.dumps(value)[1:-1] in text for _, value in values_in({"": structured}))
    if structured and not (is_repeated and result.get("content")):
        text += f"\n{json.dumps(structured, ensure_ascii=False)}"
    return text.strip() or "It returned nothing."


def values_in(fields: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each text or number, at any depth, with its key."""
    pending: list[tuple[str, Any]] = list(fields.items())
    for key, value in pending:
        if isinstance(value, dict | list):
            pending += value.items() if isinstance(value, dict) else [(key, each) for each in value]
        elif not isinstance(value, bool) and value is not None:
            yield key, str(value)


def _block(block: dict[str, Any]) -> str:
    held = block.get("resource", block)
    if "text" in held:
        return f"{held['uri']}:\n{held['text']}" if "uri" in held else str(held["text"])
    about = ", ".join(filter(None, map(held.get, ("name", "description", "uri", "mimeType"))))
    if block["type"] == "resource_link":
        return f"[A link, without its content: {about}. A tool that reads that address can get it.]"
    return f"[Left out, since it is not text: {about or block['type']}. Ask for it as text, or saved in a file.]"
