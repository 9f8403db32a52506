"""A request in OpenAI's form, and the conversation that it goes on with."""

import base64
import binascii
from typing import Literal
from uuid import uuid4

from pydantic import BaseModel, Field

from guards.errors import BadInput
from guards.models import tokens
from memory.conversations.transcript import FORGOTTEN, Transcript
from nodes.assistant.request import MAX_CONTEXT_CHARACTERS
from studio.gateway.bodies import Text

PREFIX = "api-"
ONLY_A_PICTURE = "What does this show?"
RECENT_THREADS, STYLE_TOKENS = 200, 500


class Picture(BaseModel):
    url: str


class Part(BaseModel):
    type: Literal["text", "image_url"]
    text: Text = ""
    image_url: Picture | None = None


class Said(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: Text | list[Part] | None = None

    @property
    def text(self) -> str:
        parts = [each.text for each in self.content] if isinstance(self.content, list) else [self.content]
        return "\n".join(filter(None, parts))

    def picture(self) -> bytes | None:
        for url in (each.image_url.url for each in self.content or () if isinstance(each, Part) and each.image_url):
            try:
                if url.startswith("data:") and (data := base64.b64decode(url.partition(",")[2])):
                    return data
            except (binascii.Error, ValueError):
                pass
            raise BadInput("JARVIS fetches no picture. Send it in base64, as a data: URL.")
        return None


class StreamOptions(BaseModel):
    include_usage: bool | None = False


class CompletionBody(BaseModel):
    """Sampling options, tools and the like are passed over, since JARVIS has its own."""

    model: Text = Field("jarvis", max_length=200)
    messages: list[Said] = Field(min_length=1, max_length=5000)
    stream: bool | None = False
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = 1

    @property
    def style(self) -> str:
        texts = (each.text.strip() for each in self.messages if each.role in ("system", "developer"))
        return tokens.clip("\n\n".join(filter(None, texts)), STYLE_TOKENS)

    @property
    def last(self) -> Said:
        if self.messages[-1].role != "user":
            raise BadInput("The last message has to be the user's. JARVIS runs its own tools.")
        return self.messages[-1]

    @property
    def earlier(self) -> list[Said]:
        return [each for each in self.messages[:-1] if each.role in ("user", "assistant")]

    async def thread(self, transcript: Transcript) -> tuple[str, str]:
        """The conversation that ends as these messages do. Failing that, a new one, and them as attached text.

        A retried or edited request finds that its conversation has moved on, so it never confirms twice.
        """
        for thread in await transcript.threads.find(RECENT_THREADS) if self.earlier else ():
            if thread.thread_id.startswith(PREFIX) and await self._goes_on_from(transcript, thread.thread_id):
                return thread.thread_id, ""
        told = "\n\n".join(f"{each.role}: {each.text}" for each in self.earlier)
        return f"{PREFIX}{uuid4()}", told[-MAX_CONTEXT_CHARACTERS:]

    async def _goes_on_from(self, transcript: Transcript, thread_id: str) -> bool:
        messages = await transcript.messages(thread_id)
        stored = [each.text.strip() for each in reversed(messages) if each.origin == "owner"]
        given = [each.text.strip() or ONLY_A_PICTURE for each in reversed(self.earlier) if each.role == "user"]
        # What is stored has lost any leading "@agent".
        agree = all(own == FORGOTTEN or theirs.endswith(own) for own, theirs in zip(stored, given, strict=False))
        ending = messages[-1].text.strip()
        if ending == FORGOTTEN:
            return agree and len(stored) == len(given)
        return agree and bool(given) and (messages[-1].origin == "owner" or ending in self.earlier[-1].text)
