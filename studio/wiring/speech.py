"""Hearing and speaking for the console. The models live in a process that ends when idle, to free their memory."""

import asyncio
import base64
import io
import json
import os
import select
import sys
import wave
from functools import cached_property
from typing import TYPE_CHECKING, Any

from guards.errors import Conflict, JarvisError
from studio.config import extras
from studio.config.home import Home

if TYPE_CHECKING:
    from voice.hearing.whisper import Whisper
    from voice.speech.engines import Engine

IDLE_SECONDS = 300
LONGEST_LINE = 64 * 1024**2
NOT_SET_UP = "Voice needs models from huggingface.co: about 500 MB, or up to 4 GB on a fast machine."


class Speech:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._worker: asyncio.subprocess.Process | None = None
        self._asking = asyncio.Lock()

    async def ask(self, job: str, given: str = "") -> Any:
        """One of `Worker`'s jobs. Raises `Conflict` if the models are yet to be downloaded."""
        if job == "download":
            await asyncio.to_thread(extras.require, "voice")
        elif not extras.is_installed("voice"):
            raise Conflict(NOT_SET_UP)
        # Its answer must be read, or the next question would get it.
        result, problem = await asyncio.shield(self._exchange(json.dumps([job, given]).encode() + b"\n"))
        if problem:
            raise (Conflict if problem == NOT_SET_UP else JarvisError)(problem)
        return result

    async def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker and worker.returncode is None:
            worker.kill()
            await worker.wait()

    async def _exchange(self, line: bytes) -> list[Any]:
        async with self._asking:
            if not self._worker or self._worker.returncode is not None:
                pipe, command = asyncio.subprocess.PIPE, (sys.executable, "-P", "-m", __name__, self._home.path)
                self._worker = await asyncio.create_subprocess_exec(
                    *command, stdin=pipe, stdout=pipe, limit=LONGEST_LINE
                )
            assert self._worker.stdin and self._worker.stdout
            self._worker.stdin.write(line)
            if answer := await self._worker.stdout.readline():
                return list(json.loads(answer))
            await self.close()
            return [None, "The voice models stopped. Try again; logs/daemon.log has the details."]


class Worker:
    def __init__(self, home: Home) -> None:
        from studio.config.settings import load_settings
        from studio.setup.voice import VoiceModels

        self._models = VoiceModels(home, load_settings(home), yes=False)

    @cached_property
    def _whisper(self) -> "Whisper":
        return self._models.whisper()

    @cached_property
    def _engine(self) -> "Engine":
        return self._models.engine()

    def download(self, _: str) -> str:
        self._models.may_download = True
        return self.load(_)

    def load(self, _given: str) -> str:
        _ = self._whisper
        return self._engine.name

    def transcribe(self, audio: str) -> str:
        from voice.hearing.ears import Ears
        from voice.hearing.recordings import decoded, whole_text

        samples = decoded(io.BytesIO(base64.b64decode(audio)), "That")
        return whole_text(Ears("").frames(samples, wake_word=False), self._whisper)

    def split(self, text: str) -> list[str]:
        from voice.speech.clauses import Clauses

        return [piece.spoken for piece in Clauses().add(text, final=True) if piece.spoken]

    def say(self, clause: str) -> str:
        from voice.audio import DEVICE_RATE, as_integers

        samples = as_integers(self._engine.say(clause))
        with wave.open(file := io.BytesIO(), "wb") as sound:
            sound.setparams((1, 2, DEVICE_RATE, 0, "NONE", ""))
            sound.writeframes(samples.tobytes())
        return base64.b64encode(file.getvalue()).decode()


def _work(home: Home) -> None:
    from studio.setup.voice import NotAccepted

    answers, worker = os.fdopen(os.dup(1), "w"), Worker(home)
    os.dup2(2, 1)  # Libraries print.
    while select.select([sys.stdin], [], [], IDLE_SECONDS)[0] and (line := sys.stdin.readline()):
        job, given = json.loads(line)
        try:
            answer = [getattr(worker, job)(given), None]
        except JarvisError as error:
            answer = [None, NOT_SET_UP if isinstance(error, NotAccepted) else str(error)]
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    from pathlib import Path

    _work(Home(Path(sys.argv[1])))
