"""How JARVIS listens and speaks."""

from typing import Literal

from pydantic import Field

from guards.validation import PathText, Strict


class VoiceSettings(Strict):
    enabled: bool = False
    """Whether the daemon starts listening by itself. Run `jarvis voice` once first, to get the models."""
    stt_model: PathText = ""
    """Whisper: a size such as "small", a folder or a hub name. If empty, set-up takes the largest quick one."""
    language: str = Field("auto", pattern=r"^(auto|[a-z]{2,3})$")
    """A code such as "en" or "hi". With "auto", each utterance is taken as English or Hindi."""
    wake_model: PathText = ""
    """An openwakeword ONNX file of your own. The built-in one is not licensed for commercial use."""
    wake_word: str = Field("Jarvis", pattern=r"^\w+$", min_length=2, max_length=30)
    """The name that the wake model listens for."""
    engine: Literal["auto", "kokoro", "kokoro-gpu", "piper"] = "auto"
    """What speaks. "auto" is Kokoro, or Piper if that is missing or slow. "kokoro-gpu" needs the kokoro package."""
    voice: str = Field("bm_george", pattern=r"^[a-z]{2}_\w+$")
    """Kokoro's voice."""
    hindi_voice: str = Field("hm_omega", pattern=r"^[a-z]{2}_\w+$")
    """Kokoro's voice for Hindi."""
    piper_voice: str = Field("en_GB-alan-medium", pattern=r"^[a-z]{2}_[A-Z]{2}-\w+-\w+$")
    """Piper's voice."""
    voices_folder: PathText = ""
    """Where to look for a voice before the hub: NAME.bin for Kokoro, NAME.onnx and NAME.onnx.json for Piper."""
    speed: float = Field(1.0, ge=0.5, le=2)
    """How fast it speaks."""
    microphone: str = ""
    """A number, or part of a name, from `jarvis voice devices`. If empty, the system's default."""
    speaker: str = ""
    """The same, for output."""
    silence_ms: int = Field(600, ge=300, le=5000)
    """How long a pause ends what you are saying."""
    follow_up_seconds: int = Field(60, ge=0, le=600)
    """How long after a reply you can go on without the wake word."""
    chime: bool = True
    """Whether a chime says that it is waiting for your request."""
