"""The owner's folders are indexed, kept current, and answered from."""

import asyncio
import json
import math
import os
import threading

import pytest
from PIL import Image, ImageDraw, ImageFont

from guards import policy
from guards.errors import JarvisError
from persona.structured import TO_LOOK_UP, TO_SUMMARIZE, intent, step
from tests.rig.app import eventually, on_disk, prompt_text, put
from tests.rig.papers import opener, save
from tests.rig.servers import call
from tests.rig.shell import wait_until
from tools.documents import indexing
from tools.documents.reading import document_text

FILLER = "The tenant keeps the hall tidy and takes the bins out. " * 11
LEASE = f"# Parties\n\n{FILLER}\n\n# Ending\n\nThe notice period is 47 days, by registered letter. {FILLER}"
TABLES = "# Bins\n| a | b |\n|--|--|\n| glass | May |\n# Ending\n| a | b |\n|--|--|\n| notice period | 47 days |"
QUESTION = "what is the notice period?"


async def index(app):
    await app.jarvis.indexer.scan()
    assert not await app.jarvis.indexer.work(math.inf)
    return await app.get("/documents")


async def found(app, query=QUESTION):
    return [(each["path"], each["place"]) for each in (await app.post("/documents/search", query=query))["hits"]]


async def test_every_format_is_found_at_its_place(app, workspace):
    places = dict.fromkeys((".docx", ".odt", ".epub", ".html", ".md"), 'under "Ending"')
    places |= {".pdf": "page 2", ".pptx": 'slide "Ending"', ".xlsx": 'sheet "Ending"', ".rtf": "", ".txt": "line 7"}
    for suffix in places:
        save(workspace / f"a{suffix}", TABLES if suffix == ".xlsx" else LEASE)
    assert (await index(app))["files"] == len(places)
    hits = (await app.post("/documents/search", query=QUESTION, top_k=20))["hits"]
    assert {each["path"][1:]: each["place"] for each in hits if "47 days" in each["text"]} == places


async def test_what_cannot_be_read_is_told_and_stops_nothing(app, workspace):
    put(workspace, {"a.pdf": "%PDF-1.7 cut", "b.bin": "\0\1\2" * 9, "z.txt": "the notice period", "empty.txt": ""})
    (workspace / os.fsdecode(b"caf\xe9.txt")).write_bytes(b"croissant")
    photo = Image.new("RGB", (900, 200), "white")
    ImageDraw.Draw(photo).text((30, 60), "Total due 4821", "black", ImageFont.load_default(48))
    photo.save(workspace / "photo.jpg")
    photo.save(workspace / "scan 4821.pdf")
    await app.chat("is there a scan?", agent="file_manager")  # Which reads the scan in haste.
    progress = await index(app)
    assert [(each["path"], each["reason"][:10]) for each in progress["skipped"]] == [
        ("a.pdf", "is damaged"),
        ("b.bin", "is not a d"),
    ]
    assert (progress["files"], progress["files_to_read"], progress["passages_to_embed"]) == (5, 0, 0)
    assert {path for path, _ in (await found(app, "total due"))[:2]} == {"photo.jpg", "scan 4821.pdf"}


async def test_secrets_and_links_never_enter_it(app, workspace, home, tmp_path):
    put(tmp_path, {"outside.txt": "zebrafish"})
    put(workspace, dict.fromkeys(("secrets.json", "a.pem", ".hidden/a.txt", "node_modules/a.txt"), "zebrafish"))
    put(workspace, {"swapped.txt": "plain"})
    (workspace / "link.txt").symlink_to(tmp_path / "outside.txt")
    await app.jarvis.indexer.scan()
    (workspace / "swapped.txt").unlink()
    (workspace / "swapped.txt").symlink_to("secrets.json")
    await app.jarvis.indexer.work(math.inf)
    assert on_disk(home, "zebrafish") == []


