import pytest
from hypothesis import given
from hypothesis import strategies as st

from guards.errors import BadInput
from guards.text import Edit, Text

lines = st.lists(
    st.tuples(st.sampled_from(["tea", "café crème", "\t😀 "]), st.sampled_from(["\n", "\r\n", "\r"])), min_size=2
)
forms = st.sampled_from([("", "utf-8"), *(("\ufeff", f"utf-{each}") for each in ("8", "16-le", "16-be", "32-be"))])


@given(lines, forms, st.data())
def test_an_edit_changes_no_other_byte(lines, form, data):
    def saved(lines):
        return (form[0] + "".join(map("".join, lines))).encode(form[1])

    read, at = Text.read(saved(lines)), data.draw(st.integers(0, len(lines) - 1))
    assert read.text == "".join(f"{words}\n" for words, _ in lines)
    start = sum(len(words) + 1 for words, _ in lines[:at])
    edited = read.edited([Edit(start, start + len(lines[at][0]), "né")])
    assert edited.data == saved([*lines[:at], ("né", lines[at][1]), *lines[at + 1 :]])


@given(lines, st.lists(st.sampled_from(["tea\n", "new\n", "end"])).map("".join))
def test_an_overwrite_gives_the_new_text_and_keeps_the_bytes_of_lines_that_stay(lines, added):
    read = Text.read("".join(map("".join, lines)).encode())
    assert read.edited(read.edits_to(added)).text == added
    assert read.edited(read.edits_to(f"first\n{read.text}")).data.endswith(read.data)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("- milk\n- jalapeños\n", "cp1252"),
        ("Dear Sam,\nthe meeting in Łódź is on Friday. Proszę przyjść.\n", "cp1250"),
        ("今日は良い天気です。", "cp932"),
        ("\x1b[31mfailed\x1b[0m\n", "utf-8"),
        ("x" * 300_000 + "é", "utf-8"),
    ],
    ids=lambda each: ascii(each[:12]),
)
def test_an_encoding_is_found_and_named_if_it_is_not_utf_8(text, encoding):
    read = Text.read(text.encode(encoding))
    assert (read.text, read.note) == (text, f"Read as {encoding}." * (encoding != "utf-8"))


@pytest.mark.parametrize("data", [b"a\0b", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"PK\x03\x04\x14\0\0\0\xff"])
def test_other_data_is_no_text(data):
    assert Text.read(data) is None


def test_what_an_encoding_cannot_hold_is_refused():
    with pytest.raises(BadInput, match="cp1252, has no '😀'"):
        Text(b"caf\xe9", "cp1252").edited([Edit(0, 0, "😀")])
