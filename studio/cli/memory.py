"""`jarvis memory`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from guards.errors import BadInput, JarvisError
from studio.cli.output import AsJson, print_json, remark, say
from studio.cli.reply import converse, exit_code, show_text
from studio.cli.talking import until_answered
from studio.config.home import Home
from studio.daemon.client import Client

Words = Annotated[list[str], typer.Argument(metavar="TEXT")]
SKIPPED_SHOWN = 10
BATCH_RECORDS = 100
BATCH_BYTES = 2_000_000


def memory() -> typer.Typer:
    group = typer.Typer(rich_markup_mode=None)
    group.callback(invoke_without_command=True)(_stats_by_default)
    group.command("list")(list_facts)
    for command in (
        recent,
        revise,
        search,
        why,
        remember,
        forget,
        wiki,
        pause,
        resume,
        distill,
        rebuild,
        stats,
        export,
    ):
        group.command()(command)
    group.command("import")(import_memory)
    return group


def _stats_by_default(context: typer.Context, as_json: AsJson = False) -> None:
    """See, correct, export and import what JARVIS remembers."""
    if context.invoked_subcommand is None:
        stats(as_json)


def stats(as_json: AsJson = False) -> None:
    """Count the facts and turns."""
    _show_stats(Client(Home.locate()).get("/memory/stats"), as_json)


def list_facts(
    closed: Annotated[bool, typer.Option("--all", help="Also those that are no longer true.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the facts."""
    listing = Client(Home.locate()).get("/memory/facts", closed=closed)
    print_json(listing) if as_json else _show_facts(listing["facts"], "No facts yet.")


def recent(
    days: Annotated[int, typer.Option(min=1, max=3660, help="How far back to look.")] = 14, as_json: AsJson = False
) -> None:
    """List the facts that were learned or ended lately."""
    listing = Client(Home.locate()).get("/memory/recent", days=days)
    print_json(listing) if as_json else _show_facts(listing["facts"], "Nothing was learned or ended in that time.")


def revise(
    number: Annotated[int, typer.Argument(help="From `jarvis memory recent`.")],
    verdict: Literal["true", "ended", "wrong"],
    as_json: AsJson = False,
) -> None:
    """Say that a fact is still true, has ended, or was wrong from the start."""
    listing = Client(Home.locate()).post(f"/memory/facts/{number}/revise", verdict=verdict)
    print_json(listing) if as_json else _show_facts(listing["facts"], "")


