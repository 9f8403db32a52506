"""The steps of the action graph: check, confirm as often as the risk demands, then act at most once."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from uuid import NAMESPACE_OID, uuid5

from guards import labels
from guards.approvals import ATTEMPTED, Entry, Proposal, Stage
from guards.errors import JarvisError, NotFound, StoreError
from guards.labels import Label
from guards.models import tokens
from guards.models.messages import labels_of
from guards.paths import Outside
from guards.risk import Risk
from memory.conversations.transcript import Message, Origin, Transcript
from nodes import window
from nodes.action import confirm
from nodes.action.executor import ToolExecutor
from nodes.action.plans import plan_id, planned_grant
from nodes.agent.calls import new_call, with_results
from nodes.budget import spent
from nodes.events import current_thread, emit, has_the_token
from nodes.state import Action, ActionState, Answer, Call, Outcome, Update
from tools.context import Context
from tools.place import allow_folder
from tools.steering import read_result
from tools.tool import Result

RESULT_TOKENS, OWNERS_RESULT_TOKENS, PROBLEM_TOKENS = 1500, 20_000, 300
CHECK_AGAIN: Update = {"ready": True}
"""After `act`, a call that is still ready goes back to `check`, which finds out why it didn't run."""
CHANGED_MEANWHILE = "The files changed while I waited, so none of that was done."
NEEDS_THE_TOKEN = "Confirming needs the token. Answer in `jarvis console`, or send the Authorization header."
ENDINGS: dict[Stage, tuple[Outcome, str]] = {
    Stage.CANCELLED: ("cancelled", "Cancelled, so that was not done."),
    Stage.EXPIRED: ("expired", "The confirmation expired, so that was not done. Ask again if you still want it."),
    Stage.STARTED: ("unknown", "This was started and never finished. I won't repeat it: please check the result."),
    Stage.DONE: ("done", "This was done earlier and has not been repeated: {result}"),
    Stage.FAILED: ("failed", "{result}"),
}


