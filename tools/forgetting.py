"""Asking to forget. The erasing itself follows the run, since this request is among what has to go."""

from guards.errors import NotFound
from guards.risk import Risk
from memory.erasure.forgetting import Selection
from memory.wording import glimpse
from tools.context import Context
from tools.memory import said
from tools.tool import Plan, tool
from tools.wording import amount, listed

MOST_QUOTED = 12
WHOSE = {"owner": "Your message", "pasted": "All of a paste", "model": "A reply", "tool": "A reply"}


@tool(Risk.SENSITIVE)
async def forget(context: Context, what: str = "") -> Plan:
    """Erase a fact about the owner from memory, by its words."""
    memory = context.services.memory
    await memory.read_wiki_edits()
    if what:
        selection = await memory.forgetting.select(what, context.task)
    else:
        selection = await memory.forgetting.select_turn(await said(context, back=1))
    if not (selection.facts or selection.messages):
        raise NotFound("Nothing that I remember matches that, so I erased nothing. `jarvis memory list` shows it all.")

    async def act() -> str:
        await memory.forgetting.promise(selection, context.thread_id, context.task)
        return f"Forgetting {amount(len(selection.facts), 'fact')} and {amount(len(selection.messages), 'message')}."

    chosen = [fact.id for fact in selection.facts], [each.position for each in selection.messages]
    return Plan(_preview(selection), act, fingerprint=repr(chosen))


def _preview(selection: Selection) -> str:
    messages = sorted((each.message for each in selection.messages), key=lambda each: list(WHOSE).index(each.origin))
    quoted = list(dict.fromkeys(f'{WHOSE[each.origin]}: "{glimpse(each.text)}"' for each in messages))
    lines = [f"The fact: {fact.text}{' (no longer true)' * bool(fact.valid_to)}" for fact in selection.facts]
    lines += quoted[:MOST_QUOTED] + [amount(len(quoted) - MOST_QUOTED, "more message")] * (len(quoted) > MOST_QUOTED)
    return f"Erase for good, with this request:\n{listed(lines)}"
