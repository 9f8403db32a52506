"""Routes for memory. Remembering and forgetting go through /chat, where they pass the gate."""

import json
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query
from fastapi.responses import StreamingResponse

from guards.errors import ModelError
from memory.conversations.episodes import Turn
from memory.facts.browsing import Among, Selection
from memory.facts.fact import Fact, Topic
from memory.wiki.sync import topic_named
from memory.wording import explained
from nodes.assistant.recall import WORDS_ONLY
from nodes.distill.steps import Tally
from studio.gateway.conversations import Limit, Offset, Words
from studio.gateway.memory_bodies import EXPORT_FORMAT, CorrectionBody, ImportBody, PageBody, QueryBody, RevisionBody
from studio.gateway.runs import Running

routes = APIRouter(prefix="/memory", tags=["Memory"])
EXPORT_BATCH = 1000
MOST_RECENT = 1000
DIFFERING = (
    "Some turns were left out, since their thread and id are stored with another text or speaker. "
    "To add them, give them a thread of their own, or a note another name."
)
LOCAL = ("id", "ended_at", "ended_by", "rival")
"""These mean nothing in another ledger."""
Number = Annotated[int, Path(ge=0, le=10**15)]


@dataclass(frozen=True)
class Hits:
    hits: list[dict[str, Any]]
    notices: list[str]


@dataclass(frozen=True)
class Imported:
    imported: int
    already_known: int
    notices: list[str]


@dataclass(frozen=True)
class Stats:
    facts: int
    closed_facts: int
    turns: int
    undistilled_turns: int
    last_distilled: datetime | None
    paused_until: datetime | None


@dataclass(frozen=True)
class Wiki:
    folder: str
    pages: dict[str, str]
    notices: list[str]


@routes.post("/query")
async def query(body: QueryBody, jarvis: Running) -> Hits:
    """The facts or turns that bear on a query, best first."""
    memory = jarvis.memory
    if body.kind == "turns":
        found = await memory.episodes.search(body.query, body.top_k, body.period())
        places = {each.position: each.thread_id for each in await memory.transcript.at(x.number for x, _ in found.hits)}
        hits = [_turn(turn) | {"score": score, "conversation": places.get(turn.number)} for turn, score in found.hits]
        return Hits(hits, [WORDS_ONLY] * found.words_only)
    recalled = await memory.facts_for(body.query, body.top_k, body.period())
    hits = [_fact(fact) | {"score": score} for fact, score in recalled.hits]
    return Hits(hits, [WORDS_ONLY] * recalled.words_only + memory.wiki.problems)


@routes.get("/facts")
async def facts(jarvis: Running, closed: bool = False) -> dict[str, list[dict[str, Any]]]:
    """The current facts, oldest first, and with `closed` those that are no longer true."""
    await jarvis.memory.read_wiki_edits()
    return {"facts": [_fact(fact) for fact in await jarvis.memory.ledger.facts(closed_too=closed)]}


@routes.get("/browse")
async def browse(
    jarvis: Running,
    query: Words = "",
    among: Among = "current",
    about: Words = "",
    on: date | None = None,
    offset: Offset = 0,
    limit: Limit = 50,
) -> dict[str, Any]:
    """A page of `facts`, and the `total`: by parts of words, whom they are `about`, or the day they were true `on`."""
    await jarvis.memory.read_wiki_edits()
    found, total = await jarvis.memory.browser.page(Selection(query, among, about, on), offset, limit)
    return {"facts": list(map(_fact, found)), "total": total}


@routes.get("/recent")
async def recent(jarvis: Running, days: Annotated[int, Query(ge=1, le=3660)] = 14) -> dict[str, list[dict[str, Any]]]:
    """Up to 1,000 facts that were learned or ended in the last days, latest first."""
    await jarvis.memory.read_wiki_edits()
    changed = await jarvis.memory.ledger.changed_since(jarvis.now() - timedelta(days), MOST_RECENT)
    return {"facts": [_fact(fact) for fact in changed]}


@routes.post("/facts/{number}/revise")
async def revise(number: Number, body: RevisionBody, jarvis: Running) -> dict[str, list[dict[str, Any]]]:
    """Reverse the learning or the ending of a fact. Gives the facts that changed."""
    changed = await jarvis.memory.revise(await jarvis.memory.ledger.numbered(number), body.verdict)
    return {"facts": [_fact(fact) for fact in changed]}


