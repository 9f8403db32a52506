"""The limits on what agents do."""

from pydantic import Field

from guards.validation import FolderText, Strict


class ActionSettings(Strict):
    workspace: FolderText = "~/jarvis-workspace"
    """The folder that agents may always work in, where relative paths start. policy.yaml grants more."""
    max_steps: int = Field(default=100, ge=1, le=1000)
    """How many times a model may call tools for one request. Calls that it makes together count once."""
    job_minutes: float = Field(default=30, gt=0)
    """How long one request may work before it stops and waits for "go on". Waiting for you doesn't count."""
    job_tokens: int = Field(default=200_000, ge=1)
    """The same limit, in tokens that a model writes or that tools give it to read."""
    preview_everything: bool = False
    """Whether every change that a model asks for is shown to you first."""
    command_seconds: float = Field(default=120, gt=0)
    """How long a command may run."""
    command_memory_mb: int = Field(default=2048, ge=64)
    """How much memory a command may take, with all its children."""
    undo_days: int = Field(default=30, ge=1)
    """How long deleted and overwritten files are kept."""
    snapshot_mb: int = Field(default=500, ge=0)
    """The largest folder that is snapshotted. In a larger one, each writing command takes two confirmations."""
    snapshot_files: int = Field(default=20_000, ge=0)
    """The same limit, in files."""
