"""What JARVIS's own chat models have in common."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.language_models.chat_models import agenerate_from_stream
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatResult
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

# LangGraph leaves a call with this tag out of `stream_mode="messages"`. Traces still have it.
NO_STREAM = "nostream"
# For a provider's own model, which the guarded model round it stands for.
UNTRACED: RunnableConfig = {"callbacks": []}


class AsyncChatModel(BaseChatModel):
    """A call may give `tools`, a JSON `schema` for the reply, `max_tokens`, and the `tool_choice` "none"."""

    @property
    def _llm_type(self) -> str:
        return type(self).__name__

    def bind_tools(
        self, tools: Sequence[dict[str, Any] | type | Callable[..., Any] | BaseTool], **kwargs: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        return self.bind(tools=[convert_to_openai_tool(each) for each in tools], **kwargs)

    async def _agenerate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        return await agenerate_from_stream(self._astream(messages, stop, **kwargs))

    def _generate(self, *args: Any, **kwargs: Any) -> ChatResult:
        raise TypeError("JARVIS's models are asynchronous. Use ainvoke or astream.")
