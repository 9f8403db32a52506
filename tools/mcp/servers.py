"""The tools of every server in `mcp.json`. Their lists are kept on disk, so that a server starts only to be used."""

import asyncio
import json
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from guards.errors import BadInput, JarvisError, NotFound, suggest
from guards.files import write_private
from persona.agents import Agent
from tools.mcp.config import Server, load_servers
from tools.mcp.link import MOST_TOOLS, PING_SECONDS, Link
from tools.mcp.remote import as_tool
from tools.tool import Tool

FORMAT = 1
RETRY_SECONDS = 300
PATIENCE_SECONDS = 20
Listings = list[dict[str, Any]]


class McpServers:
    def __init__(self, config: Path, catalogue: Path, workspace: Path, agents: Collection[str]) -> None:
        self._config, self._catalogue, self._workspace, self._agents = config, catalogue, workspace, agents
        self.links: dict[str, Link] = {}
        self.tools: dict[str, Tool] = {}
        """Changed in place, since the executor holds it."""
        self.problem = ""
        self._server_of: dict[str, str] = {}
        self._listings: dict[str, Listings] = {}
        self._learning: dict[str, tuple[float, asyncio.Task[Listings]]] = {}
        self._stamp: tuple[int, int] | None = None
        self._refreshing = asyncio.Lock()

    async def refresh(self) -> None:
        """Follow the file, and the servers that have started anew or changed their tools."""
        await self._follow_the_file()
        for link in [each for each in self.links.values() if each.has_news and each.server.identity in self._listings]:
            with suppress(JarvisError, TimeoutError):
                await asyncio.wait_for(self.learn(link.name), PING_SECONDS)

    async def _follow_the_file(self) -> None:
        """While it is invalid there are no tools, and `problem` says why."""
        async with self._refreshing:
            if (stamp := await asyncio.to_thread(_stamp_of, self._config)) == self._stamp:
                return
            try:
                servers, self.problem = await asyncio.to_thread(self._read), ""
            except BadInput as error:
                servers, self.problem = {}, f"No MCP server is used until this is corrected. {error}"
            for name, link in list(self.links.items()):
                if name not in servers or servers[name].identity != link.server.identity:
                    await self.links.pop(name).close()
            for name, server in servers.items():
                self.links.setdefault(name, Link(name, server, self._workspace)).server = server
            self._stamp, self._learning = stamp, {}
            self._rebuild()

    async def problems(self, agent: Agent) -> list[str]:
        """Learn the tools of an agent's servers, and say what is wrong with any."""
        await self.refresh()
        unknown = [
            link
            for link in self.links.values()
            if _serves(link.server, agent) and link.server.identity not in self._listings
        ]
        problems = await asyncio.gather(*map(self._learn_in_time, unknown))
        problems += [
            f"Only the first {MOST_TOOLS:,} tools of the MCP server {name} can be used. Have it serve fewer."
            for name in self.links
            if len(self.listings_of(name) or ()) > MOST_TOOLS
        ]
        return list(filter(None, (self.problem, *problems)))

    def may_use(self, agent: Agent, tool: str) -> bool:
        return tool in self._server_of and _serves(self.server_of(tool).server, agent)

    def server_of(self, tool: str) -> Link:
        return self.links[self._server_of[tool]]

    def listings_of(self, name: str) -> Listings | None:
        return self._listings.get(self.links[name].server.identity)

    async def learn(self, name: str) -> Listings:
        """Start a server, and ask it what it has."""
        await self._follow_the_file()
        if self.problem or name not in self.links:
            missing = f"There is no enabled server called '{name[:60]}'. `jarvis mcp list` shows them."
            raise BadInput(self.problem) if self.problem else NotFound(missing)
        link = self.links[name]
        listings = self._listings[link.server.identity] = await link.list_tools()
        self._rebuild()
        in_use = {each.server.identity for each in self.links.values()}
        kept = {identity: tools for identity, tools in self._listings.items() if identity in in_use}
        with suppress(OSError):
            await asyncio.to_thread(write_private, self._catalogue, json.dumps({"format": FORMAT, "servers": kept}))
        return listings

    async def close(self) -> None:
        for _, learning in self._learning.values():
            learning.cancel()
        await asyncio.gather(*(link.close() for link in self.links.values()))

    async def _learn_in_time(self, link: Link) -> str:
        """Only the request that starts a slow or broken server waits for it."""
        began, learning = self._learning.get(link.name, (0, None))
        if not learning or (learning.done() and time.monotonic() - began > RETRY_SECONDS):
            began, learning = self._learning[link.name] = time.monotonic(), asyncio.create_task(self.learn(link.name))
        await asyncio.wait([learning], timeout=max(began + PATIENCE_SECONDS - time.monotonic(), 0))
        if not learning.done():
            return f"The MCP server {link.name} is still starting, so its tools are not offered yet."
        try:
            learning.result()
        except JarvisError as error:
            return str(error)
        return ""

    def _read(self) -> dict[str, Server]:
        servers = load_servers(self._config)
        for name, server in servers.items():
            for agent in set(server.agents or ()) - set(self._agents):
                remedy = suggest(agent, self._agents)
                raise BadInput(f"{self._config}, server '{name}': there is no agent '{agent}'. {remedy}")
        with suppress(OSError, ValueError, KeyError, TypeError):  # It is only a cache.
            if (stored := json.loads(self._catalogue.read_text()))["format"] == FORMAT:
                self._listings = stored["servers"] | self._listings
        return {name: server for name, server in servers.items() if server.enabled and not server.disabled}

    def _rebuild(self) -> None:
        made = [
            (name, as_tool(link, each)) for name, link in self.links.items() for each in self.listings_of(name) or ()
        ]
        self._server_of = {tool.name: name for name, tool in made}
        self.tools.clear()
        self.tools |= {tool.name: tool for _, tool in made}


def _serves(server: Server, agent: Agent) -> bool:
    return agent.routed and not agent.private if server.agents is None else agent.name in server.agents


def _stamp_of(path: Path) -> tuple[int, int] | None:
    try:
        return (found := path.stat()).st_mtime_ns, found.st_size
    except OSError:
        return None
