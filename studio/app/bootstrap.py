"""What the app's launcher runs, with the bundle's Python and nothing but its standard library.

JARVIS is installed outside the bundle, which may be read-only, moved or signed, and stays as it was made.
"""

import fcntl
import html
import os
import platform
import shutil
import signal
import subprocess
import sys
import webbrowser
from pathlib import Path

RESOURCES = Path(__file__).parent
IS_A_MAC = platform.system() == "Darwin"
PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>JARVIS</title>{refresh}
<body style="font: 17px/1.5 system-ui; max-width: 34em; margin: 20vh auto; color-scheme: light dark">
<h1>{heading}</h1><p style="white-space: pre-wrap">{text}</p>"""
INSTALLING = "It is downloading its Python packages, about 400 MB. This takes a few minutes, once."
READY = "Set-up opens in a new tab, and JARVIS's mark is in the menu bar. You can close this page."


def support_folder() -> Path:
    if IS_A_MAC:
        return Path.home() / "Library" / "Application Support" / "JARVIS"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "jarvis"


def install(support: Path, wheel: Path) -> None:
    runtime, environment = support / "python", support / "environment"
    for folder in (runtime, environment):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(RESOURCES / "python", runtime, symlinks=True)
    for path in (runtime, *runtime.rglob("*")):  # On a disk image they are read-only.
        if not path.is_symlink():
            path.chmod(path.stat().st_mode | 0o200)
    if IS_A_MAC:  # The owner has let the app run, and Gatekeeper would ask again about each copy.
        run("/usr/bin/xattr", "-crs", runtime)
    uv, pins = runtime / "bin" / "uv", environment / "constraints.txt"
    run(uv, "venv", "--python", runtime / "bin" / "python3", environment)
    shutil.copyfile(RESOURCES / pins.name, pins)
    (environment / "bin" / "uv").symlink_to(uv)
    wanted = f"jarvis-assistant[tray] @ {wheel.as_uri()}"
    # As an address, since uv splits this option's value at spaces.
    run(uv, "pip", "install", "--compile-bytecode", "--python", environment, "--constraint", pins.as_uri(), wanted)


def run(*command: str | Path) -> None:
    subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", check=True)


def show(page: Path, heading: str, text: str, *, is_final: bool = True) -> None:
    refresh = "" if is_final else '<meta http-equiv="refresh" content="2">'
    page.write_text(PAGE.format(refresh=refresh, heading=heading, text=html.escape(text)), encoding="utf-8")


def prepare(support: Path, is_login: bool) -> None:
    (wheel,) = RESOURCES.glob("*.whl")
    stamp, page = support / "installed", support / "progress.html"
    is_installed = stamp.exists() and (support / "environment" / "bin" / "python").exists()
    if is_installed and (is_login or stamp.read_text() == wheel.name):
        return
    show(page, "JARVIS is getting ready", INSTALLING, is_final=False)
    webbrowser.open(page.as_uri())
    try:
        if is_installed:
            run(support / "environment" / "bin" / "python", "-P", "-m", "studio.app.adoption", wheel)
        else:
            stamp.unlink(missing_ok=True)
            install(support, wheel)
        stamp.write_text(wheel.name)
    except (OSError, subprocess.CalledProcessError) as error:
        reason = error.stderr.strip()[-1500:] if isinstance(error, subprocess.CalledProcessError) else error
        show(page, "That did not work", f"Check the connection and the free disk, and open JARVIS again.\n\n{reason}")
        if not is_installed:
            sys.exit(1)
    else:
        show(page, "JARVIS is ready", READY)


def main(launcher: str, *arguments: str) -> None:
    (support := support_folder()).mkdir(mode=0o700, parents=True, exist_ok=True)
    os.chdir(support)
    with (support / "lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        prepare(support, is_login := "--at-login" in arguments)
    python = str(support / "environment" / "bin" / "python")
    command = [python, "-P", "-m", "studio", "tray", *["--console"] * (not is_login)]
    # An app is started with a bare PATH.
    path = os.pathsep.join([*os.get_exec_path(), *["/opt/homebrew/bin", "/usr/local/bin"] * IS_A_MAC])
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "PYTHONHOME"))}
    with (log := support / "app.log").open("wb") as output:
        tray = subprocess.Popen(command, env=kept | {"JARVIS_LAUNCHER": launcher, "PATH": path}, stderr=output)
    signal.signal(signal.SIGTERM, lambda *_: tray.terminate())
    if tray.wait() not in (0, -signal.SIGTERM, -signal.SIGINT):  # Nobody sees an app's output.
        remedy = f"To install it afresh, delete {support} and open it again. Your data is not in there."
        show(
            page := support / "progress.html",
            "JARVIS stopped",
            f"{remedy}\n\n{log.read_text(errors='replace')[-1500:]}",
        )
        webbrowser.open(page.as_uri())


if __name__ == "__main__":
    main(*sys.argv[1:])
