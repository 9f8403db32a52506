"""Putting what was seen before a model."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from guards.errors import JarvisError, ModelError
from guards.labels import Label
from guards.models import tokens
from guards.models.calls import Listener, ModelRequest
from guards.models.guarded import Messages
from guards.models.messages import Part, human, picture
from guards.models.registry import Registry
from nodes.state import NO_MODEL
from persona import prompts
from persona.agents import Agent
from persona.core import Persona
from vision.sight import Sight
from vision.suggestions import wording
from vision.trouble import CERTAIN, errors_shown, troubles_in
from vision.view import View

SCREEN_TOKENS = 1200
SEEN = frozenset({Label.SCREEN, Label.UNTRUSTED})
NOTHING_TO_GO_ON = "I can read no text there, and {} can't see pictures, so I can't say what it shows."


async def showing(
    view: View, sight: Sight, registry: Registry, request: ModelRequest, question: str, tell: Callable[[str], None]
) -> Messages:
    """Empty if the model would have nothing to go on, and could only make something up."""
    can_see = await registry.can_see(request)
    images = await asyncio.to_thread(_pictures, view, sight) if can_see or registry.settings.vision else ()
    pictures = [picture(each, SEEN) for each in images]
    if pictures and not can_see:
        pictures = await _in_words(pictures, question, registry, tell)
    if not (view.has_text or pictures):
        return []
    # A small model loses an error in a whole screen, and clipping might cut it out.
    errors = [each.excerpt for pane in view.panes if not pane.is_chat for each in errors_shown(pane)[:1]]
    seen = prompts.on_screen(tokens.clip(view.in_words, SCREEN_TOKENS), "".join(errors[:1]))
    return [human(seen, Part.ATTACHMENT, SEEN), *pictures]


async def _in_words(pictures: Messages, question: str, registry: Registry, tell: Callable[[str], None]) -> Messages:
    """What the vision model makes of them."""
    try:
        answer = await registry.see([*pictures, human(question, Part.REQUEST, SEEN)])
    except ModelError as error:
        tell(f"The picture was not looked at. {error}")
        return []
    return [human(prompts.SEEN_BY_ANOTHER.format(answer=answer), Part.ATTACHMENT, SEEN)]


def _pictures(view: View, sight: Sight) -> tuple[bytes, ...]:
    from vision.pictures import as_jpeg

    with suppress(JarvisError):  # The words will do.
        if shot := view.picture if view.shot else sight.picture():
            return (as_jpeg(shot),)
    return ()


async def nothing_to_go_on(view: View, registry: Registry, request: ModelRequest) -> str:
    if view.skipped:
        return "Only private windows are open, and I don't look at those."
    return NOTHING_TO_GO_ON.format(await registry.likely_model(request))


@dataclass(frozen=True)
class Description:
    description: str
    app_detected: str
    context: str
    """terminal, dialog, document, or empty."""
    text: str
    suggestions: list[str]
    model_used: str


@dataclass(frozen=True)
class Describer:
    agent: Agent
    persona: Persona
    registry: Registry
    sight: Sight

    async def describe(self, view: View) -> Description:
        request, front = ModelRequest(self.agent.role, self.agent.complexity), next(iter(view.panes), None)
        listener, description = Listener(), ""
        if seen := await showing(view, self.sight, self.registry, request, prompts.DESCRIBE_SCREEN, listener.notice):
            opening = await asyncio.to_thread(self.persona.opening)
            prompt = [*opening, *seen, human(prompts.DESCRIBE_SCREEN, Part.REQUEST)]
            description = (await self.registry.chat_model(request, listener).ainvoke(prompt)).text.strip()
        troubles = [each for pane in view.panes if not pane.is_chat for each in troubles_in(pane)[:1]]
        vocative = await asyncio.to_thread(self.persona.vocative)
        return Description(
            description=description or await nothing_to_go_on(view, self.registry, request),
            app_detected=(front.window.app or "terminal" * front.is_terminal) if front else "",
            context=front.context if front and view.has_text else "",
            text=view.in_words,
            suggestions=[wording(each, vocative) for each in troubles if each.relevance >= CERTAIN],
            model_used=listener.source.model if listener.source else NO_MODEL,
        )
