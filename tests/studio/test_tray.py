"""The mark in a real tray, worked with the mouse and the keyboard."""

import plistlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import mss
import pytest

from guards.errors import Conflict
from studio.app import login
from tests.rig.desktop import X11
from tests.rig.servers import Say
from tests.rig.shell import wait_until

IDLE, THINKING, LISTENING = (0x15, 0x96, 0xB5), (0xD9, 0x9A, 0x00), (0x1F, 0xA8, 0x55)
TRAYER = "trayer --edge top --align left --widthtype pixel --width 48 --height 48"


@pytest.mark.system
def test_the_mark_shows_the_state_and_its_menu_works(shell, ollama, tmp_path):
    def shows(colour):
        with mss.MSS(display=desktop.variables["DISPLAY"]) as screen:
            return any(colour in row for row in screen.grab((0, 0, 48, 48)).pixels)

    def below_the_mark():
        with mss.MSS(display=desktop.variables["DISPLAY"]) as screen:
            return screen.grab((0, 60, 48, 90)).rgb

    def choose(key):
        closed = below_the_mark()
        desktop.xdotool("mousemove", "12", "24", "click", "3")
        time.sleep(0.7)  # Or the next click would make a double one.
        wait_until(lambda: below_the_mark() != closed)
        desktop.xdotool("key", key)
        wait_until(lambda: below_the_mark() == closed)

    def hears(kind, choice):
        with http.stream("GET", "/events", timeout=30) as events:
            choose(choice)
            return f"event: {kind}" in islice(events.iter_lines(), 6)

    (browser := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened')
    browser.chmod(0o755)
    pool = ThreadPoolExecutor()
    with X11() as desktop:
        desktop.open_unlisted(*TRAYER.split())
        places = {"BROWSER": str(browser), "XDG_CONFIG_HOME": str(tmp_path)}
        shell.environment |= {"DISPLAY": desktop.variables["DISPLAY"], **places}
        tray = shell.start("jarvis", "tray")
        try:
            wait_until(lambda: shows(IDLE))
            http = shell.http()
            ollama.say(Say("Well", hold=threading.Event()))
            asking = pool.submit(shell.run, "ask", "tell me a long story")
            wait_until(lambda: shows(THINKING))
            choose("s")
            assert asking.result(30).returncode and wait_until(lambda: shows(IDLE))

            http.post("/voice/state", json={"state": "listening"})
            wait_until(lambda: shows(LISTENING))
            assert hears("mute", "m") and hears("talk", "t")

            choose("c")
            wait_until((tmp_path / "opened").exists)
            choose("l")
            assert '"studio" "tray"' in wait_until(lambda: list(tmp_path.glob("autostart/*.desktop")))[0].read_text()
            choose("q")
            assert tray.wait(60) == 0 and not shell.holder
        finally:
            tray.kill()
            shell.run("stop")


def test_a_mac_opens_the_app_itself_at_login(monkeypatch, tmp_path, home):
    monkeypatch.setattr(login.platform, "system", lambda: "Darwin")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("JARVIS_LAUNCHER", "/Volumes/JARVIS/JARVIS.app/Contents/MacOS/JARVIS")
    with pytest.raises(Conflict, match="Drag JARVIS"):
        login.start_at_login(home, True)
    monkeypatch.setenv("JARVIS_LAUNCHER", "/Applications/JARVIS.app/Contents/MacOS/JARVIS")
    login.start_at_login(home, True)
    assert "/Applications/JARVIS.app" in plistlib.loads(login.login_file().read_bytes())["ProgramArguments"]
    login.start_at_login(home, False)
    assert not login.login_file().exists()
