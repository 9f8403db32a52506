"""JARVIS's mark. Each state has its own shape, since a Mac's menu bar shows no colour."""

import platform

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap, QPolygonF

SIDE = 64
COLOURS = {"listening": "#1fa855", "thinking": "#d99a00", "watching": "#a259e0", "in control": "#e0483e"}
USUAL, STOPPED = "#1596b5", "#888888"


def mark(state: str, *, is_muted: bool) -> QIcon:
    colour = QColor(STOPPED if state == "stopped" else COLOURS.get(state, USUAL))
    picture = QPixmap(SIDE, SIDE)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, 5, c=Qt.PenCapStyle.RoundCap))
        for start in (15, 135, 255):
            painter.drawArc(QRectF(5, 5, 54, 54), 16 * start, 16 * 90)
        if is_muted:
            painter.drawLine(10, 54, 54, 10)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        _draw_centre(painter, state)
    icon = QIcon(picture)
    icon.setIsMask(platform.system() == "Darwin")
    return icon


def _draw_centre(painter: QPainter, state: str) -> None:
    match state:
        case "idle":
            painter.drawEllipse(QPointF(32, 32), 10, 10)
        case "listening":
            for x, height in ((18, 16), (29, 32), (40, 16)):
                painter.drawRoundedRect(QRectF(x, 32 - height / 2, 7, height), 3, 3)
        case "thinking":
            for x in (20, 32, 44):
                painter.drawEllipse(QPointF(x, 32), 4.5, 4.5)
        case "watching":
            painter.drawEllipse(QPointF(32, 32), 19, 11)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Clear)
            painter.drawEllipse(QPointF(32, 32), 6, 6)
        case "in control":
            painter.drawPolygon(QPolygonF([QPointF(23, 17), QPointF(47, 35), QPointF(33, 37), QPointF(25, 48)]))
