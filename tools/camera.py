"""Looking through the camera."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from guards.errors import ModelError, Refused
from guards.labels import Label
from guards.models import tokens
from guards.models.calls import Listener, Source
from guards.models.messages import Part, human, picture
from guards.phrases import ALWAYS
from guards.risk import Risk
from tools.context import Context
from tools.tool import Plan, Result, Wider, tool

TOOK_A_STILL = "I took one still with the camera, and have not kept it."
OFFER = '"Yes" allows this one. "Always" allows it whenever you ask, until you say "stop using the camera".'
SECRET = "It shows what looks like a password or a key, so no model was shown it."
TEXT_TOKENS = 400


@tool(Risk.READ, untrusted=True)
def look_through_camera(context: Context, question: Annotated[str, "What to find out from it."] = "") -> Plan:
    """Take one still with the camera, to see what the owner is holding, wearing or showing."""
    camera = context.services.camera
    if not context.said:
        raise Refused("The camera is used only when you ask, and never by a routine.")
    camera.check()
    is_allowed = camera.is_allowed()
    return Plan(
        "Take one still with the camera",
        partial(_look, context, question or context.said),
        # Someone else's text may be what wants the picture, and that includes a page that was held up before.
        asks=not is_allowed or Label.UNTRUSTED in context.labels,
        wider=None if is_allowed else Wider(ALWAYS, OFFER, partial(camera.allow, True)),
        slow=True,
    )


async def _look(context: Context, question: str) -> Result:
    services = context.services
    view = await asyncio.to_thread(lambda: services.desk.sight.read_picture(services.camera.still()))
    from vision.pictures import as_jpeg

    seen, text, route = SECRET, tokens.clip(view.in_words, TEXT_TOKENS), _Route(context.tell)
    if shot := view.picture:
        asked = human(question, Part.REQUEST, () if context.is_public(question) else [Label.PRIVATE])
        still = picture(await asyncio.to_thread(as_jpeg, shot), [Label.CAMERA, Label.UNTRUSTED])
        try:
            seen = f"It shows: {await services.see([still, asked], route, online=context.online)}"
        except ModelError as error:
            if not text:  # A model that went on from here could only make something up.
                return Result(str(error), labels=[Label.CAMERA], for_owner=f"{route.account} {error}")
            seen = f"Only its text could be read. {error}"
    return Result(f"{route.account}\n{seen}" + f"\nIts text reads:\n{text}" * bool(text), labels=[Label.CAMERA])


@dataclass
class _Route(Listener):
    tell: Callable[[str], None]
    account: str = TOOK_A_STILL
    """The result's first line, which the owner is told whatever the model says."""

    def notice(self, text: str, *, once: bool = False) -> None:
        self.tell(text)

    def begin(self, source: Source) -> None:
        self.account += f" It went to {source.model}, in the cloud." * source.cloud


@tool(Risk.HARMLESS, owner_only=True)
def revoke_camera(context: Context) -> Plan:
    """Take back the leave to use the camera."""

    def act() -> str:
        context.services.camera.allow(False)
        return "I will ask before I use the camera again."

    return Plan("Give up the leave to use the camera", act)