@routes.get("/facts/{number}")
async def fact(number: Number, jarvis: Running) -> dict[str, Any]:
    """One fact, with the turns that it came from."""
    found = await jarvis.memory.ledger.numbered(number)
    sources = await jarvis.memory.sources_of(found)
    turns = [{"thread": each.thread_id, "id": each.message.id, "time": each.message.time} for each in sources]
    return _fact(found) | {"sources": turns, "explanation": explained(found, sources)}


@routes.patch("/facts/{number}")
async def correct(number: Number, body: CorrectionBody, jarvis: Running) -> dict[str, Any]:
    """Put a fact in other words. The old ones stay in its history."""
    old = await jarvis.memory.ledger.numbered(number)
    return _fact(await jarvis.memory.correct(old, body.claim(old, jarvis.executor.services.now())))


@routes.post("/import")
async def import_memory(body: ImportBody, jarvis: Running) -> Imported:
    """Returns once they can be searched. A turn whose thread and id are known is left as it is."""
    memory, notices = jarvis.memory, [WORDS_ONLY]
    new = await memory.episodes.add_imported(turns := [turn.imported() for turn in body.turns])
    new += await memory.restore([fact.claim(jarvis.executor.services.now()) for fact in body.facts])
    with suppress(ModelError):
        await memory.episodes.index.catch_up()
        await memory.recall.index.catch_up()
        notices = []
    notices += [DIFFERING] * await memory.episodes.has_differing(turns)
    return Imported(new, len(body.turns) + len(body.facts) - new, notices)


@routes.get("/export", response_class=StreamingResponse)
async def export(jarvis: Running) -> StreamingResponse:
    """JSON Lines: a header, every fact, and every turn that can be searched."""
    memory = jarvis.memory
    await memory.read_wiki_edits()

    async def lines() -> AsyncIterator[str]:
        yield _line({"format": EXPORT_FORMAT, "exported_at": jarvis.executor.services.now()})
        for each in map(_fact, await memory.ledger.facts(closed_too=True)):
            yield _line({"fact": each.pop("text")} | {name: value for name, value in each.items() if name not in LOCAL})
        last = 0
        while turns := await memory.episodes.after(last, EXPORT_BATCH):
            yield "".join(_line(_turn(turn) | {"labels": turn.labels}) for turn in turns)
            last = turns[-1].number

    return StreamingResponse(lines(), media_type="application/x-ndjson")


@routes.post("/distill")
async def distill(jarvis: Running) -> Tally:
    """Learn from the new turns now, and say what came of it."""
    return await jarvis.schedule.distil()


@routes.post("/rebuild")
async def rebuild(jarvis: Running) -> Stats:
    """Make the indexes and the wiki again from the ledger and the transcript."""
    await jarvis.memory.drop_indexes()
    await jarvis.memory.update_wiki()
    await jarvis.memory.index()
    return await stats(jarvis)


@routes.get("/stats")
async def stats(jarvis: Running) -> Stats:
    memory, progress = jarvis.memory, jarvis.memory.progress
    return Stats(
        *await memory.ledger.counts(),
        turns=await memory.episodes.count(),
        undistilled_turns=len(await progress.undistilled(0, 1_000_000)),
        last_distilled=await progress.last_distilled(),
        paused_until=await progress.paused_until(),
    )


@routes.get("/wiki")
async def wiki(jarvis: Running, page: str | None = None) -> Wiki:
    """Every page, or the one that is named."""
    pages, topics = jarvis.memory.wiki, [topic_named(page)] if page else list(Topic)
    await jarvis.memory.update_wiki()
    readable = [topic for topic in topics if page or topic not in pages.unreadable]
    return Wiki(str(pages.folder), {f"{topic}.md": await pages.page(topic) for topic in readable}, pages.problems)


@routes.put("/wiki/{page}")
async def save_page(page: str, body: PageBody, jarvis: Running) -> Wiki:
    """Save a page as an editor would. Changed lines are corrections."""
    await jarvis.memory.save_page(topic_named(page), body.before, body.text)
    return await wiki(jarvis, page)


def _fact(fact: Fact) -> dict[str, Any]:
    return {"id": fact.id} | vars(fact)


def _turn(turn: Turn) -> dict[str, Any]:
    return {name: getattr(turn, name) for name in ("id", "thread", "time", "speaker", "text")}


def _line(record: dict[str, Any]) -> str:
    return json.dumps(record, default=datetime.isoformat) + "\n"
