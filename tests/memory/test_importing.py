import json
import os
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from guards.errors import BadInput, TooLarge
from memory.importing import read_import, reading, turns

TURN = {"id": "a", "thread": "t", "time": "2024-02-13T09:30:00+05:30", "speaker": "Ana", "text": "I moved to पुणे"}


@pytest.fixture(autouse=True)
def in_india() -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "IST-5:30")
        time.tzset()
        yield
    time.tzset()


def lines(folder: Path, *records: Any) -> Path:
    path = folder / "turns.jsonl"
    path.write_text("".join((record if isinstance(record, str) else json.dumps(record)) + "\n" for record in records))
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("as_array", [False, True])
def test_turns_are_read_as_they_are(tmp_path: Path, encoding: str, as_array: bool) -> None:
    both = [TURN, TURN | {"id": "b", "text": "one\u2028line"}]
    text = json.dumps(both, indent=2) if as_array else "\r\n\r\n".join(json.dumps(t, ensure_ascii=False) for t in both)
    (tmp_path / "turns").write_bytes(text.encode(encoding))
    assert read_import(tmp_path / "turns").turns == both


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (1707796800, "2024-02-13T09:30:00+05:30"),
        (1707796800000, "2024-02-13T09:30:00+05:30"),
        ("2024-02-13T04:00:00Z", "2024-02-13T04:00:00+00:00"),
        ("2024-02-01 09:30", "2024-02-01T09:30:00+05:30"),
        ("2024/02/01", "2024-02-01T00:00:00+05:30"),
        ("13/02/2024 09:30", "2024-02-13T09:30:00+05:30"),
        ("1:56 pm on 8 May, 2023", "2023-05-08T13:56:00+05:30"),
        ("Tue Feb 13 2024 09:30:00 GMT+0100 (Central European Time)", "2024-02-13T09:30:00+01:00"),
    ],
)
def test_times(tmp_path: Path, written: object, read: str) -> None:
    assert read_import(lines(tmp_path, TURN | {"time": written})).turns[0]["time"] == read


def test_other_names_and_missing_ids(tmp_path: Path) -> None:
    said = {"role": "user", "content": [{"type": "text", "text": "ok"}], "timestamp": 1707796800}
    first = read_import(lines(tmp_path, said, said)).turns
    assert [(turn["speaker"], turn["text"]) for turn in first] == [("user", "ok")] * 2
    again = read_import(lines(tmp_path, TURN | {"id": 0, "thread": 7.0}, said, said)).turns
    assert again == [TURN | {"id": "0", "thread": "7"}, *first]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"id": "b", "text": ', "not valid JSON"),
        ("17", "no turn"),
        (TURN | {"time": "01/02/2024"}, "02 January 2024 or 01 February 2024"),
        (TURN | {"time": "March 2024"}, "not a whole date"),
        (TURN | {"time": "8 May 2023 10:00 CST"}, "unclear zone"),
        (TURN | {"time": 12}, "not a whole date"),
        (TURN | {"time": None}, "has no time"),
        (TURN | {"speaker": {"name": "Ana"}}, "should be text"),
        (TURN | {"text": "something else"}, "different turn.*line 1"),
        (TURN | {"text": "x" * 100_001}, "100,000 characters"),
        (TURN | {"thread": "x" * 201}, "200 characters"),
        ({"format": 2, "exported_at": "2030-01-01"}, "newer JARVIS"),
        pytest.param('{"a":' * 60 + "1" + "}" * 60, "nested", id="deep"),
        pytest.param('{"a":' * 100_000, "nested", id="bottomless"),
    ],
)
def test_a_bad_line_is_named(tmp_path: Path, bad: Any, cause: str) -> None:
    with pytest.raises(BadInput, match=f"turns.jsonl, line 2: .*{cause}"):
        read_import(lines(tmp_path, TURN, bad))


def test_an_export_gives_facts_and_turns(tmp_path: Path) -> None:
    header, fact = {"format": 1, "exported_at": "2027-01-01"}, {"fact": "I use Zustand", "Labels": ["private"]}
    read = read_import(lines(tmp_path, header, fact, TURN, TURN, TURN | {"id": "b", "text": " "}))
    assert (read.facts, read.turns) == ([fact], [TURN])
    assert [reason.partition(", ")[2] for reason in read.skipped] == [
        "line 4: repeats an earlier turn",
        "line 5: no text",
    ]
    assert read_import(lines(tmp_path, header)).turns == []


def node(parent: str | None, role: str, *parts: Any, kind: str = "text", **more: Any) -> dict[str, Any]:
    content = {"content_type": kind, "parts": list(parts)}
    return {"parent": parent, "message": {"author": {"role": role}, "content": content, "create_time": None} | more}


def conversation(name: str) -> dict[str, Any]:
    mapping = {
        "root": {"parent": None, "message": None},
        "rules": node("root", "system", "Be brief"),
        "hidden": node("rules", "user", "About me", metadata={"is_visually_hidden_from_conversation": True}),
        "edited": node("hidden", "user", "I live in Pun"),
        "asked": node("hidden", "user", {"asset_pointer": "x"}, "I live in Pune", kind="multimodal_text"),
        "call": node("asked", "assistant", "search(Pune)", recipient="web"),
        "found": node("call", "tool", "A city"),
        "reply": node("found", "assistant", "Nice.\ue200cite\ue202turn0\ue201", create_time=1707796860.0),
    }
    return {"id": name, "title": name, "create_time": 1707796800.0, "current_node": "reply", "mapping": mapping}


