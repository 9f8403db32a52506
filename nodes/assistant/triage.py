"""Whether speech that came without the wake word was meant for JARVIS. Clear cases cost no model call."""

from contextlib import suppress
from dataclasses import dataclass

from pydantic import BaseModel

from guards import phrases
from guards.approvals import Approvals
from guards.errors import ModelError
from guards.labels import Label
from guards.models import tokens
from guards.models.messages import human
from guards.models.registry import Registry
from memory.conversations.transcript import Transcript
from nodes.assistant.command_table import find_command
from persona import judging
from persona.agents import Agent
from vision.suggestions import Suggestions

HEARD_TOKENS, VERDICT_TOKENS = 100, 16


class Addressee(BaseModel):
    for_assistant: bool


@dataclass(frozen=True)
class Verdict:
    addressed: bool
    reason: str


@dataclass(frozen=True)
class Triage:
    agent: Agent
    registry: Registry
    approvals: Approvals
    transcript: Transcript
    suggestions: Suggestions

    async def judge(self, text: str, thread_id: str) -> Verdict:
        """What is heard is not recorded, and goes only to the backbone."""
        words = phrases.plain_words(text)
        if phrases.is_answer(text) and await self.approvals.pending(thread_id):
            return Verdict(True, "it answers the open question")
        if self.suggestions.meaning_of(text):
            return Verdict(True, "it answers an offer of help")
        if find_command(text):
            return Verdict(True, "it is a command")
        if not words:
            return Verdict(False, "it has no words")
        if await self._was_asked_something(thread_id):
            return Verdict(True, "it follows a question of mine")
        with suppress(ModelError):
            return Verdict(await self._ask_the_backbone(text), "the backbone judged it")
        return Verdict(False, "it is unclear, and the backbone could not judge")

    async def _was_asked_something(self, thread_id: str) -> bool:
        for request in await self.transcript.latest_requests(thread_id, 1):
            reply = await self.transcript.last_reply_to(thread_id, request.message.id)
            return bool(reply and reply.text.rstrip().endswith("?"))
        return False

    async def _ask_the_backbone(self, text: str) -> bool:
        question = judging.addressee(self.agent.brief, tokens.clip(text, HEARD_TOKENS))
        return (await self.registry.decide([human(question)], Addressee, VERDICT_TOKENS, in_view=Label)).for_assistant
