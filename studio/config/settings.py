"""The settings: `config.toml` in the data folder, overridden by the environment."""

import os
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from graph.settings import HistorySettings
from guards.errors import BadInput
from guards.files import place_in_toml, read_toml
from guards.models.settings import HostSettings, Mode, ModelSettings, OnlineSettings, is_this_machine
from guards.settings import ActionSettings
from guards.validation import FolderText, Location, Strict, validate
from memory.settings import MemorySettings
from nodes.routing.settings import RoutingSettings
from persona.settings import PersonaSettings
from studio.config.home import Home
from tools.settings import MailSettings, WebSettings
from vision.settings import CameraSettings, ScreenSettings
from voice.settings import VoiceSettings

FORMAT = 1
ENVIRONMENT: dict[str, tuple[str, ...]] = {
    "OPERATION_MODE": ("mode",),
    "JARVIS_CACHE": ("cache",),
    "JARVIS_WORKSPACE": ("actions", "workspace"),
    "JARVIS_PORT": ("gateway", "port"),
    "JARVIS_TOKEN": ("gateway", "token"),
    "OLLAMA_HOST": ("models", "host"),
    "JARVIS_MODEL_SOURCE": ("models", "source"),
    "MODEL_RECEPTIONIST": ("models", "receptionist"),
    "MODEL_ORCHESTRATOR": ("models", "orchestrator"),
    "MODEL_SPECIALIST_CODE": ("models", "specialist_code"),
    "MODEL_EMBEDDING": ("models", "embedding"),
    "JARVIS_RERANK": ("memory", "rerank"),
    "VOICE_ENABLED": ("voice", "enabled"),
    "STT_MODEL": ("voice", "stt_model"),
    "VERTEX_PROJECT": ("online", "project"),
    "VERTEX_LOCATION": ("online", "location"),
    "VERTEX_ENDPOINT": ("online", "endpoint"),
}


class GatewaySettings(Strict):
    port: int = Field(8000, ge=0, le=65535)
    """The port on 127.0.0.1; 0 takes any free one."""
    token: str = Field("", pattern=r"^[!-~]*$", max_length=500, repr=False)
    """What clients must present. If empty, one is generated: `jarvis token` prints it."""
    allow_studio: bool = True
    """Whether the hosted Studio page may use the dev server without the token."""
    other_names: tuple[Annotated[str, Field(pattern=r"^[a-z0-9.-]{1,253}$")], ...] = ()
    """More names by which clients may call this machine, such as "host.docker.internal" for a chat app in Docker."""


class DesktopSettings(Strict):
    notifications: bool = True
    """Show reminders, offers of help and confirmations as notifications."""
    bus: bool = True
    """On Linux, serve the GNOME extension on the session bus. Any program of yours can use that, without the token."""


class UpdateSettings(Strict):
    feed: str = Field("", pattern=r"^(https?://[^\s/@]+(/\S*)?)?$", max_length=500)
    """The address of a release feed, which is looked at once a day. If empty, none is."""
    key: str = Field("", pattern=r"^([A-Za-z0-9_-]{43})?$")
    """The public key of its publisher, which has 43 characters. Whatever that key signs can be installed."""
    automatic: bool = True
    """Whether a new release is installed when you have been away for a quarter of an hour, or only when you ask."""


class Settings(Strict):
    format: int = Field(FORMAT, ge=1)
    """The version of this file's layout."""
    mode: Mode = "offline"
    """Either "offline", or "online" to send requests that aren't private to Gemini."""
    cache: FolderText = "~/.cache/jarvis"
    """Where downloaded programs and models go. Data folders can share it."""
    gateway: GatewaySettings = GatewaySettings()
    persona: PersonaSettings = PersonaSettings()
    models: ModelSettings = ModelSettings()
    online: OnlineSettings = OnlineSettings()
    hosts: dict[Annotated[str, Field(pattern=r"^[\w-]+$", max_length=40)], HostSettings] = Field({})
    actions: ActionSettings = ActionSettings()
    web: WebSettings = WebSettings()
    mail: MailSettings = MailSettings()
    memory: MemorySettings = MemorySettings()
    voice: VoiceSettings = VoiceSettings()
    screen: ScreenSettings = ScreenSettings()
    camera: CameraSettings = CameraSettings()
    desktop: DesktopSettings = DesktopSettings()
    updates: UpdateSettings = UpdateSettings()
    routing: RoutingSettings = RoutingSettings()
    history: HistorySettings = HistorySettings()

    @property
    def workspace(self) -> Path:
        return Path(self.actions.workspace).expanduser().absolute()

    @property
    def sandbox_prefix(self) -> Path:
        """Where set-up puts bubblewrap, on a machine that has none."""
        return self.cache_folder / "sandbox" / "program"

    @property
    def reranker_folder(self) -> Path | None:
        return self.cache_folder / "reranker" if self.memory.rerank else None

    @property
    def cache_folder(self) -> Path:
        return Path(self.cache).expanduser().absolute()


def load_settings(home: Home, environment: Mapping[str, str] = os.environ) -> Settings:
    _refuse_misspelt_variables(environment)
    data = read_toml(home.config)
    refuse_newer_settings(data, home.config)
    sources: dict[Location, str] = {}
    for variable, location in ENVIRONMENT.items():
        if value := environment.get(variable, "").strip():
            section: Any = data.setdefault(location[0], {}) if len(location) > 1 else data
            if isinstance(section, dict):  # Otherwise validation reports the section.
                section[location[-1]] = value
                sources[location] = variable
    return checked(data, lambda location: sources.get(location) or place_in_toml(home.config, location))


def refuse_newer_settings(data: dict[str, Any], source: Path) -> None:
    if isinstance(stored := data.get("format"), int) and stored > FORMAT:
        raise BadInput(f"{source} has format {stored}, and this JARVIS reads up to {FORMAT}. Update JARVIS.")


def checked(data: dict[str, Any], source: Callable[[Location], str]) -> Settings:
    settings = validate(Settings, data, source)
    if (host := settings.models.host) and not (is_this_machine(host) or settings.models.host_is_own):
        raise BadInput(
            f"{source(('models', 'host'))}: {host} is another machine, and would be sent everything. "
            "If it is yours, set host_is_own = true under [models] in config.toml. If not, list it under [hosts]."
        )
    return settings


def overriding_variable(*location: str) -> str | None:
    """The environment variable, if one is set, that wins over the file for a setting."""
    return next((name for name, place in ENVIRONMENT.items() if place == location and os.environ.get(name)), None)


def _refuse_misspelt_variables(environment: Mapping[str, str]) -> None:
    # Only near misses: other programs may have variables with these prefixes.
    known = [*ENVIRONMENT, "JARVIS_HOME"]
    for variable in environment.keys() - known:
        if variable.startswith(("JARVIS_", "OPERATION_")) and (near := get_close_matches(variable, known, 1, 0.9)):
            raise BadInput(f"{variable} is not a setting. Did you mean {near[0]}? Rename it or unset it.")