@pytest.mark.parametrize("how", ["deleted", "revoked", "blocked", "not_indexed", "confirmed"])
async def test_what_goes_is_hidden_at_once_and_then_wiped(app, home, tmp_path, workspace, how):
    put(folder := tmp_path / "papers", {"a.txt": "zebrafish"})
    put(workspace, {f"{n}.txt": f"other {n}" for n in range(20)})
    policy.allow(home.policy, folder, read_only=True)
    await index(app)
    assert (await found(app, "zebrafish"))[0][0] == str(folder / "a.txt") and on_disk(home, "zebrafish")
    if how == "deleted":
        (folder / "a.txt").unlink()
    elif how == "confirmed":
        home.policy.write_text(home.policy.read_text().replace("read: 0", "read: 1"))
    else:
        policy.set_listed(home.policy, "read_only" if how == "revoked" else how, str(folder), listed=how != "revoked")
    assert "a.txt" not in str(await found(app, "zebrafish"))
    await app.jarvis.indexer.scan()
    assert on_disk(home, "zebrafish") == []


async def test_it_rests_on_battery_and_in_a_request_but_a_revoked_folder_goes(
    start, workspace, home, machine, monkeypatch, quick_idle
):
    monkeypatch.setattr(indexing, "LOOK_SECONDS", 0.02)
    monkeypatch.setattr(indexing, "SCAN_EVERY_SECONDS", 0.02)
    monkeypatch.setattr(indexing, "REST_PER_SECOND_OF_SCAN", 0)
    put(workspace, {"a.txt": "zebrafish"})
    machine.battery = True
    lanes = (await start()).jarvis.registry.lanes
    await eventually(lambda: lanes.has(indexing.JOB))
    await asyncio.sleep(0.3)
    with lanes.interactive():
        machine.battery = False
        await asyncio.sleep(0.3)
        assert on_disk(home, "zebrafish") == []
    await eventually(lambda: on_disk(home, "zebrafish"))
    put(workspace, {"a.txt": "zebrafish and okapi"})
    await eventually(lambda: on_disk(home, "okapi"))
    machine.battery = True
    policy.set_listed(home.policy, "blocked", "a.txt", listed=True)
    await eventually(lambda: not on_disk(home, "zebrafish"))


async def test_a_new_folder_does_not_wait_for_long_background_work(start, home, tmp_path, monkeypatch, quick_idle):
    monkeypatch.setattr(indexing, "LOOK_SECONDS", 0.02)
    put(folder := tmp_path / "papers", {"a.txt": "zebrafish"})
    lanes, starts = (await start()).jarvis.registry.lanes, []

    async def endless():
        starts.append(1)
        await asyncio.Event().wait()

    await asyncio.sleep(0.2)
    lanes.submit("warm", endless)
    await eventually(lambda: starts)
    policy.allow(home.policy, folder, read_only=True)
    await eventually(lambda: on_disk(home, "zebrafish") and len(starts) > 1)


def test_a_document_is_dropped_when_a_request_comes(tmp_path):
    Image.new("RGB", (900, 900), "white").save(tmp_path / "a.pdf")
    (abandon := threading.Event()).set()
    with pytest.raises(JarvisError, match="left unread"):
        document_text((tmp_path / "a.pdf").read_bytes(), ".pdf", "a.pdf", scans=True, abandon=abandon)


async def test_after_a_restart_nothing_is_done_twice_until_a_rebuild(start, workspace, ollama):
    put(workspace, {"a.txt": "zebrafish"})
    await index(await start())
    app = await start()
    with app.jarvis.registry.lanes.interactive():
        assert (await app.get("/documents"))["files_to_read"] == 0
        assert (await app.post("/documents/rebuild"))["files_to_read"] == 1 and await found(app, "zebrafish") == []


async def test_an_answer_cites_its_page_and_one_from_elsewhere_cites_nothing(app, workspace, ollama):
    save(workspace / "Flat" / "scan_7.pdf", LEASE)
    put(workspace, {"gym.txt": "The notice period of the gym is a week."})
    await index(app)
    ollama.say("It is 47 days.", "I found nothing on that in your papers.")
    assert (await app.chat(QUESTION))["response"] == "It is 47 days.\n\n[1] `Flat/scan_7.pdf`, page 2"
    assert "47 days" in prompt_text(ollama.answers[0])
    assert "[1]" not in (await app.chat("what is the notice period for the garage?"))["response"]
    assert "[1]" not in prompt_text(ollama.answers[-1])


async def test_a_search_gives_passages_from_every_allowed_folder(app, use, home, tmp_path):
    save(path := tmp_path / "papers" / "scan_7.pdf", LEASE)
    policy.allow(home.policy, path.parent, read_only=True)
    await index(app)
    assert (
        f"{path}, page 2: # Page 2 Ending The notice"
        in (await use("search_files", query="letter for the period of notice"))["result"]
    )
    exact = await use("search_files", query="47 days", path=str(path.parent))
    assert "47 days" in exact["result"].splitlines()[1] and "page 2:" not in exact["result"]


