import pytest

from tests.rig.memory import distil, files_with, forget, found, known, tell
from tests.rig.reader import finding


@pytest.fixture
async def page(app, home):
    await tell(app, "I live in Pune", "I speak Tamil")
    return home.wiki / "user_profile.md"


async def test_each_fact_is_under_its_subject_once_it_has_been_read(app, use, page, ollama, home):
    links = {"My sister is Ana": "owner|sister|Ana", "Tom has a boat": "Tom|has|boat", "Ana rows": "Ana|does|rowing"}
    ollama.reader.readings |= {text: [finding(text, link, "family")] for text, link in links.items()}
    await tell(app, *links, "I use Redux")
    await distil(app)
    pages = {name: text.partition("-->\n\n")[2] for name, text in (await app.get("/memory/wiki"))["pages"].items()}
    assert sorted(pages["people.md"].strip().split("\n\n")) == [
        "## Ana",
        "## Tom",
        "- Ana rows\n- My sister is Ana",
        "- Tom has a boat",
    ]
    assert pages["user_profile.md"] == "## Home\n\n- I live in Pune\n\n## Other\n\n- I speak Tamil\n"
    await forget(app, "that Tom has a boat")
    assert "Tom" not in (home.wiki / "people.md").read_text()
    shown = (await use("show_wiki", agent="receptionist", page="coding"))["result"]
    assert "- I use Redux" in shown and "Pune" not in shown
    assert "Did you mean 'coding'" in (await use("show_wiki", agent="receptionist", page="codng"))["result"]


async def test_edits_are_corrections_and_are_never_overwritten(app, page):
    edited = page.read_text().replace("Pune", "Nagpur").replace("- I speak Tamil\n", "\n## Mine\n\nI keep *bees*.\n")
    page.write_text(edited)
    assert await found(app, "where do I live?", top_k=1) == ["I live in Nagpur"]
    assert await known(app) == ["I live in Nagpur", "I keep *bees*"]
    await tell(app, "I drive a Volvo")
    await distil(app)
    await app.post("/memory/rebuild")
    assert page.read_text() == f"{edited}\n## Belongings\n\n- I drive a Volvo\n"


async def test_a_closed_fact_leaves_the_page(app, page):
    await tell(app, "I live in Oslo")
    assert "Oslo" in page.read_text() and "Pune" not in page.read_text()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n- ", "\n* ").replace("Pune", "Pune.").rstrip().encode(),
        lambda text: text.replace("live in", "live\n  in").encode(),
        lambda text: (
            f"{text}---\n\n~~~\nI live in Rome\n~~~\n\n    I live in Rome\n\nTODO\n\n![a b c](d.png)\n".encode()
        ),
        lambda text: b"",
    ],
)
async def test_another_way_of_saving_changes_no_fact(app, page, saved):
    before = await app.get("/memory/facts?closed=true")
    page.write_bytes(saved(page.read_text()))
    assert await app.get("/memory/facts?closed=true") == before


async def test_a_line_that_moves_to_another_page_stays_true(app, page):
    page.write_text(page.read_text().replace("- I speak Tamil\n", ""))
    page.with_name("habits.md").write_text("- I speak Tamil\n")
    assert await known(app, closed=True) == await known(app) == ["I live in Pune", "I speak Tamil"]
    assert "Tamil" not in page.read_text()


async def test_a_deleted_page_is_written_again(app, page):
    text = page.read_text()
    page.unlink()
    assert len(await known(app)) == 2 and page.read_text() == text


async def test_a_page_that_cannot_be_read_is_left_alone_with_a_notice(app, page):
    page.write_bytes(saved := "- I live in Málaga\n".encode("latin-1"))
    await tell(app, "I drive a Volvo")
    assert any("Save it as UTF-8" in notice for notice in (await app.chat("hello"))["notices"])
    assert page.read_bytes() == saved and len(await known(app)) == 3


async def test_forgetting_takes_the_owners_own_line_too(app, page, home):
    page.write_text(page.read_text() + "- I collect Quuxware\n")
    await forget(app, "that I collect Quuxware")
    assert files_with(home, "Quuxware") == []
    assert len(await known(app)) == 2


async def test_a_line_under_a_persons_heading_is_about_them(app, home, page):
    people = home.wiki / "people.md"
    people.write_text("## Ana\n\n- Allergic to nuts\n- Ana rows\n\n## Tom\n\n- Allergic to nuts\n")
    theirs = {"Ana: Allergic to nuts", "Ana rows", "Tom: Allergic to nuts"}
    assert set(await known(app)) == {"I live in Pune", "I speak Tamil", *theirs}
    await forget(app, "that Tom: Allergic to nuts")
    assert "Tom" not in people.read_text() and "Ana: Allergic to nuts" in await known(app)


async def test_corrections_that_are_made_with_signs_alone(app, page):
    await tell(app, "My formula is r**2 times pi")
    page.write_text(page.read_text() + "- My **rent** is $900\n")
    await known(app)
    page.write_text(page.read_text().replace("$900", "€900").replace("I speak Tamil", "~~I speak Tamil~~"))
    assert sorted(await known(app)) == ["I live in Pune", "My formula is r**2 times pi", "My rent is €900"]
