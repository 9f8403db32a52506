"""What a job may spend before it stops and asks to go on."""

from guards.settings import ActionSettings
from nodes.state import Spent, State
from tools.wording import amount

# Past this, a weak model is going round in circles.
MOST_WEAK_STEPS = 12


def spent(state: State, *, steps: int = 0, seconds: float = 0, tokens: int = 0) -> Spent:
    """So far, with any more that is given."""
    before = state.get("spent") or Spent(steps=0, seconds=0, tokens=0)
    return Spent(steps=before["steps"] + steps, seconds=before["seconds"] + seconds, tokens=before["tokens"] + tokens)


def limit_reached(state: State, settings: ActionSettings, *, is_weak: bool) -> str:
    """In words, or nothing."""
    used, steps = spent(state), min(settings.max_steps, MOST_WEAK_STEPS) if is_weak else settings.max_steps
    limits = {
        amount(steps, "step"): used["steps"] >= steps,
        f"{settings.job_minutes:g} minutes": used["seconds"] >= settings.job_minutes * 60,
        f"{settings.job_tokens:,} tokens": used["tokens"] >= settings.job_tokens,
    }
    return next((words for words, is_reached in limits.items() if is_reached), "")
