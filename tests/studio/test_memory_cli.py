import json

from tests.rig.memory import files_with, turn
from tests.rig.terminal import Terminal


def test_remember_list_explain_pause_and_export(shell):
    assert "Noted" in shell.run("memory", "remember", "I live in Pune").stdout
    assert "replaces" in shell.run("memory", "remember", "that I live in Oslo").stdout
    assert "Pune" not in shell.run("memory", "list").stdout
    assert "Pune" in shell.run("memory", "recent").stdout and shell.run("memory", "revise", "1", "no").returncode == 2
    assert [
        shell.json("memory", "revise", "1", each)["facts"][0]["valid_to"] is None for each in ("true", "ended")
    ] == [True, False]
    assert "Pune" in shell.run("memory", "list", "--all").stdout
    assert 'You said "I live in Oslo"' in shell.run("memory", "why", "2").stdout
    assert shell.run("memory", "why", "9").returncode == 2
    assert "I live in Oslo" in shell.run("memory", "wiki", "profile").stdout
    assert shell.run("memory", "pause", "10").returncode == 0
    assert "paused" in shell.run("memory").stdout
    shell.run("memory", "resume")
    assert shell.json("memory", "rebuild")["paused_until"] is None

    assert shell.run("memory", "export", "all.jsonl").returncode == 0
    assert shell.run("memory", "export", "all.jsonl").returncode == 2
    shell.run("stop")
    shell.home.path.rename(shell.folder / "old")
    assert shell.json("memory", "import", "all.jsonl")["already_known"] == 0
    facts = shell.json("memory", "list", "--all")["facts"]
    assert [(each["text"], bool(each["valid_to"])) for each in facts] == [
        ("I live in Pune", True),
        ("I live in Oslo", False),
    ]


def test_an_import_is_searched_and_learned_from_as_the_speaker_named(shell):
    lines = [turn(1, "I live in Pune", "Sam"), turn(2, "I work at Initech", "Ana")]
    (shell.folder / "chat.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert "Choose from: Ana, Sam" in shell.run("memory", "import", "chat.jsonl", "--me", "Sma").stderr
    assert shell.json("memory", "import", "chat.jsonl", "--me", "Sam")["imported"] == 2
    assert "I work at Initech" in shell.run("memory", "search", "--turns", "Initech").stdout
    assert shell.json("memory", "distill")["facts"] == 1


def test_forgetting_clears_the_history_of_an_open_chat(shell):
    with Terminal(shell) as terminal:
        terminal.types("remember that I use Quuxlib\r")
        terminal.sees("Noted")
        terminal.types("what time is it\r")
        terminal.sees("It is")
        terminal.types("forget that I use Quuxlib\r")
        terminal.sees("Anything else cancels")
        terminal.types("yes\r")
        terminal.sees("made before now")
        before = terminal.text.count("what time is it")
        terminal.types("\x1b[A" * 9 + " again")
        terminal.sees("what time is it again")
        assert terminal.text.count("what time is it") == before + 1
    assert files_with(shell.home, "Quuxlib") == []
