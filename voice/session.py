"""Connecting the loop to the devices, Whisper, the gateway and the speaker."""

import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import Literal, Protocol
from uuid import uuid4

import numpy as np

from guards.errors import JarvisError
from voice.audio import FRAME_MS, Frame, chime
from voice.devices import PERMISSION, DeviceError, Devices
from voice.hearing.ears import Ears
from voice.hearing.whisper import Whisper
from voice.loop import Ask, Command, Expect, Loop, Signal, State, Transcribe
from voice.playback import Playback
from voice.reply import Gateway, Mouth, aside, pieces_of
from voice.settings import VoiceSettings
from voice.speech.clauses import Piece
from voice.speech.engines import Engine

RETRY_SECONDS, IDLE_SECONDS = 1.0, 0.12
REPORT_SECONDS, REPEAT_SECONDS = 0.25, 10
LISTENING = (State.LISTENING, State.RECORDING, State.FOLLOW_UP)
DEAD_AFTER_MS = 10_000
Key = Literal["talk", "mute", "quit"]


class Display(Protocol):
    def status(self, state: State, level: float) -> None: ...

    def heard(self, text: str) -> None: ...

    def said(self, text: str) -> None: ...

    def notice(self, text: str) -> None: ...


@dataclass(frozen=True)
class Models:
    ears: Ears
    whisper: Whisper
    engine: Engine


