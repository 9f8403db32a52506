"""What holds on every page: signing in, text as text, narrow screens, axe-core, and a daemon that goes away."""

import httpx
import pytest
from playwright.async_api import expect

from tests.rig.app import put
from tests.rig.console import PAGES, ask, axe_findings, button, signed_in, visit
from tests.rig.servers import call
from tests.rig.shell import wait_until


async def test_a_ticket_works_once_and_the_cookie_opens_only_the_files(app):
    url = (await app.post("/console/ticket"))["url"]
    async with httpx.AsyncClient(base_url=app.http.base_url, trust_env=False) as browser:
        assert {
            (await browser.get(path)).status_code for path in ("/console/", "/console/main.js", "/console/enter")
        } == {401}
        assert app.jarvis.token in (await browser.get(url)).text and app.jarvis.token not in url + str(browser.cookies)
        cookie = {"Cookie": f"jarvis-console={browser.cookies['jarvis-console']}"}
        assert [
            (await browser.get(path, headers=cookie)).status_code for path in (url, "/status", "/console/main.js")
        ] == [401, 401, 200]
        assert app.jarvis.token not in (await browser.get("/console/")).text


def test_the_command_gives_an_address_and_a_restart_applies_a_setting(shell):
    assert httpx.get(shell.json("console")["url"], trust_env=False).is_success
    with shell.http() as http:
        http.post("/settings", json={"name": "persona.address", "value": "Captain"}).raise_for_status()
        before = http.post("/control/restart").raise_for_status() and shell.holder
    wait_until(lambda: "Captain" in shell.run("ask", "what time is it").stdout)
    assert shell.holder == before


async def test_every_page_keeps_markup_as_text_fits_a_phone_and_passes_axe(app, page, ollama, web, workspace):
    markup = f"<img src={web.url}/a onerror=alert(1)> ![x]({web.url}/b) [go](javascript:alert(1))"
    markup += " <b>bold</b> <style>*{color:red}</style>"
    put(workspace, {"page.html": markup})
    for message in (f"remember that my motto is {markup}", f"add routine every day at 8am: {markup}"):
        await app.chat(message)
    ollama.say(
        f"{markup}\n\n<script>alert(1)</script>\n\n| a |\n|---|\n| {markup} |\n\n```html\n{markup}\n```",
        call("write_file", path="page.html", content=f"new {markup}"),
    )
    await ask(page, f"@auditor say {markup}")
    await expect(page.locator(".reply")).to_contain_text("<script>alert(1)</script>")
    await ask(page, "@file_manager overwrite page.html")
    await expect(page.locator(".approval")).to_contain_text("<b>bold</b>")
    for name in (page.url.partition("#")[2], "chat/main", *PAGES):
        await visit(page, name)
        live = page.locator("main :is(img[src^=http], b, script, style, [href^=javascript], .error)")
        assert await live.count() == 0, name
        for scheme, width in (("dark", 1280), ("light", 360)):
            await page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            await page.set_viewport_size({"width": width, "height": 700})
            assert await axe_findings(page) == [], (name, scheme)
        widths = "[...document.querySelectorAll('body, main, .scroller')].map(each => each.scrollWidth)"
        assert max(await page.evaluate(widths)) <= 360, name
    assert web.seen == []


async def test_the_theme_is_switched_and_kept(page):
    async def colour():
        return await page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = await colour()
    await page.get_by_label("Switch between light and dark").click()
    await page.reload()
    await expect(page.locator("main")).to_be_visible()
    assert await colour() != light


@pytest.mark.system
async def test_a_page_outlives_a_restart_and_says_so_when_the_daemon_is_gone(shell):
    async with signed_in(shell.json("console")["url"]) as page:
        await visit(page, "settings")
        await page.locator("[id='persona.address']").fill("Captain")
        await page.keyboard.press("Tab")
        await expect(button(page, "Restart now")).to_be_visible()
        await visit(page, "chat")
        await page.reload()
        await button(page, "Restart now").click()
        await expect(button(page, "Restart now")).to_be_hidden(timeout=60_000)
        await ask(page, "what time is it")
        await expect(page.locator(".reply")).to_contain_text("Captain")
        shell.run("stop")
        await expect(page.locator("#banners")).to_contain_text("isn't running")
        await ask(page, "are you there?")
        await expect(page.locator(".composer .error")).to_contain_text("isn't running")
        await expect(page.get_by_label("Message", exact=True)).to_have_value("are you there?")
        await expect(page.locator(".reply")).to_contain_text("Captain")
        await visit(page, "memory/facts")
        await expect(page.locator("main")).to_contain_text("once JARVIS is back")
