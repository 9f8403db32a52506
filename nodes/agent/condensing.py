"""Turning a job's oldest results into notes, so that a long job fits the window without forgetting them."""

from collections.abc import Sequence
from contextlib import suppress

from langchain_core.messages import AnyMessage, ToolMessage

from guards.errors import ModelError
from guards.models import tokens
from guards.models.fitting import size
from guards.models.messages import Part, human, record_of, with_record
from guards.models.registry import Registry
from persona import prompts

SHARE_OF_WINDOW = 0.4
NOTE_TOKENS = 300
ASKED_TOKENS = 300


async def condensed(steps: Sequence[AnyMessage], request: str, window: int, registry: Registry) -> list[AnyMessage]:
    """Results that the model has yet to see stay whole. If notes can't be had, the prompt is trimmed as any other."""
    steps = list(steps)
    seen = max((at for at, each in enumerate(steps) if each.type == "ai"), default=0)
    with suppress(ModelError):
        for at, step in enumerate(steps[:seen]):
            if size(*steps) <= window * SHARE_OF_WINDOW:
                break
            if isinstance(step, ToolMessage) and size(step) > NOTE_TOKENS and not record_of(step).get("condensed"):
                asked = prompts.CONDENSE.format(
                    tool=step.name, request=tokens.clip(request, ASKED_TOKENS), result=step.text
                )
                if notes := await registry.write([human(asked, Part.REQUEST)], NOTE_TOKENS):
                    shorter = step.model_copy(update={"content": f"{prompts.CONDENSED}\n{notes}"})
                    steps[at] = with_record(shorter, condensed=True)
    return steps
