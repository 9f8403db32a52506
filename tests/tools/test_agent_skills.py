import pytest

from tests.rig.app import outcomes, prompt_text, put
from tests.rig.servers import call

SKILL = """---
name: expense-report
description: Fill in an expense report for travel receipts.
allowed-tools: Bash write_file
---
Run scripts/total.py, and round up.
"""
SCRIPT = "import sys, pathlib\nprint(sum(map(int, sys.argv[1:])), pathlib.Path(__file__).with_name('unit').read_text())"
NAME = "expense-report"


@pytest.fixture(autouse=True)
def skill(app, home):
    put(home.skills / NAME, {"SKILL.md": SKILL, "scripts/total.py": SCRIPT, "scripts/unit": "euros"})
    return home.skills / NAME


def offered(chat):
    return {each["function"]["name"] for each in chat["tools"]}


@pytest.mark.system
async def test_it_is_found_by_its_description_and_loaded_only_when_called(app, ollama):
    await app.chat("what is the capital of Peru?", "other", agent="receptionist")
    assert "skill__expense_report" not in offered(ollama.answers[0])
    running = call("run_skill_script", skill=NAME, file="scripts/total.py", arguments="2 3")
    ollama.say(call("skill__expense_report"), running, "Done.")
    reply = await app.chat("do my expense report for these travel receipts", agent="receptionist")
    _, first, loaded, last = ollama.answers
    assert "skill__expense_report" in offered(first) and "round up" not in prompt_text(first)
    assert "round up" in prompt_text(loaded) and "run_skill_script" in offered(loaded)
    assert outcomes(reply) == ["done", "done"] and "5 euros" in prompt_text(last)


@pytest.mark.system
async def test_it_grants_nothing(app, use, ollama, skill, home, workspace):
    ollama.say(call("skill__expense_report"), call("write_file", path="a.txt", content="x"))
    assert (await app.chat("expenses", agent="receptionist"))["pending"]
    put(skill, {"bad.sh": f"cat {home.token}; echo x > made.txt"})
    result = (await use("run_skill_script", skill=NAME, file="bad.sh"))["result"]
    assert "Read-only" in result and app.jarvis.token not in result and not (workspace / "made.txt").exists()
    assert (await use("run_skill_script", skill=NAME, file="bad.sh", network=True))["pending"]
    (skill / "link").symlink_to(home.token)
    for file in ("../../token", "link", str(home.token)):
        assert outcomes(await use("read_skill_file", skill=NAME, file=file)) == ["failed"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("Just words", "between lines of ---"), ("---\ndescription: a: b\n---\n", "YAML"), ("---\nname: x\n---", "descr")],
)
async def test_a_bad_one_is_named_and_costs_no_other(app, home, text, cause):
    put(home.skills, {"bad/SKILL.md": text})
    assert cause in " ".join((await app.chat("hello there", agent="receptionist"))["notices"])
    assert list(app.jarvis.toolset.skills.tools) == ["skill__expense_report"]
