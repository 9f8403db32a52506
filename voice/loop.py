"""The conversation as a state machine. It has no clock, thread or device: time passes a frame at a time."""

from collections import deque
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from voice import phrases
from voice.audio import FRAME_MS, Frame
from voice.settings import VoiceSettings

DOUBTFUL_WAKE = 0.003
SURE_WAKE = 0.99
"""Between these, Whisper has to hear the name too. "Hey Doris" scores 0.96."""
BEFORE_WAKE_MS = 2000
BEFORE_SPEECH_MS = 400
ONSET_MS = 64
EARLY_TRANSCRIPT_MS = 192
"""Whisper starts after this much silence, so that it has often finished when the pause is long enough."""
LONGEST_UTTERANCE_MS = 28_000
PATIENCE_MS = 8000
ECHO_TAIL_MS = 700
ECHO_TAIL_WORDS = 4
"""What begins after the speaker has stopped can be an echo of only so many of its last words."""


class State(StrEnum):
    IDLE = "idle"
    LISTENING = "listening"
    RECORDING = "recording"
    TRANSCRIBING = "transcribing"
    THINKING = "thinking"
    SPEAKING = "speaking"
    FOLLOW_UP = "follow-up"
    MUTED = "muted"


class Cause(Enum):
    DOUBTFUL_WAKE = auto()
    WAKE = auto()
    INVITED = auto()
    FOLLOW_UP = auto()
    OVER_A_REPLY = auto()


class Signal(Enum):
    CHIME = auto()
    PAUSE = auto()
    RESUME = auto()
    INTERRUPT = auto()
    STOP = auto()
    """Whatever JARVIS is doing on the desktop."""
    FAREWELL = auto()


@dataclass(frozen=True)
class Transcribe:
    number: int
    frames: list[Frame]


@dataclass(frozen=True)
class Ask:
    text: str
    needs_triage: bool = False


@dataclass(frozen=True)
class Expect:
    """It will be asked, if the pause lasts."""

    text: str


Command = Signal | Transcribe | Ask | Expect


@dataclass
class Utterance:
    cause: Cause
    frames: list[Frame]
    may_be_echo: bool
    silence_ms: int = 0
    number: int | None = None
    """Of the transcript that was asked for, unless more has been said since."""
    text: str | None = None

    @property
    def is_full(self) -> bool:
        return len(self.frames) * FRAME_MS >= LONGEST_UTTERANCE_MS

    @property
    def may_be_leaked_echo(self) -> bool:
        """The pause clips it, so Whisper makes other words of it. A person is louder, or talks on past the pause."""
        return self.may_be_echo and all(each.echo_leaks for each in self.frames if each.is_speech)


