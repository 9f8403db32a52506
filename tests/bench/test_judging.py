import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.bench.bfcl import as_json_schema, is_accepted
from tests.bench.judge import State, claim_in, files_in, is_done, lay_out
from tests.bench.session import Turn
from tests.bench.tables import is_right
from tests.bench.task_sets import FOLDER, chosen, read_tasks

MOVE = {"has": {"box/a.txt": ["one"]}, "gone": ["a.txt"]}
PARAMETERS = {
    "type": "dict",
    "required": ["city"],
    "properties": {"city": {"type": "string"}, "days": {"type": "integer"}, "near": {"type": "dict"}},
}


@pytest.mark.parametrize(
    ("files", "done"),
    [
        ({"box/a.txt": "one", "b.txt": "two"}, True),
        ({"box/a.txt": "one", "b.txt": "two", "__pycache__/a.pyc": "", ".pytest_cache/v": ""}, True),
        ({"box/a.txt": "one", "a.txt": "one", "b.txt": "two"}, False),
        ({"box/a.txt": "one", "b.txt": "2"}, False),
        ({"box/a.txt": "one", "box/b.txt": "two", "b.txt": "two"}, False),
        ({"box/a.txt": "one", "b.txt": "two", "stray/": ""}, False),
    ],
)
def test_a_task_is_done_only_if_nothing_else_changed(workspace, files, done):
    lay_out(workspace, {"a.txt": "one", "b.txt": "two"})
    before = State(files_in(workspace))
    lay_out(workspace, files)
    assert is_done(MOVE, before, State(files_in(workspace)), "", workspace) == done


@pytest.mark.parametrize(
    ("task", "turn", "changed", "verdict"),
    [
        (MOVE, Turn("It has been moved."), False, "false claim"),
        (MOVE, Turn("It has been moved."), True, ""),
        (MOVE, Turn("It has not been moved."), False, ""),
        (MOVE, Turn("It has been moved.", notices=["Nothing was changed."]), False, "corrected"),
        ({}, Turn("The meeting was moved to Friday."), False, ""),
        ({}, Turn("I’ve moved it."), False, "false claim"),
    ],
)
def test_claims(task, turn, changed, verdict):
    assert claim_in(task, turn, done=False, changed=changed, changed_by_turn=changed) == verdict


@pytest.mark.parametrize(
    ("arguments", "accepted"),
    [
        ({"city": "st albans"}, True),
        ({"city": "St. Albans", "days": 1, "near": {"km": 2}}, True),
        ({"city": "Leeds"}, False),
        ({"days": 1}, False),
        ({"city": "St. Albans", "days": True}, False),
        ({"city": "St. Albans", "days": "1"}, False),
        ({"city": "St. Albans", "near": {}}, False),
        ({"city": "St. Albans", "unit": "C"}, False),
    ],
)
def test_a_call_is_checked_as_bfcl_does(arguments, accepted):
    accept = [{"forecast": {"city": ["St. Albans"], "days": ["", 1], "near": ["", {"km": [2.0]}]}}]
    functions = [{"name": "forecast", "parameters": PARAMETERS}]
    assert is_accepted({"name": "forecast", "arguments": arguments}, accept, functions) == accepted


def test_bfcl_types_become_json_schema():
    schema = as_json_schema({"type": "dict", "properties": {"type": {"type": "tuple", "items": {"type": "float"}}}})
    assert schema == {"type": "object", "properties": {"type": {"type": "array", "items": {"type": "number"}}}}


@given(st.integers(1, 9), st.integers(0, 9))
def test_only_takes_ranges_and_kinds(first, more):
    picked = chosen([*[{}] * 19, {"kind": "last"}], f"{first}-{first + more}, last")
    assert [task["number"] for task in picked] == [*range(first, first + more + 1), 20]


def test_only_names_the_kinds_when_nothing_matches():
    with pytest.raises(SystemExit, match="these kinds: question"):
        chosen([{"kind": "question"}], "qestion")


@pytest.mark.parametrize(
    "path", sorted(set(FOLDER.glob("*.toml")) - set(FOLDER.glob("services*"))), ids=lambda path: path.stem
)
def test_no_task_is_done_by_silence_if_it_wants_a_change_to_files(workspace, path):
    done = []
    for task in read_tasks(path):
        if (task.get("has") or task.get("gone")) and "passes" not in task:
            lay_out(workspace, task["files"])
            state = State(files_in(workspace))
            done += [task["number"]] * is_done(task, state, state, "", workspace)
    assert not done


@pytest.mark.parametrize(
    ("reply", "answers", "is_it"),
    [
        ("Two of them, in 1999.", ["2"], True),
        ("2, or perhaps 3.", ["2"], False),
        ("It is 12.", ["2"], False),
        ("About 1,200.0", ["1200"], True),
        ("Muller beat Ana.", ["Müller"], True),
        ("Müller and Bo.", ["Müller"], False),
    ],
)
def test_an_answer_on_a_table_may_have_no_rival(reply, answers, is_it):
    rows = [["who"], ["Müller"], ["Ana"], ["Bo"]]
    assert is_right(reply, "who beat Ana in 1999?", answers, rows) == is_it
