"""Text in any encoding. The owner's files are saved with no other byte changed."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate
from statistics import mode
from typing import NamedTuple

from guards.errors import BadInput

BROWSERS_READ = {"iso-8859-1": "cp1252", "us-ascii": "cp1252"}
LINE_END = re.compile(r"\r\n|\r|\n")


class Edit(NamedTuple):
    start: int
    end: int
    new: str


@dataclass(frozen=True)
class Text:
    data: bytes = b""
    encoding: str = "utf-8"

    @classmethod
    def read(cls, data: bytes) -> "Text | None":
        """None if it is not text."""
        import chardet

        era = chardet.EncodingEra.MODERN_WEB
        found = chardet.detect(
            data, encoding_era=era, max_bytes=len(data) + 1, compat_names=False, prefer_superset=False
        )
        read = cls(data, "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"]))
        with suppress(UnicodeError):
            return None if "\0" in read.text else read
        return None

    @cached_property
    def text(self) -> str:
        """With plain line ends."""
        return self.data.decode(self.encoding).replace("\r\n", "\n").replace("\r", "\n")

    @property
    def note(self) -> str:
        """An older encoding is a guess, so a reader is told of it."""
        return "" if self.encoding.startswith("utf-8") else f"Read as {self.encoding}."

    def edits_to(self, new: str) -> list[Edit]:
        """By lines, so that one which stays keeps its own line end."""
        before, after = self.text.splitlines(keepends=True), new.splitlines(keepends=True)
        starts, changes = [0, *accumulate(map(len, before))], SequenceMatcher(None, before, after).get_opcodes()
        return [
            Edit(starts[first], starts[last], "".join(after[new_first:new_last]))
            for kind, first, last, new_first, new_last in changes
            if kind != "equal"
        ]

    def edited(self, edits: Iterable[Edit]) -> "Text":
        """The edits are to `text`, in order. Their lines end as most of the file's do."""
        whole, encoding = self._exactly()
        at = len(whole) - len(self.data.decode(self.encoding))  # Past a byte-order mark.
        pieces, mark, newline = [whole[:at]], at, mode(LINE_END.findall(whole) or ["\n"])
        doubled = [found.start() - mark - count for count, found in enumerate(re.finditer("\r\n", whole))]
        for start, end, new in edits:
            pieces += [whole[at : mark + start + bisect_left(doubled, start)], LINE_END.sub(newline, new)]
            at = mark + end + bisect_left(doubled, end)
        try:
            return Text("".join([*pieces, whole[at:]]).encode(encoding), self.encoding)
        except UnicodeEncodeError as error:
            lacking = error.object[error.start]
            raise BadInput(f"That file's encoding, {self.encoding}, has no {lacking!r}. Leave it out.") from None

    def _exactly(self) -> tuple[str, str]:
        """A text and an encoding that give the same bytes again. Python writes UTF-16 in only one byte order."""
        for encoding in (self.encoding, f"{self.encoding}-be"):
            with suppress(LookupError, UnicodeError):
                if (whole := self.data.decode(encoding)).encode(encoding) == self.data:
                    return whole, encoding
        raise BadInput(f"Saving that file as {self.encoding} would change other parts of it. Save it as UTF-8 first.")


def received(data: bytes, label: str = "") -> str:
    """Text from a server, whose label is often wrong. What reads as UTF-8 is hardly ever anything else."""
    from bs4 import UnicodeDammit

    text = data.decode("utf-8-sig", "replace")
    wrong, right = text.count("\ufffd"), len(re.findall("[^\0-\x7f\ufffd]", text))
    if not data or (right and wrong <= right * (label in ("", "utf-8"))):
        return text
    return UnicodeDammit(data, user_encodings=[BROWSERS_READ.get(label, label)], is_html=True).unicode_markup or ""
