"""Looking at the screen: the accessibility tree where there is one, OCR elsewhere, and never a private window."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from uuid import uuid4

from guards.errors import NotFound
from vision import kinds
from vision.desktop.choice import kind_of_desktop, open_eyes
from vision.keepsakes import Keepsakes
from vision.ocr import Ocr, as_text
from vision.scene import UNKNOWN_WINDOW, Box, Eyes, Line, Role, ScreenError, Shot, Window
from vision.settings import ScreenSettings
from vision.view import Pane, View

MOST_WINDOWS = 6
MOST_HELD = 4
LEAST_CHARACTERS = 40


class Sight:
    """It blocks, so it is called from a thread."""

    def __init__(self, settings: ScreenSettings, keepsakes: Keepsakes, install: Callable[[], None]) -> None:
        self._settings, self._keepsakes, self.install = settings, keepsakes, install
        self.ocr = Ocr()
        self.lock = threading.RLock()
        """Held while the desktop's connections are in use, an element's among them."""
        self.keeps_watch = False
        self.told_active = UNKNOWN_WINDOW
        """By the GNOME extension, which also knows the windows that have no accessibility tree."""
        self._held: OrderedDict[str, View] = OrderedDict()

    @cached_property
    def eyes(self) -> Eyes:
        kind = kind_of_desktop()
        self.install()
        return open_eyes(kind, self._keepsakes)

    @property
    def asks_leave(self) -> bool:
        """Whether a capture may put a question to the owner."""
        return "eyes" in vars(self) and kind_of_desktop() != "X11"

    def frame(self) -> Shot | None:
        """For telling whether anything has changed. None while the screen is locked."""
        with self.lock:
            return None if self.eyes.is_locked() else self.eyes.capture()

    def count_windows(self) -> int:
        with self.lock:
            return len(self.eyes.windows())

    def rest(self) -> None:
        with self.lock:
            if "eyes" in vars(self) and not self.keeps_watch:
                self.eyes.rest()

    def look(self, *, ocr: bool | None = None, covered_too: bool = False) -> View:
        """By default, OCR reads the windows that have no tree."""
        with self.lock:
            windows, private = self._windows()
            shown = windows if covered_too else _uncovered(windows)
            most = MOST_WINDOWS * (1 + covered_too)
            panes = [Pane(each, self.eyes.elements(each)) for each in shown[:most]]
            unread = [pane.window for pane in panes if ocr or not _says_enough(pane)]
            has_a_stranger = not any(each.focused or each.box for each in windows + private)
            reads = ocr is not False and bool(unread or has_a_stranger)
            shot = self._masked(private) if reads else None
        if shot:
            panes = self._with_ocr(shot, panes, unread, windows)
            if kinds.shows_something_private(as_text(_strays(panes)), self._settings.skip_apps):
                return View([pane for pane in panes if pane.window.id], None, len(private) + 1)
        panes.sort(key=lambda pane: (pane.is_own, not pane.window.focused))
        return View(panes, shot and _monitor_of(shot, panes), len(private), len(shown[most:]))

    def look_once(self) -> View:
        try:
            return self.look()
        finally:
            self.rest()

    def picture(self) -> Shot | None:
        """For a model that can see, when the trees have given all the words."""
        try:
            return self.look(ocr=True).picture
        finally:
            self.rest()

    def glance(self) -> Pane | None:
        """The window that the owner is working in, unless it is private or JARVIS's own."""
        with self.lock:
            windows, private = self._windows()
            front = max((each for each in windows if each.focused or each.box), key=_has_focus, default=UNKNOWN_WINDOW)
            if any(each.focused for each in private) or Pane(front).is_own:
                return None
            pane = Pane(front, self.eyes.elements(front))
            shot = None if _says_enough(pane) else self._masked(private)
        if shot:
            pane = replace(pane, lines=self.ocr.read(shot.cropped(front.box or shot.area)))
            if not front.box and kinds.shows_something_private(pane.text, self._settings.skip_apps):
                return None
        return None if pane.is_own else pane

    def read_picture(self, data: bytes) -> View:
        self.install()
        from vision.pictures import decode

        shot = decode(data)
        return View([Pane(UNKNOWN_WINDOW, lines=self.ocr.read(shot))], shot)

    def hold(self, view: View, name: str = "") -> str:
        """In memory, for the run that needs it. State holds only the name."""
        self._held[name := name or uuid4().hex] = view
        self._held.move_to_end(name)
        while len(self._held) > MOST_HELD:
            self._held.popitem(last=False)
        return name

    def held(self, name: str) -> View:
        if not (view := self._held.get(name)):
            raise NotFound("Pictures are never stored, and I no longer hold that one. Ask again.")
        return view

    def drop(self, name: str) -> None:
        self._held.pop(name, None)

    def _windows(self) -> tuple[list[Window], list[Window]]:
        """Those that may be read, and those that may not."""
        if self.eyes.is_locked():
            raise ScreenError("The screen is locked. Unlock it, and ask again.")
        windows = self.eyes.windows()
        unlisted = [self.told_active] * (not any(each.focused for each in windows))
        private = [each for each in windows + unlisted if kinds.is_private(each, self._settings.skip_apps)]
        # A menu has no title of its own.
        private += [each for each in windows if not each.title and each.pid in {one.pid for one in private} - {0}]
        return [each for each in windows if each not in private], list(dict.fromkeys(private))

    def _masked(self, private: list[Window]) -> Shot | None:
        """None if a private window can't be painted over, since its place is unknown."""
        if not all(each.box for each in private):
            return None
        shot = self.eyes.capture()
        private = [*private, *self._windows()[1]]  # One may have opened or moved meanwhile.
        if not all(each.box for each in private):
            return None
        if private:
            shot = _painted_over(shot, private, self.eyes.windows())
        return shot

    def _with_ocr(self, shot: Shot, panes: list[Pane], unread: list[Window], windows: list[Window]) -> list[Pane]:
        boxes = [each.box for each in unread if each.box]
        by_window: dict[Window, list[Line]] = {}
        for part in _by_monitor(shot.cropped(Box.around(boxes)) if boxes else shot, shot.monitors):
            for line in self.ocr.read(part):
                owner = next((each for each in windows if each.box and each.box.holds(line.box.centre)), UNKNOWN_WINDOW)
                by_window.setdefault(owner, []).append(line)
        read = [
            replace(pane, lines=by_window.get(pane.window, ())) if pane.window in unread else pane for pane in panes
        ]
        strays = [Pane(UNKNOWN_WINDOW, lines=by_window[UNKNOWN_WINDOW])] if UNKNOWN_WINDOW in by_window else []
        return read + strays if any(each.focused or each.box for each in windows) else strays + read


