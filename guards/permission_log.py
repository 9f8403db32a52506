"""Putting each change of permissions in the audit log, whether a command, the console or an editor made it."""

import asyncio
from pathlib import Path

from guards.audit import Audit, Event
from guards.policy import DEFAULT_POLICY, Policy, load_policy

GRANTING = ("read_write", "read_only", "toolchains", "allowed_domains")
BLOCKING = ("blocked", "blocked_commands")
Entries = set[tuple[str, str]]


class PermissionLog:
    def __init__(self, audit: Audit) -> None:
        self._audit = audit
        self._logged: Entries | None = None
        self._writing = asyncio.Lock()

    async def note(self, policy: Policy, workspace: Path) -> None:
        now = _entries(policy, workspace)
        async with self._writing:
            if now == self._logged:
                return
            before = await self._before(now, workspace)
            for name, entry in [*sorted(before - now), *sorted(now - before)]:
                event: Event = "granted" if ((name, entry) in now) != (name in BLOCKING) else "revoked"
                await self._audit.write(event, "policy", "", {"arguments": {name: entry}})
            await self._audit.keep_permissions(sorted(now))
            self._logged = now

    async def _before(self, now: Entries, workspace: Path) -> Entries:
        if (logged := await self._audit.logged_permissions()) is None:
            return now
        return set(map(tuple, logged)) or _entries(await asyncio.to_thread(load_policy, DEFAULT_POLICY), workspace)


def _entries(policy: Policy, workspace: Path) -> Entries:
    listed = {(name, entry) for name in (*GRANTING, *BLOCKING) for entry in getattr(policy, name)}
    return listed | {("workspace", str(workspace))}
