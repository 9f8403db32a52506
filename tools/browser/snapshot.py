"""A page's accessibility snapshot, as a few lines of text and the controls that can be named."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from guards.errors import NotFound
from guards.phrases import plain_words
from guards.redaction import HIDDEN, hide_secrets
from tools.wording import some

LINKS = ("link",)
BUTTONS = ("button", "tab", "menuitem")
FIELDS = ("textbox", "searchbox", "spinbutton", "combobox", "checkbox", "radio", "switch")
OWN_LINE = ("heading", "paragraph", "listitem", "row", "generic", "form", "article", "term")
LONGEST_NAME = 80
MOST_NODES = 20_000
MOST_NAMED = 20


@dataclass(frozen=True)
class Control:
    role: str
    name: str
    ref: str
    value: str = ""
    url: str = ""
    options: tuple[str, ...] = ()

    def __str__(self) -> str:
        options = f" of {some(self.options, 8)}" * bool(self.options)
        return f"[{self.role} {self.name}{f': {self.value}' * bool(self.value)}{options}]"


@dataclass
class Snapshot:
    url: str
    title: str
    controls: list[Control] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    text: str = ""

    @classmethod
    def of(cls, url: str, title: str, tree: list[Any], secrets: Collection[str]) -> "Snapshot":
        """`secrets` are what has been typed into password and card fields, which the tree shows."""
        page, names = cls(url, title), Counter[str]()
        pending: list[Any] = tree[::-1]
        words: list[str] = []
        for _ in range(MOST_NODES):
            if not pending:
                break
            if isinstance(node := pending.pop(), str):
                words.append(node)
            elif node.get("role") in (*LINKS, *BUTTONS, *FIELDS) and node.get("ref"):
                page.controls.append(_control(node, names, secrets))
                words.append(str(page.controls[-1]))
            else:
                page.headings += [_label(node)] * (node.get("role") == "heading")
                edge = ["\n"] * (node.get("role") in OWN_LINE)
                pending += [*edge, *(node.get("children") or [_label(node)])[::-1], *edge]
        words += ["\n[The page goes on, past what I can work. fetch_page can read it.]"] * bool(pending)
        lines = (" ".join(line.split()) for line in " ".join(words).splitlines())
        page.text = hide_secrets("\n".join(filter(None, lines)))
        return page

    def having(self, roles: Iterable[str]) -> list[Control]:
        return [each for each in self.controls if each.role in roles]

    def find(self, name: str, roles: tuple[str, ...]) -> Control:
        """By its whole name, or by whole words of just one name."""
        pool, wanted = self.having(roles), plain_words(name)
        fitting = [each for each in pool if plain_words(each.name) == wanted] or [
            each for each in pool if wanted and f" {wanted} " in f" {plain_words(each.name)} "
        ]
        if len(fitting) != 1:
            names = some([each.name for each in fitting or pool], MOST_NAMED) or "none"
            problem = "Several fit" if fitting else f"The page has no {roles[0]} called"
            raise NotFound(f'{problem} "{name[:LONGEST_NAME]}". It has: {names}.')
        return fitting[0]


def _control(node: dict[str, Any], names: Counter[str], secrets: Collection[str]) -> Control:
    role, is_field = node["role"], node["role"] in FIELDS
    name = (node.get("name") or node.get("placeholder") or ("" if is_field else _label(node)) or role)[:LONGEST_NAME]
    kind = f"{'field' if is_field else role} {name}"
    names[kind] += 1
    options = [each for each in node.get("children", ()) if isinstance(each, dict) and each.get("role") == "option"]
    chosen = next((_label(each) for each in options if each.get("selected")), "")
    value = chosen or "ticked" * bool(node.get("checked")) or str(node.get("text", "")) * is_field
    value = HIDDEN if value and value in secrets else value
    numbered = name if names[kind] == 1 else f"{name} ({names[kind]})"
    return Control(role, numbered, node["ref"], value, node.get("url", ""), tuple(map(_label, options)))


def _label(node: Any) -> str:
    if isinstance(node, str):
        return node
    words = node.get("name") or node.get("text") or " ".join(map(_label, node.get("children", ())))
    return re.sub(r"\s+", " ", str(words)).strip()
