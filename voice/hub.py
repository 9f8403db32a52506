"""Models from Hugging Face. What is in the cache is used without going online."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from guards.errors import JarvisError


class Unavailable(JarvisError):
    """The hub can't be reached, or doesn't have it."""


@dataclass(frozen=True)
class Hub:
    cache: Path
    before_download: Callable[[str], None]
    """Is told what is about to be fetched, and raises if it may not be."""

    def file(self, repository: str, name: str) -> Path:
        return self.folder(repository, [name], [name]) / name

    def folder(self, repository: str, patterns: Sequence[str], one_of: Sequence[str]) -> Path:
        """A mark is left when a download is complete, so an interrupted one resumes."""
        from huggingface_hub import hf_hub_download

        from guards.hub import list_files

        folder = self.cache / "hub" / repository.replace("/", "--")
        if (mark := folder / f"{one_of[0]}.complete").exists():
            return folder
        self.before_download(repository)
        try:
            for file in list_files(repository, patterns):
                hf_hub_download(repository, file.path, local_dir=folder)
        except Exception as error:  # The hub's errors, httpx's and the disk's have no common base.
            reason = str(error).strip().partition("\n")[0][:200]
            raise Unavailable(
                f"{repository} can't be downloaded: {reason} Check the connection and the name."
            ) from None
        if not any((folder / name).is_file() for name in one_of):
            raise Unavailable(f"{repository} has no {one_of[0]}. Check the name.")
        mark.touch()
        return folder
