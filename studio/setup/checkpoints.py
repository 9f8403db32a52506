"""Downloading a model's files from Hugging Face, from the byte at which an earlier attempt stopped."""

import hashlib
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import hf_hub_url
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]
from huggingface_hub.utils.tqdm import disable_progress_bars
from rich.progress import Progress

from guards.errors import JarvisError
from guards.hub import list_files

NEEDED_FILES = ["*.json", "model*.safetensors", "vocab.txt"]
OTHER_FORMATS = ["onnx/*", "openvino/*", "runs/*"]
RESUME = "Run `jarvis setup` again to go on from here."


def download_to(target: Path, repository: str, progress: Progress) -> None:
    """`target` appears only when it is whole."""
    download(repository, partial := target.with_suffix(".partial"), progress).rename(target)
    shutil.rmtree(partial)


def download(repository: str, folder: Path, progress: Progress) -> Path:
    try:
        return _download(repository, folder, progress)
    except Exception as error:  # The hub's errors, httpx's and the disk's have no common base.
        reason = " ".join(str(error).split())[:200].rstrip(".")
        raise JarvisError(f"{repository} could not be downloaded: {reason}. {RESUME}") from error


def _download(repository: str, folder: Path, progress: Progress) -> Path:
    """The hub's client would start an interrupted file afresh, and one has 5 GB."""
    disable_progress_bars()
    files = list_files(repository, NEEDED_FILES, OTHER_FORMATS)
    checkpoint = folder / hashlib.sha256(" ".join(file.blob_id for file in files).encode()).hexdigest()[:16]
    for other in set(folder.glob("*/")) - {checkpoint}:  # Parts of two revisions must not be joined.
        shutil.rmtree(other)
    with _watching(checkpoint, repository, sum(file.size for file in files), progress):
        for file in files:
            path = checkpoint / file.path
            if not path.resolve().is_relative_to(checkpoint.resolve()):
                raise ValueError(f"it lists a file outside its folder, {file.path}")
            path.parent.mkdir(parents=True, exist_ok=True)
            url = hf_hub_url(repository, file.path)
            with path.open("ab") as part:
                http_get(url, part, resume_size=part.tell(), expected_size=file.size, headers=build_hf_headers())
    return checkpoint


def size_of(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*") if path.is_file())


@contextmanager
def _watching(folder: Path, title: str, total_bytes: int, progress: Progress) -> Iterator[None]:
    """Show progress as the growth of a folder, which also counts what an earlier attempt got."""
    task = progress.add_task(f"Downloading {title}", total=total_bytes, completed=size_of(folder))
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(0.5):
            progress.update(task, completed=size_of(folder))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
