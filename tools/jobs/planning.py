"""A job's plan, which the owner sees."""

from collections.abc import Sequence

from guards.errors import BadInput
from guards.risk import Risk
from memory.wording import glimpse
from tools.context import Context
from tools.tool import Plan, tool

MOST_STEPS = 20


@tool(Risk.READ, public=True)
def set_plan(context: Context, steps: list[str], done: int = 0) -> Plan:
    """Show the owner the steps of a long job. Call it again, beside other calls, as more are `done`."""
    if not 0 < len(steps) <= MOST_STEPS:
        raise BadInput(f"A plan has from 1 to {MOST_STEPS} steps.")

    async def act() -> str:
        context.tell("\n".join(f"{'✓' if at < done else '·'} {glimpse(step)}" for at, step in enumerate(steps)))
        return "The owner sees the plan. Go on."

    return Plan("Show the plan", act, slow=True)


def steps_left(steps: Sequence[object], done: object = 0) -> list[str]:
    """From the arguments of a call that was accepted."""
    return [glimpse(str(each)) for each in steps[max(int(float(str(done or 0))), 0) :]]
