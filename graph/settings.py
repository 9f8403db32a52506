"""How much of the past the graphs keep."""

from pydantic import Field

from guards.validation import Strict


class HistorySettings(Strict):
    replayable_runs: int = Field(50, ge=1, lt=2**63)
    """How many of the latest runs keep every step, for replay and forks. All messages are kept regardless."""
