"""A weak model fixes a failing test by correcting one line at a time, and the tests say how it went."""

import json

import pytest

from persona.structured import TESTS_FAIL, TESTS_PASS, TESTS_PASS_NOW, TO_MEND, intent
from tests.rig.app import prompt_text, put
from tests.rig.projects import FILES

WRONG, RIGHT = "return a - b", "return a + b"


def correcting(old, new):
    return json.dumps({"fault": "It subtracts.", "wrong_line": old, "corrected_line": f"  {new}"})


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
    response, tools = await mend(correcting(WRONG, RIGHT), agent=agent)
    assert response.startswith(TESTS_PASS_NOW) and tools[-3:] == ["run_tests", "edit_file", "run_tests"]
    assert (workspace / "calc/sums.py").read_text() == FILES["sums.py"].replace(WRONG, RIGHT)
    [asked] = [chat for chat in ollama.chats if "wrong_line" in str(chat.get("format"))]
    assert "assert -1 == 5" in prompt_text(asked) and "OAKS" not in prompt_text(asked)
    assert asked["format"]["properties"]["wrong_line"]["enum"] == ["def add(a, b):", WRONG]


@pytest.mark.parametrize(("second", "told"), [(RIGHT, TESTS_PASS_NOW), ("return a // b", TESTS_FAIL)])
async def test_it_gets_a_second_try_and_no_third(mend, second, told):
    response, tools = await mend(correcting(WRONG, "return a ** b"), correcting("return a ** b", second))
    assert response.startswith(told) and tools.count("edit_file") == 2


async def test_tests_that_pass_get_no_edit(mend, workspace):
    put(workspace, {"calc/sums.py": FILES["sums.py"].replace(WRONG, RIGHT)})
    assert await mend() == (TESTS_PASS, ["run_tests"])


async def test_a_correction_that_is_cut_off_is_not_made(mend):
    response, tools = await mend(correcting(WRONG, RIGHT)[:-5])
    assert response.startswith(TESTS_FAIL) and tools == ["run_tests"]
