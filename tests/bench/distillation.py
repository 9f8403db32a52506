"""What distillation keeps, what it does with facts that change or coexist, and what it costs in tokens.

python -m tests.bench.distillation [--host URL] [--model NAME] [--only 1,4-6] [--quiet] [CASES.toml]

A `turn` lists the facts in it, each as patterns that a stored sentence must all match. A stored fact that matches
none counts as junk. A `pair` is said a month apart, into an empty memory, and either `changes` or coexists.
`--only` counts the turns and then the pairs, or takes the kinds turn and pair.
The score is the F1 of the facts in turns.
"""

import argparse
import asyncio
import json
import re
import tempfile
import tomllib
from collections import Counter
from contextlib import aclosing
from functools import partial
from pathlib import Path
from statistics import harmonic_mean

from tests.bench.models import open_models
from tests.bench.session import open_session
from tests.bench.task_sets import chosen
from tests.rig.app import Clock
from tests.rig.memory import distil, turn

FIRST_SAID, SECOND_SAID = "2027-03-15T09:30:00Z", "2027-04-15T09:30:00Z"


class Meter:
    """Counts every token that the chat model reads or writes, cached or not."""

    def __init__(self, ollama):
        self.tokens = self.calls = 0
        stream = ollama.stream

        async def counting(messages, options):
            self.calls += 1
            async with aclosing(stream(messages, options)) as chunks:
                async for chunk in chunks:
                    self.tokens += (chunk.usage_metadata or {}).get("total_tokens", 0)
                    yield chunk

        ollama.stream = counting


def matches(patterns, text):
    return all(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)


async def learn(app, name, *said):
    """Every fact that comes of these turns, each a text and a time."""
    memory = app.jarvis.memory
    async with memory.lock:
        ids = [fact.id for fact in await memory.ledger.facts(closed_too=True)]
        await memory.ledger.erase(ids, [])
        await memory.recall.index.erase(ids)
        await memory.recall.relations.reset()
    turns = [
        turn(f"{name}-{number}", text, time=time) | {"thread": f"{name}-{number}"}
        for number, (text, time) in enumerate(said)
    ]
    await app.post("/memory/import", turns=turns)
    if problem := (await distil(app))["problem"]:
        print(f"  failed: {problem}")
    return await memory.ledger.facts(closed_too=True)


async def measure_turn(app, case, show):
    texts = [fact.text for fact in await learn(app, case["number"], (case["text"], FIRST_SAID))]
    worthy = sum(any(matches(patterns, text) for patterns in case["facts"]) for text in texts)
    found = sum(any(matches(patterns, text) for text in texts) for patterns in case["facts"])
    show(case["number"], "ok" if (worthy, found) == (len(texts), len(case["facts"])) else "WRONG", case["text"], texts)
    return Counter(stored=len(texts), worthy=worthy, wanted=len(case["facts"]), found=found)


async def measure_pair(app, case, show):
    facts = await learn(app, case["number"], (case["first"], FIRST_SAID), (case["second"], SECOND_SAID))
    old = [fact for fact in facts if fact.said_at.month == 3 and matches([case["old"]], fact.text)]
    is_new_current = any(not fact.valid_to and matches([case["new"]], fact.text) for fact in facts)
    is_right = is_new_current and bool(old) and all(bool(each.valid_to) == case["changes"] for each in old)
    states = [(each.text, "ended" if each.valid_to else "in doubt" if each.rival else "current") for each in facts]
    show(case["number"], "ok" if is_right else "WRONG", case["first"], "/", case["second"], states)
    if case["changes"]:
        return Counter(changes=1, ended_rightly=is_right)
    return Counter(coexisting=1, both_kept=is_right, ended_wrongly=any(each.valid_to for each in facts))


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="?", type=Path, default=Path(__file__).with_name("memories") / "unseen.toml")
    for name in ("--host", "--model", "--embedder", "--only"):
        parser.add_argument(name)
    parser.add_argument("--quiet", action="store_true", help="Print only the totals.")
    options = parser.parse_args()
    show, cases = (
        (lambda *_: None) if options.quiet else partial(print, flush=True),
        tomllib.loads(options.cases.read_text()),
    )
    with tempfile.TemporaryDirectory() as name, open_models(options, Path(name)) as models:
        (clock := Clock()).advance(days=60)
        async with open_session(Path(name), models, now=clock) as (app, _):
            meter, totals = Meter(app.jarvis.ollama), Counter()
            with app.jarvis.registry.lanes.interactive():  # No cache warming in between.
                for case in chosen(
                    [each | {"kind": kind} for kind in ("turn", "pair") for each in cases[kind]], options.only
                ):
                    totals.update(await (measure_turn if case["kind"] == "turn" else measure_pair)(app, case, show))
    shares = [totals["worthy"] / max(totals["stored"], 1), totals["found"] / max(totals["wanted"], 1)]
    costs = {"calls": meter.calls, "tokens": meter.tokens}
    print(json.dumps({"benchmark": "distillation", "score": round(harmonic_mean(shares), 3), **totals, **costs}))


if __name__ == "__main__":
    asyncio.run(main())
