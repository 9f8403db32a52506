"""The secret that clients present to the gateway."""

import secrets

from guards.files import read_text, write_private
from studio.config.home import Home
from studio.config.settings import Settings


def gateway_token(home: Home, settings: Settings) -> str:
    """The owner's own, or else one that is generated once and kept."""
    if token := settings.gateway.token or read_text(home.token).strip():
        return token
    home.create()
    write_private(home.token, token := secrets.token_urlsafe(32))
    return token
