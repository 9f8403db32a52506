"""The Python and the uv that the app carries, for whichever system it is built for."""

import asyncio
import shutil
import sys
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import rattler
from rattler.package_streaming import download_and_extract

from studio.upkeep.packages import run

PYTHON = "3.12"
UV = (sys.executable, "-m", "uv")
# A library of ncurses names the folder that it was built in, and so can't be moved.
UNUSED = ("tk", "ncurses", "readline", "tzdata", "ca-certificates", "ld_impl_linux-64", "ld_impl_linux-aarch64")
KEPT = (f"bin/python{PYTHON}", f"lib/python{PYTHON}", "lib/*.dylib", "lib/*.so*")
DROPPED = shutil.ignore_patterns(
    *"__pycache__ *.a *.o idlelib ensurepip test turtledemo *tkinter* *curses* readline.*.so".split()
)


@dataclass(frozen=True)
class System:
    conda: str
    base: tuple[str, str]
    """The virtual package that stands for the system, and its version."""
    wheels: str
    compiler: str


MAC = System("osx-arm64", ("__osx", "14.0"), "aarch64-apple-darwin", "aarch64-macos.14.0")


def linux(machine: str) -> System:
    conda = "linux-64" if machine == "x86_64" else f"linux-{machine}"
    return System(conda, ("__glibc", "2.28"), f"{machine}-manylinux_2_28", f"{machine}-linux-gnu.2.28")


def write_runtime(system: System, target: Path, scratch: Path) -> None:
    """The packages are unpacked and not installed, which would write this folder's path into signed binaries."""
    for package in asyncio.run(_unpack_python(system, scratch)):
        for source in (each for pattern in KEPT for each in package.glob(pattern)):
            (place := target / source.relative_to(package)).parent.mkdir(parents=True, exist_ok=True)
            if source.is_dir() and not source.is_symlink():
                shutil.copytree(source, place, symlinks=True, ignore=DROPPED, dirs_exist_ok=True)
            else:
                shutil.copy2(source, place, follow_symlinks=False)
    (target / "bin" / "python3").symlink_to(f"python{PYTHON}")
    for_that_system = "--python-platform", system.wheels, "--target", scratch / "uv"
    run(*UV, "pip", "install", "--python", sys.executable, *for_that_system, f"uv=={metadata.version('uv')}")
    shutil.copy2(scratch / "uv" / "bin" / "uv", target / "bin")


async def _unpack_python(system: System, scratch: Path) -> list[Path]:
    given = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
        for name, version in (system.base, ("__unix", "0"))
    ]
    records = await rattler.solve(
        ["conda-forge"],
        [f"python {PYTHON}.*"],
        platforms=[rattler.Subdir(system.conda), "noarch"],
        virtual_packages=given,
    )
    wanted = {scratch / each.name.normalized: each for each in records if each.name.normalized not in UNUSED}
    for folder, record in wanted.items():
        await download_and_extract(rattler.Client(), record.url, folder, record.sha256)
    return list(wanted)
