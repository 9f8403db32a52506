"""Downloading a model's files from Hugging Face, from the byte at which an earlier attempt stopped."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import hf_hub_url, snapshot_download
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]
from huggingface_hub.utils.tqdm import disable_progress_bars
from rich.progress import Progress

NEEDED_FILES = ["*.json", "model*.safetensors", "vocab.txt"]
OTHER_FORMATS = ["onnx/*", "openvino/*", "runs/*"]


def download(repository: str, folder: Path, progress: Progress) -> Path:
    """`snapshot_download` only lists the files, because it starts an interrupted one afresh, and one has 5 GB."""
    disable_progress_bars()
    files = snapshot_download(
        repository, cache_dir=folder, allow_patterns=NEEDED_FILES, ignore_patterns=OTHER_FORMATS, dry_run=True
    )
    checkpoint = folder / files[0].commit_hash
    for other in set(folder.glob("*/")) - {checkpoint}:  # Parts of two revisions must not be joined.
        shutil.rmtree(other)
    with _watching(checkpoint, repository, sum(file.file_size or 0 for file in files), progress):
        for file in files:
            path = checkpoint / file.filename
            if not path.resolve().is_relative_to(checkpoint.resolve()):
                raise ValueError(f"it lists a file outside its folder, {file.filename}")
            path.parent.mkdir(parents=True, exist_ok=True)
            url = hf_hub_url(repository, file.filename, revision=file.commit_hash)
            with path.open("ab") as part:
                http_get(url, part, resume_size=part.tell(), expected_size=file.file_size, headers=build_hf_headers())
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
