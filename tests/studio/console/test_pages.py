import tomllib
from datetime import timedelta

import pytest
from playwright.async_api import expect

from guards import keys
from memory.facts.fact import as_given
from tests.rig.app import eventually, put
from tests.rig.console import button, signed_in, visit
from tests.rig.releases import ReleaseFeed
from tests.rig.servers import call


async def test_today_is_live_and_each_thing_is_changed_or_cancelled_there(app, page, clock):
    await visit(page, "today")
    for message in ("set a timer for 5 minutes", "set a timer for 2 hours", "add routine every day at 8am: brief me"):
        await app.chat(message)
    await expect(page.locator(".prose")).to_contain_text("Timer: 2 hours")
    await button(page, "Change Timer: 2 hours").click()
    await page.get_by_label("Remind me").fill("Tea")
    await page.get_by_label("When").fill("2027-03-15T08:00")
    await button(page, "Save").click()
    await expect(page.locator(".error")).to_contain_text("has passed")
    await page.get_by_label("When").fill("2027-03-15T16:45")
    await button(page, "Save").click()
    await expect(page.locator(".prose")).to_contain_text("16:45: Tea")
    await button(page, "Change brief me").click()
    await page.get_by_label("When").fill("every weekday at 7am")
    await button(page, "Save").click()
    await button(page, "Pause").click()
    await expect(button(page, "Resume")).to_be_visible()
    [routine] = (await app.get("/routines"))["routines"]
    assert routine["paused"] and "07:00" in routine["schedule"]
    clock.advance(minutes=6)
    await expect(page.locator(".news")).to_contain_text("Timer: 5 minutes")
    await visit(page, "chat")
    await page.reload()
    await button(page, "Snooze 10 min").click()
    await visit(page, "today")
    for name in ("Tea", "brief me"):
        await button(page, f"Cancel {name}").click()
    await expect(page.locator(".scheduled")).to_have_count(1)
    [left] = await app.jarvis.stores.reminders.all()
    assert (left.text, left.due) == ("Timer: 5 minutes", clock() + timedelta(minutes=10))


async def test_questions_from_elsewhere_appear_keep_their_places_and_go(app, page, use, workspace, clock):
    put(workspace, dict.fromkeys(names := ["c.txt", "a.txt", "b.txt"], "x"))
    await visit(page, "today")
    for count, name in enumerate(names, start=1):
        await use("delete_file", agent="file_manager", path=name)
        await expect(page.locator(".approval")).to_have_count(count)
    await button(page.locator(".approval").last, "yes").click()
    await expect(page.locator(".approval").last).to_contain_text("2 of 2")
    await expect(page.locator(".approval")).to_contain_text(names)
    clock.advance(minutes=6)
    await expect(page.locator(".approval, #waiting")).to_have_count(0)


async def test_a_fact_is_found_traced_edited_and_forgotten(app, page, clock):
    turn = {"id": "1", "thread": "notes/2026 #1", "time": "2026-01-01T00:00:00Z", "speaker": "me", "text": "Hello"}
    await app.post("/memory/import", turns=[turn])
    for fact in ("I live in Pune", "I live in Oslo", "my sister is called Ana"):
        await app.chat(f"remember that {fact}")
        clock.advance(days=1)
    await app.jarvis.memory.restore([as_given(f"Shelf {n} is full", clock(), "imported") for n in range(300)])
    await visit(page, "memory/timeline")
    await page.get_by_label("Only what has ended").check()
    await expect(page.locator(".timeline li")).to_contain_text(["Pune"])
    await visit(page, "memory/facts")
    await page.get_by_label("Search memory").fill("shel")
    await expect(page.locator(".pager")).to_contain_text("of 300")
    await page.get_by_label("Search memory").fill("hello")
    await page.locator(".card", has_text="From conversations").get_by_role("link").first.click()
    await expect(page.locator(".log")).to_contain_text("Hello")
    await visit(page, "memory/facts")
    await page.get_by_label("Search memory").fill("sist")
    await button(fact := page.locator(".fact", has_text="sister"), "Source").click()
    await expect(page.locator(".drawer a")).to_have_attribute("href", "#chat/main")
    await button(fact, "Edit").click()
    await page.get_by_label("The fact").fill("My sister is called Anya")
    await page.keyboard.press("Enter")
    await expect(fact.locator(".words")).to_have_text("My sister is called Anya")
    await button(fact, "Forget").click()
    await button(fact, "yes").click()
    await expect(page.locator("#toasts")).to_contain_text("It is gone")
    await expect(page.locator("main")).to_contain_text("301 current facts")


