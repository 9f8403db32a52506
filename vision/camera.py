"""One still from the camera. A process of its own takes it, so the device is let go whatever its driver does."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from guards.errors import JarvisError
from guards.files import expanded

PATIENCE_SECONDS, MAC_CONSENT_SECONDS = 30, 20
# The first frames are dark, while the camera finds its exposure.
SETTLING_FRAMES = 15
CHOOSE = "or name another under [camera] in config.toml"
BUSY = f"The camera gave no picture. Close any app that is using it, {CHOOSE}."
ON_A_MAC = " macOS has to allow it too, in System Settings > Privacy & Security > Camera."


@dataclass(frozen=True)
class Camera:
    device: str
    is_allowed: Callable[[], bool]
    allow: Callable[[bool], None]
    install: Callable[[], None]

    def check(self) -> None:
        """What can be known without turning it on. A Mac's cameras are not files."""
        if self.device.isdecimal() and platform.system() == "Darwin":
            return
        path = Path(f"/dev/video{self.device}") if self.device.isdecimal() else expanded(self.device)
        if not path.exists():
            raise JarvisError(f"There is no camera at {path}. Plug one in, {CHOOSE}.")
        if not os.access(path, os.R_OK):
            raise JarvisError(f"You may not read {path}. Join the group that owns it, and log in again.")

    def still(self) -> bytes:
        """As a JPEG, which is never written to disk."""
        self.check()
        self.install()
        device = self.device if self.device.isdecimal() else str(expanded(self.device).absolute())
        command = [sys.executable, "-P", "-m", __name__, device]
        try:
            jpeg = subprocess.run(command, capture_output=True, timeout=PATIENCE_SECONDS, check=False).stdout
        except subprocess.TimeoutExpired:
            jpeg = b""
        if not jpeg:
            raise JarvisError(BUSY + ON_A_MAC * (platform.system() == "Darwin"))
        return jpeg


def _capture(device: str) -> bytes:
    import cv2

    source = int(device) if device.isdecimal() else device
    camera, last = cv2.VideoCapture(source), None
    deadline = time.monotonic() + MAC_CONSENT_SECONDS * (platform.system() == "Darwin")
    while not camera.isOpened() and time.monotonic() < deadline:  # OpenCV has macOS ask, and doesn't wait.
        time.sleep(0.5)
        camera.open(source)
    for _ in range(SETTLING_FRAMES):
        is_read, frame = camera.read()
        last = frame if is_read else last
    camera.release()
    return b"" if last is None else cv2.imencode(".jpg", last)[1].tobytes()


if __name__ == "__main__":
    sys.stdout.buffer.write(_capture(sys.argv[1]))
