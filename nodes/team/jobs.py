"""Handing jobs to specialists, and taking their results back."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import cast

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp

from guards import labels
from guards.errors import JarvisError, StoreError
from guards.labels import Label
from guards.models.messages import KEY, record_of
from nodes import window
from nodes.assistant.reports import report
from nodes.assistant.review import ReviewStep
from nodes.events import emit
from nodes.reply import ReplyBuffer
from nodes.state import NO_MODEL, State, Update, new_draft, no_work
from nodes.team.order import next_wave
from nodes.team.state import Branch, Job, Outcome, TeamState, number_of
from tools.commands import run_tests

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Foreman:
    review: ReviewStep

    async def schedule(self, state: TeamState) -> Update:
        """Runs before the first wave and after each."""
        outcomes, reply = dict(state.get("outcomes", {})), ReplyBuffer.of(state)
        is_called_off = get_config()["configurable"].get("leaving")
        for job in (each for each in state["jobs"] if each["id"] not in outcomes):
            failed = [
                number_of(need) for need in job["needs"] if need in outcomes and outcomes[need]["status"] != "done"
            ]
            if failed or is_called_off:
                reason = f"It needs step {' and '.join(failed)}." if failed else "You called it off."
                outcomes[job["id"]] = Outcome(status="skipped", draft=new_draft() | {"text": reason}, actions=[])
        ended = [outcomes[job["id"]] for job in state["jobs"] if job["id"] in outcomes]
        for draft in (each["draft"] for each in ended):
            reply.inherit(draft["labels"])
            # These were streamed as they came.
            reply.draft["notices"] = list(dict.fromkeys([*reply.draft["notices"], *draft["notices"]]))
            if draft["model"] != NO_MODEL:
                reply.draft["model"], reply.draft["cloud"] = draft["model"], reply.draft["cloud"] or draft["cloud"]
        wave, loaded = next_wave(state["jobs"], outcomes, state["loaded"])
        if wave:
            emit("notice", text=f"Working on step {' and '.join(number_of(job['id']) for job in wave)}.")
        actions = [action for each in ended for action in each["actions"]]
        wanted = [job["id"] for job in wave]
        return reply.update() | {"outcomes": outcomes, "wave": wanted, "loaded": loaded, "actions": actions}

    def branch(self, state: TeamState, job_id: str) -> Branch:
        """To its agent, a job is a request, and the jobs that it needs are the turns before."""
        *history, request = state["messages"]
        jobs = {job["id"]: job for job in state["jobs"]}
        job, needed = jobs[job_id], [(jobs[need], state["outcomes"][need]) for need in jobs[job_id]["needs"]]
        private = [Label.PRIVATE] * self.review.agents[job["agent"]].private
        marks = labels.merge(job["labels"], private, *(outcome["draft"]["labels"] for _, outcome in needed))
        if needed:
            results = "\n\n".join(outcome["draft"]["text"] for _, outcome in needed)
            asked = _as_a_request(request, f"{job_id}.needs", "; ".join(each["text"] for each, _ in needed), marks)
            history += [
                asked,
                AIMessage(results, id=f"{job_id}.given", additional_kwargs={KEY: {"labels": marks}}),
            ]
        route = {
            "agent": job["agent"],
            "complexity_score": job["score"],
            "response_type": job["response_type"],
            "chosen": True,
        }
        return cast(
            Branch,
            {
                **no_work(),
                "job": job,
                "messages": [*history, _as_a_request(request, job_id, job["text"], marks)],
                "summary": state.get("summary"),
                "recalled": state["recalled"],
                "route": state["route"] | route,
                "draft": new_draft() | {"labels": marks},
                "told": state.get("told", []),
            },
        )

    async def carry_out(self, branch: Branch, agent: Callable[[], Awaitable[Update]]) -> Update:
        """A failure is a job's outcome, so that the others go on."""
        job: Job = branch["job"]
        state = cast(State, dict(branch))
        try:
            state |= cast(State, await agent())
            state |= cast(State, self.review.checked(state))
        except (GraphBubbleUp, StoreError):
            raise
        except Exception as error:
            log.log(logging.INFO if isinstance(error, JarvisError) else logging.ERROR, "A job failed", exc_info=True)
            why = str(error) if isinstance(error, JarvisError) else f"It met an unexpected {type(error).__name__}."
            state["draft"] = state["draft"] | {"error": why}
        outcome = self._outcome(state)
        emit("notice", text=f"Step {number_of(job['id'])} {'is done' if outcome['status'] == 'done' else 'failed'}.")
        return {"outcomes": {job["id"]: outcome}}

    def _outcome(self, state: State) -> Outcome:
        draft, actions = state["draft"].copy(), state["actions"]
        has_words = draft["text"] and not draft["error"]
        ended_badly = bool(actions) and actions[-1]["outcome"] != "done" and not (has_words and _found_much(state))
        record = report(actions, self.review.tools) if ended_badly or not has_words else ""
        draft["text"] = "\n\n".join(filter(None, (draft["text"] if has_words else "", record, draft["error"])))
        draft["labels"] = labels.merge(draft["labels"], *(each["labels"] for each in actions))
        is_done = not (
            draft["error"]
            or ended_badly
            or draft.get("unfinished")
            or (draft.get("undone") and not any(each["changed"] for each in actions))
        )
        return Outcome(status="done" if is_done else "failed", draft=draft, actions=actions)


def _found_much(state: State) -> bool:
    """One page of several that would not load is no failure. Nor are failing tests, if it was only to run them."""
    *earlier, last = state["actions"]
    if last["tool"] == run_tests.name:
        return last["outcome"] == "failed" and all(each["tool"] == last["tool"] for each in earlier if each["changed"])
    return last["tool"] == "fetch_page" and any(each["outcome"] == "done" for each in earlier)


def _as_a_request(request: AnyMessage, message_id: str, text: str, marks: list[str]) -> AnyMessage:
    """A model may have written its text, so the owner's own words go with it."""
    own = {"task": request.id, "asked": request.text, "public": window.public_words(request), "labels": marks}
    return HumanMessage(text, id=message_id, additional_kwargs={KEY: record_of(request) | own})
