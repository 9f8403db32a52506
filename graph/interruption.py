"""Cutting a spoken reply back to what the owner heard of it."""

from dataclasses import dataclass, replace
from typing import Any

from langchain_core.runnables import RunnableConfig

from graph.activity import Activity
from graph.assistant import Graph
from graph.conversations import Conversations
from memory.store import Memory
from nodes import window
from nodes.agent.warming import PromptCache
from persona.prompts import NO_REPLY


@dataclass(frozen=True)
class Interrupter:
    memory: Memory
    conversations: Conversations
    graph: Graph
    activity: Activity
    cache: PromptCache

    async def cut_short(self, thread_id: str, heard: str) -> bool:
        """Cancels the run, if it is still going. Says whether a recorded reply was shortened."""
        self.activity.stop(thread_id)
        transcript = self.memory.transcript
        async with self.conversations.lock(thread_id):
            requests = await transcript.latest_requests(thread_id, 1)
            reply = await transcript.last_reply_to(thread_id, requests[0].message.id) if requests else None
            # A question about an action has no agent, and stays whole: it is the record of what was asked.
            if not reply or reply.channel != "voice" or not reply.agent or reply.text.strip() == heard.strip():
                return False
            # Only ever its own start, so that no client can put words in its mouth.
            start = heard.strip() if reply.text.startswith(heard.strip()) else ""
            reply = replace(reply, text=f"{start} {NO_REPLY}".lstrip())
            await transcript.add(thread_id, [reply])
            config: RunnableConfig = {"configurable": {"thread_id": thread_id}}
            state: Any = (await self.graph.aget_state(config)).values
            if any(each.id == reply.id for each in state.get("messages", [])):
                await self.graph.aupdate_state(config, {"messages": [heard_of := window.to_window(reply)]}, "record")
                self.cache.after_turn(state, [heard_of if each.id == reply.id else each for each in state["messages"]])
        await self.memory.days.rewrite([reply.time])
        return True
