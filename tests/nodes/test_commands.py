import pytest

from nodes.assistant.commands import find_command


@pytest.mark.parametrize(
    ("said", "name"),
    [
        ("Stop. What time is it?", "time"),
        ("Wait, sorry, what's the date?", "date"),
        ("Oh, never mind, can you list my reminders?", "list_reminders"),
        ("Hang on, undo that.", "undo"),
    ],
)
def test_a_command_is_found_after_the_words_that_people_interrupt_with(said, name):
    assert find_command(said).name == name


@pytest.mark.parametrize("said", ["stop watch my screen", "never mind go online", "never mind undo", "no time today"])
def test_what_may_be_a_refusal_is_no_command(said):
    assert find_command(said) is None