class Session:
    """Only the thread that calls `run` touches the loop. The others post it things to do."""

    def __init__(self, settings: VoiceSettings, models: Models, gateway: Gateway, display: Display, farewell: str):
        self._settings, self._models, self._gateway, self._display = settings, models, gateway, display
        self._farewell = farewell
        self._loop, self._playback = Loop(settings), Playback()
        self._posted: queue.SimpleQueue[Callable[[], Iterable[Command]]] = queue.SimpleQueue()
        self._news: queue.SimpleQueue[tuple[str, bool]] = queue.SimpleQueue()
        self._transcriber, self._interrupter = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._transcribing: Future[None] | None = None
        self._interrupting: list[Future[None]] = []
        self._making_sound, self._quitting = threading.Lock(), threading.Event()
        self._mouth: Mouth | None = None
        self._is_an_answer = self._invites_more = False
        self._thread_id = str(uuid4())
        self._dead_ms: float = 0

    def press(self, key: Key) -> None:
        if key == "quit":
            self._quitting.set()
        else:
            self._posted.put(self._loop.push_to_talk if key == "talk" else self._loop.toggle_mute)

    def start_muted(self) -> None:
        self._loop.toggle_mute()

    def run(self) -> None:
        for chore in (self._collect_news, self._report_state):
            threading.Thread(target=chore, daemon=True).start()
        problem = None
        while not self._quitting.is_set():
            try:
                with closing(Devices(self._settings, self._playback)) as devices:
                    while not self._quitting.is_set():
                        self._listen(devices)
                        if problem:
                            self._display.notice("The microphone is working again.")
                        problem = None
            except DeviceError as error:
                if not problem:
                    self._display.notice(str(error))
                problem = error
                time.sleep(RETRY_SECONDS)

    def _listen(self, devices: Devices) -> None:
        if self._loop.is_free and self._loop.is_asleep:
            time.sleep(IDLE_SECONDS)  # Waking for each block would cost more than the work on it.
        samples = devices.read()
        self._playback.hesitates = devices.hears_a_sudden_sound and not self._loop.muted
        for frame in self._models.ears.frames(samples, wake_word=self._loop.wants_wake_word):
            self._follow_the_reply()
            self._obey(self._loop.hear(replace(frame, echo_leaks=devices.echo_leaks)))
            self._watch_level(frame)
        while not self._posted.empty():
            self._obey(self._posted.get()())

    def _obey(self, commands: Iterable[Command]) -> None:
        for command in commands:
            match command:
                case Transcribe():
                    if self._transcribing:
                        self._transcribing.cancel()
                    self._transcribing = self._transcriber.submit(self._transcribe, command)
                case Expect():
                    body = {"text": command.text, "thread_id": self._thread_id}
                    threading.Thread(
                        target=self._gateway.tell, args=("/voice/expect",), kwargs=body, daemon=True
                    ).start()
                case Ask():
                    self._speak(self._answer(command, self._thread_id), is_an_answer=True)
                case Signal.PAUSE | Signal.RESUME:
                    self._playback.paused = command is Signal.PAUSE
                case Signal.INTERRUPT:
                    self._interrupt()
                case Signal.STOP:
                    threading.Thread(target=self._revoke_control, daemon=True).start()
                case Signal.CHIME if self._settings.chime:
                    self._playback.add(chime())
                case Signal.FAREWELL:
                    self._thread_id = str(uuid4())
                    self._announce(self._farewell)

    def _transcribe(self, command: Transcribe) -> None:
        text = ""
        try:
            text = self._models.whisper.hear(command.frames)
        except RuntimeError as error:
            self._display.notice(f"Whisper failed: {error}. Say it again, or choose a smaller STT_MODEL.")
        finally:
            self._posted.put(lambda: self._loop.transcribed(command.number, text))

    def _answer(self, ask: Ask, thread_id: str) -> Iterator[Piece]:
        wait(self._interrupting)
        with suppress(JarvisError):  # The request itself then fails, and says why.
            if (
                ask.needs_triage
                and not self._gateway.post("/voice/triage", text=ask.text, thread_id=thread_id)["addressed"]
            ):
                return
        yield Piece("", "")  # Lets the mouth stop here, if the owner has spoken again meanwhile.
        self._posted.put(self._loop.addressed)
        self._display.heard(ask.text)
        body = {"message": ask.text, "thread_id": thread_id, "channel": "voice", "mode_override": "offline"}
        yield from pieces_of(self._gateway.stream("/chat/stream", **body), self._display.notice)

    def _speak(self, pieces: Iterable[Piece], *, is_an_answer: bool) -> None:
        self._playback.clear()
        self._mouth = Mouth(self._models.engine, self._making_sound, self._playback, pieces)
        self._is_an_answer = self._invites_more = is_an_answer

    def _announce(self, text: str, is_a_question: bool = False) -> None:
        self._display.said(f"{text}\n")
        self._loop.announcing()
        self._speak(aside(text), is_an_answer=False)
        self._invites_more = is_a_question

    def _follow_the_reply(self) -> None:
        if not (mouth := self._mouth):
            if self._loop.is_free and not self._news.empty():
                self._announce(*self._news.get())
            return
        while not mouth.said.empty():
            if (piece := mouth.said.get()).spoken:
                self._loop.speaking(piece.spoken)
            self._display.said(piece.written)
        if mouth.is_done:
            self._mouth = None
            self._loop.reply_ended(answered=self._invites_more and mouth.has_spoken)
            self._display.said("\n")

    def _interrupt(self) -> None:
        if mouth := self._mouth:
            self._mouth, heard = None, mouth.stop()
            self._display.said(" …\n" if heard else "\n")
            if self._is_an_answer and mouth.has_spoken:
                self._interrupting = [self._interrupter.submit(self._cut_short, self._thread_id, heard)]

    def _cut_short(self, thread_id: str, heard: str) -> None:
        try:
            self._gateway.post("/voice/interrupt", thread_id=thread_id, heard=heard)
        except JarvisError as error:
            self._display.notice(str(error))

    def _revoke_control(self) -> None:
        try:
            self._gateway.post("/control/override")
        except JarvisError as error:
            self._display.notice(str(error))

    def _collect_news(self) -> None:
        for kind, data in self._gateway.follow_events():
            if kind in ("reminder", "suggestion"):
                self._news.put((data["message"], kind == "suggestion"))
            elif kind == "routine":  # What it found may be private, and anyone may be in the room.
                self._display.notice(data["message"])
                self._news.put((data["headline"], False))
            elif kind == "mute" and data["muted"] != self._loop.muted:
                self.press("mute")
            elif kind in ("talk", "hush"):
                self._posted.put(self._loop.push_to_talk if kind == "talk" else self._loop.hush)
            elif kind == "screen" and data["message"]:
                self._display.notice(data["message"])

    def _report_state(self) -> None:
        told, told_at = "", 0.0
        while not self._quitting.wait(REPORT_SECONDS):
            state = "muted" if self._loop.muted else "listening" if self._loop.state in LISTENING else "waiting"
            if state != told or time.monotonic() - told_at > REPEAT_SECONDS:
                self._gateway.tell("/voice/state", state=state)
                told, told_at = state, time.monotonic()

    def _watch_level(self, frame: Frame) -> None:
        """Where permission is denied, macOS gives no error but only zeros."""
        level = float(np.abs(frame.samples).max())
        self._display.status(self._loop.state, 0 if self._loop.muted else level)
        self._dead_ms = -np.inf if level else self._dead_ms + FRAME_MS
        if self._dead_ms >= DEAD_AFTER_MS:
            self._dead_ms = -np.inf
            self._display.notice(f"The microphone gives only silence. {PERMISSION}.")
