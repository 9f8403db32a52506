"""HTML as the text that a reader sees."""

import re
from typing import Any

UNSEEN = "title, script, style, template, [hidden], [style*='display:none' i], [style*='display: none' i]"
BLOCKS = (
    "p div br hr li tr row table h1 h2 h3 h4 h5 h6 blockquote pre dt dd section article header footer nav body".split()
)
CELLS = ("td", "th", "cell")
"""With `row`, the last is of the XML that old Excel saves."""
LINE_END = "\0"


def text_of(markup: str, *, links: bool = False, headings: bool = False) -> str:
    """A table's row is one line. This parser, unlike lxml, reads on past `</html>` and at any depth, as browsers do."""
    from bs4 import BeautifulSoup

    page = BeautifulSoup(f"<div>{with_marks(markup)}</div>", "html.parser")
    for tag in page.select(UNSEEN):
        tag.extract()
    for tag in page.find_all("pre"):
        tag.string = tag.get_text().replace("\n", LINE_END)
    for tag in page.find_all(True):
        if tag.name in BLOCKS and not _only_wraps_a_cell(tag):
            tag.insert(0, LINE_END + "# " * (headings and tag.name[1:].isdigit()))
            tag.append(LINE_END)
        elif tag.name in CELLS and (tag.find_previous_sibling(CELLS) or _follows_an_unclosed_cell(tag)):
            tag.insert(0, " | ")
        elif links and tag.name == "a" and re.match("https?:", address := str(tag.get("href"))):
            tag.append(f" <{address}>" * (address not in tag.get_text()))
    lines = (" ".join(line.split()) for line in page.get_text().split(LINE_END))
    return "\n".join(line for line in lines if line.strip("| " + "#" * headings))


def _follows_an_unclosed_cell(cell: Any) -> bool:
    around = cell.find_parent((*CELLS, "tr", "table"))
    return bool(around and around.name in CELLS)


def with_marks(markup: str) -> str:
    """Without their looks, 10⁶ would read as 106, and a price that is struck out as one that holds."""
    raised = re.sub(r"(?i)(?<=\d)<sup\b[^<>]*>(?=[-−+]?\d)", r"\g<0>^", markup)
    return re.sub(r"(?is)<(del|s|strike)(?:\s[^<>]*)?>((?:(?!</?\1[\s>]).){1,500})</\1>", r" ~~\2~~ ", raised)


def _only_wraps_a_cell(tag: Any) -> bool:
    is_in_a_cell = tag.name in ("p", "div") and tag.parent.name in CELLS
    return is_in_a_cell and not (tag.find_previous_sibling(True) or tag.find_next_sibling(True))
