"""What the owner is told by notification: reminders, offers of help, routines and confirmations."""

import asyncio
from contextlib import suppress
from datetime import datetime
from functools import partial

from guards.errors import JarvisError
from nodes.events import Event
from nodes.state import Pending
from studio.desktop.banners import Banners, Buttons
from studio.desktop.session_bus import TROUBLE
from studio.wiring.jarvis import Jarvis

LOOK_SECONDS, RETRY_SECONDS = 1.0, 10.0
# A desktop cuts a longer one short, and nothing is confirmed that wasn't shown whole.
LONGEST_WHOLE, MOST_LINES = 200, 4
TITLES = {"reminder": "Reminder", "suggestion": "JARVIS can help", "routine": "Routine", "update": "Update"}
ELSEWHERE = "See it all in the chat, the console or `jarvis approve`."


class Notifier:
    def __init__(self, jarvis: Jarvis, banners: Banners) -> None:
        self._jarvis, self._banners = jarvis, banners
        self._asked: dict[str, int] = {}

    async def serve(self) -> None:
        """It listens only while something can be shown, since a reminder is delivered once."""
        while True:
            if await self._banners.is_available():
                with self._jarvis.events.listening() as queue, suppress(JarvisError, *TROUBLE):
                    while True:
                        await asyncio.sleep(LOOK_SECONDS)
                        await self._tell([queue.get_nowait() for _ in range(queue.qsize())])
                        await self._follow_questions()
            await asyncio.sleep(RETRY_SECONDS)

    async def _tell(self, events: list[Event]) -> None:
        for at, (kind, data) in enumerate(events):
            try:
                if kind in TITLES and not data.get("pending"):
                    await self._banners.show(TITLES[kind], data["message"].removeprefix("Reminder: ")[:1000], {})
            except TROUBLE:
                for unseen in (each.data for each in events[at:] if each.kind == "reminder"):
                    await self._jarvis.stores.reminders.add(unseen["text"], datetime.fromisoformat(unseen["due"]))
                raise

    async def _follow_questions(self) -> None:
        waiting = {each["confirmation_key"]: each for each in await self._jarvis.runner.pending()}
        for key in self._asked.keys() - waiting.keys():
            await self._banners.close(self._asked.pop(key))
        for key in waiting.keys() - self._asked.keys():
            self._asked[key] = await self._ask(waiting[key])

    async def _ask(self, question: Pending) -> int:
        step, steps = question["received_confirmations"] + 1, question["required_confirmations"]
        text, answer = question["preview"].replace("\n\n", "\n"), partial(self._answer, question["confirmation_key"])
        buttons: Buttons = {"Cancel": partial(answer, confirmed=False)}
        if len(text) <= LONGEST_WHOLE and text.count("\n") < MOST_LINES:
            buttons = {question["phrase"].capitalize(): partial(answer, confirmed=True), **buttons}
        else:
            text = f"{text[:LONGEST_WHOLE]}…\n{ELSEWHERE}"
        return await self._banners.show("JARVIS asks" + f" ({step} of {steps})" * (steps > 1), text, buttons)

    async def _answer(self, key: str, *, confirmed: bool) -> None:
        try:
            reply = await self._jarvis.runner.answer_elsewhere(key, confirmed=confirmed)
            text = "" if reply.pending else reply.error or reply.response
        except JarvisError as error:
            text = str(error)
        if text:
            await self._banners.show("JARVIS", text[:1000], {})
