"""Installing Ollama and bubblewrap into the cache, without root."""

import asyncio
import os
import platform
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import httpx
from rich.progress import Progress

from guards.errors import JarvisError
from studio.daemon.ollama_server import PrivateOllama, has_nvidia_gpu

MAC_BUILD = "https://ollama.com/download/ollama-darwin.tgz"
REMEDY = "Check the connection and run `jarvis setup` again, or install Ollama yourself from ollama.com."


def describe() -> str:
    if platform.system() == "Darwin":
        return "Ollama's own build from ollama.com (about 150 MB)"
    return f"Ollama from conda-forge ({'about 1 GB, with CUDA' if has_nvidia_gpu() else 'about 25 MB'})"


def install(target: PrivateOllama, progress: Progress) -> None:
    target.prefix.mkdir(parents=True, exist_ok=True)
    if platform.system() == "Darwin":  # That build is the one known to use the GPU.
        unpack(MAC_BUILD, target.prefix, progress)
    else:
        progress.add_task("Installing Ollama", total=None)
        wanted = "ollama >=0.20" if has_nvidia_gpu() else "ollama >=0.20 cpu*"
        if problem := from_conda_forge(wanted, target.prefix):
            raise JarvisError(f"Ollama could not be installed: {problem}. {REMEDY}")
    target.finished.touch()


def lacks_sandbox(prefix: Path) -> bool:
    return platform.system() == "Linux" and not (shutil.which("bwrap") or (prefix / "bin" / "bwrap").exists())


def from_conda_forge(package: str, prefix: Path) -> str:
    """Gives the reason if it fails. It has its own process, as rattler can crash the interpreter on the way out."""
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__, package, prefix], capture_output=True, text=True, check=False
    )
    return (done.stderr.strip().splitlines() or ["it was killed"])[-1] if done.returncode else ""


def unpack(url: str, prefix: Path, progress: Progress) -> None:
    archive = prefix / "download.tgz"
    try:
        with (
            httpx.stream("GET", url, follow_redirects=True, timeout=60) as response,
            archive.open("wb") as file,
        ):
            response.raise_for_status()
            task = progress.add_task("Downloading Ollama", total=int(response.headers.get("content-length", 0)) or None)
            for chunk in response.iter_bytes():
                progress.advance(task, file.write(chunk))
        with tarfile.open(archive) as contents:
            contents.extractall(prefix, filter="data")
    except (httpx.HTTPError, tarfile.TarError, EOFError) as error:
        raise JarvisError(f"Ollama could not be downloaded: {error}. {REMEDY}") from None
    finally:
        archive.unlink(missing_ok=True)


async def _install(package: str, prefix: Path) -> None:
    import rattler

    downloads = prefix.parent / "downloads"
    packages = await rattler.solve(
        ["conda-forge"],
        [package],
        gateway=rattler.Gateway(cache_dir=downloads),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(packages, prefix, cache_dir=downloads, show_progress=False)


if __name__ == "__main__":
    asyncio.run(_install(sys.argv[1], Path(sys.argv[2])))
    os._exit(0)
