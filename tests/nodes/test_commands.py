import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodes.assistant.clock import CLOCK_COMMANDS
from nodes.assistant.command_table import TABLE, WITH_TEXT, find_command
from tools.toolbox import built_in_tools

SAID = {
    "time": "what time is it",
    "date": "what's the date",
    "status": "status",
    "undo": "undo that",
    "undo_request": "undo request 3f2a91c0",
    "give_brief": "brief me",
    "clear_inbox": "clear my inbox",
    "list_todos": "list my todos",
    "list_changes": "what can be undone",
    "allow_folder": "allow this folder",
    "snooze_reminder": "snooze for 5 minutes",
    "control_routine": "pause routine 2",
    "list_instructions": "list my instructions",
    "drop_instruction": "drop instruction 1",
    "set_reminder": "set a timer for 5 minutes",
    "list_reminders": "list my reminders",
    "cancel_reminder": "cancel timer 3",
    "list_routines": "show my routines",
    "cancel_routine": "cancel routine 2",
    "go_online": "go online",
    "go_offline": "go offline",
    "stop_control": "stop",
    "watch_screen": "watch my screen",
    "stop_watching": "stop watching",
    "revoke_camera": "stop using the camera",
    "be_brief": "be brief",
    "be_fuller": "be more detailed",
    "list_facts": "what do you know about me",
    "recent_facts": "what have you learned lately",
    "revise_fact": "fact 3 is still true",
    "forget": "forget fact 7",
    "pause_learning": "pause learning for 2 hours",
    "resume_learning": "resume learning",
    "delete_other_conversations": "delete my other conversations",
}
names = st.sampled_from(list(SAID))
other_words = st.sampled_from(["don't", "never mind", "tomorrow", "if it rains", "Sam says", "and then", "नहीं", "9"])


def test_every_command_is_answered_in_code_or_fits_its_tool():
    assert set(SAID) == set(TABLE)
    tools = built_in_tools()
    for said in (*SAID.values(), "remember that I ski", "forget that I ski", "add routine daily: hum"):
        name, arguments, _ = find_command(said)
        if name not in (*CLOCK_COMMANDS, "status"):
            tools[name].parameters.bind(arguments, None)


@given(
    names,
    st.sampled_from(["", " ", "Jarvis, ", "Hey Jarvis, please "]),
    st.sampled_from([str.lower, str.upper, str.title]),
    st.sampled_from(["", ".", "!\n", ", please"]),
)
def test_case_punctuation_and_politeness_change_nothing(name, before, case, after):
    found = find_command(case(before + SAID[name] + after))
    assert found == find_command(SAID[name]) and found.name == name


@given(names, other_words, st.sampled_from(["{said} {more}", "{more} {said}", "{said}. {more}", "{more}\n{said}"]))
def test_a_command_must_be_the_whole_message(name, more, shape):
    assert find_command(shape.format(said=SAID[name], more=more)) is None


@given(st.sampled_from(["remember", "forget"]), st.text().map(lambda text: f"x{text}X"))
def test_the_text_of_a_command_is_taken_as_it_is(name, text):
    found = find_command(f"{name.title()} that {text}.")
    assert (found.name, list(found.arguments.values())) == (name, [text])


@given(st.text() | st.lists(st.sampled_from([*" ".join(SAID.values()).split(), "remember", ".", ":"])).map(" ".join))
def test_any_text_is_a_command_with_no_empty_argument_or_none(text):
    if found := find_command(text):
        assert found.name in TABLE | WITH_TEXT and all(found.arguments.values())


@pytest.mark.parametrize(
    "said",
    [
        "what time is my meeting",
        "what is the status of my order",
        "what date is Easter",
        "stop watch my screen",
        "remember that ...",
        "set a timer for .5 hours",
        "set a timer for 1.5 hours",
        "set a timer for -5 minutes",
    ],
)
def test_what_is_only_like_a_command_goes_to_a_model(said):
    assert find_command(said) is None
