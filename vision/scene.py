"""What is on a screen. Positions are in the units of the pointer, which on a HiDPI screen are not pixels."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple, Protocol

from guards.errors import JarvisError

if TYPE_CHECKING:
    from PIL.Image import Image

Point = tuple[int, int]
TICKED = "ticked"
# How far one window's accessibility tree is read.
MOST_NODES, MOST_SECONDS, MOST_CHARACTERS = 1500, 3.0, 6000


class ScreenError(JarvisError):
    """The screen can't be seen or worked, as when there is no display or no permission."""


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def sized(cls, left: float, top: float, width: float, height: float) -> "Box":
        return cls(round(left), round(top), round(left + width), round(top + height))

    @classmethod
    def around(cls, boxes: "list[Box]") -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def size(self) -> Point:
        return self.right - self.left, self.bottom - self.top

    @property
    def centre(self) -> Point:
        return (self.left + self.right) // 2, (self.top + self.bottom) // 2

    def holds(self, point: Point) -> bool:
        return self.left <= point[0] < self.right and self.top <= point[1] < self.bottom

    def overlap(self, other: "Box") -> "Box | None":
        shared = Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))
        return shared if min(shared.size) > 0 else None

    def mapped(self, source: "Box", target: "Box") -> "Box":
        across, down = (new / old for new, old in zip(target.size, source.size, strict=True))
        left, top = target.left + (self.left - source.left) * across, target.top + (self.top - source.top) * down
        return Box.sized(left, top, self.size[0] * across, self.size[1] * down)


@dataclass(frozen=True)
class Shot:
    """It lives in memory only."""

    image: "Image"
    area: Box
    monitors: tuple[Box, ...] = ()

    def in_pixels(self, box: Box) -> Box:
        return box.mapped(self.area, Box(0, 0, *self.image.size))

    def on_screen(self, pixels: Box) -> Box:
        return pixels.mapped(Box(0, 0, *self.image.size), self.area)

    def cropped(self, box: Box) -> "Shot":
        part = self.area.overlap(box) or self.area
        return Shot(self.image.crop(self.in_pixels(part)), part)


@dataclass(frozen=True)
class Window:
    id: str
    app: str
    title: str
    pid: int = 0
    box: Box | None = None
    """Wayland doesn't say where a window is."""
    focused: bool = False
    may_be_private: bool = False
    """It is a browser's, and the title that would say can't be had."""

    def __str__(self) -> str:
        title, app = (" ".join(each.split())[:100] for each in (self.title, self.app))
        return f'"{title}" ({app})' if title and app else title or app or "the screen"


UNKNOWN_WINDOW = Window("", "", "")


class Role(StrEnum):
    TEXT = "text"
    BUTTON = "button"
    CHOICE = "choice"
    """Clicking it only selects or reveals: a tab, a check box, a menu."""
    FIELD = "field"
    DOCUMENT = "editor"
    PASSWORD = "password field"
    TERMINAL = "terminal"


class Handle(Protocol):
    """An element in the accessibility tree. Each action says whether the app took it."""

    def press(self) -> bool: ...

    def focus(self) -> bool: ...

    def replace_text(self, text: str) -> bool: ...

    def insert_text(self, text: str) -> bool: ...

    def text(self) -> str: ...

    def box(self) -> Box | None:
        """Within its window."""


@dataclass(frozen=True)
class Element:
    role: Role
    name: str
    value: str
    focused: bool
    handle: Handle = field(compare=False)


class Line(NamedTuple):
    """As OCR read it."""

    text: str
    box: Box


class Eyes(Protocol):
    def capture(self) -> Shot: ...

    def windows(self) -> list[Window]:
        """The topmost first."""

    def elements(self, window: Window) -> list[Element]: ...

    def is_locked(self) -> bool: ...

    def rest(self) -> None:
        """Stop capturing, until it is next asked for."""
