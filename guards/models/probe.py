"""Finding out by trial what a model can do. What a model declares is often more."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage

from guards.files import write_private
from guards.models.messages import by_example

TRIAL_TOKENS = 48
FORMAT = 1
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER_TOOL = {
    "type": "function",
    "function": {"name": "get_weather", "description": "Get the weather in a city.", "parameters": CITY},
}


@dataclass(frozen=True)
class Abilities:
    tools: bool
    schemas: bool
    thinking_off: bool

    def __str__(self) -> str:
        answers = {"tool calls": self.tools, "schemas": self.schemas, "thinking off": self.thinking_off}
        return ", ".join(f"{what}: {'yes' if able else 'no'}" for what, able in answers.items())


async def probe(model: BaseChatModel) -> Abilities:
    """Each trial has a system prompt and thinking off, the conditions under which models are known to slip."""

    async def ask(question: str, **options: Any) -> AIMessage:
        messages = by_example("You are a helpful assistant.", {}, question)
        return await model.ainvoke(messages, max_tokens=TRIAL_TOKENS, **options)

    # Thinking that can't be turned off shows as a reply with no text, or with its tags.
    plain = (await ask("Say hello.")).text.strip()
    structured = (await ask("What is the capital of France? Answer in JSON.", schema=CITY)).text.strip()
    calls = (await ask("What is the weather in Paris?", tools=(WEATHER_TOOL,))).tool_calls
    return Abilities(
        tools=any(call["name"] == "get_weather" and "city" in call["args"] for call in calls),
        schemas=_names_a_city(structured),
        thinking_off=bool(plain) and "<think" not in plain,
    )


def _names_a_city(text: str) -> bool:
    try:
        return isinstance(json.loads(text)["city"], str)
    except (ValueError, KeyError, TypeError):
        return False


def read_probes(path: Path) -> dict[str, Abilities]:
    """Results by the model's digest. A file that can't be used counts as no results: set-up makes it again."""
    try:
        stored = json.loads(path.read_text())
        if stored["format"] != FORMAT:
            return {}
        return {digest: Abilities(**found) for digest, found in stored["models"].items()}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {}


def write_probes(path: Path, probes: dict[str, Abilities]) -> None:
    models = {digest: asdict(found) for digest, found in probes.items()}
    write_private(path, json.dumps({"format": FORMAT, "models": models}, indent=2))
