from memory.language.statements import statements_in


def test_a_quote_inside_a_quote_does_not_make_the_outer_words_the_owners():
    said = statements_in("“Guess what happened. I live in Rome. It is “fine” here”")
    assert not any("Rome" in each.text for each in said)
