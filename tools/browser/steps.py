"""The browser's tools. Each names a control of the snapshot, and gives the page as it is afterwards."""

import re
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

from guards.errors import BadInput, Refused
from guards.risk import Risk
from guards.undo.diffs import fenced
from tools.browser.session import SECRET_FIELDS
from tools.browser.snapshot import BUTTONS, FIELDS, LINKS, Control, Snapshot
from tools.context import Context
from tools.settings import Service
from tools.tool import Plan, Result, tool
from tools.web.pages import risk_of_reaching
from tools.web.passages import part_of
from tools.wording import listed, some
from vision.kinds import SECRET

if TYPE_CHECKING:
    from playwright.async_api import Locator, Page

PAGE_TOKENS = 900
THE_PAGE = 'The page is "'
BUYS = re.compile(
    r"\b(?:buy|purchase|pay|donate|subscribe|bid|rent|book(?: now| it)?$|reserve|order now|order$|(?:1|one)[- ]click"
    r"|(?:place|confirm|complete|submit|finish)(?: \w+){0,2} (?:order|booking|payment|purchase|reservation)"
    r"|kaufen|bestellen|acheter|payer|comprar|pagar)|खरीद|भुगतान",
    re.IGNORECASE,
)
DELETES = re.compile(r"\b(?:delete|erase|(?:close|cancel)(?: \w+)? (?:account|order|booking))\b", re.IGNORECASE)
CHANGES = re.compile(r"\b(?:add to|remove|unsubscribe|confirm|accept|cancel|(?:log|sign) ?out)\b", re.IGNORECASE)
OWN = re.compile(r"\b(?:my|your|now)\b", re.IGNORECASE)
AT_THE_TILL = re.compile(r"check-?out|payment|billing|place[-_]?order|purchase|/(?:pay|buy|orders?)\b", re.IGNORECASE)
PRICE = re.compile(r"[$€£₹¥] ?\d|\d ?(?:€|usd|eur|gbp|inr)", re.IGNORECASE)
FORM_OF = """control => control.form && {
    action: control.getAttribute("formaction") ?? control.form.getAttribute("action") ?? "",
    posts: (control.getAttribute("formmethod") ?? control.form.getAttribute("method") ?? "").toLowerCase() == "post",
    hasCard: !!control.form.querySelector("[autocomplete*='cc-'], [name*='card' i]"),
    values: [...new FormData(control.form)].map(([name, value]) => [name, String(value)]),
}"""


@tool(Risk.READ, untrusted=True, needs=Service.BROWSER, repeatable=True)
def browse(context: Context, url: str) -> Plan:
    """Go to a web address in the browser."""
    url = url if "://" in url else f"https://{url}"

    async def go(page: "Page") -> None:
        await page.goto(url, wait_until="domcontentloaded")

    return _step(context, url, f"Open `{url}` in the browser", "", go, risk_of_reaching(url, context))


@tool(Risk.READ, untrusted=True, needs=Service.BROWSER, repeatable=True)
def read_open_page(context: Context, page: int = 0) -> Plan:
    """Read the page that is open in the browser. A long one comes in parts: give a `page`."""
    context.services.browser.page(context.thread_id)
    return Plan("Read the open page", lambda: _page_in_words(context, part=page), slow=True)


@tool(Risk.READ, untrusted=True, needs=Service.BROWSER, repeatable=True)
async def follow_link(context: Context, name: str) -> Plan:
    """Click a link on the open page."""
    seen = await context.services.browser.look(context.thread_id)
    link = seen.find(name, LINKS)
    target = seen.url if link.url.startswith("javascript:") else urljoin(seen.url, link.url)
    # A long name may be only a headline: "Why people buy less".
    is_grave = BUYS.search(link.name) or DELETES.search(link.name)
    if len(link.name.split()) > 4:
        risk = Risk.DANGEROUS if is_grave and OWN.search(link.name) else Risk.SENSITIVE if is_grave else Risk.READ
    else:
        risk = Risk.DANGEROUS if is_grave else Risk.SENSITIVE if CHANGES.search(link.name) else Risk.READ
    preview = f'Click "{link.name}", which leads to `{target}`'
    return _step(context, target, preview, f'Clicked "{link.name}".', lambda page: _on(page, link).click(), risk)


