"""JARVIS's interface on the session bus, as `interface.xml` describes it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from jeepney import DBusAddress, HeaderFields, Message, new_error, new_method_return, new_signal

from guards.errors import JarvisError
from nodes.assistant.request import Request
from studio.desktop.session_bus import ITSELF, SessionBus, sendable
from studio.gateway.runs import events_of
from studio.wiring.jarvis import Jarvis
from vision.scene import Box, Window

log = logging.getLogger(__name__)

NAME, PATH = "org.jarvis.Assistant", "/org/jarvis/Assistant"
DESCRIPTION = Path(__file__).with_name("interface.xml")
LOOK_SECONDS = 0.25
DO_NOT_QUEUE, OWNER = 4, 1


class Interface:
    def __init__(self, jarvis: Jarvis, bus: SessionBus) -> None:
        self._jarvis, self._bus = jarvis, bus
        self._thread_id = f"desktop-{uuid4()}"
        self._asking: asyncio.Task[None] | None = None
        # By name and signature: the method, and the signature of its reply.
        self._methods: dict[tuple[str, str], tuple[Callable[..., Awaitable[Any]], str]] = {
            ("Ask", "s"): (self._ask, ""),
            ("Cancel", ""): (self._cancel, ""),
            ("Revoke", ""): (self._revoke, "b"),
            ("Mute", "b"): (self._mute, ""),
            ("GetState", ""): (self._state, "ss"),
            ("SetActiveWindow", "ss"): (self._set_active_window, ""),
            ("Introspect", ""): (self._introspect, "s"),
        }

    async def serve(self) -> None:
        async with asyncio.TaskGroup() as self._tasks:
            calls = self._tasks.create_task(self._take_calls())
            if await self._bus.call(ITSELF, "RequestName", "su", NAME, DO_NOT_QUEUE) != OWNER:
                log.warning("Another JARVIS has %s on the session bus.", NAME)
                calls.cancel()
                return
            loop, desk = asyncio.get_running_loop(), self._jarvis.screen.desk
            desk.show_aim = lambda window, box: loop.call_soon_threadsafe(self._highlight, window, box)
            try:
                await self._tell_changes()
            finally:
                desk.show_aim = None

    async def _take_calls(self) -> None:
        async for call in self._bus.messages(type="method_call"):
            self._tasks.create_task(self._answer(call))  # Revoke must not wait behind another.

    async def _answer(self, call: Message) -> None:
        fields = call.header.fields
        method = self._methods.get((fields[HeaderFields.member], fields.get(HeaderFields.signature, "")))
        if not method or fields[HeaderFields.path] != PATH:
            reply = new_error(call, "org.freedesktop.DBus.Error.UnknownMethod", "s", (f"Introspect {PATH}.",))
        else:
            try:
                reply = new_method_return(call, method[1] or None, await method[0](*call.body) or ())
            except JarvisError as error:
                reply = new_error(call, f"{NAME}.Error", "s", (sendable(str(error)),))
        await self._bus.send(reply)

    async def _ask(self, text: str) -> None:
        (request := Request(text)).checked(self._jarvis.agents)
        if self._asking:
            self._asking.cancel()
        self._asking = self._tasks.create_task(self._converse(request))

    async def _converse(self, request: Request) -> None:
        events = events_of(self._thread_id, partial(self._jarvis.runner.chat, self._thread_id, request))
        async with aclosing(events):
            async for kind, data in events:
                if kind == "token":
                    await self._emit("Token", "s", sendable(data["text"]))
                elif kind == "done":
                    parts = filter(None, (data["response"], *data["notices"], data["error"]))
                    await self._emit("Reply", "s", sendable("\n\n".join(parts)))

    async def _cancel(self) -> None:
        if self._asking:
            self._asking.cancel()
        for entry in await self._jarvis.stores.approvals.pending(self._thread_id):
            with suppress(JarvisError):
                await self._jarvis.runner.answer(str(entry.key), confirmed=False)
        await self._emit("Reply", "s", "Cancelled.")

    async def _revoke(self) -> tuple[bool]:
        return (await self._jarvis.runner.revoke_control(),)

    async def _mute(self, muted: bool) -> None:
        self._jarvis.presence.mute(bool(muted))

    async def _state(self) -> tuple[str, str]:
        return self._jarvis.presence.state, self._jarvis.presence.microphone

    async def _set_active_window(self, app: str, title: str) -> None:
        self._jarvis.screen.desk.sight.told_active = Window("", app[:200], title[:500], focused=True)

    async def _introspect(self) -> tuple[str]:
        return (await asyncio.to_thread(DESCRIPTION.read_text),)

    async def _tell_changes(self) -> None:
        told = await self._state()
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            before, told = told, await self._state()
            for signal, old, new in zip(("StateChanged", "MicrophoneChanged"), before, told, strict=True):
                if old != new:
                    await self._emit(signal, "s", new)

    def _highlight(self, window: Window, box: Box) -> None:
        place = (box.left, box.top, *box.size)
        self._tasks.create_task(self._emit("Highlight", "is(iiii)", window.pid, sendable(window.title), place))

    async def _emit(self, signal: str, signature: str, *body: Any) -> None:
        await self._bus.send(new_signal(DBusAddress(PATH, interface=NAME), signal, signature, body))
