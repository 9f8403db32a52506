"""JARVIS.app: a launcher, Python, uv, JARVIS's wheel and its pins."""

import plistlib
import shutil
import sys
from pathlib import Path

from packaging.utils import parse_wheel_filename
from PIL import Image, ImageDraw

from studio.app.login import IDENTIFIER
from studio.packaging.runtime import MAC, UV, System, write_runtime
from studio.upkeep.packages import PINS, run

HERE = Path(__file__).parent
SOURCE = HERE.parents[1]
FOR_FILES = "JARVIS reads and tidies files there, in the folders that you have allowed it."
USAGE = {
    "NSMicrophoneUsageDescription": "JARVIS listens for its name and for your requests. The sound stays on this Mac.",
    "NSCameraUsageDescription": "JARVIS takes one still when you ask it to look at something, and doesn't keep it.",
    "NSAppleEventsUsageDescription": "JARVIS opens apps, sets the volume and shows notifications when you ask.",
    "NSLocalNetworkUsageDescription": "JARVIS reaches the model, mail and calendar servers that you have named.",
    **{
        f"NS{place}UsageDescription": FOR_FILES
        for place in ("DesktopFolder", "DocumentsFolder", "DownloadsFolder", "RemovableVolumes", "NetworkVolumes")
    },
}


def build_wheel(folder: Path) -> Path:
    before = set(folder.glob("*.whl"))
    run(*UV, "build", "--wheel", "--no-create-gitignore", "--python", sys.executable, "--out-dir", folder, SOURCE)
    (wheel,) = set(folder.glob("*.whl")) - before
    return wheel


def write_app(system: System, app: Path, scratch: Path) -> str:
    """Gives its version."""
    contents = app / "Contents"
    for folder in (resources := contents / "Resources", contents / "MacOS"):
        folder.mkdir(parents=True)
    write_runtime(system, resources / "python", scratch)
    version = str(parse_wheel_filename(build_wheel(resources).name)[1])
    for file in (SOURCE / PINS, SOURCE / "LICENSE", SOURCE / "studio" / "app" / "bootstrap.py"):
        shutil.copy(file, resources)
    compiler = sys.executable, "-m", "ziglang", "cc", "-target", system.compiler, "-Os", "-s", "-Wall", "-Werror"
    room_to_sign = ["-Wl,-headerpad_max_install_names"] * (system == MAC)
    run(*compiler, *room_to_sign, HERE / "launcher.c", "-o", contents / "MacOS" / "JARVIS")
    _icon().save(resources / "JARVIS.icns")
    (contents / "Info.plist").write_bytes(plistlib.dumps(_description(version) | USAGE))
    return version


def _description(version: str) -> dict[str, object]:
    return {
        **dict.fromkeys(("CFBundleName", "CFBundleExecutable", "CFBundleIconFile"), "JARVIS"),
        **dict.fromkeys(("CFBundleVersion", "CFBundleShortVersionString"), version),
        "CFBundleIdentifier": IDENTIFIER,
        "CFBundlePackageType": "APPL",
        "CFBundleInfoDictionaryVersion": "6.0",
        "LSMinimumSystemVersion": "14.0",
        "LSApplicationCategoryType": "public.app-category.productivity",
        "LSUIElement": True,
    }


def _icon() -> Image.Image:
    """Drawn at twice its size, for smooth edges."""
    image = Image.new("RGBA", (2048, 2048))
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle((200, 200, 1848, 1848), 370, "#0d1b26")
    for start in (15, 135, 255):
        pen.arc((444, 444, 1604, 1604), start, start + 95, "#2fc4e8", 120)
    pen.ellipse((794, 794, 1254, 1254), "#2fc4e8")
    return image.resize((1024, 1024), Image.Resampling.LANCZOS)
