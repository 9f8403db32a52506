"""The console in real Chromium, and axe-core to judge its pages."""

from contextlib import asynccontextmanager
from functools import cache

from playwright.async_api import async_playwright, expect

from tests.rig.npm import npm_file
from tools.browser.session import find_chromium

AXE = "axe-core@4.14.1"
PAGES = "chat today runs models permissions audit audit/sent settings".split()
PAGES += [f"memory/{each}" for each in "lately facts timeline graph wiki documents".split()]
PAGES += [f"setup/{each}" for each in "models folders mail calendar".split()]


@asynccontextmanager
async def signed_in(url, *flags):
    """Whatever is done, no script may fail and nothing may be asked of another server."""
    own = url.partition("/console/")[0], "data:", "blob:"
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_chromium(""), args=list(flags))
        permissions = ["clipboard-read", "clipboard-write", "microphone"]
        context, trouble = await browser.new_context(permissions=permissions, timezone_id="UTC", locale="en-GB"), []
        context.on("weberror", lambda each: trouble.append(each.error.stack))
        context.on("request", lambda each: each.url.startswith(own) or trouble.append(each.url))
        context.on("console", lambda each: "Content Security" in each.text and trouble.append(each.text))
        expect.set_options(timeout=20_000)
        await (page := await context.new_page()).goto(url)
        try:
            yield page
        finally:
            await browser.close()
            assert trouble == [], trouble


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def ask(page, text):
    await expect(button(page, "Send")).to_be_visible()
    await page.get_by_label("Message", exact=True).fill(text)
    await page.keyboard.press("Enter")


async def visit(page, name):
    await page.evaluate("name => new Promise(done => (location.hash = name, setTimeout(done, 50)))", name)
    await expect(page.locator("main > div")).to_be_visible()
    await expect(page.locator("main .loading, main .working")).to_have_count(0)


@cache
def axe_script():
    return npm_file(AXE, "axe.min.js").read_text()


async def axe_findings(page):
    if not await page.evaluate("'axe' in window"):
        await page.evaluate(f"{axe_script()}; 0")
    found = await page.evaluate("axe.run({resultTypes: ['violations']}).then(each => each.violations)")
    return [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")]
