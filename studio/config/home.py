"""The data folder, and the name of everything in it."""

import os
from dataclasses import dataclass
from pathlib import Path

from guards.errors import StoreError
from guards.files import expanded


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def locate(cls) -> "Home":
        return cls(expanded(os.environ.get("JARVIS_HOME") or "~/.jarvis").absolute())

    def create(self) -> None:
        """Make the folder if need be, and close it to other users."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.chmod(0o700)
            self.logs.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise StoreError(
                f"The data folder {self.path} can't be used: {error.strerror}. "
                "Correct its permissions, or set JARVIS_HOME to a folder of your own."
            ) from None

    @property
    def config(self) -> Path:
        return self.path / "config.toml"

    @property
    def core(self) -> Path:
        return self.path / "JARVIS_CORE.md"

    @property
    def profile(self) -> Path:
        return self.path / "profile.md"

    @property
    def instructions(self) -> Path:
        return self.path / "instructions.md"

    @property
    def jobs(self) -> Path:
        return self.path / "jobs"

    @property
    def agents(self) -> Path:
        return self.path / "agents.toml"

    @property
    def tools(self) -> Path:
        return self.path / "my_tools.py"

    @property
    def token(self) -> Path:
        return self.path / "token"

    @property
    def lock(self) -> Path:
        return self.path / "daemon.lock"

    @property
    def voice_lock(self) -> Path:
        return self.path / "voice.lock"

    @property
    def transcript(self) -> Path:
        return self.path / "transcript.db"

    @property
    def checkpoints(self) -> Path:
        return self.path / "checkpoints.db"

    @property
    def approvals(self) -> Path:
        return self.path / "actions.db"

    @property
    def policy(self) -> Path:
        return self.path / "policy.yaml"

    @property
    def audit_chain(self) -> Path:
        return self.path / "audit.jsonl"

    @property
    def audit_details(self) -> Path:
        return self.path / "audit.db"

    @property
    def reminders(self) -> Path:
        return self.path / "reminders.db"

    @property
    def routines(self) -> Path:
        return self.path / "routines.db"

    @property
    def calendar(self) -> Path:
        return self.path / "calendar"

    @property
    def skills(self) -> Path:
        return self.path / "skills"

    @property
    def mcp(self) -> Path:
        return self.path / "mcp.json"

    @property
    def mcp_catalogue(self) -> Path:
        return self.path / "mcp-tools.json"

    @property
    def mcp_vectors(self) -> Path:
        return self.path / "mcp-vectors.json"

    @property
    def browser(self) -> Path:
        return self.path / "browser"

    @property
    def ledger(self) -> Path:
        return self.path / "memory.db"

    @property
    def indexes(self) -> Path:
        return self.path / "indexes"

    @property
    def wiki(self) -> Path:
        return self.path / "wiki"

    @property
    def days(self) -> Path:
        return self.path / "days"

    @property
    def undo(self) -> Path:
        return self.path / "undo"

    @property
    def screen(self) -> Path:
        return self.path / "screen.json"

    @property
    def probes(self) -> Path:
        return self.path / "probes.json"

    @property
    def told(self) -> Path:
        return self.path / "told.txt"

    @property
    def routing_cache(self) -> Path:
        return self.path / "routing.json"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def backups(self) -> Path:
        return self.path / "backups"

    @property
    def update_backup(self) -> Path:
        return self.backups / "before-update.tar.gz"

    @property
    def update_trial(self) -> Path:
        return self.backups / "trial"

    @property
    def update_lock(self) -> Path:
        return self.logs / "update.lock"

    @property
    def update_attempt(self) -> Path:
        return self.logs / "update.json"

    @property
    def muted(self) -> Path:
        return self.path / "voice.muted"

    @property
    def dev_server(self) -> Path:
        return self.path / "dev-server"
