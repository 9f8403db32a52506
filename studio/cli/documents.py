"""`jarvis documents`."""

import os
from typing import Annotated, Any

import typer

from guards.errors import BadInput
from guards.files import expanded
from studio.cli.output import AsJson, complain, print_json, remark, say
from studio.config.home import Home
from studio.daemon.client import Client

SKIPPED_SHOWN = 10
Entry = Annotated[str, typer.Argument(metavar="PATH", help="A file, a folder, or a pattern such as '*.log'.")]


def documents() -> typer.Typer:
    group = typer.Typer(rich_markup_mode=None)
    group.callback(invoke_without_command=True)(_progress_by_default)
    for command in (skipped, search, exclude, include, rebuild):
        group.command()(command)
    return group


def _progress_by_default(context: typer.Context, as_json: AsJson = False) -> None:
    """See and search the index of your files."""
    if context.invoked_subcommand is None:
        _show(Client(Home.locate()).get("/documents"), as_json)


def skipped(as_json: AsJson = False) -> None:
    """List every file that is left out, and why."""
    listing = Client(Home.locate()).get("/documents")["skipped"]
    if as_json:
        return print_json({"skipped": listing})
    return say("\n".join(f"{each['path']} {each['reason']}" for each in listing) or "Nothing was skipped.")


def search(
    words: Annotated[list[str], typer.Argument(metavar="TEXT")],
    limit: Annotated[int, typer.Option(min=1, max=30, help="How many files to show.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Search your files by words and meaning."""
    found = Client(Home.locate()).post("/documents/search", query=" ".join(words), top_k=limit)
    if as_json:
        return print_json(found)
    hits = (f"{x['path']}{', ' * bool(x['place'])}{x['place']}\n  {' '.join(x['text'].split())}" for x in found["hits"])
    return say("\n\n".join(hits) or "Nothing matches. `jarvis documents` shows what is indexed.")


def exclude(entry: Entry) -> None:
    """Keep something out of the index. Agents may still read it."""
    if "*" not in entry and not os.path.lexists(expanded(entry)):
        raise BadInput(f"There is no {entry} here. Give its path, or a pattern such as '*.log'.")
    client = Client(Home.locate())
    client.post("/security/policy", list="not_indexed", entry=_absolute(entry), listed=True)
    _show(client.get("/documents"), as_json=False)


def include(entry: Entry) -> None:
    """Take an exclusion back."""
    client = Client(Home.locate())
    excluded = client.get("/security/policy")["policy"]["not_indexed"]
    if not (listed := [each for each in excluded if each in (entry, _absolute(entry))]):
        raise BadInput(f"{entry} is not excluded. These are: {', '.join(excluded) or 'none'}.")
    client.post("/security/policy", list="not_indexed", entry=listed[0], listed=False)
    _show(client.get("/documents"), as_json=False)


def rebuild(as_json: AsJson = False) -> None:
    """Drop the index, and make it again in the background."""
    _show(Client(Home.locate()).post("/documents/rebuild"), as_json)


def _absolute(entry: str) -> str:
    return entry if "*" in entry and "/" not in entry else str(expanded(entry).resolve())


def _show(progress: dict[str, Any], as_json: bool) -> None:
    if as_json:
        return print_json(progress)
    from tools.wording import amount

    say(f"Folders: {', '.join(progress['folders']) or 'none'}")
    if progress["excluded"]:
        say(f"Excluded: {', '.join(progress['excluded'])}")
    say(f"Indexed: {amount(progress['files'], 'file')}, in {amount(progress['passages'], 'passage')}")
    if progress["files_to_read"] or progress["passages_to_embed"]:
        to_read, to_embed = amount(progress["files_to_read"], "file"), amount(progress["passages_to_embed"], "passage")
        say(f"Waiting: {to_read} to read, {to_embed} to embed")
        remark("It works while you ask nothing, and rests on battery.")
    if listing := progress["skipped"]:
        say(f"Skipped, in whole or part: {len(listing):,}")
        say("\n".join(f"  {each['path']} {each['reason']}" for each in listing[:SKIPPED_SHOWN]))
        if listing[SKIPPED_SHOWN:]:
            remark("`jarvis documents skipped` lists them all.")
    if progress["problem"]:
        complain(progress["problem"])
    return remark("`jarvis allow FOLDER` adds a folder.")
