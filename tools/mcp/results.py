"""An MCP tool's result as text. What text can't hold is named."""

import json
from contextlib import suppress
from typing import Any


def in_words(result: dict[str, Any]) -> str:
    blocks, structured = list(map(_block, result.get("content", ()))), result.get("structuredContent")
    if structured and not _is_repeated(structured, blocks):
        blocks.append(json.dumps(structured, ensure_ascii=False))
    return "\n".join(blocks).strip() or "It returned nothing."


def _is_repeated(structured: dict[str, Any], blocks: list[str]) -> bool:
    """The protocol only advises that the text repeat it. Servers wrap a plain value or a list in one key."""
    parsed = list(map(_parsed, blocks))
    meant = [structured, *structured.values()] if len(structured) == 1 else [structured]
    return bool(blocks) and any(each in (*blocks, *parsed, blocks, parsed) for each in meant)


def _parsed(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text


def _block(block: dict[str, Any]) -> str:
    held = block.get("resource", block)
    if "text" in held:
        return f"{held['uri']}:\n{held['text']}" if "uri" in held else str(held["text"])
    about = ", ".join(filter(None, map(held.get, ("name", "description", "uri", "mimeType"))))
    if block["type"] == "resource_link":
        return f"[A link, without its content: {about}. A tool that reads that address can get it.]"
    return f"[Left out, since it is not text: {about or block['type']}. Ask for it as text, or saved in a file.]"