def _has_focus(window: Window) -> bool:
    return window.focused


def _says_enough(pane: Pane) -> bool:
    """A browser or an editor may show only its title bar's buttons in the tree."""
    has_content = (
        pane.having(Role.FIELD, Role.PASSWORD, Role.DOCUMENT, Role.TERMINAL) or pane.text not in pane.window.title
    )
    return bool(has_content) and (len(pane.text) >= LEAST_CHARACTERS or not kinds.READERS.search(pane.window.app))


def _strays(panes: list[Pane]) -> list[Line]:
    return [line for pane in panes if not pane.window.id for line in pane.lines]


def _painted_over(shot: Shot, private: list[Window], stack: list[Window]) -> Shot:
    """But for what the window in use covers of them. Any other window above them may be see-through."""
    image, hidden = shot.image.copy(), {each.id for each in private}
    for box in filter(None, (each.box for each in private)):
        image.paste((0, 0, 0), shot.in_pixels(box))
    for window in takewhile(lambda each: each.id not in hidden, stack):
        if window.focused and window.box and (part := shot.area.overlap(window.box)):
            image.paste(shot.cropped(part).image, shot.in_pixels(part)[:2])
    return replace(shot, image=image)


def _uncovered(windows: list[Window]) -> list[Window]:
    return [
        window
        for at, window in enumerate(windows)
        if not any(
            window.box and each.box and each.box.overlap(window.box) == window.box and not Pane(each).is_own
            for each in windows[:at]
        )
    ]


def _by_monitor(shot: Shot, monitors: tuple[Box, ...]) -> list[Shot]:
    """OCR scales a wide picture down until small text is lost."""
    return [shot.cropped(each) for each in dict.fromkeys(monitors) if each.overlap(shot.area)] or [shot]


def _monitor_of(shot: Shot, panes: list[Pane]) -> Shot:
    box = panes[0].window.box if panes else None
    return next((shot.cropped(each) for each in shot.monitors if box and each.holds(box.centre)), shot)
