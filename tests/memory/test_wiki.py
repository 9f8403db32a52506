import pytest

from tests.rig.memory import distil, files_with, forget, found, known, tell


@pytest.fixture
async def page(app, home):
    await tell(app, "I live in Pune", "I speak Tamil")
    return home.wiki / "user_profile.md"


async def test_each_fact_is_on_its_page(app, use, page):
    await tell(app, "my sister Ana lives in Porto", "I use Redux", "I swim every Tuesday", "my thesis is about bees")
    pages = (await app.get("/memory/wiki"))["pages"]
    assert {name: text.split("\n- ")[1].strip() for name, text in pages.items()} == {
        "user_profile.md": "I live in Pune",
        "people.md": "My sister Ana lives in Porto",
        "projects.md": "My thesis is about bees",
        "coding.md": "I use Redux",
        "habits.md": "I swim every Tuesday",
    }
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
    assert page.read_text() == f"{edited}\n- I drive a Volvo\n"


async def test_a_closed_fact_leaves_the_page(app, page):
    await tell(app, "I moved to Oslo")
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
