"""The app: its disk image, and the same bundle on Linux from its first launch to an update."""

import os
import plistlib
import shutil
import signal
import struct
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from tests.rig.desktop import X11
from tests.rig.releases import ReleaseFeed
from tests.rig.shell import BIN, CHECKOUT, Shell, wait_until

pytestmark = pytest.mark.system
ARM64, BUILD_VERSION, SIGNATURE, LOADS = 0x0100000C, 0x32, 0x1D, (0xC, 0x8000001F)


def package(*arguments):
    done = subprocess.run([CHECKOUT / "scripts" / "package", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def load_commands(data):
    at = 32
    for _ in range(struct.unpack_from("<I", data, 16)[0]):
        kind, size = struct.unpack_from("<2I", data, at)
        yield kind, data[at + 8 : at + size]
        at += size


def test_the_image_holds_an_app_for_apple_silicon(tmp_path):
    image, folder = package("--out", tmp_path / "out put"), tmp_path / "mounted"
    subprocess.run(["7zz", "x", "-tdmg", f"-o{tmp_path}/disk", image], check=True, capture_output=True)
    unpack = ["xorriso", "-osirrox", "on", "-indev", *tmp_path.glob("disk/*"), "-extract", "/", folder]
    subprocess.run(unpack, check=True, capture_output=True)
    contents = folder / "JARVIS.app" / "Contents"
    about = plistlib.loads((contents / "Info.plist").read_bytes())
    assert (folder / "Applications").readlink() == Path("/Applications")
    assert about["NSMicrophoneUsageDescription"] and about["NSCameraUsageDescription"]
    assert Image.open(contents / "Resources" / f"{about['CFBundleIconFile']}.icns").size == (1024, 1024)
    programs = (f"MacOS/{about['CFBundleExecutable']}", "Resources/python/bin/python3", "Resources/python/bin/uv")
    assert all((contents / each).stat().st_mode & 0o001 for each in programs)
    files = {path: path.read_bytes() for path in contents.rglob("*") if path.is_file()}
    binaries = {path: data for path, data in files.items() if data[:4] in (b"\xcf\xfa\xed\xfe", b"\x7fELF")}
    assert len(binaries) > 50 and {contents / each for each in programs} <= binaries.keys()
    for path, data in binaries.items():
        assert struct.unpack_from("<I", data, 4) == (ARM64,), path
        commands = list(load_commands(data))
        assert SIGNATURE in dict(commands) and struct.unpack_from("<I", dict(commands)[BUILD_VERSION], 4)[0] <= 14 << 16
        for needed in (body[16:].rstrip(b"\0").decode() for kind, body in commands if kind in LOADS):
            is_carried = (contents / "Resources/python/lib" / needed.removeprefix("@rpath/")) in files
            assert is_carried or needed.startswith(("/usr/lib/", "/System/")), (path, needed)


def stamps(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture
def owner(tmp_path, ollama):
    """With a display and a browser, and no Python or uv on the PATH."""
    (programs := tmp_path / "programs").mkdir()
    (browser := programs / "browser").write_text(f'#!/bin/sh\necho "$1" >> {tmp_path}/opened')
    browser.chmod(0o755)
    (tmp_path / "opened").touch()
    models = {"OLLAMA_HOST": ollama.url, "MODEL_RECEPTIONIST": "gemma4:e4b"}
    ollama.sizes = dict.fromkeys(ollama.sizes, 1000)
    places = {"PATH": str(programs), "BROWSER": str(browser), "XDG_DATA_HOME": str(tmp_path / "app data")}
    with X11() as desktop, Shell(tmp_path, DISPLAY=desktop.variables["DISPLAY"], **models, **places) as shell:
        shell.bin = tmp_path / "app data" / "jarvis" / "environment" / "bin"
        yield shell


def wheel_of(version, folder, addition=""):
    ignored = shutil.ignore_patterns(".*", "__pycache__", "tests", "docs", "dist")
    shutil.copytree(CHECKOUT, source := folder / version, ignore=ignored)
    project = source / "pyproject.toml"
    project.write_text(project.read_text().replace('version = "', f'version = "{version}!', 1))
    with (source / "studio/wiring/opening.py").open("a") as wiring:
        wiring.write(addition)
    subprocess.run([BIN / "uv", "build", "--quiet", "--wheel"], cwd=source, check=True)
    return next(source.glob("dist/*.whl"))


def test_from_nothing_to_a_conversation_and_through_updates(owner, tmp_path):
    app = Path(package("--linux", "--out", tmp_path / "my apps"))
    before, opened = stamps(app), tmp_path / "opened"
    launcher = owner.start(app / "Contents" / "MacOS" / "JARVIS")
    try:
        wait_until(lambda: "/console/enter?ticket=" in opened.read_text() or launcher.poll() is not None, 900)
        assert "JARVIS is ready" in (page := (tmp_path / "app data/jarvis/progress.html").read_text()), page
        assert "Noted" in owner.run("ask", "remember that I live in Pune").stdout
        with ReleaseFeed() as feed:
            owner.run("enable", "updates", feed.settings["feed"], f"--key={feed.settings['key']}", "--no-automatic")
            is_killed_half_way(owner, feed, tmp_path)
            feed.publish(wheel_of("7", tmp_path), "It flies.")
            assert (done := owner.run("update")).returncode == 0 and "It flies." in done.stdout, done.stderr
        assert owner.run("--version").stdout.startswith("7!") and "Pune" in owner.run("memory", "list").stdout
        assert stamps(app) == before and launcher.poll() is None
    finally:
        launcher.terminate()
        launcher.wait(30)


def is_killed_half_way(owner, feed, folder):
    """As late as can be: the new version is installed, and has ruined the data that it was given."""
    ruin = f"\nHome.locate().ledger.write_text('ruined')\nopen('{folder}/ruined', 'w')\n__import__('time').sleep(600)\n"
    feed.publish(wheel_of("6", folder, ruin))
    update = subprocess.Popen([owner.bin / "jarvis", "update"], env=owner.environment, start_new_session=True)
    wait_until(lambda: (folder / "ruined").exists() or update.poll() is not None, 300)
    os.killpg(update.pid, signal.SIGKILL)
    assert update.wait() == -signal.SIGKILL
    assert "!" not in owner.run("--version").stdout and "Pune" in owner.run("memory", "list").stdout