async def test_a_query_is_shown_with_its_answer(app, workspace, ollama):
    put(workspace, {"a.csv": "what,cost\ntea,3\ncake,4"})
    ollama.say(call("query_table", path="a.csv", query="SELECT sum(`cost`) FROM t"), "Seven.")
    reply = await app.chat("what did it all cost?", agent="file_manager")
    assert reply["response"] == "Seven.\n\n[1] `a.csv`, by `` SELECT sum(`cost`) FROM t ``"


async def test_forgetting_tells_which_files_still_hold_it(app, workspace, home):
    put(workspace, {"diary.txt": "I live in Zwolle", "gone.txt": "I live in Zwolle", "edited.txt": "I live in Zwolle"})
    await index(app)
    (workspace / "gone.txt").unlink()
    put(workspace, {"edited.txt": "I live in Zwolle. It rains."})
    await app.job("remember that I live in Zwolle")
    reply = (await app.job("forget that I live in Zwolle"))["response"]
    assert "`diary.txt`, `edited.txt`" in reply and "gone.txt" not in reply and "no trace" not in reply


@pytest.mark.parametrize("is_summary", [True, False])
async def test_a_weak_model_summarizes_all_of_a_long_file_or_looks_one_thing_up(start, workspace, ollama, is_summary):
    put(workspace, {"book.md": "".join(f"# Part {n}\n\n{FILLER} clue{n}x\n\n" for n in range(60))})
    app = await start({"grounded_models": ["*"]})
    wants = TO_SUMMARIZE.format(file="book.md") if is_summary else TO_LOOK_UP
    ollama.decide(intent("know it", "question", ["book.md"]), json.dumps({"wants": wants}), step("It is clue41x."))
    ollama.usual_reply = "Bins."
    reply = (await app.chat("tell me of part 41 of the book", agent="file_manager"))["response"]
    assert reply == ("Bins." if is_summary else 'It is clue41x.\n\n[1] `book.md`, under "Part 41"')
    shown = "".join(map(prompt_text, ollama.chats))
    assert all(f"clue{n}x" in shown for n in range(60)) == is_summary


async def test_a_source_is_opened_but_a_script_is_never_run(app, workspace, tmp_path, monkeypatch):
    put(workspace, {"-a b.pdf": "", "bin/run.sh": "", "secrets.json": ""})
    opened = opener(tmp_path, monkeypatch)
    names = ("-a b.pdf", "bin/run.sh", "secrets.json", "../home/token", "none.pdf")
    replies = [await app.http.post("/documents/open", json={"file": each}) for each in names]
    assert [each.is_success for each in replies] == [True, True, False, False, False]
    assert opened() == [str(workspace / "-a b.pdf"), str(workspace / "bin")]


def test_jarvis_documents(shell):
    put(workspace := shell.folder / "workspace", {"a.txt": "zebrafish", "old/b.pdf": "cut"})

    def progress():
        return shell.run("documents").stdout

    wait_until(lambda: "old/b.pdf is damaged" in progress())
    assert "a.txt, line 1\n  zebrafish" in shell.run("documents", "search", "zebrafish").stdout
    assert "Skipped" not in shell.run("documents", "exclude", "workspace/old").stdout
    assert f"Excluded: {workspace}/old" in progress() and "Nothing was" in shell.run("documents", "skipped").stdout
    assert [shell.run("documents", each, "none").returncode for each in ("exclude", "include")] == [2, 2]
    assert "Excluded" not in shell.run("documents", "include", "workspace/old").stdout
    assert shell.json("documents", "rebuild")["files_to_read"] == 2


@pytest.mark.parametrize("length", [300, 4000])
async def test_a_name_that_is_too_long_is_refused_by_each_route(app, length):
    name = "0" * length
    for route, body in [
        ("open", {"file": name}),
        ("open", {"file": "a.txt", "cwd": name}),
        ("open", {"file": "a.txt", "cwd": f"/{name}"}),
        ("picture", {"file": name}),
        ("passage", {"file": name, "near": "a"}),
    ]:
        assert (await app.http.post(f"/documents/{route}", json=body)).is_client_error
