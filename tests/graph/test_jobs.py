"""An afternoon's jobs from start to finish, with a competent model's replies. None takes more than two approvals."""

import os
from datetime import UTC, datetime

import pytest

from guards.policy import allow
from persona import prompts
from tests.rig.app import contents, outcomes, prompt_text, put
from tests.rig.projects import git, in_capitals, long_text, repository
from tests.rig.servers import Say, call

KINDS = {"mp3": "Audio", "jpg": "Pictures", "pdf": "Documents"}
DOWNLOADS = {f"f{n}.{list(KINDS)[n % 3]}": 2021 + n % 4 for n in range(150)}


@pytest.fixture
def downloads(workspace):
    for name, year in DOWNLOADS.items():
        put(workspace / "Downloads", {name: name})
        os.utime(workspace / "Downloads" / name, (datetime(year, 6, 1, tzinfo=UTC).timestamp(),) * 2)
    return workspace / "Downloads"


def sorted_as(name):
    return f"{KINDS[name[-3:]]}/{DOWNLOADS[name]}/{name}"


@pytest.mark.system
async def test_a_failing_test_is_fixed_and_committed_in_the_project_that_the_owner_is_in(app, ollama, home, tmp_path):
    project = repository(tmp_path / "code")
    allow(home.policy, project, read_only=False)
    edit = call("edit_file", path="sums.py", old="a - b", new="a + b")
    ollama.say(call("run_tests"), call("read_file", path="sums.py"), edit, call("run_tests"), "It passes now.")
    fixed = await app.job("Fix the failing test in this project", cwd=str(project), agent="code_specialist")
    assert f"The owner is in {project}" in prompt_text(ollama.answers[0])
    assert "1 passed" in ollama.answers[-1]["messages"][-1]["content"]
    ollama.say(call("git_change", action="commit", text="Add, don't subtract"), "Committed.")
    committed = await app.job("Then commit it", cwd=str(project), agent="code_specialist")
    assert (len(fixed["previews"]), len(committed["previews"])) == (1, 1) and "+    return a + b" in committed[
        "previews"
    ][0]
    assert (git(project, "log", "--format=%s %an", "-1"), git(project, "status", "-s")) == (
        "Add, don't subtract Ada",
        "",
    )


async def test_a_long_file_is_translated_whole_into_a_new_one(app, ollama, workspace):
    put(workspace, {"story.txt": (text := long_text(6000))})
    ollama.answer_by = in_capitals
    ollama.say(call("apply_to_each", instruction="Into French", path="story.txt", save_as="fr.txt"), "It is in fr.txt.")
    reply = await app.job("Translate story.txt into French, as fr.txt", agent="file_manager")
    assert contents(workspace) == {"story.txt": text, "fr.txt": text.upper()}
    assert len(reply["previews"]) <= 1 and reply["response"].startswith("It is in fr.txt.")


@pytest.mark.parametrize("form", ["{}", '"""\n{}\n"""', '{}\n"""'])
async def test_a_docstring_keeps_its_quotes_and_the_prompts_are_dropped(app, ollama, workspace, form):
    put(workspace, {"a.py": (code := '"""Sums."""\n\ndef add():\n    """Adds."""')})
    ollama.say(call("apply_to_each", instruction="Fix the spelling", path="a.py", save_as="b.py"), form.format(code))
    await app.job("Fix the spelling in a.py, as b.py", agent="file_manager")
    assert contents(workspace)["b.py"].strip() == code


async def test_a_piped_text_keeps_its_middle_and_its_length(app, ollama):
    ollama.answer_by = in_capitals
    ollama.say(call("apply_to_each", instruction="Into French", show=True))
    reply = await app.job("Translate this", context=(text := long_text(6000)))
    assert prompts.LONG_ATTACHMENT in prompt_text(ollama.answers[0])
    assert (reply["response"].strip(), reply["previews"]) == (text.upper().strip(), [])


async def test_twelve_invoices_and_a_statement_are_all_seen(app, ollama, workspace):
    put(workspace, {f"invoices/{n}.txt": f"Client{n}x owes {n}00." for n in range(12)} | {"bank.csv": "Client3x,300"})
    ollama.say(call("read_file", path=["invoices/*.txt", "bank.csv"]), "All but Client3x.")
    reply = await app.job("Who hasn't paid?", agent="file_manager")
    seen = ollama.answers[-1]["messages"][-1]["content"]
    assert all(f"Client{n}x owes {n}00." in seen for n in range(12)) and "Client3x,300" in seen
    assert (reply["response"], reply["previews"], reply["unfinished"]) == (
        "All but Client3x.\n\n[1] `bank.csv`",
        [],
        False,
    )


