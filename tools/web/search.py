"""Searching the web with SearXNG, Brave or ddgs."""

import asyncio
import html
import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import httpx

from guards.errors import BadInput, JarvisError, Refused
from guards.keys import secret
from guards.network import TIMEOUT_SECONDS, NetworkGuard, Unwilling
from guards.risk import Risk
from tools.context import Context
from tools.settings import Service
from tools.tool import Plan, tool
from tools.web.sites import Web

BRAVE = "https://api.search.brave.com/res/v1/web/search"
BRAVE_KEY = "BRAVE_API_KEY"
MOST_RESULTS = 5
LONGEST_QUERY, LONGEST_TITLE, LONGEST_SNIPPET, LONGEST_ADDRESS = 400, 100, 240, 300
RESULT = re.compile(r"^- (.*) <(https?://\S+)>: (.*)$", re.MULTILINE)


class Found(NamedTuple):
    title: str
    url: str
    snippet: str


@tool(Risk.READ, untrusted=True, public=True, needs=Service.WEB)
def search_web(context: Context, query: str) -> Plan:
    """Search the web, also for news and weather."""
    web, query = context.services.web, " ".join(query.split())
    if not 0 < len(query) <= LONGEST_QUERY:
        raise BadInput(f"A search takes from 1 to {LONGEST_QUERY} characters. Use a few words.")
    if web.settings.search == "searxng" and not web.settings.searxng_url:
        raise Refused("SearXNG has no address. Run `jarvis enable web --searxng ADDRESS`.")
    services = {"searxng": web.settings.searxng_url, "brave": "Brave Search", "ddgs": "public search engines"}
    service, is_public = services[web.settings.search], context.is_public(query)

    async def act() -> str:
        ask = {"searxng": _searxng, "brave": _brave, "ddgs": _ddgs}[web.settings.search]
        try:
            found = _tidied(await ask(web, query))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise JarvisError(f"The reply of {service} is not a list of results. Check its address.") from None
        lines = (f"- {each.title} <{each.url}>: {each.snippet or each.title}" for each in found)
        return "\n".join(lines) or f'The search for "{query}" found nothing. Try other words.'

    preview = f"Send this search to {service}. It may hold something private:\n\n    {query}"
    return Plan(preview, act, destination=service, asks=not is_public, slow=True)


def results_in(text: str) -> list[Found]:
    return [Found(*each) for each in RESULT.findall(text)]


async def _searxng(web: Web, query: str) -> list[Found]:
    address = httpx.URL(web.settings.searxng_url.rstrip("/").removesuffix("/search") + "/search")
    try:
        reply = await _json(web, address.copy_merge_params({"q": query, "format": "json"}))
    except Unwilling as error:
        if error.status == httpx.codes.FORBIDDEN:
            raise JarvisError("SearXNG refuses JSON. Add json to search.formats in its settings.yml.") from None
        raise
    return [Found(each.get("title"), each.get("url"), each.get("content")) for each in reply["results"]]


async def _brave(web: Web, query: str) -> list[Found]:
    headers = {"X-Subscription-Token": await asyncio.to_thread(secret, BRAVE_KEY), "Accept": "application/json"}
    options = {"q": " ".join(query.split()[:50]), "count": str(MOST_RESULTS), "text_decorations": "false"}
    results = ((await _json(web, httpx.URL(BRAVE, params=options), headers)).get("web") or {}).get("results", [])
    return [Found(each.get("title"), each.get("url"), each.get("description")) for each in results]


async def _ddgs(web: Web, query: str) -> list[Found]:
    def search() -> list[dict[str, Any]]:
        from ddgs import DDGS
        from ddgs.exceptions import DDGSException

        try:
            return DDGS(timeout=TIMEOUT_SECONDS // 3).text(query, max_results=MOST_RESULTS)
        except DDGSException as error:
            if "No results" in str(error):
                return []
            raise JarvisError("The search engines did not answer, or are limiting requests. Try later.") from None

    try:
        results = await asyncio.wait_for(asyncio.to_thread(search), TIMEOUT_SECONDS)
    except TimeoutError:
        raise JarvisError("The search engines took too long. Try again later.") from None
    return [Found(each["title"], each["href"], each["body"]) for each in results]


async def _json(web: Web, url: httpx.URL, headers: dict[str, str] | None = None) -> Any:
    return json.loads((await NetworkGuard.for_own(str(url), web.resolver).fetch(str(url), headers)).body)


def _tidied(results: Iterable[Found]) -> list[Found]:
    def plain(text: str | None, longest: int) -> str:
        words = html.unescape(re.sub(r"</?\w+>", "", (text or "")[: 4 * longest]))
        return " ".join(re.sub("[<>]", " ", words).split())[:longest]

    usable = {
        each.url: Found(plain(each.title, LONGEST_TITLE), each.url, plain(each.snippet, LONGEST_SNIPPET))
        for each in results
        if re.fullmatch(rf"https?://[^\s<>]{{1,{LONGEST_ADDRESS}}}", each.url or "")
    }
    return list(usable.values())[:MOST_RESULTS]