@dataclass(frozen=True)
class ActionSteps:
    executor: ToolExecutor
    transcript: Transcript
    now: Callable[[], datetime]

    async def check(self, state: ActionState) -> Update:
        """Runs before each question and after each answer, and is safe to run any number of times."""
        call, approvals = state["calls"][0], self.executor.approvals
        if answer := state.get("answer"):
            await self._take(state, answer)
        known = await approvals.get(call["id"])
        if known and known.stage in ENDINGS and (known.stage in ATTEMPTED or known.thread_id == current_thread()):
            return await self._ended(state, known)
        planned = await approvals.get(plan_id(call))
        if planned and planned.stage in (Stage.CANCELLED, Stage.EXPIRED) and planned.thread_id == current_thread():
            return await self._ended(state, planned)
        try:
            prepared = await self.executor.judge(call, state)
        except StoreError:
            raise
        except JarvisError as error:
            if isinstance(error, Outside) and (offer := await self._offer_to_allow(state, error.path)):
                return {"calls": [offer, *state["calls"]], "pending": None, "answer": None, "ready": False}
            for each in (call["id"], plan_id(call)):
                await approvals.cancel(current_thread(), each)
            return await self._not_done(state, "failed" if isinstance(error, NotFound) else "refused", str(error))
        if plan := await self.executor.judge_plan(prepared, state):
            return await self._check_plan(state, plan)
        if planned and await approvals.cancel(current_thread(), planned.id):
            return await self._not_done(state, "failed", CHANGED_MEANWHILE)
        entry = await approvals.propose(prepared.proposal) if prepared.needs_ledger else None
        if not entry or entry.stage is Stage.APPROVED:
            return {"pending": None, "answer": None, "ready": True}
        return await self._ask(state, entry)

    async def _offer_to_allow(self, state: ActionState, path: Path) -> Call | None:
        """Once in a request, for a path in the folder that the owner is in."""
        folder = (await self.executor.context(state)).paths.unallowed
        was_offered = any(each["tool"] == allow_folder.name for each in state["actions"])
        if was_offered or not (folder and path.is_relative_to(folder)):
            return None
        return _following(state["calls"][0], new_call(state["messages"][-1], [], allow_folder.name, {}))

    async def _check_plan(self, state: ActionState, plan: Proposal) -> Update:
        """Once it is approved, its calls come back one by one, and each is judged again."""
        approvals = self.executor.approvals
        entry = await approvals.propose(plan)
        if entry.stage is Stage.APPROVED:
            await approvals.start(plan)
            await self.executor.grants.give(current_thread(), str(state["messages"][-1].id), planned_grant(plan))
        elif entry.stage not in ATTEMPTED:
            return await self._ask(state, entry)
        count = len(plan.arguments["calls"])
        calls = [call | {"plan": plan.id} if at < count else call for at, call in enumerate(state["calls"])]
        return {"calls": calls, "pending": None, "answer": None, "ready": False}

    async def _ask(self, state: ActionState, entry: Entry) -> Update:
        if entry.stage is not Stage.PENDING:
            return await self._ended(state, entry)
        pending = confirm.as_pending(entry)
        await self._record(state, f"{entry.key}:asked", confirm.question(pending), "tool")
        if not has_the_token():
            emit("notice", text=NEEDS_THE_TOKEN)
        return {"pending": pending, "answer": None, "ready": False}

    async def act(self, state: ActionState) -> Update:
        """Judges the call once more. If anything has changed, `check` gets it back."""
        started: list[Context] = []
        # An action that has begun is recorded to its end, even if the client leaves.
        working = asyncio.ensure_future(self._judge_and_perform(state, started))
        try:
            return await asyncio.shield(working)
        except asyncio.CancelledError:
            started[0].abandon.set() if started else working.cancel()
            raise

    async def _judge_and_perform(self, state: ActionState, started: list[Context]) -> Update:
        began = time.monotonic()
        async with AsyncExitStack() as holding:
            await holding.enter_async_context(self.executor.disk)
            try:
                prepared = await self.executor.judge(state["calls"][0], state)
            except JarvisError:
                return CHECK_AGAIN
            if prepared.plan.slow:
                await holding.aclose()
            started.append(prepared.context)
            result = await self.executor.perform(prepared)
        if result is None:
            return CHECK_AGAIN
        changed = prepared.risk not in (Risk.READ, Risk.FETCH)
        update = self._concluded(state, "done" if result.ok else "failed", result, ran=True, changed=changed)
        read = result.tokens + tokens.count(update["actions"][-1]["result"])
        return update | {"spent": spent(state, seconds=time.monotonic() - began, tokens=read)}

    async def _take(self, state: ActionState, answer: Answer) -> None:
        approvals = self.executor.approvals
        entry = await approvals.by_key(answer["key"])
        if not entry or entry.stage is not Stage.PENDING or entry.thread_id != current_thread():
            return  # The answer was counted before, or came too late, or belongs to the conversation forked from.
        if isinstance(answer["value"], dict) and (text := answer["value"].get("text")):
            await self._record(state, f"{entry.key}:answered", str(text), "owner")
        match confirm.verdict(answer, entry.received):
            case "confirm" if has_the_token():
                await approvals.confirm(answer["key"], widely=confirm.widens(answer, entry.wider))
            case "cancel":
                await approvals.cancel(entry.thread_id, entry.id)

    async def _record(self, state: ActionState, name: str, text: str, origin: Origin) -> None:
        request = state["messages"][-1]
        inherited = (action["labels"] for action in state["actions"])
        message = Message(
            id=str(uuid5(NAMESPACE_OID, name)),
            text=text,
            time=self.now().isoformat(),
            channel="voice" if window.is_spoken(request) else "text",
            origin=origin,
            labels=labels.merge(
                labels_of(request), state["draft"]["labels"], *inherited, [Label.PRIVATE, Label.UNLEARNED]
            ),
            reply_to=window.task_of(request),
        )
        await self.transcript.add(current_thread(), [message])

    async def _ended(self, state: ActionState, entry: Entry) -> Update:
        outcome, wording = ENDINGS[entry.stage]
        text = wording.format(result=entry.result)
        if outcome in ("done", "failed"):  # The log has these already.
            return self._concluded(state, outcome, Result(text), ran=True, changed=True)
        return await self._not_done(state, outcome, text)

    async def _not_done(self, state: ActionState, outcome: Outcome, reason: str) -> Update:
        call = state["calls"][0]
        details = {"action": call["id"], "arguments": call["arguments"], "result": reason}
        await self.executor.audit.write(outcome, call["tool"], current_thread(), details)
        return self._concluded(state, outcome, Result(reason), ran=False, changed=False)

    def _concluded(self, state: ActionState, outcome: Outcome, result: Result, *, ran: bool, changed: bool) -> Update:
        call, *waiting = state["calls"]
        tool = self.executor.tools.get(call["tool"])
        is_local = not tool or not (tool.public or (tool.owner_only and not tool.untrusted))
        marks = [Label.TOOL] * is_local + [Label.PRIVATE] * bool(tool and tool.private)
        # A service's "nothing fits" lists what is there.
        marks += [Label.UNTRUSTED] if tool and tool.untrusted and (ran or (tool.needs and outcome == "failed")) else []
        whole, marked = result.text.encode(errors="replace").decode(), labels.merge(marks, result.labels)
        text = tokens.clip(whole, RESULT_TOKENS if "call_id" in call else OWNERS_RESULT_TOKENS)
        found, rest = list(result.found), ""
        if text != whole:
            request = current_thread(), window.task_of(state["messages"][-1])
            rest = f"\n{self.executor.services.long_results.hold(request, whole, text, marked)}"
            found.append(read_result.name)
        action = Action(
            **call,
            outcome=outcome,
            result=text,
            labels=marked,
            changed=changed,
            found=found,
            rest=rest,
            for_owner=result.for_owner,
            is_partial=result.is_partial,
        )
        problem = {"problem": tokens.clip(text, PROBLEM_TOKENS)} if outcome == "failed" else {}
        emit("action", tool=action["tool"], arguments=action["arguments"], outcome=outcome, **problem)
        actions = [*state["actions"], action]
        if result.then:
            waiting = [_following(call, new_call(state["messages"][-1], [*actions, *waiting], *result.then)), *waiting]
        elif outcome != "done":
            waiting = []  # The calls after it may count on it: a move, and then a delete of the folder left behind.
        update = {"actions": actions, "calls": waiting, "pending": None, "answer": None, "ready": False}
        return update if waiting else update | {"steps": with_results(state.get("steps", []), actions)}


def _following(call: Call, other: Call) -> Call:
    """Its result is part of the answer to the model's call."""
    return other | {"call_id": call["call_id"], "by_weak_model": call["by_weak_model"]} if "call_id" in call else other
