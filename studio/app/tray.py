"""The mark in the menu bar or the tray, and its menu."""

import os
import platform
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NoReturn

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox, QSystemTrayIcon

from guards.errors import Conflict, JarvisError
from studio import JARVIS
from studio.app.controls import STOPPED, Controls
from studio.app.login import login_file, start_at_login
from studio.app.mark import mark
from studio.config.home import Home
from studio.daemon.lock import exclusively

LOOK_SECONDS = 0.5
VOICE_QUESTION = "Voice needs Whisper and a speech model from huggingface.co: 500 MB to 4 GB. Download them?"
Buttons = QMessageBox.StandardButton


class Tray(QObject):
    posted = Signal(object)
    """Carries work from other threads to Qt's."""

    def __init__(self, home: Home, controls: Controls) -> None:
        super().__init__()
        self._controls = controls
        self.posted.connect(self._do)
        self._menu, self._icon = QMenu(), QSystemTrayIcon()
        self._state = self._menu.addAction("")
        self._state.setEnabled(False)
        self._menu.addSeparator()
        self._item("Open the &console", controls.open_console)
        self._item("&Talk", self._talk)
        self._mute = self._switch("&Mute the microphone", controls.mute)
        self._item("&Stop", controls.stop)
        self._menu.addSeparator()
        self._update = self._item("Install the &update…", self._offer_update)
        self._login = self._switch("Start at &login", partial(start_at_login, home))
        self._item("&Quit JARVIS", self._quit)
        self._menu.aboutToShow.connect(lambda: self._login.setChecked(login_file().exists()))
        self._icon.setContextMenu(self._menu)
        self._draw(STOPPED)
        self._icon.show()

    def in_the_background(self, work: Callable[[], object]) -> None:
        def run() -> None:
            try:
                work()
            except (JarvisError, OSError) as error:
                self.posted.emit(partial(_dialog, str(error)))

        threading.Thread(target=run, daemon=True).start()

    def follow(self) -> None:
        shown, environment = STOPPED, Path(sys.prefix).stat().st_ino
        while True:
            if (presence := self._controls.presence()) != shown:
                self.posted.emit(partial(self._draw, shown := presence))
                if presence != STOPPED and Path(sys.prefix).stat().st_ino != environment:  # It has been updated.
                    os.execv(sys.executable, [*JARVIS, "tray"])
            time.sleep(LOOK_SECONDS)

    def _do(self, work: Callable[[], object]) -> None:
        work()

    def _draw(self, presence: dict[str, str]) -> None:
        is_muted = presence["microphone"] == "muted"
        words = f"JARVIS is {presence['state']}" + ", and muted" * is_muted
        self._icon.setIcon(mark(presence["state"], is_muted=is_muted))
        self._icon.setToolTip(words)
        self._state.setText(words)
        self._mute.setEnabled(presence["microphone"] != "off")
        self._mute.setChecked(is_muted)
        self._update.setVisible(bool(presence["update"]))

    def _item(self, text: str, work: Callable[[], object]) -> QAction:
        action = self._menu.addAction(text)
        action.triggered.connect(lambda: self.in_the_background(work))
        return action

    def _switch(self, text: str, work: Callable[[bool], object]) -> QAction:
        action = self._menu.addAction(text)
        action.setCheckable(True)
        action.triggered.connect(lambda is_on: self.in_the_background(partial(work, is_on)))
        return action

    def _if_agreed(self, question: str, work: Callable[[], object]) -> None:
        self.posted.emit(lambda: self.in_the_background(work) if _dialog(question, Buttons.Yes | Buttons.No) else None)

    def _talk(self) -> None:
        if self._controls.presence()["microphone"] != "off" or self._controls.can_speak():
            self._controls.talk()
        else:
            self._if_agreed(VOICE_QUESTION, self._controls.talk)

    def _offer_update(self) -> None:
        self._if_agreed(f"{self._controls.whats_new()}\n\nInstall it now?", self._controls.update)

    def _quit(self) -> None:
        self._controls.quit()
        self.posted.emit(QApplication.quit)


def _dialog(text: str, buttons: Buttons = Buttons.Ok) -> bool:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "JARVIS", text, buttons)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setWindowFlag(Qt.WindowType.WindowStaysOnTopHint)
    return box.exec() == Buttons.Yes


def show(home: Home, *, opens_console: bool) -> None:
    home.create()
    try:
        with exclusively(home.logs / "tray.lock", ""):
            _run(home, Controls(home), opens_console)
    except Conflict:  # Starting it again is how an owner looks for its window.
        Controls(home).open_console()


def _run(home: Home, controls: Controls, opens_console: bool) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    application = QApplication(["JARVIS"])
    application.setQuitOnLastWindowClosed(False)
    if platform.system() == "Darwin":
        import AppKit

        AppKit.NSApp.setActivationPolicy_(AppKit.NSApplicationActivationPolicyAccessory)  # No icon in the Dock.
    tray = Tray(home, controls)
    tray.in_the_background(controls.open_console if opens_console else controls.start)
    tray.in_the_background(tray.follow)
    os._exit(application.exec())  # Its threads would go on emitting while Qt is torn down.
