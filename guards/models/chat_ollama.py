"""langchain-ollama's chat model, mended where it loses something."""

import json
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any

import httpx
from langchain_core.messages import BaseMessage, ToolMessage
from langchain_ollama import ChatOllama

from guards.models.calls import Options


class ExactChatOllama(ChatOllama):
    @classmethod
    def over(cls, http: httpx.AsyncClient) -> "ExactChatOllama":
        """Its own client would follow redirects and proxy variables, and send OLLAMA_API_KEY to any host."""
        model = cls(model="", base_url=str(http.base_url), client_kwargs={"verify": False, "trust_env": False})
        model._async_client._client = http
        return model

    def _convert_messages_to_ollama_messages(self, messages: list[BaseMessage]) -> Sequence[Any]:
        """Gemma's template names the tool that a result is from."""
        converted: Sequence[Any] = super()._convert_messages_to_ollama_messages(messages)
        return [
            each | {"tool_name": message.name} if isinstance(message, ToolMessage) else each
            for each, message in zip(converted, messages, strict=True)
        ]

    async def _acreate_chat_stream(
        self, messages: list[BaseMessage], stop: list[str] | None = None, **kwargs: Any
    ) -> AsyncIterator[Mapping[str, Any] | str]:
        """Given as an object, each string argument that looks like JSON would be parsed. Given as JSON, none is."""
        part: Any
        async for part in super()._acreate_chat_stream(messages, stop, **kwargs):
            chunk = part.model_dump(exclude_none=True)
            for call in chunk["message"].get("tool_calls", ()):
                call["function"]["arguments"] = json.dumps(call["function"]["arguments"])
            yield chunk | ({"finish_reason": part.done_reason or "stop"} if part.done else {})


def call_arguments(options: Options) -> dict[str, Any]:
    # Sampling is left to the model's own defaults, except where there is one right answer. Ollama's repeat penalty
    # corrupts copied paths and text, and Gemma 4 doesn't ask for it.
    sampling = {"temperature": 0} if options.schema else {}
    sampling |= {"repeat_penalty": 1} if options.schema or options.tools or "gemma4" in options.model else {}
    return {
        "model": options.model,
        "tools": [_with_objects_described(tool) for tool in options.tools],
        "format": options.schema,
        "reasoning": options.think,
        "keep_alive": options.keep_alive_seconds,
        "options": {"num_ctx": options.context_tokens, "num_predict": options.max_tokens, **sampling}
        | ({"num_thread": options.threads} if options.threads else {}),
    }


def _with_objects_described(tool: dict[str, Any]) -> dict[str, Any]:
    """Ollama's client drops the fields of an argument that is an object, but keeps its description."""
    parameters = tool["function"]["parameters"]
    fields = {
        name: field | {"description": f"{field.get('description', '')} {json.dumps(field['properties'])}".strip()}
        if "properties" in field
        else field
        for name, field in parameters["properties"].items()
    }
    return tool | {"function": tool["function"] | {"parameters": parameters | {"properties": fields}}}