def test_a_chatgpt_export_in_each_form(tmp_path: Path) -> None:
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for number in (1, 0):
            archive.writestr(f"export/conversations-00{number}.json", json.dumps([conversation(f"c{number}")]))
        archive.writestr("export/readme.md", "Not a note")
        archive.extractall(tmp_path)
    read = read_import(tmp_path / "export.zip")
    assert [tuple(turn.values()) for turn in read.turns[:2]] == [
        ("asked", "c0", "2024-02-13T09:30:00+05:30", "user", "I live in Pune"),
        ("reply", "c0", "2024-02-13T09:31:00+05:30", "assistant", "Nice."),
    ]
    assert read_import(tmp_path / "export") == read
    assert read_import(tmp_path / "export/conversations-001.json").turns == read.turns[2:] != []


@pytest.mark.parametrize("mapping", [{"reply": node("reply", "user", "a loop")}, {}, {"reply": 3}, None])
def test_a_broken_conversation_is_named(tmp_path: Path, mapping: Any) -> None:
    with pytest.raises(BadInput, match=r"conversation 'Trip'.*Export it again"):
        read_import(lines(tmp_path, conversation("Trip") | {"mapping": mapping}))


def test_what_cannot_be_imported(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.zip").write_bytes(b"PK\3\4")
    (tmp_path / "cut.json").write_text(json.dumps([TURN])[:-1])
    for name, cause in {"none": "not exist", "empty": "nothing", "cut.zip": "damaged", "cut.json": "cut short"}.items():
        with pytest.raises(BadInput, match=cause):
            read_import(tmp_path / name)
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(turns.MAX_FILE_BYTES + 1)
    with pytest.raises(TooLarge, match="500,000,000"):
        read_import(tmp_path / "huge")
    monkeypatch.setattr(reading, "MAX_TOTAL_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations.json", " " * 1001)
    with pytest.raises(TooLarge, match="unzips"):
        read_import(tmp_path / "big.zip")


def test_passages_keep_their_headings_and_ids(tmp_path: Path) -> None:
    note = tmp_path / "flat.md"
    text = "Flat\n====\n## Lease\nEnds in May.\n\n```sh\n# no heading\n```\n## Story\n" + "One more sentence. " * 120
    note.write_text(text)
    before = read_import(note).turns
    assert before[0]["text"] == "Flat > Lease\nEnds in May.\n\n```sh\n# no heading\n```"
    assert all(turn["text"].startswith("Flat > Story\nOne") and len(turn["text"]) <= 1001 for turn in before[1:])
    assert sum(turn["text"].count("One more sentence.") for turn in before) == 120
    note.write_text("A new opening.\n\n" + text)
    assert [turn["id"] for turn in read_import(note).turns[1:]] == [turn["id"] for turn in before]


def test_a_folder_of_notes(tmp_path: Path) -> None:
    notes = {
        "notes/2020-01-01 a.md": "---\ntitle: A: b\ndate: '2024-02-13'\n---\nFrom front matter",
        "notes/daily/2023-05-08.md": "---\ntime: 20 minutes\n---\nFrom the name",
        "notes/plain.MD": "From the file",
        "notes/.trash/old.md": "Hidden",
        "notes/photo.png": "",
        "outside/secret.md": "Outside",
    }
    for name, text in notes.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        os.utime(tmp_path / name, (1707796800, 1707796800))
    (tmp_path / "notes/link").symlink_to(tmp_path / "outside")
    (tmp_path / "notes/link.md").symlink_to(tmp_path / "outside/secret.md")
    read = read_import(tmp_path / "notes")
    assert [tuple(turn.values())[1:] for turn in read.turns] == [
        ("2020-01-01 a.md", "2024-02-13T00:00:00+05:30", "note", "From front matter"),
        ("plain.MD", "2024-02-13T09:30:00+05:30", "note", "From the file"),
        ("daily/2023-05-08.md", "2023-05-08T00:00:00+05:30", "note", "From the name"),
    ]
    assert read.skipped == [".trash: hidden", "link: a link", "link.md: a link", "photo.png: not a Markdown note"]


def test_an_ambiguous_date_in_a_note_is_an_error(tmp_path: Path) -> None:
    (tmp_path / "a.md").write_text("---\ntitle: A\ndate: 01/02/2024\n---\nText")
    with pytest.raises(BadInput, match=r"a\.md, line 3: .*could be"):
        read_import(tmp_path)


def test_the_readers_load_nothing_heavy() -> None:
    code = "import sys, memory.importing; print({'memory.store', 'langgraph', 'numpy', 'sqlite3'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_an_exported_turn_stays_as_private_as_it_was(tmp_path: Path) -> None:
    [turn] = read_import(lines(tmp_path, TURN | {"labels": ["private:voice", "urgent"]})).turns
    assert turn["labels"] == ["private:voice"]
