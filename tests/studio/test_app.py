"""The app: its disk image, and the same bundle on Linux from its first launch to an update."""

import os
import plistlib
import signal
import struct
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from tests.rig.bundle import follow, launched, package, wheel_of
from tests.rig.releases import ReleaseFeed
from tests.rig.shell import wait_until

pytestmark = pytest.mark.system
ARM64, BUILD_VERSION, SIGNATURE, LOADS = 0x0100000C, 0x32, 0x1D, (0xC, 0x8000001F)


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


def test_from_nothing_to_a_conversation_and_through_updates(ollama, tmp_path):
    app = Path(package("--linux", "--out", tmp_path / "my apps"))
    before = stamps(app)
    with launched(app, tmp_path, ollama) as (owner, launcher), ReleaseFeed() as feed:
        assert "Noted" in owner.run("ask", "remember that I live in Pune").stdout
        follow(owner, feed)
        is_killed_half_way(owner, feed, tmp_path)
        feed.publish(wheel_of("7", tmp_path), "It flies.")
        assert (done := owner.run("update")).returncode == 0 and "It flies." in done.stdout, done.stderr
        assert owner.run("--version").stdout.startswith("7!") and "Pune" in owner.run("memory", "list").stdout
        assert stamps(app) == before and launcher.poll() is None


def is_killed_half_way(owner, feed, folder):
    """As late as can be: the new version is installed, and has ruined the data that it was given."""
    ruin = f"\nHome.locate().ledger.write_text('ruined')\nopen('{folder}/ruined', 'w')\n__import__('time').sleep(600)\n"
    feed.publish(wheel_of("6", folder, ruin))
    update = subprocess.Popen([owner.bin / "jarvis", "update"], env=owner.environment, start_new_session=True)
    wait_until(lambda: (folder / "ruined").exists() or update.poll() is not None, 300)
    os.killpg(update.pid, signal.SIGKILL)
    assert update.wait() == -signal.SIGKILL
    assert "!" not in owner.run("--version").stdout and "Pune" in owner.run("memory", "list").stdout
