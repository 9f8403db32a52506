"""Several changes that a model asks for together, put to the owner as one."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from guards.approvals import ATTEMPTED, Approvals, Proposal
from guards.paths import PathGuard
from guards.risk import Risk
from nodes.action.grants import Grant
from nodes.state import Call
from tools.tool import Tool

SUFFIX = ":plan"


def plan_id(first: Call) -> str:
    return first["id"] + SUFFIX


def can_be_planned(tool: Tool) -> bool:
    """Changes to files and reminders. Whatever leaves the machine or works the desktop is shown by itself."""
    return tool.risk is Risk.SCHEDULE or (
        tool.risk is not Risk.READ and any(each.access != "read" for each in tool.parameters.paths.values())
    )


def proposal_for(first: Call, parts: Sequence[Proposal], grant: Grant, paths: PathGuard) -> Proposal:
    calls = [{"tool": each.tool, "arguments": each.arguments} for each in parts]
    return Proposal(
        id=plan_id(first),
        thread_id=parts[0].thread_id,
        tool="+".join(dict.fromkeys(each.tool for each in parts)),
        arguments={"calls": calls} | ({"grants": list(map(str, grant.places))} if grant.places else {}),
        preview="\n\n".join([f"{len(parts)} changes, in this order:", *(each.preview for each in parts)])
        + grant.offer(paths),
        fingerprint=" ".join(f"{_digest(each.id, each.tool, each.arguments)}={each.fingerprint}" for each in parts),
        required=max(each.required for each in parts),
    )


def planned_grant(plan: Proposal) -> Grant:
    return Grant(list(map(Path, plan.arguments.get("grants", ()))))


async def confirmations_given(approvals: Approvals, thread_id: str, call: Call, fingerprint: str, risk: Risk) -> int:
    """Those that a call has from its plan. The ledger decides, since the state that names the plan can be edited.

    Earlier steps may alter how a later one reads. Unless it loses nothing, it must still be as it was shown.
    """
    entry = await approvals.get(call["plan"]) if "plan" in call else None
    if not entry or entry.thread_id != thread_id or entry.stage not in ATTEMPTED or approvals.is_expired(entry):
        return 0
    shown = dict(each.partition("=")[::2] for each in entry.fingerprint.split())
    as_shown = shown.get(_digest(call["id"], call["tool"], call["arguments"]))
    return entry.received if as_shown and (risk is Risk.WRITE or as_shown == fingerprint) else 0


def _digest(call_id: str, tool: str, arguments: dict[str, Any]) -> str:
    """With the id, which the ledger lets act once, so a plan's approval covers no second run of a call."""
    return hashlib.sha256(json.dumps([call_id, tool, arguments], sort_keys=True).encode()).hexdigest()
