"""The last step: write the reply down, and get ready for the next turn."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby

from langchain_core.messages import AnyMessage

from guards.errors import Refused
from guards.labels import Label
from guards.models import tokens
from guards.models.fitting import SHORTEST_STEP_TOKENS, shortened, size
from guards.models.messages import KEY, human, labels_of, record_of
from memory.store import Memory
from nodes import window
from nodes.action.executor import ToolExecutor
from nodes.agent.warming import PromptCache
from nodes.assistant.reports import account_of_changes, report, what_is_left
from nodes.assistant.summaries import FOLD_WHEN_IDLE, FOLD_WITHOUT_MODEL, Summarizer
from nodes.events import current_thread
from nodes.reply import ReplyBuffer, reply_message
from nodes.state import State, Update
from persona import prompts

# Of what tools gave, for later turns.
KEPT_RESULT_TOKENS, KEPT_STEPS_TOKENS, KEPT_CANCELLED_TOKENS = 300, 700, 1400
CLIPPING_TOKENS = size(human(prompts.CLIPPED))


@dataclass(frozen=True)
class RecordStep:
    executor: ToolExecutor
    cache: PromptCache
    summarizer: Summarizer
    memory: Memory
    now: Callable[[], datetime]

    async def __call__(self, state: State) -> Update:
        reply = ReplyBuffer.of(state)
        account = await self._account(state, reply) if state["actions"] else ""
        *earlier, request = state["messages"]
        desk = self.executor.services.desk
        desk.control.end(current_thread())
        desk.sight.drop(str(request.id))
        self.executor.services.long_results.drop((current_thread(), window.task_of(request)))
        # An app sends its style with each request.
        record = {name: value for name, value in record_of(request).items() if name != "style"}
        turn = [request.model_copy(update={"additional_kwargs": {KEY: record}})]
        if reply.draft["text"]:
            said = reply_message(state, reply.draft, self.now())
            await self.memory.transcript.add(current_thread(), [said])
            # A diff holds lines of files, which would reach the model without their label.
            words = said.text.removesuffix(account).removesuffix(reply.draft.get("cited", "")).rstrip()
            turn.append(window.to_window(replace(said, text=words)))
        self.memory.changed.set()
        kept = [self._shortened(message) for message in turn]
        if kept != turn:
            reply.notice("That was long, so only its start and end stay in view for later questions.")
        kept[1:1] = _kept_steps(
            state.get("steps", []), any(each["outcome"] == "cancelled" for each in state["actions"])
        )
        folded = self._prepare_next(state, [*earlier, *kept])
        can_go_on = reply.draft.get("unfinished") or (reply.draft["error"] and state.get("steps"))
        return (
            reply.update()
            | folded
            | {"unfinished": request if can_go_on else None, "messages": [*folded.get("messages", []), *kept]}
        )

    async def _account(self, state: State, reply: ReplyBuffer) -> str:
        """Add what the record says to what the model said, and end the task's grants. Gives the diff's part."""
        reply.shown, actions = reply.draft["text"], state["actions"]
        parts = [] if reply.shown and not reply.draft["error"] else [report(actions, self.executor.tools)]
        if is_unfinished := reply.draft.get("unfinished"):
            changed = [each for each in actions if each["changed"]]
            parts = [report(changed, self.executor.tools), what_is_left(actions, state["messages"][-1].text)]
        last, changes, is_reported = actions[-1], "", bool(parts)
        parts = parts or [each["for_owner"] for each in actions if each.get("for_owner")]
        # A write that was never confirmed may be asked for again.
        if not (is_unfinished or reply.draft["error"] or last["outcome"] in ("expired", "failed")):
            await self.executor.services.parts.erase(current_thread())
        is_untold = not is_reported and last["outcome"] != "done" and last["result"] not in reply.shown
        if is_untold and "\n" not in last["result"]:
            reply.notice(last["result"])
        if any(each["changed"] for each in actions):
            with suppress(Refused):
                changes = await asyncio.to_thread(account_of_changes, await self.executor.context(state))
            if not is_unfinished:
                await self.executor.approvals.end_grants(current_thread())
        if addition := "\n\n".join(filter(None, (*parts, changes))):
            reply.text(f"\n\n{addition}" if reply.shown else addition)
        return changes

    def _shortened(self, message: AnyMessage) -> AnyMessage:
        """The transcript has the whole of it."""
        limit = self.summarizer.longest_message_tokens
        text = tokens.clip(message.text, limit)
        record = dict(record_of(message))
        if "context" in record:
            record["context"] = tokens.clip(record["context"], limit - tokens.count(text))
        return message.model_copy(update={"content": text, "additional_kwargs": {KEY: record}})

    def _prepare_next(self, state: State, messages: list[AnyMessage]) -> Update:
        summary, fullness = state.get("summary"), self.summarizer.fullness(messages)
        # Commands never pass through recall, so a long run of them is folded here.
        if fullness > FOLD_WITHOUT_MODEL and (fold := self.summarizer.digest(summary, messages)):
            return fold.update()
        if not self.summarizer.ready(current_thread(), messages):
            self.cache.after_turn(state, messages)
            if fullness > FOLD_WHEN_IDLE:
                self.summarizer.fold_when_idle(current_thread(), summary, messages)
        return {}


def _kept_steps(steps: Sequence[AnyMessage], was_cancelled: bool) -> list[AnyMessage]:
    """The latest calls with their results, clipped. What the screen showed is not kept."""
    kept: list[AnyMessage] = []
    for _, group in groupby(reversed(steps), key=lambda each: record_of(each).get("group")):
        whole = list(group)[::-1]
        limit = min(KEPT_RESULT_TOKENS, KEPT_STEPS_TOKENS // len(whole) - CLIPPING_TOKENS)
        step = [_clipped(each, max(limit, SHORTEST_STEP_TOKENS)) for each in whole]
        # "No, use b.txt" refers to all that was turned down.
        is_kept_whole = was_cancelled and not kept and size(*whole) <= KEPT_CANCELLED_TOKENS
        step = whole if is_kept_whole else step
        if (size(*step, *kept) > KEPT_STEPS_TOKENS and not is_kept_whole) or Label.SCREEN in labels_of(*step):
            break
        kept = step + kept
    return kept


def _clipped(message: AnyMessage, limit: int) -> AnyMessage:
    short = shortened(message, limit)
    if message.type == "tool" and short.text != message.text:
        short.content = f"{short.text}\n{prompts.CLIPPED}"
    return short
