import json

import pytest
from nodes.grounding import clauses
from nodes.grounding.choice import Choice, next_choice

from guards.paths import PathGuard
from guards.policy import Policy
from tests.rig.app import put
from tools.desktop import steps
from tools.toolbox import built_in_tools

NAMES = "a.txt b.txt c.log d.log report.txt old/x.md photos/p.jpg trip/plan.md archive/k.md one/same.md two/same.md"


@pytest.fixture
def first_step(workspace):
    put(workspace, dict.fromkeys(NAMES.split(), "cat\ncategory\n"))
    tools = [
        tool for tool in built_in_tools().values() if not (tool.owner_only or tool.needs or tool.name in vars(steps))
    ]

    def first_step(request, before=""):
        guard = PathGuard(Policy(), workspace, [], [])
        choice = next_choice(clauses.split(request, tools), tools, guard, [], before, about_files=True)
        if not choice or not choice.tools:
            return None
        ((tool,), (options,)) = choice.tools, choice.options
        return tool.name, *(values and values[0] for values in options.values())

    return first_step


@pytest.mark.parametrize(
    ("said", "step"),
    [
        ("delete a.txt and b.txt", ("delete_file", ["a.txt", "b.txt"])),
        ("delete a.txt, not b.txt", ("delete_file", "a.txt")),
        ("delete a.txt because b.txt replaces it", ("delete_file", "a.txt")),
        ("get rid of all the log files", ("delete_file", "*.log")),
        ("delete the photos folder", ("delete_file", "photos")),
        ("delete same.md in two", ("delete_file", "two/same.md")),
        ("delete repor.txt", ("delete_file", "repor.txt")),
        ("move a.txt but not b.txt to archive", ("move_file", "a.txt", "archive/")),
        ("move everything in photos to archive", ("move_file", "photos/*", "archive/")),
        ("rename x.md to y.md", ("move_file", "old/x.md", "old/y.md")),
        ("make a copy of a.txt called z.txt", ("copy_file", "a.txt", "z.txt")),
        ('create z.txt saying "delete a.txt"', ("write_file", "z.txt", "delete a.txt")),
        ("write a summary of report.txt", ("read_file", "report.txt")),
        ("create summary.txt from report.txt", ("read_file", "report.txt")),
        ("delete all the md files in old, subfolders too", ("delete_file", "old/x.md")),
        ("move a.txt to archive and leave the rest", ("move_file", "a.txt", "archive/")),
        ("new file, z.md: buy ink", ("write_file", "z.md", "buy ink")),
        ("what did I plan for the trip?", ("read_file", "trip/plan.md")),
        ("In a.txt change category to kind", ("edit_file", "a.txt", "category", "kind", True)),
        ("I'll edit a.txt, save a copy as z.txt first", ("copy_file", "a.txt", "z.txt")),
        ("clear out the log files in here", ("delete_file", "*.log")),
        ("change cat to dog in a.txt", ("read_file", "a.txt")),
        ("change category to kind in a.txt", ("edit_file", "a.txt", "category", "kind", True)),
        ("remove the last line from a.txt", ("read_file", "a.txt")),
    ],
)
def test_the_choices_come_from_what_was_typed_and_what_exists(first_step, said, step):
    assert first_step(said) == step


@pytest.mark.parametrize(
    "said",
    [
        "move *.log to archive but keep c.log",
        "delete the log files from last week",
        "delete the old drafts",
        "delete the blurry photos",
        "delete a.txt's first line",
        "delete same.md",
        "delete a.txt if it is empty",
        "what is a good plan for a trip?",
        "don't delete a.txt",
        "move the trip to Friday",
        "move a.txt to archive and b.txt to old",
        "how do I delete a file in Linux?",
    ],
)
def test_where_a_guess_could_do_harm_nothing_is_offered(first_step, said):
    assert first_step(said) is None


def test_it_means_the_file_last_named(first_step):
    assert first_step("now delete it", before="Copied a.txt to b.txt.") == ("delete_file", "b.txt")


def test_an_edit_with_a_number_that_nobody_gave_is_not_taken():
    choice = Choice(0, "Maria's is 0188", [built_in_tools()["edit_file"]], [{"old": ["Maria: 0142"], "new": None}])
    replies = (
        {"tool": "edit_file", "arguments": {"old": "Maria: 0142", "new": f"Maria: {n}"}} for n in ("0188", "0123")
    )
    assert [bool(choice.read(json.dumps(reply))) for reply in replies] == [True, False]
