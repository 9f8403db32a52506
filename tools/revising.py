"""Seeing what was learned and ended lately, and reversing either."""

from datetime import timedelta

from guards.risk import Risk
from memory.facts.ledger import Revision
from memory.wording import lately
from tools.context import Context
from tools.memory import drawn_from
from tools.tool import Plan, Result, tool
from tools.wording import listed

MOST_SHOWN = 20
LATELY = timedelta(days=14)
HOW_TO_REVISE = 'To correct one, say "fact N is wrong", "fact N has ended" or "fact N is still true".'
PREVIEWS = {"wrong": "Withdraw, as never true", "ended": "End", "true": "Keep as true"}


@tool(Risk.READ)
def recent_facts(context: Context) -> Plan:
    """List the facts that you learned or ended lately, with their numbers."""
    memory = context.services.memory

    async def act() -> Result:
        await memory.read_wiki_edits()
        facts = await memory.ledger.changed_since(context.services.now() - LATELY, MOST_SHOWN + 1)
        lines = [lately(fact) for fact in facts[:MOST_SHOWN]]
        more = "`jarvis memory recent` shows more. " * (len(facts) > MOST_SHOWN)
        nothing = f"I have learned nothing in the last {LATELY.days} days."
        return await drawn_from(context, facts, f"{listed(lines)}\n\n{more}{HOW_TO_REVISE}" if facts else nothing)

    return Plan("List what I learned lately", act)


@tool(Risk.REMEMBER)
async def revise_fact(context: Context, number: int, verdict: Revision) -> Plan:
    """Mark a numbered fact as still true, as ended, or as wrong from the start."""
    memory = context.services.memory
    fact = await memory.ledger.numbered(number)

    async def act() -> Result:
        changed = await memory.revise(fact, verdict)
        told = [f'{"No longer held" if each.valid_to else "Held as true"}: "{each.text}".' for each in changed]
        return await drawn_from(context, changed, " ".join(told))

    return Plan(f"{PREVIEWS[verdict]}: {fact.text}", act, asks=not context.from_owner)
