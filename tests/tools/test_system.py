import re
import subprocess
import tempfile

import pytest

from tests.rig.app import eventually, outcomes, put
from tests.rig.shell import wait_until


@pytest.fixture
def sound_server(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        for name, value in {"PULSE_SERVER": f"unix:{folder}/socket", "HOME": folder, "XDG_RUNTIME_DIR": folder}.items():
            monkeypatch.setenv(name, value)
        modules = [
            "-L",
            "module-null-sink",
            "-L",
            f"module-native-protocol-unix socket={folder}/socket auth-anonymous=1",
        ]
        with subprocess.Popen(
            ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", *modules], stderr=subprocess.DEVNULL
        ) as server:
            wait_until(lambda: subprocess.run(["pactl", "info"], capture_output=True).returncode == 0)
            yield lambda what: subprocess.check_output(["pactl", f"get-sink-{what}", "@DEFAULT_SINK@"], text=True)
            server.terminate()


@pytest.mark.system
async def test_the_volume(sound_server, use):
    for level, percent in (("95", 95), ("up", 100), ("down", 90)):
        await use("set_volume", level=level)
        assert f" {percent}%" in sound_server("volume")
    await use("set_volume", level="mute")
    assert "yes" in sound_server("mute")
    assert [outcomes(await use("set_volume", level=level)) for level in ("200", "5; reboot")] == [["refused"]] * 2


async def test_only_an_installed_app_is_opened(use, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_DIRS", str(tmp_path))
    put(tmp_path, {"applications/a.desktop": f"[Desktop Entry]\nName=Fancy Notes\nExec=touch {tmp_path}/opened %U\n"})
    assert outcomes(await use("open_app", name=f"touch {tmp_path}/opened")) == ["failed"]
    assert not (tmp_path / "opened").exists()
    assert (await use("open_app", name="fancy notes"))["result"] == "Opened Fancy Notes."
    await eventually((tmp_path / "opened").exists)


async def test_reports(use):
    for topic, pattern in {
        "disk": r"\d .B free",
        "memory": r"\d .B of memory",
        "battery": "battery",
        "processes": r"\(pid \d+\)",
    }.items():
        assert re.search(pattern, (await use("system_report", topic=topic))["result"])
