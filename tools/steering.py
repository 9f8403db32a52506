"""The tools by which an agent mends a wrong first guess at who should answer."""

from guards.errors import BadInput, suggest
from guards.risk import Risk
from tools.context import Context
from tools.tool import Plan, Result, tool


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


STEERING = (find_tools.name, hand_over.name)