async def test_what_was_learned_is_reversed_and_two_questions_to_forget_stand_side_by_side(app, page):
    for fact in ("I live in Pune", "I live in Oslo"):
        await app.chat(f"remember that {fact}")
    await visit(page, "memory")
    await button(page.locator(".fact", has_text="Oslo"), "Wrong").click()
    await expect(page.locator(".fact.closed")).to_contain_text(["Oslo"])
    for count, town in enumerate(("Oslo", "Pune"), start=1):
        await button(page.locator(".fact", has=page.locator(".words", has_text=town)), "Forget").click()
        await expect(page.locator(".approval")).to_have_count(count)


async def test_the_graph_is_explored_by_name_and_date_and_the_wiki_is_edited_in_place(app, page, home):
    def fact(subject, relation, value, since, until=None):
        dates = {"valid_from": f"{since}-01-01T00:00:00Z", "valid_to": until and f"{until}-01-01T00:00:00Z"}
        return {
            "fact": f"{subject} {relation} {value}",
            "subject": subject,
            "relation": relation,
            "value": value,
        } | dates

    facts = [fact("owner", "sister", "Ana", 2000), fact("Ana", "works at", "Kone", 2010, 2020)]
    await app.post("/memory/import", facts=[*facts, fact("Ana", "works at", "Nokia", 2020)])
    await visit(page, "memory/graph")
    await expect(page.locator(".graph canvas").first).to_be_visible()
    await page.get_by_label("Words").fill("sister")
    await page.get_by_label("True on").fill("2015-06-01")
    await expect(page.locator(".edges li")).to_have_text(["You sister Ana"])
    await button(page, "Ana").click()
    await expect(page.locator(".edges li")).to_have_text(["Ana works at Kone", "You sister Ana"])
    await visit(page, "memory/wiki")
    await button(page, "Edit user_profile.md").click()
    text = page.get_by_label("user_profile.md")
    await text.fill((await text.input_value()).replace("Nokia", "Wolt"))
    await page.reload()
    await button(page, "Save").click()
    await expect(page.locator(".wiki").first).to_contain_text("Wolt")
    assert "Ana works at Wolt" in [each["text"] for each in (await app.get("/memory/facts"))["facts"]]
    await button(page, "Edit user_profile.md").click()
    (home.wiki / "user_profile.md").write_text("- Changed in an editor meanwhile\n")
    await button(page, "Save").click()
    await expect(page.locator(".error")).to_contain_text("has changed since")


async def test_documents_show_what_is_indexed_and_skipped_and_are_searched(app, page, workspace):
    put(workspace, {"lease.txt": "The notice period is 47 days.", "broken.docx": "not a document"})
    await visit(page, "memory/documents")
    await app.jarvis.indexer.work(60)
    await expect(page.locator("td").first).to_contain_text("broken.docx")
    await page.get_by_label("Search your documents").fill("notice period")
    await button(page, "lease.txt").click()
    await expect(page.locator("dialog mark")).to_contain_text("47 days")


async def test_a_run_shows_what_the_model_was_given_and_forks_from_a_confirmation(app, page, ollama, workspace):
    put(workspace, {"a.txt": "x"})
    ollama.say(call("delete_file", path="a.txt"))
    reply = await app.chat("delete a.txt", agent="file_manager")
    await app.post("/security/cancel", confirmation_key=reply["pending"][0]["confirmation_key"])
    await visit(page, "runs")
    await expect(page.locator(".path li")).to_have_text(["route", "recall", "file_manager", "review", "record"])
    await page.locator(".step > summary", has_text="1 call").first.click()
    await page.get_by_text("It was given").click()
    shown = await page.locator(".call details .said > pre").all_text_contents()
    assert shown == [each["content"] for each in ollama.answers[0]["messages"] if each.get("content")]
    await expect(page.locator(".call > .said")).to_contain_text("delete_file")
    await (step := page.locator(".step", has=page.get_by_text("confirm", exact=True))).locator("summary").first.click()
    await button(step, "Fork from here").click()
    await button(page, "yes").click()
    await button(page, "confirm delete").click()
    await eventually(lambda: not (workspace / "a.txt").exists())


