"""Getting and loading the models that listen and speak."""

import sys
from functools import partial
from logging import ERROR
from timeit import repeat

import typer

from guards.errors import BadInput, JarvisError
from studio.cli.output import remark
from studio.config import extras
from studio.config.file import furnish, save_setting
from studio.config.home import Home
from studio.config.settings import Settings
from voice.hearing.models import largest_quick_size, whisper_folder
from voice.hearing.whisper import Whisper
from voice.hub import Hub
from voice.speech.engines import Engine, Piper, open_engine

QUESTION = "Voice needs Whisper and a speech model from huggingface.co: about 500 MB, or up to 4 GB on a fast machine."
FIRST_WORDS, QUICK_ENOUGH_SECONDS = "Certainly, here it is.", 0.4


class NotAccepted(BadInput):
    pass


class VoiceModels:
    def __init__(self, home: Home, settings: Settings, *, yes: bool) -> None:
        from huggingface_hub.utils.logging import set_verbosity
        from huggingface_hub.utils.tqdm import disable_progress_bars

        set_verbosity(ERROR)
        disable_progress_bars()  # They write over one another, and over our own lines.
        furnish(home)
        self._home, self._voice, self.may_download = home, settings.voice, yes
        self._is_the_first_time = not settings.voice.stt_model
        self._hub = Hub(settings.cache_folder / "voice", self._before_download)

    def whisper(self) -> Whisper:
        if not (name := self._voice.stt_model):
            name = largest_quick_size(self._hub, remark)
            save_setting(self._home.config, ("voice", "stt_model"), name)
            remark(f"I will listen with Whisper {name}. Hindi needs small or larger; stt_model changes it.")
        return Whisper(whisper_folder(name, self._hub), self._voice.language)

    def engine(self) -> Engine:
        engine = open_engine(self._voice, self._hub, remark, partial(extras.require, "piper"))
        if self._is_the_first_time and self._voice.engine == "auto" and not isinstance(engine, Piper):
            engine = self._quick_enough(engine)
        # What was settled on is saved, so that no later start goes online to look for what was missing.
        for name, value in engine.settled.items():
            if value != getattr(self._voice, name):
                save_setting(self._home.config, ("voice", name), value)
        engine.say("Ready.")  # The first use is slow.
        return engine

    def _quick_enough(self, kokoro: Engine) -> Engine:
        seconds = min(repeat(partial(kokoro.say, FIRST_WORDS), number=1, repeat=3))
        if seconds <= QUICK_ENOUGH_SECONDS or self._voice.language == "hi":
            return kokoro
        try:
            extras.require("piper")
            piper = Piper(self._voice, self._hub, remark)
        except JarvisError:
            return kokoro
        remark(f'Kokoro takes {seconds:.1f} s to begin here, so Piper speaks. For Hindi, set engine to "kokoro".')
        return piper

    def _before_download(self, repository: str) -> None:
        if not self.may_download:
            if not sys.stdin.isatty():
                raise NotAccepted(f"{QUESTION} Run `jarvis voice --yes` to accept.")
            self.may_download = typer.confirm(f"{QUESTION} Download them?", default=True, abort=True, err=True)
        remark(f"Getting {repository}. A large model takes minutes.")
