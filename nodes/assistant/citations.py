"""Sources, from the record of what was fetched and found."""

from collections.abc import Sequence
from pathlib import PurePath
from urllib.parse import urlsplit

from memory.indexes.relevance import word_scores
from memory.words import stems
from nodes.assistant.file_sources import Source
from nodes.state import Action, State
from tools.web.pages import fetch_page
from tools.web.search import results_in, search_web
from tools.web.sites import ADDRESS

SHARE_OF_BEST = 0.8


def sources_line(reply: str, actions: Sequence[Action], files: Sequence[Source], *, spoken: bool) -> str:
    """The pages that were read, or else the search results that share the most with the reply, and then the files."""
    pages, snippets = _pages(actions), _snippets(actions)
    scores = dict(zip(snippets, word_scores(stems(reply), list(map(stems, snippets.values()))), strict=True))
    nearest = [url for url, score in scores.items() if score and score >= SHARE_OF_BEST * max(scores.values())]
    urls = [url for url in pages or nearest if url not in reply]
    if spoken and (urls or files):
        sites = (str(urlsplit(url).hostname).removeprefix("www.") for url in urls)
        return f"That is from {' and '.join(dict.fromkeys([*sites, *(PurePath(each.name).stem for each in files)]))}."
    sources = [*(f"<{url}>" for url in urls), *map(str, files)]
    return "  \n".join(f"[{number}] {each}" for number, each in enumerate(sources, start=1))


def unfounded_addresses(reply: str, state: State) -> list[str]:
    """After a search or a fetch, those of a reply's addresses that nobody gave."""
    if not any(each["tool"] in (fetch_page.name, search_web.name) for each in state["actions"]):
        return []
    given = "\n".join([*(each.text for each in state["messages"]), *(each["result"] for each in state["actions"])])
    return [url for url in ADDRESS.findall(reply) if url not in given]


def _pages(actions: Sequence[Action]) -> list[str]:
    results = (each["result"].partition(":\n") for each in _done(actions, fetch_page.name))
    return list(dict.fromkeys(url for url, was_read, _ in results if was_read))


def _snippets(actions: Sequence[Action]) -> dict[str, str]:
    found = (result for each in _done(actions, search_web.name) for result in results_in(each["result"]))
    return {each.url: f"{each.title} {each.snippet}" for each in found}


def _done(actions: Sequence[Action], tool: str) -> list[Action]:
    return [each for each in actions if each["tool"] == tool and each["outcome"] == "done"]
