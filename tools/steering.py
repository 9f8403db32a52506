"""The tools that every agent has: to mend a wrong first guess at who should answer, and to read a long result."""

from guards.errors import BadInput, suggest
from guards.risk import Risk
from tools.context import Context
from tools.long_results import how_to_go_on, page_of
from tools.tool import Plan, Result, tool

PAGE_TOKENS = 1200


@tool(Risk.READ, public=True)
def find_tools(context: Context, query: str) -> Plan:
    """Find more tools, as for mail, the web, commands or an app. Say in English what one should do."""

    async def act() -> Result:
        found = await context.services.find_tools(context.agent, query)
        lines = [f"- {name}: {description}" for name, description in found]
        text = "\n".join(["You can now call:", *lines]) if found else "No other tool fits that."
        return Result("\n".join([text, *context.services.off.values()]), found=[name for name, _ in found])

    return Plan(f"Find tools: {query}", act, slow=True)


@tool(Risk.READ, public=True)
def hand_over(context: Context, agent: str) -> Plan:
    """Pass the request to an agent that suits it better."""
    if not context.colleagues:
        raise BadInput("This request can't be handed over. Answer it yourself.")
    if agent not in context.colleagues:
        raise BadInput(f"It can't be handed to '{agent[:60]}'. {suggest(agent[:60], context.colleagues)}")
    return Plan(f"Hand over to {agent}", lambda: f"You are now {agent}. Go on with the request.", slow=True)


@tool(Risk.READ, public=True)
def read_result(context: Context, number: int, start: int = 0) -> Plan:
    """Read on in a long result, from the character `start`."""
    held = context.services.long_results.find((context.thread_id, context.task), number)

    def act() -> Result:
        end = max(start, 0) + len(page := page_of(held.text, max(start, 0), PAGE_TOKENS))
        ending = how_to_go_on(number, end, held.text) if end < len(held.text) else "[That is its end.]"
        return Result(f"{page}\n{ending}", labels=held.labels)

    return Plan("Read on in a long result", act, slow=True)


STEERING = (find_tools.name, hand_over.name)
