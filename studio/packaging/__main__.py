"""Builds JARVIS.app in a disk image, for Apple silicon. Or the same app for Linux, or a release for the feed."""

import argparse
import os
import platform
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from rattler import exceptions

from guards.errors import BadInput, JarvisError, file_trouble
from guards.files import read_text
from studio.packaging import bundle, image, runtime, signing
from studio.upkeep.packages import PINS
from studio.upkeep.releases import LONGEST_NOTES


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/package", description=__doc__)
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")
    kind = parser.add_mutually_exclusive_group().add_argument
    kind("--identity", default="", metavar="NAME", help="On a Mac, sign with this Developer ID.")
    kind("--linux", action="store_true", help="Write the app for this kind of machine, as a folder.")
    kind("--feed-key", type=Path, metavar="FILE", help="Write a release, signed with this Ed25519 key.")
    parser.add_argument("--notes", type=Path, metavar="FILE", help="What is new in the release.")
    options = parser.parse_args()
    if options.identity and platform.system() != "Darwin":
        parser.error("Only a Mac can sign the app.")
    if bool(options.notes) != bool(options.feed_key):
        parser.error("A release takes both --feed-key and --notes.")
    return options


def release(out: Path, key_file: Path, notes_file: Path, scratch: Path) -> str:
    key, notes = signing.read_key(key_file), read_text(notes_file).strip()
    if not 0 < len(notes) <= LONGEST_NOTES:
        raise BadInput(f"{notes_file} should say what is new, in 1 to {LONGEST_NOTES:,} characters.")
    wheel = Path(shutil.copy(bundle.build_wheel(scratch), out))
    (out / signing.FEED).write_text(signing.signed_feed(wheel, read_text(bundle.SOURCE / PINS), notes, key))
    return f"Publish {out / signing.FEED} beside {wheel.name}. Its key is {signing.public_half(key)}"


def build(options: argparse.Namespace, scratch: Path) -> Path | str:
    out, app = options.out.absolute(), scratch / "image" / "JARVIS.app"
    if options.feed_key:
        return release(out, options.feed_key, options.notes, scratch)
    if options.linux:
        bundle.write_app(runtime.linux(platform.machine()), app, scratch)
        shutil.rmtree(out / app.name, ignore_errors=True)
        return app.rename(out / app.name)
    draft = scratch / f"JARVIS-{bundle.write_app(runtime.MAC, app, scratch)}.dmg"
    image.write_image(app, draft, options.identity, scratch)
    return draft.replace(out / draft.name)


def main() -> None:
    options = parse()
    try:
        options.out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=options.out.absolute(), prefix=".jarvis-") as scratch:
            print(build(options, Path(scratch)), flush=True)
    except (exceptions.GatewayError, exceptions.SolverError, exceptions.ExtractError) as error:
        sys.exit(f"Python could not be fetched from conda-forge: {error}. Check the connection.")
    except (JarvisError, OSError) as error:
        sys.exit(file_trouble(error) if isinstance(error, OSError) else str(error))
    os._exit(0)  # rattler can crash the interpreter on the way out.


if __name__ == "__main__":
    main()
