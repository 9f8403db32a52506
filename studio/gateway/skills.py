"""Routes for MCP servers and routines. Under the dev server, /mcp is LangGraph's, hence /skills."""

from dataclasses import dataclass

from fastapi import APIRouter

from guards.errors import NotFound
from guards.risk import MOST_CONFIRMATIONS, Risk
from memory.schedules.routines import Routine
from studio.gateway.bodies import Body, Text
from studio.gateway.runs import Running
from tools.mcp.remote import as_tool, risk_of

routes = APIRouter(tags=["Skills and routines"])


class ServerBody(Body):
    server: Text


@dataclass(frozen=True)
class ToolReport:
    name: str
    description: str
    confirmations: int


@routes.post("/skills/test")
async def test(body: ServerBody, jarvis: Running) -> dict[str, list[ToolReport]]:
    """Start one of the servers in `mcp.json`, and read its tools afresh."""
    listings = await jarvis.executor.mcp.learn(body.server)
    link, reports = jarvis.executor.mcp.links[body.server], []
    for each in listings:
        is_safe = not {each["name"], "*"}.isdisjoint(link.server.safe)
        count = MOST_CONFIRMATIONS if risk_of(each) is Risk.DANGEROUS else int(not is_safe)
        reports.append(ToolReport(each["name"], as_tool(link, each).description, count))
    return {"tools": reports}


@routes.get("/routines")
async def routines(jarvis: Running) -> dict[str, list[Routine]]:
    """The requests that run on a schedule."""
    return {"routines": await jarvis.stores.routines.all()}


@routes.delete("/routines/{number}")
async def cancel(number: int, jarvis: Running) -> dict[str, int]:
    """Cancel a routine."""
    for routine in await jarvis.stores.routines.all():
        if routine.id == number:
            await jarvis.stores.routines.remove(routine)
            return {"cancelled": number}
    raise NotFound(f"There is no routine number {number}. `jarvis routines` lists them.")
