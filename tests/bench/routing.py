"""How well requests are routed without the chat model, through POST /route."""

import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from tests.bench.models import open_models
from tests.bench.session import open_session
from tests.bench.task_sets import read_rows


def share(flags):
    return round(fmean(flags), 3) if flags else None


def by_group(results):
    hits = defaultdict(list)
    for row, routed in results:
        hits[row["group"]].append(routed["agent"] in row["accept"])
    return {group: share(hits[group]) for group in sorted(hits)}


def figures(results):
    chat = [routed for row, routed in results if row["accept"] == ["receptionist"]]
    code = [routed for row, routed in results if row["group"] == "code"]
    return {
        "score": share(list(by_group(results).values())),
        "needless_large_model": share([routed["complexity_score"] > 4 for routed in chat]),
        "code_scored_7_or_more": share([routed["complexity_score"] >= 7 for routed in code]),
    }


async def run(options):
    rows = read_rows(options)
    with tempfile.TemporaryDirectory() as name, open_models(options, folder := Path(name), chats=False) as models:
        async with open_session(folder, models, ["routing.ask_when_unsure=false", *options.set]) as (app, _):
            with app.jarvis.registry.lanes.interactive():  # No cache warming.
                results = [(row, await app.post("/route", message=row["text"])) for row in rows]
    for row, routed in results:
        if routed["agent"] not in row["accept"]:
            print(f"{row['number']} {row['group']}: {routed['agent']}, not {' or '.join(row['accept'])}")
    halves = {"even_rows": figures(results[::2])["score"], "odd_rows": figures(results[1::2])["score"]}
    return figures(results) | halves | {"by_group": by_group(results), "embedder": models.embedder}
