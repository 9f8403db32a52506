"""What JARVIS may see through the camera and of the screen, and do on it."""

from typing import Annotated

from pydantic import Field, StringConstraints

from guards.validation import PathText, Strict


class ScreenSettings(Strict):
    watch: bool = False
    """Whether the watcher is on. `jarvis screen start` and `stop` set this."""
    skip_apps: tuple[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)], ...] = ()
    """Windows with one of these in their app's name or their title are never read or operated."""
    minutes_between_suggestions: float = Field(3, ge=0, le=1440)
    """The least time from one offer of help to the next."""
    snooze_minutes: float = Field(30, ge=0, le=1440)
    """How long "not now" keeps the watcher quiet."""
    control_minutes: float = Field(5, gt=0, le=60)
    """How long control of the desktop lasts, if the request hasn't ended by then."""


class CameraSettings(Strict):
    allowed: bool = False
    """Whether a still may be taken when you ask for one, without a confirmation."""
    device: Annotated[PathText, StringConstraints(min_length=1)] = "0"
    """The camera's number, or the path of a device or a video file, in quotes."""
