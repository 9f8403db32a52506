"""A command installs its extra before it imports any of it."""

import subprocess
import sys

import pytest

WITHOUT_VOICE = """
import sys
sys.modules.update(dict.fromkeys("faster_whisper kokoro_onnx livekit num2words openwakeword sounddevice soxr".split()))
from studio import extras
extras.require = lambda extra: sys.exit(f"Installing {extra}")
from studio.cli.main import main
main()
"""


@pytest.mark.parametrize("command", ["voice", "voice check", "voice devices", "service install --voice"])
def test_voice_is_installed_before_it_is_imported(shell, command):
    words = [sys.executable, "-c", WITHOUT_VOICE, *command.split()]
    done = subprocess.run(words, env=shell.environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.stderr.endswith("Installing voice\n")