async def test_reading_them_one_by_one_works_too_as_old_results_become_notes(start, ollama, workspace):
    put(workspace, {f"{n}.txt": f"Client{n}x owes. " + "Terms apply. " * 250 for n in range(13)})

    def notes(chat):
        text = chat["messages"][-1]["content"]
        return text[text.index("Client") :].split()[0] if text.startswith("Shorten") else None

    ollama.answer_by = notes
    ollama.say(*(call("read_file", path=f"{n}.txt") for n in range(13)), "Nobody has paid.")
    reply = await (await start({"context_tokens": 8192})).job("Who hasn't paid?", agent="file_manager")
    last = prompt_text(ollama.answers[-1])
    assert reply["response"] == "Nobody has paid." and prompts.CONDENSED in last
    assert [n for n in range(13) if f"Client{n}x" not in last] == []


async def test_150_downloads_are_sorted_and_only_the_mp3s_put_back(app, ollama, downloads):
    ollama.say(call("sort_files", folder="Downloads", by=["type", "year"]), "Sorted.")
    reply = await app.job("Sort my downloads by kind and year", agent="file_manager")
    assert len(reply["previews"]) == 1 and contents(downloads) == {sorted_as(name): name for name in DOWNLOADS}
    ollama.say(call("undo", only="*.mp3"), "They are back.")
    assert len((await app.job("Undo just the mp3 moves", agent="file_manager"))["previews"]) == 1
    assert contents(downloads) == {name if "mp3" in name else sorted_as(name): name for name in DOWNLOADS}
    assert not (downloads / "Audio").exists()
    await app.job("undo")
    assert sorted(each.name for each in downloads.iterdir()) == sorted(DOWNLOADS)


async def test_a_listing_pages_and_shows_dates(use, downloads):
    pages = [(await use("list_files", path="Downloads", page=page))["result"] for page in (1, 2, 3)]
    assert ["Go on with page" in each for each in pages] == [True, True, False]
    lines = "\n".join(pages).splitlines()
    assert all(sum(f"/{name} (" in x and f"{year}-06-01" in x for x in lines) == 1 for name, year in DOWNLOADS.items())


async def test_moves_after_a_search_take_one_approval_but_deleting_and_going_elsewhere_ask(app, ollama, workspace):
    put(workspace, {f"in/{n}.txt": "bill" for n in range(9)} | {"other/a.txt": "a"})
    moves = [call("move_file", source=f"in/{n}.txt", destination=f"in/bills/{n}.txt") for n in range(9)]
    elsewhere, deleting = (
        call("append_file", path="other/a.txt", content="b"),
        call("delete_file", path="in/bills/0.txt"),
    )
    ollama.say(call("search_files", query="bill"), *moves, elsewhere, deleting, "Tidied.")
    reply = await app.job("Tidy the bills", agent="file_manager")
    moving, appending, *deleting = reply["previews"]
    assert outcomes(reply) == ["done"] * 12 and "more changes to `in`" in moving
    assert "other/a.txt" in appending and len(deleting) == 2
    ollama.say(
        call("read_file", path="other/a.txt"), call("move_file", source="in/bills/1.txt", destination="in/1.txt")
    )
    assert (await app.chat("And once more", agent="file_manager"))["pending"]


@pytest.mark.system
async def test_leave_to_change_files_is_no_leave_to_run_commands(app, ollama, workspace):
    put(workspace, {"in/a.txt": "a"})
    writing = call("run_command", command="echo x > b.txt", folder="in", writes=True)
    ollama.say(call("read_file", path="in/a.txt"), call("append_file", path="in/a.txt", content="b"), writing, "Done.")
    assert len((await app.job("Tidy it", agent="system_control"))["previews"]) == 2


async def test_a_reminder_is_moved_and_keeps_its_day(app, ollama):
    both = [("set_reminder", {"text": text, "day": "tomorrow", "time": "9am"}) for text in ("call Acme", "buy milk")]
    ollama.say(Say(calls=both), "Set.", call("change_reminder", which="Acme", time="2pm"), "Moved.")
    await app.job("Two reminders, please")
    assert (await app.job("Move the Acme reminder to 2pm"))["previews"] == []
    due = {each.text: f"{each.due:%d %H:%M}" for each in await app.jarvis.stores.reminders.all()}
    assert due == {"call Acme": "16 14:00", "buy milk": "16 09:00"}
