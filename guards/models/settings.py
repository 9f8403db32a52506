"""Which models there are, and the limits on their use."""

import re
from enum import StrEnum
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, StringConstraints, field_validator, model_validator

from guards.validation import Strict

Mode = Literal["offline", "online"]
ModelName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
LARGE = ("orchestrator", "specialist_code")
OLLAMA_PORT = 11434
GROQ, GROQ_KEY = "https://api.groq.com/openai/v1", "GROQ_API_KEY"


class Role(StrEnum):
    BACKBONE = "backbone"
    PLANNER = "planner"
    CODER = "coder"


def ollama_url(host: str) -> str:
    """Accept the short forms that Ollama accepts, such as `0.0.0.0` and `:11500`."""
    host = host.strip()
    parts = urlsplit(host if "://" in host else f"http://{host}")
    if parts.scheme not in ("http", "https") or " " in host or not host.isprintable():
        raise ValueError("It should be an address such as 127.0.0.1:11434")
    name = parts.hostname if parts.hostname not in (None, "0.0.0.0", "::") else "127.0.0.1"
    port = parts.port or (OLLAMA_PORT if "://" not in host else 443 if parts.scheme == "https" else 80)
    bracketed = f"[{name}]" if ":" in str(name) else name
    return f"{parts.scheme}://{bracketed}:{port}{parts.path.rstrip('/')}"


def is_this_machine(url: str) -> bool:
    return bool(re.fullmatch(r"localhost|::1|127(?:\.\d+){3}", urlsplit(url).hostname or ""))


class ModelSettings(Strict):
    host: str = ""
    """The address of your Ollama. If empty, JARVIS finds one or starts one."""
    host_is_own: bool = False
    """Needed if that address is another machine's, since it is sent everything."""
    private_ollama: bool = False
    """Run JARVIS's own Ollama from the cache, even if you have one. Set-up sets this when it installs one."""
    source: Literal["auto", "ollama", "huggingface"] = "auto"
    """Where set-up gets models: "ollama", "huggingface" (small starter models), or "auto" to try both."""
    receptionist: ModelName = "gemma4:e4b"
    """The backbone. It stays loaded and answers all simple requests."""
    orchestrator: ModelName = "qwen3.5:27b-q4_K_M"
    """The planner, loaded on demand. Give the backbone's name to do without."""
    specialist_code: ModelName = "gemma4:26b"
    """The coder, loaded on demand. Give the backbone's name to do without."""
    embedding: ModelName = "nomic-embed-text"
    """Measures how alike two texts are. For Hindi, nomic-embed-text-v2-moe is better."""
    vision: str = Field("", max_length=200)
    """Looks at pictures for a model that can't. For one on a host of your own, write NAME@HOST."""
    large_from_score: int = Field(5, ge=1, le=11)
    """The complexity score from which an agent's large model answers; 11 is never."""
    thinking_roles: tuple[Literal["planner", "coder"], ...] = ("planner", "coder")
    """The roles that think before they answer. The backbone and voice turns never do."""
    grounded_models: tuple[str, ...] = ("*smollm*",)
    """Weak models, by pattern. They call tools under a JSON schema, and their doubtful changes are previewed."""
    context_tokens: int = Field(8192, ge=2048)
    """The backbone's context window (num_ctx)."""
    large_context_tokens: int = Field(16384, ge=2048)
    """The context window of the other models."""
    threads: int = Field(0, ge=0, le=1024)
    """For a chat model on the CPU. With 0, Ollama takes one for each core."""
    max_reply_tokens: int = Field(2048, ge=16)
    """The longest reply, up to a quarter of the context. A model that thinks gets three times as many, up to half."""
    silence_timeout_seconds: float = Field(600, gt=0)
    """How long a model may send nothing. A busy CPU can take five minutes to load one and read its first prompt."""
    reply_timeout_seconds: float = Field(900, gt=0)
    """How long a whole reply may take."""
    unload_after_seconds: int = Field(300, ge=1)
    """How long a large model may sit idle in memory."""
    ram_budget_gb: float = Field(0, ge=0)
    """The most that the models may take together; 0 is whatever is free."""
    background_on_battery: bool = False
    """Whether indexing, learning, the screen watcher, summaries and cache warming run on battery power."""

    @field_validator("host")
    @classmethod
    def _as_url(cls, host: str) -> str:
        return ollama_url(host) if host.strip() else ""

    def model_for(self, role: Role) -> str:
        names = {
            Role.BACKBONE: self.receptionist,
            Role.PLANNER: self.orchestrator,
            Role.CODER: self.specialist_code,
        }
        return names[role]


class HostSettings(Strict):
    kind: Literal["ollama", "openai", "groq"] = "ollama"
    url: str = ""
    own: bool = False
    key: str = Field("", pattern=r"^(?:[A-Z][A-Z0-9_]{0,99})?$")
    """The name of a secret."""
    vision: bool = False
    backbone: str = ""
    planner: str = ""
    coder: str = ""

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        if self.kind == "groq" and (self.url or self.own):
            raise ValueError("Groq has one address and is always cloud, so give it neither url nor own")
        if self.kind != "groq" and (not self.url.strip() or self.key == GROQ_KEY):
            raise ValueError(f'Give it a url, or for Groq and its {GROQ_KEY}, kind = "groq"')
        if not (self.address.startswith("https:") or self.own or is_this_machine(self.address)):
            raise ValueError("If that machine is yours, add own = true. If not, its url has to start with https")
        if not (self.vision or any(map(self.model_for, Role))):
            raise ValueError("Name its model for a role: backbone, planner or coder")
        return self

    @property
    def address(self) -> str:
        url = GROQ if self.kind == "groq" else ollama_url(self.url)
        return f"{url}/v1" if self.kind == "openai" and not urlsplit(url).path else url

    @property
    def secret(self) -> str:
        return self.key or GROQ_KEY * (self.kind == "groq")

    def model_for(self, role: Role) -> str:
        return str(getattr(self, role))


class OnlineSettings(Strict):
    project: str = ""
    """Your Google Cloud project, with Vertex AI turned on."""
    location: str = "global"
    """The Vertex AI region."""
    endpoint: str = ""
    """Another address for Vertex AI, such as a proxy. One on this machine is sent no credentials."""
    light_model: ModelName = "gemini-3.1-flash-lite"
    """Answers the simplest requests."""
    medium_model: ModelName = "gemini-3.5-flash-lite"
    """Answers from medium_from_score."""
    heavy_model: ModelName = "gemini-3.5-flash"
    """Answers from heavy_from_score."""
    medium_from_score: int = Field(5, ge=1, le=11)
    """The lowest score for the medium model."""
    heavy_from_score: int = Field(8, ge=1, le=11)
    """The lowest score for the heavy model."""
    timeout_seconds: float = Field(60, gt=0)
    """How long the cloud may send nothing before a local model takes over."""
    share_memory: bool = False
    """Whether your profile and memories may go to cloud models. Voice and screen never do."""
    camera_model: str = Field("", max_length=200)
    """A cloud model, as NAME@HOST, that may be sent a still from the camera while you are online. If empty, none is."""
    share_tool_results: bool = False
    """Whether what files and commands gave, in this turn or earlier ones, may go to cloud models."""

    def model_for(self, score: int) -> str:
        if score >= self.heavy_from_score:
            return self.heavy_model
        return self.medium_model if score >= self.medium_from_score else self.light_model
