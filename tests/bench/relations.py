"""What Graphiti adds to recall: the share of questions whose five recalled facts hold all that the answer needs.

python -m tests.bench.relations [--host URL]

The facts are given with their entities and dates, so this measures recall and not learning. Without the graph, recall
still has Chroma, the words and the ledger's dates.
"""

import argparse
import asyncio
import json
import tempfile
import tomllib
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import AsyncMock, patch

from memory.relations import Relations
from tests.bench.models import open_models
from tests.bench.session import open_session
from tests.rig.app import Clock
from tests.rig.memory import found

CASES = tomllib.loads(Path(__file__).with_name("relations.toml").read_text())
TODAY = datetime(2027, 4, 15, 12, tzinfo=UTC)


def imported(fact):
    dates = {"valid_from": f"{fact['from']}T12:00Z", "valid_to": ("to" in fact and f"{fact['to']}T12:00Z") or None}
    named = {name: fact[name] for name in ("subject", "relation", "value")}
    return {"fact": fact["text"], "keywords": fact["relation"]} | named | dates


async def measure(app, label):
    texts, right = {fact["id"]: fact["text"] for fact in CASES["fact"]}, defaultdict(list)
    for question in CASES["question"]:
        right[question["kind"]].append(
            {texts[each] for each in question["needs"]} <= set(await found(app, question["text"]))
        )
    print(f"{label}: " + ", ".join(f"{kind} {sum(each)} of {len(each)}" for kind, each in right.items()))
    return round(sum(map(sum, right.values())) / len(CASES["question"]), 3)


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--host")
    parser.set_defaults(model=None, embedder=None)
    (clock := Clock()).moment = TODAY
    with tempfile.TemporaryDirectory() as name, open_models(parser.parse_args(), Path(name), chats=False) as models:
        async with open_session(Path(name), models, now=clock) as (app, _):
            with app.jarvis.registry.lanes.interactive():  # No cache warming in between.
                await app.post("/memory/import", facts=list(map(imported, CASES["fact"])))
                score = await measure(app, "With Graphiti")
                with patch.multiple(Relations, search=AsyncMock(return_value=[]), linked=AsyncMock(return_value={})):
                    without = await measure(app, "Without")
    print(json.dumps({"benchmark": "relations", "score": score, "without": without}))


if __name__ == "__main__":
    asyncio.run(main())
