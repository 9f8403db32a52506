"""Twenty pictures with a question each: what OCR reads of them, and what the vision model answers."""

import argparse
import asyncio
import base64
import json
import re
import tempfile
import time
import tomllib
from collections import Counter
from pathlib import Path
from uuid import uuid4

from guards.models.messages import Part, human, picture
from studio.setup import starters
from tests.bench.models import open_models
from tests.bench.session import open_session
from tests.rig import real
from vision.pictures import as_jpeg

FOLDER = Path(__file__).with_name("pictures")


async def answers(app, case, whole):
    data = (FOLDER / case["file"]).read_bytes()
    if whole:
        reply = await app.chat(case["question"], str(uuid4()), image=base64.b64encode(data).decode())
        return {"reply": reply["response"]}
    view = await asyncio.to_thread(app.jarvis.screen.desk.sight.read_picture, data)
    seen = await app.jarvis.registry.see([picture(as_jpeg(view.shot), ()), human(case["question"], Part.REQUEST)])
    return {"ocr": view.in_words, "vision": seen}


async def run(options):
    cases, right = tomllib.loads((FOLDER / "cases.toml").read_text())["case"], Counter()
    with tempfile.TemporaryDirectory() as name, open_models(options, folder := Path(name)) as models:
        if options.vision == starters.VISION:
            real.get_vision_model(folder, models.url)
        async with open_session(folder, models, [f'models.vision = "{options.vision}"']) as (app, _):
            with app.jarvis.registry.lanes.interactive():
                for case in cases:
                    began, given = time.monotonic(), await answers(app, case, options.whole)
                    hits = [way for way, text in given.items() if re.search(case["answer"], text)]
                    hits += ["either"] * (bool(hits) and not options.whole)
                    right.update([*hits, *(f"{way}, {case['kind']}" for way in hits)])
                    said = given.get("vision", given.get("reply"))
                    print(f"{case['file']}: {hits}, {time.monotonic() - began:.0f} s, {said[:200]!r}", flush=True)
    score = right["reply" if options.whole else "vision"] / len(cases)
    print(json.dumps({"benchmark": "seeing", "score": score, **dict(sorted(right.items()))}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser("scripts/bench seeing", description=__doc__)
    for flag in ("--host", "--model", "--embedder"):
        parser.add_argument(flag)
    parser.add_argument("--vision", default=starters.VISION, help='The vision model, or "" for OCR alone.')
    parser.add_argument("--whole", action="store_true", help="Attach each to a request, and judge JARVIS's reply.")
    asyncio.run(run(parser.parse_args()))
