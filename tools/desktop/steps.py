"""The steps that an agent can take on the desktop. Each is followed by another look."""

import re
from collections.abc import Callable
from typing import Literal

from guards.errors import BadInput, NotFound, TooLarge
from guards.labels import Label
from guards.phrases import ALL_STEPS
from guards.redaction import hide_secrets
from guards.risk import Risk
from guards.undo.diffs import fenced
from tools.context import Context
from tools.desktop import stakes, targets
from tools.desktop.keys import chord_of
from tools.desktop.operator import Operator
from tools.desktop.targets import CLICKABLE, TYPEABLE, Target
from tools.screen import look_at_screen
from tools.system import open_app
from tools.tool import Plan, Result, Wider, tool
from vision.scene import Role
from vision.view import Pane

LONGEST_TEXT = 2000
UNTYPEABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@tool(Risk.SENSITIVE, repeatable=True)
def click(context: Context, name: str) -> Plan:
    """Click a button, link, tab or menu, by the name that the screen shows."""
    target = targets.element_named(panes := _panes(context, ocr=False), name, CLICKABLE)
    if not (target := target or targets.text_on_screen(_panes(context, ocr=True), name)):
        raise targets.missing(panes, name, CLICKABLE)
    context.services.desk.aim_at(target)
    risk = stakes.of_a_click(target.pane, target.name, target.element.role if target.element else Role.BUTTON)
    return _step(context, target.pane, risk, ("Click", "Clicked"), f'"{target.name}"', lambda hand: hand.click(target))


@tool(Risk.SENSITIVE, repeatable=True)
def type_text(context: Context, text: str, field: str = "") -> Plan:
    """Put text in the field of that name, or else type it where the cursor is."""
    if len(text) > LONGEST_TEXT:
        raise TooLarge(f"I type at most {LONGEST_TEXT:,} characters at a time. Give a shorter text.")
    if not text or UNTYPEABLE.search(text):
        raise BadInput("The text is empty or holds a control character. Use press_keys for keys.")
    target = _where_to_type(context, field)
    pane, element = target.pane, target.element
    risk = stakes.of_typing(pane, element, text)
    replacing = bool(field and element and element.role is Role.FIELD)
    old = f', in place of "{hide_secrets(element.value)[:100]}",' if replacing and element and element.value else ""
    what = f'"{text}"'.replace("\n", "⏎") + f" into {target.name}" * bool(target.name) + old
    return _step(
        context, pane, risk, ("Type", "Typed"), what, lambda hand: hand.type(pane, element, text, replacing=replacing)
    )


@tool(Risk.SENSITIVE, repeatable=True)
def press_keys(context: Context, keys: str) -> Plan:
    """Press one key or combination, such as Enter or Ctrl+S."""
    chord, pane = chord_of(keys), _in_hand(_panes(context))
    risk = stakes.of_a_key(pane, targets.focused_in(pane), chord)
    return _step(context, pane, risk, ("Press", "Pressed"), str(chord), lambda hand: hand.press(pane.window, chord))


@tool(Risk.SENSITIVE, repeatable=True)
def scroll(context: Context, direction: Literal["up", "down"]) -> Plan:
    """Scroll the window."""
    pane, verbs = _in_hand(_panes(context)), ("Scroll", "Scrolled")
    risk, down = stakes.of_moving_about(pane), direction == "down"
    return _step(context, pane, risk, verbs, direction, lambda hand: hand.scroll(pane.window, down=down))


@tool(Risk.SENSITIVE, repeatable=True)
def focus_app(context: Context, name: str) -> Plan:
    """Bring an open window to the front, by its app or its title."""
    pane = targets.window_named(_panes(context, ocr=False), name)
    risk = stakes.of_moving_about(pane)
    return _step(context, pane, risk, ("Switch to", "Switched to"), "", lambda hand: hand.focus(pane.window))


@tool(Risk.SENSITIVE, repeatable=True)
def launch_app(context: Context, name: str) -> Plan:
    """Open an installed application by its name."""
    control, opening = context.services.desk.control, open_app.plan(context, name)
    control.admit(context.thread_id, context.task)
    assert isinstance(opening, Plan)

    def act() -> Result:
        control.check(context.task)
        return Result(str(opening.act()), then=(look_at_screen.name, {}))

    return Plan(opening.preview, act, Risk.PLAIN_STEP, wider=_all_steps(context), controls=True, slow=True)


def _panes(context: Context, *, ocr: bool | None = None) -> list[Pane]:
    """The window that this request last worked in comes first."""
    desk = context.services.desk
    desk.control.admit(context.thread_id, context.task)
    panes = desk.sight.look(ocr=ocr, covered_too=ocr is False).panes
    return sorted(panes, key=lambda pane: (context.task, pane.window.id) != desk.last_worked or not pane.window.id)


def _in_hand(panes: list[Pane]) -> Pane:
    if not panes:
        raise NotFound("No window that I may work in is open. Open one, and ask again.")
    return panes[0]


def _where_to_type(context: Context, field: str) -> Target:
    if field and (target := targets.element_named(_panes(context, ocr=False), field, TYPEABLE)):
        return target
    panes = _panes(context)
    try:
        pane = targets.window_named(panes, field) if field else _in_hand(panes)
    except NotFound:
        if not field:
            raise
        raise targets.missing(panes, field, TYPEABLE) from None
    fields = pane.having(*TYPEABLE)
    element = next((each for each in fields if each.focused or (len(fields) == 1 and not pane.is_terminal)), None)
    return Target(pane, element.name.rstrip(": ") if element else "", element)


def _step(
    context: Context, pane: Pane, risk: Risk, verbs: tuple[str, str], what: str, send: Callable[[Operator], None]
) -> Plan:
    operator = Operator(context.services.desk, context.task, context.abandon)
    words = f"{what} in {pane.name}" if what else pane.name

    def act() -> Result:
        with operator.working_in(pane.window):
            send(operator)
        return Result(f"{verbs[1]} {words}.", then=(look_at_screen.name, {}), labels=[Label.SCREEN, Label.UNTRUSTED])

    # What a dialog asks, and what its fields hold, are part of what the owner agrees to.
    content = pane.in_words if risk is not Risk.PLAIN_STEP and pane.is_dialog and pane.elements else ""
    asks = f"\n\nIt says: {' '.join(pane.text.split())[:200]}" if content and risk is Risk.DANGEROUS else ""
    # Shown as Markdown, "rm *.log*" would lose its stars.
    asks += f"\n\n{fenced(what, 'text', whole=True)}" if re.search(r"[*_`~\\\[<]", what) else ""
    wider = _all_steps(context) if risk is Risk.PLAIN_STEP else None
    return Plan(
        f"{verbs[0]} {words}{asks}", act, risk, f"{pane.window.id} {content}", wider=wider, controls=True, slow=True
    )


def _all_steps(context: Context) -> Wider:
    offer = '"Yes to all" also approves the plain steps that follow; sending, buying and deleting still ask.'
    return Wider(ALL_STEPS, offer, lambda: context.services.desk.control.approve_plain_steps(context.task))