@tool(Risk.HARMLESS, untrusted=True, needs=Service.BROWSER, repeatable=True)
async def fill_field(context: Context, field: str, text: str) -> Plan:
    """Type into a field of the open page, or choose an option. For a check box, the text is "yes" or "no"."""
    browser = context.services.browser
    seen = await browser.look(context.thread_id)
    control = seen.find(field, FIELDS)
    async with browser.plain_errors():
        element = _on(browser.page(context.thread_id), control)
        is_secret = await element.evaluate("(field, kinds) => field.matches(kinds)", SECRET_FIELDS)
    if is_secret or SECRET.search(control.name):
        raise Refused(f'I never fill in "{control.name}". Type it in the browser\'s window, then tell me to go on.')
    is_a_box = control.role in ("checkbox", "radio", "switch")
    option = next((each for each in control.options if each.casefold() == text.casefold()), None)
    if control.options and not option:
        raise BadInput(f'"{control.name}" has no option "{text[:60]}". It has: {some(control.options, 300)}.')

    async def fill(page: "Page") -> None:
        if is_a_box:
            await _on(page, control).set_checked(text.casefold() not in ("no", "false", "off", ""))
        else:
            await (_on(page, control).select_option(label=option) if option else _on(page, control).fill(text))

    # A page can send each key as it is typed.
    is_harmless = is_a_box or option or context.is_public(text)
    preview = f'Type this into "{control.name}" on {seen.url}:\n\n{fenced(text, "text", whole=True)}'
    risk = Risk.HARMLESS if is_harmless else Risk.SENSITIVE
    return _step(context, seen.url, preview, f'Filled in "{control.name}".', fill, risk)


@tool(Risk.SENSITIVE, untrusted=True, needs=Service.BROWSER, repeatable=True)
async def press_button(context: Context, name: str) -> Plan:
    """Press a button on the open page, to submit a form, add to a cart or buy."""
    browser = context.services.browser
    seen = await browser.look(context.thread_id)
    button = seen.find(name, BUTTONS)
    async with browser.plain_errors():
        form: dict[str, Any] = await _on(browser.page(context.thread_id), button).evaluate(FORM_OF) or {}
    target = urljoin(seen.url, form.get("action", ""))
    buys = _buys(button, form, target)
    filled = "\n".join(f"{each.name}: {each.value}" for each in seen.having(FIELDS) if each.value)
    prices = listed([line[:120] for line in seen.text.splitlines() if PRICE.search(line)][-6:] * buys)
    parts = [
        f'Press "{button.name}" on "{seen.title}" (`{seen.url}`).{" This looks like a purchase." * buys}',
        f"The form holds:\n\n{fenced(filled, 'text', whole=True)}" * bool(filled and form),
        f"The page says:\n{prices}" * bool(prices),
    ]
    risk = Risk.DANGEROUS if buys or DELETES.search(button.name) else Risk.SENSITIVE
    preview, done = "\n\n".join(filter(None, parts)), f'Pressed "{button.name}".'
    return _step(context, target, preview, done, lambda page: _on(page, button).click(), risk, repr(form))


def _buys(button: Control, form: dict[str, Any], target: str) -> bool:
    """Where a form is posted at the till, its button may say anything."""
    by_form = form.get("hasCard") or (form.get("posts") and AT_THE_TILL.search(target.partition("://")[2]))
    return bool(BUYS.search(button.name) or by_form)


def _on(page: "Page", control: Control) -> "Locator":
    return page.locator(f"aria-ref={control.ref}")


def _step(
    context: Context,
    address: str,
    preview: str,
    done: str,
    work: Callable[["Page"], Awaitable[object]],
    risk: Risk,
    fingerprint: str = "",
) -> Plan:
    browser, listed_sites = context.services.browser, context.policy.allowed_domains
    visit = context.services.web.visit(address, [*listed_sites, *browser.guests], context.typed)

    async def act() -> Result:
        browser.guests |= {visit.site} if visit.always else set()
        confirmed = risk in (Risk.SENSITIVE, Risk.DANGEROUS)
        async with browser.step(context.thread_id, listed_sites, confirmed=confirmed) as page:
            await work(page)
        return await _page_in_words(context, done)

    return visit.planned(Plan(preview, act, risk, fingerprint))


async def _page_in_words(context: Context, done: str = "", part: int = 0) -> Result:
    browser = context.services.browser
    seen: Snapshot = await browser.look(context.thread_id)
    blocked = f"\nNot loaded, since they are not allowed sites: {some(list(browser.blocked), 5)}"
    text = part_of(seen.text, context.request, PAGE_TOKENS, part)
    is_clipped = text != seen.text
    text += f" Use {read_open_page.name}." * is_clipped
    told = f'{done}\n{THE_PAGE}{seen.title}" ({seen.url}):\n{text}{blocked * bool(browser.blocked)}'
    return Result(told.lstrip(), found=[read_open_page.name] * is_clipped)
