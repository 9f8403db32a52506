"""How the router behaves."""

from pydantic import Field

from guards.validation import Strict


class RoutingSettings(Strict):
    ask_when_unsure: bool = True
    """Whether the backbone settles a request that the examples leave in doubt."""
    team_from_score: int = Field(9, ge=9, le=11)
    """The complexity score from which the orchestrator leads a team; 11 is never."""
