import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodes.action.naming import is_named, occurs_in
from tools.toolbox import built_in_tools

TOOLS = built_in_tools()
names = st.from_regex(r"[a-zé][a-z0-9é_+(-]{0,8}\.[a-z]{2,3}", fullmatch=True)


@given(names, st.sampled_from(["{}", "move {}.", '"{}", please', "see `docs/{}`", "({})"]))
def test_a_name_is_found_whatever_its_case_and_the_punctuation_round_it(name, sentence):
    assert occurs_in(name, sentence.format(name.upper()))


@given(names, st.sampled_from(["x{}", "old-{}", "v2.{}", "_{}", "{}x", "{}.bak", "{}-2"]))
def test_a_part_of_a_longer_name_is_not_named(name, longer):
    assert not occurs_in(name, f"move {longer.format(name)} away")


@given(st.lists(names, min_size=2, max_size=4, unique=True))
def test_every_path_of_a_call_must_be_named(paths):
    *sources, destination = paths = [f"n{at}{path}" for at, path in enumerate(paths)]
    arguments = {"source": sources, "destination": destination}
    assert is_named(TOOLS["move_file"], arguments, " ".join(paths))
    for missing in paths:
        assert not is_named(TOOLS["move_file"], arguments, " ".join(set(paths) - {missing}))


@given(st.from_regex(r"[a-z]{1,8}\.[a-z]{3}", fullmatch=True))
def test_naming_one_file_names_no_pattern_that_fits_it(name):
    stem, _, extension = name.partition(".")
    for pattern in ("*", "*.*", f"*.{extension}", f"{stem}*", f"{name[0]}*"):
        assert not is_named(TOOLS["delete_file"], {"path": pattern}, name)


values = st.none() | st.integers() | st.text() | st.lists(st.text(), max_size=2)


@given(st.sampled_from(list(TOOLS)), st.data())
def test_nothing_that_a_model_sends_is_an_error(name, data):
    fields = dict.fromkeys(TOOLS[name].parameters.schema()["properties"], values)
    arguments = data.draw(st.fixed_dictionaries({}, optional=fields))
    assert is_named(TOOLS[name], arguments, data.draw(st.text())) in (True, False)


@pytest.mark.parametrize(
    ("tool", "arguments", "words", "named"),
    [
        ("move_file", {"source": "*.pdf", "destination": "papers/"}, "put the PDFs in papers", True),
        ("move_file", {"source": "in/*.pdf", "destination": "papers/"}, "move *.pdf to papers", True),
        ("append_file", {"path": "shopping_list.txt", "content": "eggs"}, "an egg for the shopping list", True),
        ("append_file", {"path": "shopping_list.txt", "content": "gin"}, "an egg for the shopping list", False),
        ("set_reminder", {"text": "call Ana", "time": "17:00"}, "nudge me about calling Ana at five", True),
        ("set_reminder", {"text": "pay Bo", "time": "17:00"}, "nudge me about calling Ana at five", False),
        ("cancel_reminder", {"which": "all"}, "cancel all my reminders", True),
        ("cancel_reminder", {"which": "all"}, "cancel the dentist reminder", False),
    ],
)
def test_patterns_stems_and_texts(tool, arguments, words, named):
    assert is_named(TOOLS[tool], arguments, words) is named
