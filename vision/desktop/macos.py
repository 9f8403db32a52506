"""Seeing a Mac's desktop."""

import time
from dataclasses import dataclass, replace
from typing import Any

import ApplicationServices as services
import Quartz

from vision import kinds
from vision.desktop import pixels
from vision.scene import (
    MOST_CHARACTERS,
    MOST_NODES,
    MOST_SECONDS,
    TICKED,
    Box,
    Element,
    Role,
    ScreenError,
    Shot,
    Window,
)

ROLES = {
    **dict.fromkeys(("AXButton", "AXLink", "AXMenuItem"), Role.BUTTON),
    **dict.fromkeys(
        ("AXCheckBox", "AXRadioButton", "AXPopUpButton", "AXMenuButton", "AXDisclosureTriangle"), Role.CHOICE
    ),
    **dict.fromkeys(("AXTextField", "AXComboBox"), Role.FIELD),
    "AXTextArea": Role.DOCUMENT,
}
PERMISSION = "Allow your terminal under System Settings > Privacy & Security > {}, then run `jarvis stop`."
ORDINARY_LAYER = 0


@dataclass(frozen=True)
class Node:
    element: Any

    def get(self, attribute: str) -> Any:
        failed, value = services.AXUIElementCopyAttributeValue(self.element, attribute, None)
        return None if failed else value

    def children(self, attribute: str = "AXChildren") -> list["Node"]:
        return [Node(each) for each in self.get(attribute) or ()]

    def text(self) -> str:
        return value[-MOST_CHARACTERS:] if isinstance(value := self.get("AXValue"), str) else ""

    def place(self) -> Box | None:
        if not ((position := self.get("AXPosition")) and (size := self.get("AXSize"))):
            return None
        _, corner = services.AXValueGetValue(position, services.kAXValueCGPointType, None)
        _, extent = services.AXValueGetValue(size, services.kAXValueCGSizeType, None)
        return Box.sized(corner.x, corner.y, extent.width, extent.height)

    def box(self) -> None:
        """Nothing on a Mac draws a highlight."""

    def press(self) -> bool:
        failed = services.AXUIElementPerformAction(self.element, "AXPress")
        return bool(failed != services.kAXErrorActionUnsupported)  # An app that opens a dialog doesn't reply.

    def focus(self) -> bool:
        return self.set("AXFocused", True)

    def replace_text(self, text: str) -> bool:
        return self.set("AXValue", text)

    def insert_text(self, text: str) -> bool:
        return self.set("AXSelectedText", text)

    def set(self, attribute: str, value: object) -> bool:
        return not services.AXUIElementSetAttributeValue(self.element, attribute, value)


def app_node(window: Window) -> Node:
    return Node(services.AXUIElementCreateApplication(window.pid))


def window_node(window: Window) -> Node | None:
    frames = app_node(window).children("AXWindows")
    return next((each for each in frames if len(frames) == 1 or each.get("AXTitle") == window.title), None)


class MacEyes:
    def capture(self) -> Shot:
        _require_permission()
        return pixels.capture()

    def windows(self) -> list[Window]:
        _require_permission()
        wanted = Quartz.kCGWindowListOptionOnScreenOnly | Quartz.kCGWindowListExcludeDesktopElements
        listed = Quartz.CGWindowListCopyWindowInfo(wanted, Quartz.kCGNullWindowID) or ()
        front = next((each for each in listed if each["kCGWindowLayer"] == ORDINARY_LAYER), None)
        found = [
            Window(
                str(each["kCGWindowNumber"]),
                str(each.get("kCGWindowOwnerName", "")),
                str(each.get("kCGWindowName", "")),
                int(each["kCGWindowOwnerPID"]),
                Box.sized(*(each["kCGWindowBounds"][name] for name in ("X", "Y", "Width", "Height"))),
                each == front,
            )
            for each in listed
            if ORDINARY_LAYER <= each["kCGWindowLayer"] < Quartz.kCGDockWindowLevel
        ]
        return [_fully_titled(each) if kinds.BROWSERS.search(each.app) else each for each in found]

    def elements(self, window: Window) -> list[Element]:
        frame, found = window_node(window), []
        waiting, deadline = frame.children()[::-1] if frame else [], time.monotonic() + MOST_SECONDS
        for _ in range(MOST_NODES):
            if not waiting or time.monotonic() > deadline:
                break
            element = _element(node := waiting.pop())
            if element.role is not Role.TEXT or element.name:
                found.append(element)
            waiting += node.children()[::-1] if element.role is Role.TEXT else []
        return found

    def is_locked(self) -> bool:
        return bool((Quartz.CGSessionCopyCurrentDictionary() or {}).get("CGSSessionScreenIsLocked"))

    def rest(self) -> None:
        """Nothing is kept open between captures."""


def _fully_titled(window: Window) -> Window:
    """Only its accessibility title says that a browser's window is private. Of several that fit, such a one counts."""
    frames = app_node(window).children("AXWindows")
    here = [each for each in frames if each.place() == window.box]
    titles = [str(each.get("AXTitle") or "") for each in here or frames]
    if private := next(filter(kinds.PRIVATE_TITLE.search, titles), None):
        return replace(window, title=private)
    fitting = (each for each in titles if here and (len(here) == 1 or each.startswith(window.title)))
    return replace(window, title=next(fitting, window.title), may_be_private=not frames)


def _element(node: Node) -> Element:
    is_secure = node.get("AXSubrole") == "AXSecureTextField"
    role = Role.PASSWORD if is_secure else ROLES.get(node.get("AXRole"), Role.TEXT)
    label = Node(tied).text() if (tied := node.get("AXTitleUIElement")) else ""
    name = str(node.get("AXTitle") or label or node.get("AXDescription") or node.get("AXPlaceholderValue") or "")
    value = "" if is_secure else node.text()
    if role is Role.TEXT:
        name, value = value, ""
    if role is Role.CHOICE:
        value = TICKED * (node.get("AXValue") == 1)
    return Element(role, name, value, bool(node.get("AXFocused")), node)


def _require_permission() -> None:
    """Without it, macOS gives the wallpaper and no error."""
    if not (Quartz.CGPreflightScreenCaptureAccess() or Quartz.CGRequestScreenCaptureAccess()):
        raise ScreenError(f"macOS doesn't let me see the screen. {PERMISSION.format('Screen Recording')}")
