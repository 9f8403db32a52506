"""What is recalled, and when JARVIS learns."""

from pydantic import Field

from guards.validation import Strict


class MemorySettings(Strict):
    recalled_facts: int = Field(5, ge=0, le=5)
    """The most facts that go into a prompt."""
    rerank: bool = True
    """A small model from Hugging Face, which set-up gets, orders what a search of conversations finds."""
    nightly_hour: int = Field(2, ge=0, le=23)
    """The hour at which the day's turns are distilled, once you are idle. A missed night is made up."""
    quiet_minutes: float = Field(5, ge=0, le=1440)
    """They are also distilled after this many minutes without a request. 0 leaves them for the night."""
