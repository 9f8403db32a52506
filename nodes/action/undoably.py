"""Carrying out a plan between two looks at the files, so that it can be undone."""

import asyncio
import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from guards.paths import walk
from guards.risk import Risk
from tools.commands import snapshot_of
from tools.context import Context
from tools.tool import Plan, Result


async def act_undoably(plan: Plan, context: Context, risk: Risk) -> Result:
    journal, change = context.services.journal, None
    lister = partial(snapshot_of, context) if risk is Risk.WRITING_COMMAND else walk
    if plan.changes or plan.moves:
        change = await asyncio.to_thread(
            journal.begin, context.task, context.thread_id, plan.changes, plan.moves, lister
        )
    try:
        result = await outcome_of(plan.act)
    finally:
        if change:
            await asyncio.to_thread(journal.finish, change, lister)
    return result if isinstance(result, Result) else Result(result)


async def outcome_of(function: Callable[[], Any]) -> Any:
    value = await asyncio.to_thread(function)
    return await value if inspect.isawaitable(value) else value