def search(
    words: Words,
    turns: Annotated[bool, typer.Option("--turns", help="Search what was said, instead of the facts.")] = False,
    as_of: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="As things stood on this day.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=100, help="How many to show.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Search the facts or past conversations."""
    from studio.cli import views

    query = {"query": " ".join(words), "kind": "turns" if turns else "facts", "as_of": as_of, "top_k": limit}
    found = Client(Home.locate()).post("/memory/query", **query)
    if as_json:
        return print_json(found)
    _remark_on(found)
    if not (turns and found["hits"]):
        return _show_facts(found["hits"], "Nothing matches.")
    rows = [(hit["time"][:10], hit["speaker"], " ".join(hit["text"].split())[:300]) for hit in found["hits"]]
    return views.table(rows, "When", "Who", "Said")


def why(number: Annotated[int, typer.Argument(help="From `jarvis memory list`.")], as_json: AsJson = False) -> None:
    """Say where a fact came from."""
    fact = Client(Home.locate()).get(f"/memory/facts/{number}")
    print_json(fact) if as_json else say(fact["explanation"])


def remember(words: Words) -> None:
    """Keep a fact."""
    _request(f"remember that {' '.join(words).removeprefix('that ').rstrip('? ')}")


def forget(words: Words) -> None:
    """Erase a fact everywhere: by its words or number, or "everything about" something. It asks first."""
    what = " ".join(words)
    _request(f"forget fact {what}" if what.isdecimal() else f"forget that {what.removeprefix('that ')}")


def pause(minutes: Annotated[int | None, typer.Argument(min=1, max=999_999)] = None) -> None:
    """Stop learning, for some minutes or until resumed."""
    _request(f"pause learning for {minutes} minutes" if minutes else "pause learning")


def resume() -> None:
    """Start learning again."""
    _request("resume learning")


def wiki(page: Annotated[str | None, typer.Argument()] = None, as_json: AsJson = False) -> None:
    """Show the wiki, or one page: profile, people, projects, coding or habits."""
    pages = Client(Home.locate()).get("/memory/wiki", **({"page": page} if page else {}))
    if as_json:
        return print_json(pages)
    show_text("\n".join(pages["pages"].values()))
    _remark_on(pages)
    return remark(f"Edit it in {pages['folder']}.")


def distill(as_json: AsJson = False) -> None:
    """Learn from the new turns now."""
    from studio.cli import views

    with views.waiting("Distilling"):
        tally = Client(Home.locate()).post("/memory/distill")
    print_json(tally) if as_json else say(f"Turns read: {tally['turns']:,}. New facts: {tally['facts']:,}.")
    if tally["postponed"]:
        raise JarvisError(f"{tally['problem']} Left for the next run: {tally['postponed']:,}.")


def rebuild(as_json: AsJson = False) -> None:
    """Make the indexes again from the ledger."""
    from studio.cli import views

    with views.waiting("Rebuilding"):
        counts = Client(Home.locate()).post("/memory/rebuild")
    _show_stats(counts, as_json)


def export(
    file: Annotated[Path | None, typer.Argument(help="A new file. Without it, standard output.")] = None,
) -> None:
    """Write the facts and turns as JSON Lines."""
    from guards.files import write_private

    if file and file.exists():
        raise BadInput(f"{file} exists, and was left as it is. Choose another name.")
    text = Client(Home.locate()).text("/memory/export")
    if file:
        write_private(file, text)
        remark(f"Wrote {file}.")
    else:
        sys.stdout.write(text)


def import_memory(
    path: Annotated[Path, typer.Argument(help="JSON Lines, a ChatGPT export, or a folder of Markdown notes.")],
    me: Annotated[str | None, typer.Option(metavar="SPEAKER", help="Which speaker is you, to learn from.")] = None,
    as_json: AsJson = False,
) -> None:
    """Bring in past conversations or notes. Running it again adds only what is new."""
    from rich.console import Console
    from rich.progress import track

    from memory.importing import read_import

    found, client = read_import(path), Client(Home.locate())
    if me and me not in (speakers := {turn["speaker"] for turn in found.turns}):
        raise BadInput(f"Nobody called '{me}' speaks in {path}. Choose from: {', '.join(sorted(speakers)[:20])}.")
    turns = [turn | {"speaker": "owner"} if turn["speaker"] == me else turn for turn in found.turns]
    batches = [*_batches("facts", found.facts), *_batches("turns", turns)]
    shown = track(batches, "Importing", console=Console(stderr=True), transient=True)
    replies = [client.post("/memory/import", **batch) for batch in shown]
    totals = {name: sum(reply[name] for reply in replies) for name in ("imported", "already_known")}
    notices = [*{notice for reply in replies for notice in reply["notices"]}, *found.skipped[:SKIPPED_SHOWN]]
    notices += [f"In all, {len(found.skipped):,} were left out."] * (len(found.skipped) > SKIPPED_SHOWN)
    if as_json:
        return print_json(totals | {"notices": notices})
    _remark_on({"notices": notices})
    return say(f"Imported: {totals['imported']:,}. Already known: {totals['already_known']:,}.")


def _batches(kind: str, records: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    batch: list[dict[str, Any]] = []
    size = 0
    for record in records:
        batch.append(record)
        size += len(json.dumps(record))
        if len(batch) == BATCH_RECORDS or size > BATCH_BYTES:
            yield {kind: batch}
            batch, size = [], 0
    if batch:
        yield {kind: batch}


def _request(message: str) -> None:
    client = Client(Home.locate())
    raise typer.Exit(exit_code(until_answered(client, converse(client, message=message))))


def _show_facts(facts: list[dict[str, Any]], if_none: str) -> None:
    from studio.cli import views

    rows = [
        (fact["id"], fact["valid_from"][:10], (fact["valid_to"] or "in doubt" * bool(fact["rival"]))[:10], fact["text"])
        for fact in facts
    ]
    views.table(rows, "No.", "From", "Until", "Fact") if rows else remark(if_none)


def _show_stats(counts: dict[str, Any], as_json: bool) -> None:
    if as_json:
        return print_json(counts)
    say(f"Facts: {counts['facts']:,}, and {counts['closed_facts']:,} that are no longer true.")
    say(f"Turns: {counts['turns']:,}, with {counts['undistilled_turns']:,} of yours still to be distilled.")
    return say("Learning is paused; `jarvis memory resume` ends that." if counts["paused_until"] else "Learning is on.")


def _remark_on(reply: dict[str, Any]) -> None:
    for notice in reply["notices"]:
        remark(notice)
