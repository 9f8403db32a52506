"""What can be checked of macOS from Linux."""

import os
import subprocess
import sys
from importlib import import_module
from types import SimpleNamespace

import pytest

from nodes.agent import prepare
from tests.rig.app import prompt_text
from tests.rig.shell import BIN, CHECKOUT
from tools import system
from vision import kinds

# Pure Python, and published only as source.
BUILT_FROM_SOURCE = ("docopt", "antlr4-python3-runtime")


@pytest.mark.system
@pytest.mark.parametrize("python", ["3.11", "3.13"])
def test_every_pinned_package_has_a_wheel_for_macos_14(python, tmp_path):
    command = [BIN / "uv", "pip", "install", "--dry-run", "--target", tmp_path, "--all-extras", "-r", "pyproject.toml"]
    command += ["-c", "constraints.txt", "--python-platform", "aarch64-apple-darwin", "--python-version", python]
    command += ["--only-binary", ":all:", *(f"--no-binary={each}" for each in BUILT_FROM_SOURCE)]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    done = subprocess.run(command, cwd=CHECKOUT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and "pyobjc-framework-quartz" in done.stderr, done.stderr[-2000:]


def test_finder_and_apps_in_folders_are_found(monkeypatch, tmp_path):
    for name in ("Notes.app/Helper.app", "Utilities/Terminal.app"):
        (tmp_path / name).mkdir(parents=True)
    monkeypatch.setattr(system.platform, "system", lambda: "Darwin")
    monkeypatch.setattr(system, "MAC_APPS", [str(tmp_path)])
    assert sorted(system.installed_apps()) == ["Finder", "Notes", "Terminal"]


async def test_a_model_that_can_press_keys_is_told_the_system(start, home, ollama, monkeypatch):
    monkeypatch.setattr(prepare, "SYSTEM", "macOS")
    home.agents.write_text('[typist]\ndescription = "Keys"\nbrief = "Type."\ntools = ["press_keys"]')
    await (await start()).chat("save it", agent="typist")
    assert "macOS, where shortcuts use Cmd" in prompt_text(ollama.answers[-1])


@pytest.fixture
def private_windows(monkeypatch):
    """Stand-ins for Apple's two modules. A window is its left edge and its title."""

    def look(listed, accessible):
        size = SimpleNamespace(width=800, height=600)
        frames = [
            {"AXTitle": title, "AXPosition": SimpleNamespace(x=x, y=0), "AXSize": size} for x, title in accessible
        ]
        services = SimpleNamespace(
            AXUIElementCreateApplication=lambda pid: {"AXWindows": frames} if frames else {},
            AXUIElementCopyAttributeValue=lambda node, name, _: (name not in node, node.get(name)),
            AXValueGetValue=lambda value, *_: (True, value),
            kAXValueCGPointType=1,
            kAXValueCGSizeType=2,
        )
        common = {"kCGWindowLayer": 0, "kCGWindowOwnerName": "Google Chrome", "kCGWindowOwnerPID": 9}
        windows = [
            common | {"kCGWindowNumber": at, "kCGWindowName": title} | {"kCGWindowBounds": bounds(x)}
            for at, (x, title) in enumerate(listed)
        ]
        quartz = SimpleNamespace(
            CGPreflightScreenCaptureAccess=lambda: True,
            CGWindowListCopyWindowInfo=lambda *_: windows,
            kCGWindowListOptionOnScreenOnly=1,
            kCGWindowListExcludeDesktopElements=16,
            kCGNullWindowID=0,
            kCGDockWindowLevel=20,
        )
        monkeypatch.setitem(sys.modules, "ApplicationServices", services)
        monkeypatch.setitem(sys.modules, "Quartz", quartz)
        return [kinds.is_private(each, ()) for each in import_module("vision.desktop.macos").MacEyes().windows()]

    def bounds(x):
        return {"X": x, "Y": 0, "Width": 800, "Height": 600}

    yield look
    sys.modules.pop("vision.desktop.macos", None)


@pytest.mark.parametrize(
    ("accessible", "private"),
    [
        ([(0, "News - Google Chrome"), (900, "Gifts - Google Chrome (Incognito)")], [False, True]),
        ([(0, "News - Google Chrome"), (900, "Gifts - Google Chrome (Inkognito)")], [False, True]),
        ([(0, "News - Google Chrome"), (900, "Gifts - Google Chrome")], [False, False]),
        ([(0, "News - Google Chrome"), (905, "Gifts - Google Chrome (Incognito)")], [False, True]),
        ([], [True, True]),
    ],
    ids=["English", "German", "none", "moving", "no permission"],
)
def test_a_private_chrome_window_is_known_by_its_accessibility_title(private_windows, accessible, private):
    assert private_windows([(0, "News"), (900, "Gifts")], accessible) == private
