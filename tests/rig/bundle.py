"""The app's bundle on Linux, and later versions for it."""

import shutil
import subprocess
from contextlib import contextmanager

from tests.rig.desktop import X11
from tests.rig.shell import BIN, CHECKOUT, Shell, wait_until


def package(*arguments):
    done = subprocess.run([CHECKOUT / "scripts" / "package", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@contextmanager
def launched(app, folder, ollama):
    """A shell and the launcher, once it is ready. There is a display and a browser, and no Python or uv on the PATH."""
    (programs := folder / "programs").mkdir()
    (opened := folder / "opened").touch()
    (browser := programs / "browser").write_text(f'#!/bin/sh\necho "$1" >> {opened}')
    browser.chmod(0o755)
    models = {"OLLAMA_HOST": ollama.url, "MODEL_RECEPTIONIST": "gemma4:e4b"}
    ollama.sizes = dict.fromkeys(ollama.sizes, 1000)
    places = {"PATH": str(programs), "BROWSER": str(browser), "XDG_DATA_HOME": str(folder / "app data")}
    with X11() as desktop, Shell(folder, DISPLAY=desktop.variables["DISPLAY"], **models, **places) as shell:
        shell.bin = folder / "app data" / "jarvis" / "environment" / "bin"
        launcher = shell.start(app / "Contents" / "MacOS" / "JARVIS")
        try:
            wait_until(lambda: "/console/enter?ticket=" in opened.read_text() or launcher.poll() is not None, 900)
            assert "JARVIS is ready" in (page := (folder / "app data/jarvis/progress.html").read_text()), page
            yield shell, launcher
        finally:
            launcher.terminate()
            launcher.wait(30)


def follow(shell, feed):
    shell.run("enable", "updates", feed.settings["feed"], f"--key={feed.settings['key']}", "--no-automatic")


def wheel_of(version, folder, addition=""):
    ignored = shutil.ignore_patterns(".*", "__pycache__", "tests", "docs", "dist")
    shutil.copytree(CHECKOUT, source := folder / version, ignore=ignored)
    project = source / "pyproject.toml"
    project.write_text(project.read_text().replace('version = "', f'version = "{version}!', 1))
    with (source / "studio/wiring/opening.py").open("a") as wiring:
        wiring.write(addition)
    subprocess.run([BIN / "uv", "build", "--quiet", "--wheel"], cwd=source, check=True)
    return next(source.glob("dist/*.whl"))
