"""Listing a model's files on Hugging Face."""

from collections.abc import Sequence

from huggingface_hub import RepoFile, list_repo_tree
from huggingface_hub.utils import filter_repo_objects  # type: ignore[attr-defined]


def list_files(repository: str, wanted: Sequence[str], unwanted: Sequence[str] = ()) -> list[RepoFile]:
    """By branch. `snapshot_download` lists by commit, which a mirror of the hub may not serve."""
    files = (each for each in list_repo_tree(repository, recursive=True) if isinstance(each, RepoFile))
    return list(
        filter_repo_objects(files, allow_patterns=[*wanted], ignore_patterns=[*unwanted], key=lambda each: each.path)
    )
