"""Finding, reading and deleting conversations."""

import asyncio
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from graph.checkpoints import Checkpoints
from guards.errors import BadInput, Conflict, NotFound
from memory.conversations.threads import Thread
from memory.conversations.transcript import Transcript

LATEST = "last"


@dataclass(frozen=True)
class Conversations:
    transcript: Transcript
    checkpoints: Checkpoints
    _locks: WeakValueDictionary[str, asyncio.Lock] = field(default_factory=WeakValueDictionary)

    @property
    def is_busy(self) -> bool:
        return any(lock.locked() for lock in self._locks.values())

    def lock(self, thread_id: str) -> asyncio.Lock:
        """Held for the whole of a run."""
        return self._locks.setdefault(thread_id, asyncio.Lock())

    async def threads(self, limit: int = -1) -> list[Thread]:
        return await self.transcript.threads.find(limit)

    async def resolve(self, name: str) -> str:
        """The id of the conversation named by its id, the start of it, or `last`."""
        matches = await self.transcript.thread_ids(name)
        if name in matches:
            return name
        if name == LATEST:
            matches = [thread.thread_id for thread in await self.transcript.threads.find(1, front=True)]
        if not matches:
            raise NotFound(f"There is no conversation '{name[:100]}'. `jarvis threads` lists them.")
        if len(matches) > 1:
            raise BadInput(f"{len(matches)} conversations start with '{name}'. Give more of the id.")
        return matches[0]

    async def delete(self, *thread_ids: str) -> None:
        """None of them, if any is being answered."""
        if busy := next((each for each in thread_ids if self.lock(each).locked()), None):
            raise Conflict(f"Conversation {busy[:8]} is being answered. Try again when the reply has ended.")
        for thread_id in thread_ids:
            async with self.lock(thread_id):
                await self.checkpoints.adelete_thread(thread_id)
