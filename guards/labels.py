"""Labels travel with content: whatever is derived from a message inherits them."""

from collections.abc import Iterable
from enum import StrEnum


class Label(StrEnum):
    PRIVATE = "private"
    VOICE = "private:voice"
    SCREEN = "private:screen"
    CAMERA = "private:camera"
    MEMORY = "private:memory"
    TOOL = "private:tool"
    PASSAGE = "private:passage"
    """From a file that no tool was asked to read."""
    UNTRUSTED = "untrusted"
    UNLEARNED = "not-to-be-learned"


def merge(*groups: Iterable[str]) -> list[str]:
    """The labels of something made from several parts, in the plain form that is stored."""
    return sorted({str(label) for group in groups for label in group})


def private(labels: Iterable[str]) -> frozenset[str]:
    # By prefix, so that a kind of private content that this version doesn't know stays private.
    return frozenset(label for label in labels if label.startswith(Label.PRIVATE))
