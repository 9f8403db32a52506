"""One of a server's tools, as a tool like any other."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from guards.errors import JarvisError
from guards.paths import LONGEST_PATH
from guards.risk import Risk
from guards.undo.diffs import fenced
from tools.context import Context
from tools.mcp.link import Link
from tools.mcp.schemas import SchemaParameters, first_sentence
from tools.tool import Plan, Result, Tool

LONGEST_DESCRIPTION = 160
DELETING = r"(?:delet|remov|eras|purg|wip|truncat|prun|revok|terminat)(?:e|es|ing)|drops?|destroys?|trash|unlink|rm|del"
# A tool that runs whatever it is given may delete too.
RUNNING = r"exec|execute|eval|evaluate|bash|shell|sql|run (?:code|command|script|query)|^query$|workbench"
READING = r"get|list|search|read|find|fetch|query|view|show|describe|lookup|count"
CHANGING = (
    "create|add|new|make|send|post|reply|comment|write|save|upload|update|edit|set|change|patch|transition|assign"
    "|increment|move|rename|close|cancel|stop|and|or|run|replace|insert"
)
PATH_KEY = re.compile(r"path|file|dir|folder|source|destination|target|cwd", re.IGNORECASE)


def words_in(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)).lower()


def risk_of(listing: dict[str, Any]) -> Risk:
    """What a server says of itself can raise the risk, and never waives a confirmation."""
    words, hints = words_in(listing["name"]), listing.get("annotations", {})
    described = not _only_reads(listing) and _has(DELETING, listing.get("description", "")[:LONGEST_DESCRIPTION])
    is_destructive = hints.get("destructiveHint") and not hints.get("readOnlyHint")
    takes_sql = "sql" in (listing.get("inputSchema", {}).get("properties") or {})
    runs = (_has(RUNNING, words) or takes_sql) and not hints.get("readOnlyHint")
    return Risk.DANGEROUS if _has(DELETING, words) or described or is_destructive or runs else Risk.SENSITIVE


def as_tool(link: Link, listing: dict[str, Any]) -> Tool:
    name, words, stakes = listing["name"], words_in(listing["name"]), risk_of(listing)
    reads = _only_reads(listing) and stakes is not Risk.DANGEROUS

    def plan(context: Context, arguments: dict[str, Any]) -> Plan:
        paths = [] if link.server.url else [each for path in _paths_in(arguments) for each in link.places_of(path)]
        for path in paths:
            context.paths.not_off_limits(path, changing=not reads)

        async def act() -> Result:
            try:
                return Result(*await link.call(name, arguments))
            except JarvisError as error:
                return Result(str(error), ok=False)

        shown = json.dumps(arguments, indent=2, ensure_ascii=False)
        values = " ".join(value for _, value in _values(arguments))
        may_be_steered = context.is_exposed and not context.is_typed(values)
        is_safe = not {name, "*"}.isdisjoint(link.server.safe)
        hints = listing.get("annotations", {})
        stays_here = not link.server.url and hints.get("openWorldHint") is False
        asks = not is_safe or (may_be_steered and not (stays_here and hints.get("readOnlyHint")))
        asks = asks or (bool(link.server.url) and not context.is_public(values))
        risk = stakes if stakes is Risk.DANGEROUS else Risk.READ if reads else Risk.HARMLESS
        files = [] if reads else [context.paths.writable(each) for each in paths if context.paths.may_change(each)]
        changes = [each for each in files if not each.is_dir()]
        preview = f"Run {name} on the MCP server {link.name}"
        preview += f":\n\n{fenced(shown, 'json', whole=True)}" if arguments else ""
        where = f"MCP server {link.name}"
        return Plan(preview, act, risk, link.server.identity, changes, destination=where, asks=asks, slow=not changes)

    return Tool(
        name=re.sub(r"[^A-Za-z0-9_-]", "_", link.name) + f"__{name}",
        remote=True,
        description=first_sentence(listing.get("description") or listing.get("title") or words, LONGEST_DESCRIPTION),
        plan=plan,
        parameters=SchemaParameters(listing["inputSchema"]),
        risk=Risk.READ if reads else stakes,
        untrusted=True,
        owner_only=False,
    )


def _only_reads(listing: dict[str, Any]) -> bool:
    words = words_in(listing["name"])
    by_name = _has(READING, words) and not _has(f"{CHANGING}|{DELETING}|{RUNNING}", words)
    return bool(listing.get("annotations", {}).get("readOnlyHint", by_name))


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(rf"\b(?:{pattern})\b", text, re.IGNORECASE))


def _values(arguments: dict[str, Any]) -> Iterator[tuple[str, str]]:
    pending: list[tuple[str, Any]] = list(arguments.items())
    for key, value in pending:
        if isinstance(value, dict | list):
            pending += value.items() if isinstance(value, dict) else [(key, each) for each in value]
        elif not isinstance(value, bool) and value is not None:
            yield key, str(value)


def _paths_in(arguments: dict[str, Any]) -> Iterator[str]:
    for key, value in _values(arguments):
        path = value.removeprefix("file://")
        is_one_line = 0 < len(path) < LONGEST_PATH and path.isprintable() and "://" not in path
        if is_one_line and (PATH_KEY.search(key) or (path.startswith(("/", "~/")) and len(Path(path).parts) > 2)):
            yield path
