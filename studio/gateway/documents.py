"""Routes for the index of the owner's documents."""

import asyncio
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from guards.paths import LONGEST_PATH
from studio.gateway.bodies import Body, Text
from studio.gateway.runs import Running
from tools.documents.indexing import Progress
from tools.documents.opening import open_file

routes = APIRouter(prefix="/documents", tags=["Documents"])
PathText = Annotated[Text, Field(max_length=LONGEST_PATH)]


class SearchBody(Body):
    query: Annotated[Text, Field(pattern=r"\S", max_length=2000)]
    top_k: int = Field(5, ge=1, le=30)


class OpenBody(Body):
    file: PathText
    cwd: PathText = ""


@dataclass(frozen=True)
class Found:
    path: str
    place: str
    text: str
    score: float


@routes.get("")
async def progress(jarvis: Running) -> Progress:
    """Looks over the folders, and tells what is indexed, waiting and skipped."""
    return await jarvis.indexer.progress()


@routes.post("/search")
async def search(jarvis: Running, body: SearchBody) -> dict[str, list[Found]]:
    """The best passage of each file that may fit. A score of about 0 is chance, and of 1 an answer."""
    scope = await jarvis.indexer.scope()
    hits = await jarvis.library.look_for(scope, body.query, body.top_k)
    return {"hits": [Found(scope.guard.show(x.path), x.place, x.text, round(x.score, 3)) for x in hits if x.score > 0]}


@routes.post("/rebuild")
async def rebuild(jarvis: Running) -> Progress:
    """Drops the index, which is then made again in the background."""
    await jarvis.indexer.rebuild()
    return await jarvis.indexer.progress()


@routes.post("/open")
async def open_document(jarvis: Running, body: OpenBody) -> dict[str, str]:
    """Opens a file of an allowed folder on this machine's desktop."""
    _, guard = await asyncio.to_thread(jarvis.executor.load_guard, body.cwd)
    return {"message": await asyncio.to_thread(lambda: open_file(guard.readable(body.file)))}
