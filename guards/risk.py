"""How many confirmations an action takes."""

from dataclasses import dataclass
from enum import Enum, auto

from guards.policy import Confirmations

MOST_CONFIRMATIONS = 2


class Risk(Enum):
    READ = auto()
    """Changes nothing."""
    HARMLESS = auto()
    """A small change that the owner notices and can reverse, such as the volume."""
    WRITE = auto()
    """Changes files, and loses nothing."""
    OVERWRITE = auto()
    WRITING_COMMAND = auto()
    SCHEDULE = auto()
    REMEMBER = auto()
    FETCH = auto()
    """Reaches an address that the owner didn't type."""
    PLAIN_STEP = auto()
    """On the desktop, one that is known not to send, buy or delete."""
    SENSITIVE = auto()
    DANGEROUS = auto()
    """Deletes, and whatever declares no risk."""


COVERED_BY_A_GRANT = (Risk.WRITE, Risk.OVERWRITE, Risk.WRITING_COMMAND)


@dataclass(frozen=True)
class Situation:
    untrusted: bool = False
    """The conversation holds text that may be steering the model."""
    granted: bool = False
    """All that the action changes lies in folders granted for this task."""
    replayed: bool = False
    """Another run of this same request has already acted."""
    network: bool = False
    plain_steps_approved: bool = False
    tool_asks: bool = False
    doubtful: bool = False
    """A weak model chose what it touches, and the owner never named that."""
    previews_everything: bool = False


def confirmations(risk: Risk, policy: Confirmations, situation: Situation) -> int:
    doubt = int(situation.untrusted or situation.doubtful)
    count = {
        Risk.READ: policy.read,
        Risk.HARMLESS: 0,
        Risk.WRITE: max(policy.write, doubt),
        Risk.OVERWRITE: max(policy.overwrite, policy.write, doubt),
        Risk.WRITING_COMMAND: max(policy.write, 1),
        Risk.SCHEDULE: max(policy.schedule, doubt),
        Risk.REMEMBER: doubt,
        Risk.FETCH: max(policy.read, situation.untrusted),
        Risk.PLAIN_STEP: int(not situation.plain_steps_approved),
        Risk.SENSITIVE: 1,
        Risk.DANGEROUS: MOST_CONFIRMATIONS,
    }[risk]
    if situation.granted and risk in COVERED_BY_A_GRANT:
        count = 0
    if situation.tool_asks or ((situation.replayed or situation.previews_everything) and risk is not Risk.READ):
        count = max(count, 1)
    return min(count + situation.network, MOST_CONFIRMATIONS)
