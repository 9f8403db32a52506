"""Allowing the folder that the owner is in."""

from guards.errors import BadInput
from guards.risk import Risk
from tools.context import Context
from tools.tool import Plan, tool


@tool(Risk.SENSITIVE)
def allow_folder(context: Context) -> Plan:
    """Ask the owner to let you work in their current folder."""
    if not (folder := context.paths.unallowed):
        raise BadInput(
            "The current folder is allowed already, or can't be from here. `jarvis allow FOLDER` grants one."
        )

    def act() -> str:
        context.services.allow(folder)
        return f"I may now work in {folder}, and paths start there."

    return Plan(f"You are in `{folder}`, which I may not use. Let me read and change it from now on.", act)
