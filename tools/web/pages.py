"""Reading a web page or a PDF."""

import asyncio

from guards.errors import BadInput
from guards.labels import Label
from guards.markup import text_of, with_marks
from guards.network import Page, Unlisted
from guards.risk import Risk
from guards.text import received
from tools.context import Context
from tools.documents.reading import document_text
from tools.tool import Plan, Result, tool
from tools.web.passages import part_of
from tools.web.search import results_in
from tools.web.sites import ADDRESS

PAGE_TOKENS = 1200


@tool(Risk.READ, untrusted=True, public=True)
def fetch_page(context: Context, url: str, page: int = 0) -> Plan:
    """Read a web page or a PDF. Of a long one you get the parts that fit the request, unless you give a `page`."""
    visit = context.services.web.visit(url, context.policy.allowed_domains, context.typed)

    async def act() -> Result:
        try:
            fetched = await visit.guard.fetch(url)
        except Unlisted as elsewhere:
            return Result(f"{url} leads to {elsewhere.url}", then=(fetch_page.name, {"url": str(elsewhere.url)}))
        text = await asyncio.to_thread(_part, fetched, context.request, page)
        if not text.strip():
            return Result(f"{fetched.url} has no text that I can read. It may need a browser.", ok=False)
        return Result(f"{fetched.url}:\n{text}", labels=[Label.TOOL] * visit.is_local)

    return visit.planned(Plan(f"Fetch `{url}`", act, risk_of_reaching(url, context)))


def risk_of_reaching(url: str, context: Context) -> Risk:
    """An address that a model composed can carry anything out in its path."""
    known = [*ADDRESS.findall(context.typed), *(each.url for each in results_in(context.search_results))]
    return Risk.READ if url in known or url.partition("://")[2] in context.typed.split() else Risk.FETCH


def _part(page: Page, question: str, number: int) -> str:
    main = ""
    if "html" in page.content_type and not page.body.startswith(b"%PDF"):
        import trafilatura

        main = trafilatura.extract(with_marks(received(page.body, page.charset)), include_comments=False) or ""
    return part_of(_text(page) or main, question, PAGE_TOKENS, number, main)


def _text(page: Page) -> str:
    if page.body.startswith(b"%PDF"):
        return document_text(page.body, ".pdf", str(page.url), scans=True)
    if "html" in page.content_type:
        return text_of(received(page.body, page.charset))
    if b"\0" in page.body[:8192] or page.content_type.startswith(("image", "audio", "video")):
        raise BadInput(f"{page.url} is not a page of text ({page.content_type}). Try another source.")
    return received(page.body, page.charset)
