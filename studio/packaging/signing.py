"""A release for the feed: JARVIS's wheel, and the signed file that names it."""

import hashlib
from pathlib import Path

import jwt
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from jwt.algorithms import OKPAlgorithm
from packaging.utils import parse_wheel_filename

from guards.errors import BadInput
from guards.files import read_text
from studio.upkeep.releases import ALGORITHM, Release

FEED = "feed.jws"


def read_key(path: Path) -> Ed25519PrivateKey:
    try:
        key = load_pem_private_key(read_text(path).encode(), None)
    except (ValueError, TypeError):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise BadInput(f"{path} is no plain Ed25519 key. Make one: openssl genpkey -algorithm ed25519 -out key.pem")
    return key


def public_half(key: Ed25519PrivateKey) -> str:
    return str(OKPAlgorithm.to_jwk(key.public_key(), as_dict=True)["x"])


def signed_feed(wheel: Path, pins: str, notes: str, key: Ed25519PrivateKey) -> str:
    data, version = wheel.read_bytes(), str(parse_wheel_filename(wheel.name)[1])
    digest = hashlib.sha256(data).hexdigest()
    release = Release(version=version, notes=notes, wheel=wheel.name, size=len(data), sha256=digest, constraints=pins)
    return jwt.PyJWS().encode(release.model_dump_json().encode(), key, ALGORITHM)
