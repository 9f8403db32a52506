"""Tools that act on JARVIS itself. Only the table of commands reaches them."""

from guards.errors import NotFound
from guards.risk import Risk
from tools.context import Context
from tools.tool import Plan, tool
from tools.wording import amount, listed


@tool(Risk.SENSITIVE, owner_only=True)
def go_online(context: Context) -> Plan:
    preview = (
        f"Go online: what you type may then be sent to {context.services.switch.clouds}. Private content never is."
    )
    return Plan(preview, lambda: context.services.switch.set("online"))


@tool(Risk.HARMLESS, owner_only=True)
def go_offline(context: Context) -> Plan:
    return Plan("Go offline.", lambda: context.services.switch.set("offline"))


@tool(owner_only=True)
async def delete_other_conversations(context: Context) -> Plan:
    conversations = context.services.conversations
    others = [thread for thread in await conversations.threads() if thread.thread_id != context.thread_id]
    if not others:
        raise NotFound("There are no other conversations.")

    async def delete() -> str:
        for thread in others:
            await conversations.delete(thread.thread_id)
        return f"Deleted {amount(len(others), 'conversation')}."

    lines = listed([f"{thread.thread_id[:8]}, {amount(thread.messages, 'message')}" for thread in others])
    return Plan(f"Delete {amount(len(others), 'conversation')} for good:\n{lines}", delete, fingerprint=repr(others))


@tool(Risk.HARMLESS, owner_only=True)
def be_brief(context: Context) -> Plan:
    def act() -> str:
        context.services.tone.keep_brief(True)
        return 'I will be brief, until you say "be more detailed".'

    return Plan("Be brief.", act)


@tool(Risk.HARMLESS, owner_only=True)
def be_fuller(context: Context) -> Plan:
    def act() -> str:
        context.services.tone.keep_brief(False)
        return "I will answer at my usual length."

    return Plan("Stop being brief.", act)