@dataclass
class Loop:
    settings: VoiceSettings
    muted: bool = False
    _recent: deque[Frame] = field(default_factory=lambda: deque(maxlen=BEFORE_WAKE_MS // FRAME_MS))
    _utterance: Utterance | None = None
    _reply: State | None = None
    _just_said: str = ""
    _is_announcing: bool = False
    _is_unsure: bool = False
    """The request in hand may turn out not to have been for JARVIS."""
    _transcripts: int = 0
    _speech_ms: int = 0
    _invited_ms: int = 0
    _follow_up_ms: int = 0
    _echo_ms: int = 0

    @property
    def state(self) -> State:
        if (utterance := self._utterance) and utterance.cause is not Cause.DOUBTFUL_WAKE:
            return State.TRANSCRIBING if self._is_over(utterance) else State.RECORDING
        if self._reply or self.muted:
            return self._reply or State.MUTED
        return State.LISTENING if self._invited_ms else State.FOLLOW_UP if self._follow_up_ms else State.IDLE

    @property
    def is_free(self) -> bool:
        return not (self._reply or self._utterance or self._invited_ms)

    @property
    def is_asleep(self) -> bool:
        return not (self._reply or self._invited_ms or self._follow_up_ms)

    @property
    def wants_wake_word(self) -> bool:
        return self.state is State.IDLE

    def hear(self, frame: Frame) -> list[Command]:
        self._speech_ms = self._speech_ms + FRAME_MS if frame.is_speech else 0
        self._follow_up_ms = max(self._follow_up_ms - FRAME_MS, 0)
        self._echo_ms = ECHO_TAIL_MS if self._reply is State.SPEAKING else max(self._echo_ms - FRAME_MS, 0)
        if self.muted:
            return []
        if self._utterance:
            return self._record(self._utterance, frame)
        self._invited_ms = max(self._invited_ms - FRAME_MS, 0)
        self._recent.append(frame)
        if not (cause := self._cause_to_record(frame)):
            return []
        before_ms = BEFORE_WAKE_MS if cause in (Cause.WAKE, Cause.DOUBTFUL_WAKE) else BEFORE_SPEECH_MS + ONSET_MS
        self._utterance = Utterance(cause, list(self._recent)[-before_ms // FRAME_MS :], bool(self._echo_ms))
        self._recent.clear()
        return [Signal.PAUSE] if cause is Cause.OVER_A_REPLY else []

    def transcribed(self, number: int, text: str) -> list[Command]:
        if not self._utterance or self._utterance.number != number:
            return []
        self._utterance.text = text
        return self._conclude(self._utterance) if self._is_over(self._utterance) else self._expect(self._utterance)

    def addressed(self) -> list[Command]:
        self._is_unsure = False
        return []

    def speaking(self, text: str) -> None:
        self._just_said = f"{self._just_said if self._reply is State.SPEAKING else ''} {text}"
        self._reply = State.SPEAKING

    def announcing(self) -> None:
        self._reply, self._is_announcing, self._is_unsure = State.THINKING, True, False

    def reply_ended(self, *, answered: bool) -> None:
        """Only an answer opens the window. Talk that was not for JARVIS must not keep it open."""
        self._reply = None
        if answered:
            self._follow_up_ms = 1000 * self.settings.follow_up_seconds

    def push_to_talk(self) -> list[Command]:
        commands: list[Command] = [Signal.INTERRUPT] if self._reply else []
        self.muted, self._utterance, self._reply = False, None, None
        return commands + self._invite()

    def hush(self) -> list[Command]:
        self._utterance, self._reply, self._invited_ms, self._follow_up_ms = None, None, 0, 0
        return [Signal.INTERRUPT]

    def toggle_mute(self) -> list[Command]:
        self.muted, self._utterance, self._invited_ms, self._follow_up_ms = not self.muted, None, 0, 0
        self._recent.clear()
        return [Signal.RESUME]

    def _cause_to_record(self, frame: Frame) -> Cause | None:
        if self.wants_wake_word:
            return Cause.DOUBTFUL_WAKE if frame.wake_score >= DOUBTFUL_WAKE else None
        if self._speech_ms < ONSET_MS:
            return None
        return Cause.OVER_A_REPLY if self._reply else Cause.INVITED if self._invited_ms else Cause.FOLLOW_UP

    def _record(self, utterance: Utterance, frame: Frame) -> list[Command]:
        if utterance.cause is Cause.DOUBTFUL_WAKE and frame.wake_score >= SURE_WAKE:
            utterance.cause = Cause.WAKE
        if not utterance.is_full:
            utterance.frames.append(frame)
            utterance.silence_ms = 0 if frame.is_speech else utterance.silence_ms + FRAME_MS
            if frame.is_speech:
                utterance.number = utterance.text = None
        if utterance.number is None and (utterance.silence_ms >= EARLY_TRANSCRIPT_MS or utterance.is_full):
            utterance.number = self._transcripts = self._transcripts + 1
            return [Transcribe(utterance.number, list(utterance.frames))]
        return self._conclude(utterance)

    def _is_over(self, utterance: Utterance) -> bool:
        return utterance.silence_ms >= self.settings.silence_ms or utterance.is_full

    def _expect(self, utterance: Utterance) -> list[Command]:
        """Only what is plainly for JARVIS."""
        request = phrases.after_wake_word(text := (utterance.text or "").strip(), self.settings.wake_word)
        if request is None and utterance.cause in (Cause.WAKE, Cause.INVITED):
            request = text
        return [Expect(request)] if request and not self._reply else []

    def _conclude(self, utterance: Utterance) -> list[Command]:
        if utterance.text is None or not self._is_over(utterance):
            return []
        self._utterance, text, cause = None, utterance.text.strip(), utterance.cause
        request = phrases.after_wake_word(text, self.settings.wake_word)
        if not text or self._is_to_be_ignored(utterance, request or text, named=request is not None):
            return [Signal.RESUME] if cause is Cause.OVER_A_REPLY else []
        if cause is Cause.DOUBTFUL_WAKE and request is None:
            return []
        if cause is Cause.WAKE and request is None and len(text.split()) <= 2:
            request = ""  # The name, misheard.
        commands: list[Command] = [Signal.INTERRUPT] if self._reply else []
        self._reply, self._invited_ms = None, 0
        return commands + self._act_on(text if request is None else request, cause, named=request is not None)

    def _is_to_be_ignored(self, utterance: Utterance, request: str, *, named: bool) -> bool:
        text = utterance.text or ""
        if utterance.cause is not Cause.OVER_A_REPLY:
            return utterance.may_be_echo and phrases.is_echo(text, " ".join(self._just_said.split()[-ECHO_TAIL_WORDS:]))
        # A "yes" counts for nothing here, so its own voice can never confirm, nor a question be answered unheard.
        if phrases.is_a_yes(request) or phrases.asks_nothing(request):
            return True
        if phrases.is_hush(request):
            return False
        if utterance.may_be_leaked_echo or (utterance.may_be_echo and phrases.is_echo(text, self._just_said)):
            return True
        is_answering = self._reply is not State.THINKING and not self._is_announcing
        return not (named or is_answering or self._is_unsure)

    def _act_on(self, request: str, cause: Cause, *, named: bool) -> list[Command]:
        if not request:
            return self._invite()
        if phrases.is_farewell(request):
            self._follow_up_ms = 0
            return [Signal.FAREWELL]
        if cause is Cause.OVER_A_REPLY and phrases.is_hush(request):
            self.reply_ended(answered=True)
            return [Signal.STOP]
        self._reply, self._is_announcing = State.THINKING, False
        self._is_unsure = cause in (Cause.FOLLOW_UP, Cause.OVER_A_REPLY) and not named
        return [Ask(request, needs_triage=self._is_unsure)]

    def _invite(self) -> list[Command]:
        self._invited_ms = PATIENCE_MS
        return [Signal.CHIME]
