"""What distillation keeps, what it does with facts that change or coexist, and what it costs in tokens.

python -m tests.bench.distillation [--model NAME] [--quiet] [CASES.toml ...]

A `turn` lists the facts in it, each as patterns that a stored sentence must all match. A stored fact that matches
none counts as junk. A `pair` is said a month apart, into an empty memory, and either `changes` or coexists.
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
from pathlib import Path
from statistics import harmonic_mean

from studio.settings import load_settings
from studio.setup.starters import BACKBONE
from tests.rig import real
from tests.rig.app import Clock, running_app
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
    turns = [turn(f"{name}-{number}", text, time=time) for number, (text, time) in enumerate(said)]
    await app.post("/memory/import", turns=turns)
    assert not (await distil(app))["postponed"]
    return await memory.ledger.facts(closed_too=True)


async def measure_turns(app, meter, name, cases, show):
    tokens, calls = meter.tokens, meter.calls
    facts = await learn(app, name, *((case["text"], FIRST_SAID) for case in cases))
    stored = {case["text"]: [] for case in cases}
    for fact in facts:
        for source in await app.jarvis.memory.sources_of(fact):
            stored[source.message.text].append(fact.text)
    junk, missed = [], []
    for case in cases:
        texts = stored[case["text"]]
        junk += [text for text in texts if not any(matches(patterns, text) for patterns in case["facts"])]
        missed += [(each, case["text"]) for each in case["facts"] if not any(matches(each, text) for text in texts)]
    show(*(f"  junk: {text}" for text in junk), *(f"  missed: {each}" for each in missed), sep="\n")
    wanted = sum(len(case["facts"]) for case in cases)
    print(
        f"{name}, {len(cases)} turns: {len(facts) - len(junk)} of {len(facts)} stored facts worth keeping; "
        f"{wanted - len(missed)} of {wanted} found; {meter.calls - calls} model calls; "
        f"{(meter.tokens - tokens) / max(len(facts), 1):.0f} tokens a fact"
    )
    return Counter(stored=len(facts), worthy=len(facts) - len(junk), wanted=wanted, found=wanted - len(missed))


async def measure_pairs(app, name, cases, show):
    right = {True: 0, False: 0}
    for number, case in enumerate(cases):
        facts = await learn(app, f"{name}-pair{number}", (case["first"], FIRST_SAID), (case["second"], SECOND_SAID))
        from_first = [fact for fact in facts if fact.said_at.month == 3 and matches([case["old"]], fact.text)]
        is_new_current = any(not fact.valid_to and matches([case["new"]], fact.text) for fact in facts)
        is_right = (
            is_new_current and bool(from_first) and all(bool(each.valid_to) == case["changes"] for each in from_first)
        )
        right[case["changes"]] += is_right
        if not is_right:
            show(f"  wrong: {case['first']} / {case['second']} -> {[(each.text, not each.valid_to) for each in facts]}")
    changing = sum(case["changes"] for case in cases)
    print(f"{name}: {right[True]} of {changing} changes, {right[False]} of {len(cases) - changing} that coexist")
    return Counter(pairs=len(cases), pairs_right=sum(right.values()))


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "sets", nargs="*", type=Path, default=sorted(Path(__file__).with_name("memories").glob("*.toml"))
    )
    parser.add_argument("--model", default=BACKBONE)
    parser.add_argument("--quiet", action="store_true", help="Print only the totals.")
    arguments = parser.parse_args()
    show = (lambda *_, **__: None) if arguments.quiet else print
    with tempfile.TemporaryDirectory() as folder:
        shell, _ = real.set_up(Path(folder), arguments.model)
        async with running_app(shell.home, load_settings(shell.home, shell.environment), now=Clock()) as app:
            meter, totals = Meter(app.jarvis.ollama), Counter()
            with app.jarvis.registry.lanes.interactive():  # No cache warming in between.
                for path in arguments.sets:
                    cases = tomllib.loads(path.read_text())
                    totals += await measure_turns(app, meter, path.stem, cases["turn"], show)
                    totals += await measure_pairs(app, path.stem, cases["pair"], show)
    shares = [totals["worthy"] / max(totals["stored"], 1), totals["found"] / max(totals["wanted"], 1)]
    print(json.dumps({"benchmark": "distillation", "score": round(harmonic_mean(shares), 3), **totals}))


if __name__ == "__main__":
    asyncio.run(main())
