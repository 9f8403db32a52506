"""Signing the app, and putting it in a disk image. Only a Mac can sign."""

import platform
import plistlib
from pathlib import Path

from studio.packaging.portable_image import write_dmg
from studio.upkeep.packages import run

MACH_O = b"\xcf\xfa\xed\xfe"
# The hardened runtime denies these unless they are claimed. Python loads packages that others built, and uses cffi.
ENTITLEMENTS = (
    "device.audio-input",
    "device.camera",
    "automation.apple-events",
    "cs.disable-library-validation",
    "cs.allow-unsigned-executable-memory",
)


def write_image(app: Path, target: Path, identity: str, scratch: Path) -> None:
    """The image holds all of the app's folder."""
    (app.parent / "Applications").symlink_to("/Applications")
    if platform.system() != "Darwin":
        return write_dmg(app.parent, "JARVIS", target)
    _sign(app, identity, scratch)
    run("hdiutil", "create", "-volname", "JARVIS", "-srcfolder", app.parent, "-format", "UDZO", "-ov", target)
    return run("codesign", "--sign", identity, "--timestamp", target) if identity else None


def _sign(app: Path, identity: str, scratch: Path) -> None:
    """From the inside out. With no identity the signature is ad hoc, which is enough to be opened by hand."""
    claims = scratch / "entitlements.plist"
    claims.write_bytes(plistlib.dumps({f"com.apple.security.{each}": True for each in ENTITLEMENTS}))
    how = [identity, "--timestamp", "--options", "runtime"] if identity else ["-"]
    files = (each for each in (app / "Contents" / "Resources").rglob("*") if each.is_file() and not each.is_symlink())
    for code in (*(each for each in files if each.read_bytes().startswith(MACH_O)), app):
        is_a_program = code == app or code.parent.name == "bin"
        run("codesign", "--force", "--sign", *how, *["--entitlements", str(claims)] * is_a_program, code)
