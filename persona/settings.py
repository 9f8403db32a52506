"""The owner's say in JARVIS's manner."""

from pydantic import Field

from guards.validation import Strict


class PersonaSettings(Strict):
    address: str = Field("Sir", max_length=60)
    """What JARVIS calls you; empty for no form of address."""
    wit: int = Field(2, ge=0, le=4)
    """From 0, no jokes, to 4, sardonic."""
    adaptive_tone: bool = True
    """Whether the model is told to drop its wit if you seem frustrated or hurried, and to soften late at night."""
    brief: bool = False
    """Whether every reply is as short as it can be. "Be briefer" sets this, and "be more detailed" clears it."""
