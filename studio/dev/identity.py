"""Telling each of the dev server's runs whether its client had the token. `Access` has decided who gets this far."""

from typing import Any

from langgraph_sdk import Auth

from nodes.events import OWNER


def identifying() -> Auth:
    async def identify(scope: dict[str, Any]) -> str:
        return OWNER if scope.get("has_token") else "studio"

    (auth := Auth()).authenticate(identify)
    return auth
