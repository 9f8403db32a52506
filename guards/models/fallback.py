"""A chat model that stands for several: it tries each in turn, and tells the owner when one fails."""

from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from typing import Any, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, message_chunk_to_message
from langchain_core.messages.ai import add_ai_message_chunks
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field

from guards.errors import BadReply, ModelError
from guards.models import text_calls
from guards.models.base import NO_STREAM, AsyncChatModel
from guards.models.calls import Listener
from guards.models.guarded import CUT_OFF, GuardedModel, was_cut_off
from guards.models.lanes import Lanes

Wrap = Callable[[GuardedModel], BaseChatModel]


class FallbackModel(AsyncChatModel):
    candidates: Callable[[list[ModelError]], AsyncIterator[GuardedModel]] = Field(repr=False, exclude=True)
    """Best first. It is given the list to which each one's failure is added."""
    wrap: Wrap | None = Field(None, repr=False, exclude=True)
    """Helps a model that can't call tools by itself."""
    listener: Listener = Field(repr=False, exclude=True)
    lanes: Lanes = Field(repr=False, exclude=True)
    tags: list[str] | None = Field(default_factory=lambda: [NO_STREAM])

    async def _agenerate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        failures: list[ModelError] = []
        with self.lanes.interactive():
            async for model in self.candidates(failures):
                try:
                    reply = await self._with_a_second_try(model, messages, kwargs)
                except ModelError as error:
                    failures.append(error)
                else:
                    return ChatResult(generations=[ChatGeneration(message=reply)])
        raise failures[-1]

    async def _with_a_second_try(
        self, model: GuardedModel, messages: list[BaseMessage], options: dict[str, Any]
    ) -> AIMessage:
        name, is_remote = model.deployment.model.label, model.deployment.model.remote
        if options.get("schema"):  # A question of JARVIS's own, which is for neither the cloud nor the owner.
            if is_remote:
                raise ModelError(f"{name} runs in the cloud, so it is not asked.")
            model = model.model_copy(update={"tags": [NO_STREAM]})
        # It may have spent the whole of its first reply on thinking.
        plainer = model.model_copy(update={"think": False})
        helped = self.wrap(plainer) if self.wrap and options.get("tools") else plainer
        try:
            return await self._answer(name, helped if model.deployment.is_weak else model, messages, options)
        except BadReply:
            if is_remote or options.get("schema"):
                raise
        return await self._answer(name, helped, messages, options)

    async def _answer(
        self, name: str, model: BaseChatModel, messages: list[BaseMessage], options: dict[str, Any]
    ) -> AIMessage:
        tools = [each["function"]["name"] for each in options.get("tools", ())]
        chunks, written, told = list[AIMessageChunk](), "", ""
        async with aclosing(cast(Any, model.astream(messages, **options))) as stream:
            async for chunk in stream:
                chunks.append(chunk)
                text = text_calls.after_thinking(written := written + chunk.text)
                if not text.startswith(told):  # That was thinking after all.
                    self.listener.withdraw()
                    told = ""
                if text != told and not (tools and not told and text_calls.may_become_a_call(text)):
                    self.listener.text(text.removeprefix(told))
                    told = text
        reply = cast(AIMessage, message_chunk_to_message(add_ai_message_chunks(*chunks)))
        reply.content = text_calls.after_thinking(written)
        if not reply.tool_calls and (recovered := text_calls.calls_in(reply.text, tools)):
            reply.content, reply.tool_calls = "", recovered
        _check(name, reply, tools)
        if reply.text != told and not reply.tool_calls:
            self.listener.text(reply.text.removeprefix(told))
        if was_cut_off(reply) and "max_tokens" not in options:
            self.listener.notice(CUT_OFF)
        return reply


def _check(name: str, reply: AIMessage, tools: list[str]) -> None:
    # Ollama closes a call that was cut off, so half of a file would be written as if it were whole.
    if was_cut_off(reply) and (reply.tool_calls or reply.invalid_tool_calls):
        raise ModelError(f"{name}'s tool call was cut off, and not made. Raise max_reply_tokens.")
    if reply.invalid_tool_calls or (tools and not reply.tool_calls and text_calls.is_garbled_call(reply.text, tools)):
        raise BadReply(f"{name} asked for a tool in a form that I can't read. Try other words.")
    if not (reply.text or reply.tool_calls) and was_cut_off(reply):
        raise BadReply(f"{name} used up its reply on thinking. Try again, or raise max_reply_tokens.")
    if not (reply.text or reply.tool_calls):
        raise BadReply(f"{name} gave an empty reply. Try other words, or run `jarvis doctor`.")
