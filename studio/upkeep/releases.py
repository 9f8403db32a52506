"""The release feed: one JSON Web Signature (RFC 7515, Ed25519) that names a wheel by its digest."""

import hashlib
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path

import httpx
from packaging.version import Version
from pydantic import BaseModel, Field, field_validator

from guards.audit import Audit
from guards.errors import JarvisError, Refused
from guards.network import NetworkGuard, Resolver
from guards.policy import load_policy
from studio.config.settings import UpdateSettings
from studio.upkeep.packages import NAME

ALGORITHM = "EdDSA"
LARGEST_WHEEL, LONGEST_NOTES = 100_000_000, 10_000
DOWNLOAD_SECONDS = 600
NOT_SET = "No release feed is set. Run `jarvis enable updates ADDRESS --key KEY`."


class Release(BaseModel):
    version: str = Field(max_length=50)
    notes: str = Field(max_length=LONGEST_NOTES)
    wheel: str
    """Its address, which may be relative to the feed's."""
    size: int = Field(gt=0, le=LARGEST_WHEEL)
    sha256: str
    constraints: str
    """The versions of its dependencies, as in constraints.txt."""

    @field_validator("version")
    @classmethod
    def _is_a_version(cls, version: str) -> str:
        return str(Version(version))

    @property
    def is_newer(self) -> bool:
        return Version(self.version) > Version(metadata.version(NAME))

    @property
    def file_name(self) -> str:
        """Installers check it against the version inside."""
        return f"{NAME.replace('-', '_')}-{self.version}-py3-none-any.whl"


@dataclass(frozen=True)
class Feed:
    settings: UpdateSettings
    policy: Path
    resolver: Resolver
    audit: Audit

    async def newer(self) -> Release | None:
        if not (self.settings.feed and self.settings.key):
            raise JarvisError(NOT_SET)
        release = verified(await self._fetch(self._guard(), self.settings.feed), self.settings.key)
        return release if release.is_newer else None

    async def download(self, release: Release) -> bytes:
        guard = replace(self._guard(), most_bytes=LARGEST_WHEEL, seconds=DOWNLOAD_SECONDS)
        wheel = await self._fetch(guard, str(httpx.URL(self.settings.feed).join(release.wheel)))
        if (len(wheel), hashlib.sha256(wheel).hexdigest()) != (release.size, release.sha256):
            raise Refused(
                f"The download of {release.version} is cut short, or is not what was signed. Try again later."
            )
        await self.audit.write("sent", "update", "", {"destination": "the package index", "arguments": {}})
        return wheel

    def _guard(self) -> NetworkGuard:
        own = NetworkGuard.for_own(self.settings.feed, self.resolver)
        return replace(own, allowed=[*own.allowed, *load_policy(self.policy).allowed_domains])

    async def _fetch(self, guard: NetworkGuard, address: str) -> bytes:
        details = {"destination": guard.listed(address).host, "arguments": {"url": address}}
        await self.audit.write("sent", "update", "", details)
        return (await guard.fetch(address)).body


def verified(feed: bytes, key: str) -> Release:
    import jwt

    try:
        public = jwt.PyJWK({"kty": "OKP", "crv": "Ed25519", "x": key})
        payload = jwt.PyJWS().decode(feed.strip(), public, [ALGORITHM])
    except (jwt.PyJWTError, RecursionError):
        raise Refused("The feed is not signed with the key that you set. Check its address and the key.") from None
    try:
        return Release.model_validate_json(payload)
    except ValueError:
        raise Refused("The feed is signed, but names no release that I can read. Tell its publisher.") from None
