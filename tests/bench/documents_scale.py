"""What the index of documents costs, as ratios from one run.

python -m tests.bench.documents_scale [search] [rescan] [indexing] [first_token] [--host URL] [--model NAME]

search       POST /documents/search at 100,000 passages, against 10,000. The text is generated, and the embedder is a
             cheap one in this process, so no model's constant share flatters the ratio
rescan       seconds to look over 50,000 unchanged files
indexing     the documents benchmark's folder, against its parsers and the real embedder alone
first_token  of a chat while that folder is being indexed, against one when it is done
The score is the worst ratio.
"""

import argparse
import asyncio
import json
import math
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median
from unittest.mock import patch
from uuid import uuid4

from guards.models.embedding import OllamaEmbedder
from memory.documents.passages import Passage
from memory.documents.store import Document, Entry
from tests.bench.documents import furnish
from tests.bench.models import Models, open_models
from tests.bench.recall_scale import Language
from tests.bench.session import open_session, warm_up
from tests.rig.app import read_events
from tests.rig.servers import ScriptedOllama
from tools.documents.entries import stamp_of
from tools.documents.indexing import EMBED_BATCH, JOB
from tools.files.documents import read_any

PASSAGES_A_FILE, QUERIES, WARM_UP, CHATS = 20, 200, 20, 4


async def timed(work):
    began = time.perf_counter()
    await work
    return time.perf_counter() - began


async def generated(stack, folder, language, files, passages_a_file):
    """An app whose workspace has so many files, all indexed."""
    models = Models(stack.enter_context(ScriptedOllama()).url, "gemma4:e4b", "nomic-embed-text")
    app, _ = await stack.enter_async_context(open_session(folder, models))
    stack.enter_context(app.jarvis.registry.lanes.interactive())
    documents = []
    for number in range(files):
        (path := folder / "workspace" / f"shelf {number // 100}" / f"paper {number}.txt").parent.mkdir(exist_ok=True)
        path.touch()
        passages = [Passage("", language.sentence(40, 100)) for _ in range(passages_a_file)]
        documents.append(Document(path, path.name, Entry(stamp_of(path)), passages))
    await app.jarvis.library.index.put(documents)
    return app


async def search(folder):
    language, times = Language(), {10_000: [], 100_000: []}
    async with AsyncExitStack() as stack:
        stack.enter_context(patch.multiple(OllamaEmbedder, embed=language.embed, embed_documents=language.embed))
        apps = {
            n: await generated(stack, folder / str(n), language, n // PASSAGES_A_FILE, PASSAGES_A_FILE) for n in times
        }
        for app in apps.values():
            while await app.jarvis.library.index.embed_next(2000):
                pass
        for _ in range(WARM_UP + QUERIES):
            query = language.sentence(3, 8)
            for size, app in apps.items():
                times[size].append(1000 * await timed(app.post("/documents/search", query=query)))
    small, large = (median(each[WARM_UP:]) for each in times.values())
    return {"search_ms": [round(small, 1), round(large, 1)], "search_ratio": round(large / small, 2)}


async def rescan(folder):
    async with AsyncExitStack() as stack:
        app = await generated(stack, folder / "rescan", Language(), 50_000, 0)
        return {"rescan_seconds": round(median([await timed(app.jarvis.indexer.scan()) for _ in range(3)]), 2)}


async def indexing(app, workspace):
    index, embedder = app.jarvis.library.index, app.jarvis.registry.embedder
    files = [each for each in workspace.rglob("*") if each.is_file()]
    with app.jarvis.registry.lanes.interactive():
        await embedder.embed_documents([read_any(next(workspace.rglob("*.pdf")))[:100]])
        whole = await timed(app.jarvis.indexer.work(math.inf))
        texts = [f"{each.context}\n{each.text}" for each in await index.passages([workspace])]
        alone = await timed(asyncio.to_thread(list, map(read_any, files)))
        for start in range(0, len(texts), EMBED_BATCH):
            alone += await timed(embedder.embed_documents(texts[start : start + EMBED_BATCH]))
    return {"indexing_seconds": [round(alone, 1), round(whole, 1)], "indexing_ratio": round(whole / alone, 2)}


async def first_token(app, recorder):
    async def chat(number):
        async with app.streaming(f"What is {number} times {number + 7}?", str(uuid4())) as response:
            async for kind, _ in read_events(response):
                if kind == "token":
                    return

    await warm_up(app, recorder)
    lanes, indexer, times = app.jarvis.registry.lanes, app.jarvis.indexer, {False: [], True: []}
    app.jarvis.registry.warmer.is_wanted = False  # It would take the background's turn.
    for number in range(2 * CHATS):
        if is_indexing := bool(number % 2):
            await app.post("/documents/rebuild")
            await asyncio.sleep(2 + 2 * number)  # Now among the parsers, and now at the embedder.
            assert lanes.has(JOB), "The index was finished before the chat."
        else:
            with lanes.interactive():
                await indexer.work(math.inf)
        times[is_indexing].append(await timed(chat(11 + number)))
    done, busy = map(median, times.values())
    return {"first_token_seconds": [round(done, 1), round(busy, 1)], "first_token_ratio": round(busy / done, 2)}


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=(every := ["search", "rescan", "indexing", "first_token"]))
    for name in ("--host", "--model", "--embedder"):
        parser.add_argument(name)
    options, figures = parser.parse_args(), {}
    if not set(options.parts) <= set(every):
        parser.error(f"Choose among {', '.join(every)}.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        for part in (search, rescan):
            figures |= await part(folder) if part.__name__ in options.parts else {}
        if {"indexing", "first_token"} & set(options.parts):
            furnish(folder / "workspace")
            with open_models(options, folder, chats="first_token" in options.parts) as models:
                async with open_session(folder, models) as (app, recorder):
                    await app.jarvis.router.classifier.prepare()  # On a first start, it keeps the embedder busy.
                    figures |= await indexing(app, folder / "workspace") if "indexing" in options.parts else {}
                    figures |= await first_token(app, recorder) if "first_token" in options.parts else {}
    score = max((value for name, value in figures.items() if name.endswith("ratio")), default=None)
    print(json.dumps({"benchmark": "documents_scale", "score": score, **figures}))


if __name__ == "__main__":
    asyncio.run(main())
