"""The console, in real Chromium."""

import threading

import httpx
import pytest
from playwright.async_api import async_playwright, expect

from tests.rig.app import eventually, put
from tests.rig.papers import opener
from tests.rig.servers import Say, call
from tests.rig.shell import wait_until
from tools.browser.session import find_chromium

PAGES = "chat memory memory/lately memory/timeline memory/graph memory/wiki runs models permissions audit".split()
PAGES += ["audit/sent", "settings"]


@pytest.fixture
async def page(app):
    """Signed in. Whatever the test does, no script may fail and nothing may be asked of another server."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_chromium(""))
        page, trouble = await browser.new_page(), []
        page.on("pageerror", trouble.append)
        page.on("request", lambda each: each.url.startswith(str(app.http.base_url)) or trouble.append(each.url))
        page.on("console", lambda each: "Content Security" in each.text and trouble.append(each.text))
        expect.set_options(timeout=20_000)
        await page.goto((await app.post("/console/ticket"))["url"])
        yield page
        await browser.close()
    assert trouble == []


async def ask(page, text):
    await expect(page.get_by_role("button", name="Send")).to_be_visible()
    await expect(page.get_by_label("Message", exact=True)).to_be_focused()
    await page.keyboard.insert_text(text)
    await page.keyboard.press("Enter")


async def visit(page, name):
    await page.evaluate("name => { document.querySelector('main').replaceChildren(); location.hash = name }", name)
    await expect(page.locator("main > div")).to_be_visible()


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


async def test_by_keyboard_a_reply_streams_can_be_stopped_and_is_there_after_a_reload(page, ollama):
    ollama.say("**Good** morning.", Say("A long tale", hold=threading.Event()))
    await ask(page, "good morning")
    await expect(page.locator(".message strong")).to_have_text("Good")
    await ask(page, "tell me a story")
    await expect(page.locator(".log")).to_contain_text("A long tale")
    await page.keyboard.press("Escape")
    await eventually(lambda: ollama.abandoned)
    await page.reload()
    await expect(page.locator(".message.owner")).to_have_text(["good morning", "tell me a story"])
    assert "ticket" not in page.url


async def test_cards_show_what_is_at_stake_and_a_double_click_is_one_confirmation(page, ollama, workspace):
    put(workspace, {"a.txt": "old\n"})
    ollama.say(call("write_file", path="a.txt", content="new\n"), "Done.", call("delete_file", path="a.txt"))
    await ask(page, "@file_manager overwrite a.txt")
    await expect(page.locator(".approval .removed, .approval .added")).to_have_text(["-old", "+new"])
    await page.get_by_role("button", name="yes").click()
    await expect(page.locator(".action")).to_contain_text("done")
    await ask(page, "delete a.txt")
    await page.get_by_role("button", name="yes").click(click_count=2, delay=150)
    await expect(page.locator(".approval")).to_contain_text("2 of 2")
    await page.reload()
    await expect(page.locator(".approval")).to_contain_text("a.txt")
    assert (workspace / "a.txt").read_text() == "new\n"
    await page.get_by_role("button", name="confirm delete").click()
    await eventually(lambda: not (workspace / "a.txt").exists())


async def test_markup_stays_text_on_every_page_and_each_fits_a_narrow_screen(app, page, ollama, web, workspace):
    markup = f"<img src={web.url}/a onerror=alert(1)> ![x]({web.url}/b) [go](javascript:alert(1))"
    markup += " <b>bold</b> <style>*{color:red}</style>"
    put(workspace, {"page.html": markup})
    await app.chat(f"remember that my motto is {markup}")
    ollama.say(
        f"{markup}\n\n<script>alert(1)</script>\n\n| a |\n|---|\n| {markup} |",
        call("write_file", path="page.html", content=f"new {markup}"),
    )
    await ask(page, f"@auditor say {markup}")
    await expect(page.locator(".byline")).to_be_visible()
    await expect(page.locator(".log")).to_contain_text("<script>alert(1)</script>")
    await ask(page, "@file_manager overwrite page.html")
    await expect(page.locator(".approval")).to_contain_text("<b>bold</b>")
    await page.set_viewport_size({"width": 360, "height": 700})
    for name in (*PAGES[1:], "chat/last", "chat/main"):
        await visit(page, name)
        assert (
            await page.locator("main :is(img, b, script, style, [href^=javascript], .error:not(:empty))").count() == 0
        ), name
        assert await page.evaluate(
            "[document.body, document.querySelector('main')].every(e => e.scrollWidth <= 360)"
        ), name
    assert web.seen == []


async def test_a_fact_is_found_traced_edited_and_forgotten(app, page):
    for fact in ("I live in Pune", "I live in Oslo", "my sister is called Ana"):
        await app.chat(f"remember that {fact}")
    await visit(page, "memory/timeline")
    await expect(page.locator(".timeline .closed")).to_contain_text("Pune")
    await visit(page, "memory/graph")
    await expect(page.locator("svg")).to_contain_text("Oslo")
    await visit(page, "memory/lately")
    for text, button in (("Pune", "Still true"), ("Pune", "Wrong")):
        await page.locator(".fact", has_text=text).get_by_role("button", name=button).click()
    await expect(page.locator(".fact", has_text="Pune")).to_contain_text("until")
    await visit(page, "memory")
    await page.get_by_label("Search memory").fill("sister")
    await page.keyboard.press("Enter")
    await expect(page.locator(".fact")).to_have_count(1)
    await page.get_by_role("button", name="Source").click()
    await expect(page.locator(".drawer a")).to_have_attribute("href", "#chat/main")
    await page.get_by_role("button", name="Edit").click()
    await page.get_by_label("The fact").fill("My sister is called Anya")
    await page.keyboard.press("Enter")
    await expect(page.locator(".fact .grow")).to_have_text("My sister is called Anya")
    assert "Ana\n" not in str((await app.get("/memory/wiki"))["pages"])
    await page.get_by_role("button", name="Forget").click()
    await page.get_by_role("button", name="yes").click()
    await expect(page.locator(".toast")).to_contain_text("Forgetting 2 facts")
    assert [each["text"] for each in (await app.get("/memory/facts"))["facts"]] == ["I live in Oslo"]


async def test_a_run_shows_its_path_and_forks_from_a_step(app, page, ollama):
    await app.chat("hello")
    await visit(page, "runs")
    await expect(page.locator(".path li")).to_have_text(["route", "recall", "receptionist", "review", "record"])
    ollama.say("Another answer.")
    await page.locator(".step summary", has_text="recall").click()
    await page.get_by_role("button", name="Fork from here").click()
    await expect(page.locator(".log")).to_contain_text("Another answer.")
    assert len((await app.get("/threads"))["threads"]) == 2


async def test_permissions_settings_the_mode_and_the_audit_log(app, page, home, web, use):
    await visit(page, "permissions")
    await page.get_by_label("Sites that need no question").fill(f"127.0.0.1:{web.port}")
    await page.keyboard.press("Enter")
    await expect(remove := page.get_by_label(f"Remove 127.0.0.1:{web.port}")).to_be_visible()
    await use("fetch_page", agent="file_manager", url=web.publish("127.0.0.1", "Hours", "Open at nine."))
    await remove.click()
    await eventually(lambda: str(web.port) not in home.policy.read_text())
    await visit(page, "audit/sent")
    await expect(page.locator("main")).to_contain_text(f"127.0.0.1:{web.port}")
    await expect(page.locator(".verdict")).to_contain_text("holds")
    await visit(page, "settings")
    for wit, error in (("9", "less than or equal to 4"), ("0", "")):
        await page.locator("[id='persona.wit']").fill(wit)
        await page.keyboard.press("Tab")
        await expect(page.locator("[id='persona.wit'] + .error")).to_contain_text(error)
    await eventually(lambda: "\nwit = 0" in home.config.read_text())
    assert app.jarvis.token not in await page.content()
    await visit(page, "models")
    await page.get_by_label("online").check()
    await expect(page.locator("#mode")).to_have_text("online")
    colours = []
    for _ in range(2):
        await page.get_by_label("Switch between light and dark").click()
        colours.append(await page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert colours[0] != colours[1]


def test_the_command_gives_an_address_and_a_restart_applies_a_setting(shell):
    assert httpx.get(shell.json("console")["url"], trust_env=False).is_success
    with shell.http() as http:
        http.post("/settings", json={"name": "persona.address", "value": "Captain"}).raise_for_status()
        before = http.post("/control/restart").raise_for_status() and shell.holder
    wait_until(lambda: "Captain" in shell.run("ask", "what time is it").stdout)
    assert shell.holder == before


async def test_a_cited_file_is_opened_by_a_click(page, ollama, workspace, tmp_path, monkeypatch):
    put(workspace, {"my lease.txt": "The notice period is 47 days."})
    opened = opener(tmp_path, monkeypatch)
    ollama.say("It is 47 days.")
    await ask(page, "what is the notice period?")
    await page.get_by_role("button", name="my lease.txt").click()
    await expect(page.get_by_text("Opened my lease.txt.")).to_be_visible()
    assert opened() == [str(workspace / "my lease.txt")]
