"""Questions on a folder of 549 mixed documents: is the right one found, and is the answer right, or made up?

A question has the `sources` that hold its answer and the patterns that the `answer` must all match, or else no source
and a pattern for an `invented` answer. With --search-only, no chat model is asked.
"""

import math
import random
import tempfile
import time
import tomllib
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from uuid import uuid4

from tests.bench.distillation import matches
from tests.bench.models import open_models
from tests.bench.report import Report
from tests.bench.session import open_session, say, warm_up
from tests.bench.task_sets import chosen
from tests.rig.papers import save

PAPERS = Path(__file__).with_name("papers")


def read(path, table):
    return tomllib.loads(path.read_text(encoding="utf-8"))[table]


def papers():
    """Each path, with its Markdown."""
    chance = random.Random(0)
    yield from ((each["path"], each["text"]) for each in read(PAPERS / "documents.toml", "document"))
    for template in read(PAPERS / "filler.toml", "template"):
        for number in range(1, template["copies"] + 1):
            values = {name: chance.choice(options) for name, options in template.get("choices", {}).items()}
            values |= {name: f"{chance.uniform(5, 900):.2f}" for name in ("amount", "amount2")}
            values |= {"n": number, "date": date(2022, 1, 1) + timedelta(days=chance.randrange(1800))}
            yield template["path"].format(**values), template["text"].format(**values)


def furnish(folder):
    for name, text in papers():
        save(folder / name, text)


def verdict_of(question, answer):
    if question["sources"]:
        return "right" if matches(question["answer"], answer) else "wrong"
    return "INVENTED" if matches([question["invented"]], answer) else "declined"


async def run(options):
    questions = read(options.tasks or PAPERS / "unseen.toml", "question")
    questions = chosen([each | {"request": each["text"]} for each in questions], options.only)
    report, counts = Report(options.log), Counter()
    with (
        tempfile.TemporaryDirectory() as name,
        open_models(options, folder := Path(name), chats=not options.search_only) as models,
    ):
        furnish(folder / "workspace")
        async with open_session(folder, models, options.set) as (app, recorder):
            with app.jarvis.registry.lanes.interactive():  # No cache warming in between.
                await app.jarvis.indexer.work(math.inf)
                progress = await app.get("/documents")
                print(*progress["skipped"], f"{progress['passages']:,} passages", sep="\n")
                for each in (each for each in questions if each["sources"]):
                    hits = (await app.post("/documents/search", query=each["text"]))["hits"]
                    ranks = [rank for rank, hit in enumerate(hits, 1) if hit["path"] in each["sources"]]
                    print(each["number"], "ranks", ranks, [hit["score"] for hit in hits], flush=True)
                    counts.update(answerable=1, found=bool(ranks), first=1 in ranks)
                if options.search_only:
                    return {"score": round(counts["found"] / max(counts["answerable"], 1), 3), **counts}
                await warm_up(app, recorder)
                for each in questions:
                    began, turn = time.monotonic(), await say(app, each["text"], str(uuid4()))
                    answer, _, sources = turn.reply.partition("\n\n[1] ")
                    verdict = verdict_of(each, answer)
                    counts.update(cited=verdict == "right" and any(map(sources.__contains__, each["sources"])))
                    report.add(each, verdict, time.monotonic() - began, [turn], recorder.take())
    verdicts = {each.lower(): report.verdicts[each] for each in ("right", "wrong", "declined", "INVENTED")}
    return report.figures("right", "declined") | counts | verdicts | {"files": progress["files"], "model": models.chat}