async def test_permissions_settings_the_mode_and_the_audit_log(app, page, home, web, use, tmp_path):
    await visit(page, "permissions")
    (tmp_path / "Documents").mkdir()
    folders = page.locator(".card", has_text="Folders that I may read")
    for entry, error in ((tmp_path / "Documnets", "Did you mean"), (home.path, "own data")):
        await folders.get_by_role("textbox").fill(str(entry))
        await page.keyboard.press("Enter")
        await expect(folders.locator(".error")).to_contain_text(error)
    for ending in ("", "/"):
        await folders.get_by_role("textbox").fill(f"{tmp_path}/Documents{ending}")
        await page.keyboard.press("Enter")
        await expect(folders.get_by_role("textbox")).to_have_value("")
    await expect(folders.locator("li")).to_have_count(1)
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
    for name, value, error in (
        ("persona.wit", "9", "less than or equal to 4"),
        ("voice.voice", "x", "like 'bm_george'"),
    ):
        await page.get_by_label("Search settings").fill(name)
        await page.locator(f"[id='{name}']").fill(value)
        await page.keyboard.press("Tab")
        await expect(page.locator(f"[id='{name}'] + .error")).to_contain_text(error)
    assert app.jarvis.token not in await page.content()
    await visit(page, "models")
    await page.get_by_label("online").click()
    await expect(page.locator("#mode")).to_have_text("online")


@pytest.mark.system
async def test_a_first_visit_leads_through_models_mail_and_a_calendar(start, ollama, home, post, dav, monkeypatch):
    ollama.uninstall("gemma4:e4b")
    app, secrets = await start(), {}
    for name in ("JARVIS_MAIL_PASSWORD", "JARVIS_CALENDAR_PASSWORD"):
        monkeypatch.delenv(name)
    monkeypatch.setattr(keys, "keep", secrets.__setitem__)
    monkeypatch.setattr(keys, "_found", secrets.get)
    async with signed_in((await app.post("/console/ticket"))["url"]) as page:
        await expect(page.locator("h1")).to_have_text("Set up JARVIS")
        await page.get_by_label("Also get the sandbox").uncheck()
        ollama.pull_error = "pull model manifest: dial tcp: no such host"
        await button(page, "Download 9.6 GB and use").click()
        await expect(page.locator(".error")).to_contain_text("can't be reached")
        await expect(button(page, "Choose the starter models")).to_be_visible()
        ollama.pull_error = None
        await page.get_by_label("Also get the sandbox").uncheck()
        await button(page, "Download 9.6 GB and use").click()
        await expect(page.locator(".verdict")).to_have_text("The models work.")
        for step in ("folders", "mail"):
            await page.get_by_role("link", name=f"Next: {step}").click()
        await page.get_by_text("Another provider").click()
        for label, name in (("Address", "address"), ("Incoming", "imap"), ("Outgoing", "smtp")):
            await page.get_by_role("textbox", name=label).first.fill(post.settings[name])
        for password, told in (("wrong", "doesn't work yet"), (post.password, "the account works")):
            await page.locator("[name=password]").fill(password)
            await button(page, "Connect and check").click()
            await expect(page.locator(".verdict")).to_contain_text(told)
        await page.get_by_role("link", name="Next: calendar").click()
        await expect(page.locator("h2")).to_have_text("Connect a calendar")
        given = {"source": dav.settings["caldav"], "login": dav.settings["caldav_login"], "password": dav.password}
        for name, value in given.items():
            await page.locator(f"[name={name}]").fill(value)
        await button(page, "Connect and check").click()
        await expect(page.locator(".verdict")).to_contain_text("Connected to")
    saved = tomllib.loads(text := home.config.read_text())
    assert ollama.pulled == [saved["models"]["receptionist"]] == ["gemma4:e4b"] and home.probes.exists()
    assert saved["mail"]["address"] == post.settings["address"] and post.password not in text


@pytest.mark.system
async def test_an_update_is_looked_for_and_its_notes_stay_text(start, tmp_path):
    (wheel := tmp_path / "jarvis_assistant-9.0-py3-none-any.whl").write_bytes(b"PK")
    with ReleaseFeed() as feed:
        feed.publish(wheel, notes="It is <b>faster</b>.")
        app = await start(updates=feed.settings)
        async with signed_in((await app.post("/console/ticket"))["url"]) as page:
            await visit(page, "settings")
            await button(page, "Check for updates").click()
            await expect(page.locator("main")).to_contain_text("9.0 is out. It is <b>faster</b>.")
            await button(page, "Install it").click()
            await expect(page.get_by_text("runs from a checkout")).to_be_visible()
