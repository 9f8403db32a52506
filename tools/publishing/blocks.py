"""Markdown as a flat list of blocks, which each format then lays out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

LINE_BREAK = re.compile(r"<br ?/?>")
# As references, lines such as "[1]: https://…" would not be shown.
PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("reference")


@dataclass(frozen=True)
class Run:
    text: str = ""
    styles: tuple[str, ...] = ()
    """Of `strong`, `em`, `s` and `code_inline`."""


@dataclass(frozen=True)
class Block:
    kind: Literal["heading", "paragraph", "quote", "code", "table", "rule"]
    runs: list[Run] = field(default_factory=list)
    level: int = 0
    """Of a heading, or how deep in lists it is."""
    marker: str = ""
    """The bullet or number of the item that it begins."""
    rows: list[list[list[Run]]] = field(default_factory=list)


def blocks_of(markdown: str) -> list[Block]:
    return list(_blocks(SyntaxTreeNode(PARSER.parse(markdown)), Block("paragraph")))


def plain(runs: list[Run]) -> str:
    return "".join(each.text for each in runs)


def _blocks(parent: SyntaxTreeNode, usual: Block) -> Iterator[Block]:
    for node in parent.children:
        match node.type:
            case "heading":
                yield Block("heading", list(_runs(node)), int(node.tag[1]))
            case "paragraph":
                yield replace(usual, runs=list(_runs(node)))
            case "fence" | "code_block":
                yield Block("code", [Run(node.content.rstrip("\n"), ("code_inline",))])
            case "table":
                rows = (row for part in node.children for row in part.children)
                yield Block("table", rows=[[list(_runs(cell)) for cell in row.children] for row in rows])
            case "hr":
                yield Block("rule")
            case "blockquote":
                yield from _blocks(node, replace(usual, kind="quote"))
            case _:
                are_numbered = len({item.info for item in node.children}) > 1  # And not all "1.".
                for number, item in enumerate(node.children, start=int(node.attrs.get("start", 1))):
                    marker = f"{item.info if are_numbered else number}." if node.type == "ordered_list" else "•"
                    for at, block in enumerate(_blocks(item, replace(usual, level=usual.level + 1))):
                        is_first = not at and block.kind in ("paragraph", "quote") and not block.marker
                        yield replace(block, marker=marker) if is_first else block


def _runs(parent: SyntaxTreeNode, styles: tuple[str, ...] = ()) -> Iterator[Run]:
    """A line break is kept, as in an address. A link shows where it leads, and no picture is fetched."""
    for node in parent.children:
        if node.type in ("softbreak", "hardbreak"):
            yield Run("\n")
        elif node.type == "text":
            yield Run(LINE_BREAK.sub("\n", node.content), styles)
        elif node.type == "code_inline":
            yield Run(node.content, (*styles, node.type))
        elif node.type in ("em", "strong") and node.previous_sibling and node.previous_sibling.content[-1:].isdigit():
            yield from (Run(node.markup, styles), *_runs(node, styles), Run(node.markup, styles))  # As in 20*30*40.
        else:
            yield from (runs := list(_runs(node, (*styles, *[node.type] * (node.type in ("strong", "em", "s"))))))
            if node.type == "link" and not (address := str(node.attrs["href"])).endswith(plain(runs) or " "):
                yield Run(f" ({address})", styles)
