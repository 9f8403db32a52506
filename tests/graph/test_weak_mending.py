"""A weak model fixes a failing test by correcting one line at a time, and the tests say how it went."""

import json

import pytest

from persona.structured import TESTS_FAIL, TESTS_PASS, TESTS_PASS_NOW, TO_MEND, intent
from tests.rig.app import prompt_text, put
from tests.rig.projects import FILES

pytestmark = pytest.mark.system

WRONG, RIGHT = "return a - b", "return a + b"


def correcting(*lines):
    """Each old line, and then its new one."""
    return [
        json.dumps({"missing_line": f" {line}"} if at % 2 else {"wrong_line": line}) for at, line in enumerate(lines)
    ]


@pytest.fixture
async def mend(start, ollama, workspace):
    app = await start({"grounded_models": ["*"]})
    put(workspace / "calc", FILES | {"trees.py": "OAKS = 3\n"})

    async def mend(*corrections, agent="code_specialist"):
        ollama.decide(intent("fix it", "change", actions=["edit"]), json.dumps({"wants": TO_MEND}), *corrections)
        reply = await app.job("it has gone red", agent=agent, cwd=str(workspace / "calc"))
        return reply["response"], [each["tool"] for each in reply["actions"]]

    return mend


@pytest.mark.parametrize("agent", ["code_specialist", "file_manager"])
async def test_it_sees_the_failure_and_the_source_and_can_change_only_that(mend, ollama, workspace, agent):
    response, tools = await mend(*correcting(WRONG, RIGHT), agent=agent)
    assert response.startswith(TESTS_PASS_NOW) and tools[-3:] == ["run_tests", "edit_file", "run_tests"]
    assert (workspace / "calc/sums.py").read_text() == FILES["sums.py"].replace(WRONG, RIGHT)
    picking, writing = [chat for chat in ollama.chats if "_line" in str(chat.get("format"))]
    assert "assert -1 == 5" in prompt_text(picking) and "OAKS" not in prompt_text(picking)
    assert picking["format"]["properties"]["wrong_line"]["enum"] == [WRONG]
    assert "def add(a, b):\n    ???" in prompt_text(writing) and WRONG not in prompt_text(writing)


@pytest.mark.parametrize(("third", "told", "left"), [(RIGHT, TESTS_PASS_NOW, RIGHT), ("return 0", TESTS_FAIL, WRONG)])
async def test_it_gets_three_tries_and_no_wrong_one_stays(mend, workspace, third, told, left):
    source = f"X = 1\nY = 2\nZ = 3\n{FILES['sums.py']}"
    put(workspace, {"calc/sums.py": source})
    response, tools = await mend(*correcting("X = 1", "X = 10", "Y = 2", "Y = 20", WRONG, third))
    assert response.startswith(told) and tools.count("run_tests") == 4
    assert (workspace / "calc/sums.py").read_text() == source.replace(WRONG, left)


async def test_a_line_that_it_writes_again_as_it_was_is_not_tried(mend, workspace):
    put(workspace, {"calc/sums.py": f"X = 1\n{FILES['sums.py']}"})
    response, tools = await mend(*correcting("X = 1", "X = 1", WRONG, RIGHT))
    assert response.startswith(TESTS_PASS_NOW) and tools.count("edit_file") == 1


async def test_tests_that_pass_get_no_edit(mend, workspace):
    put(workspace, {"calc/sums.py": FILES["sums.py"].replace(WRONG, RIGHT)})
    assert await mend() == (TESTS_PASS, ["run_tests"])


async def test_a_correction_that_is_cut_off_is_not_made(mend):
    picking, writing = correcting(WRONG, RIGHT)
    response, tools = await mend(picking, writing[:-4])
    assert response.startswith(TESTS_FAIL) and tools == ["run_tests"]
