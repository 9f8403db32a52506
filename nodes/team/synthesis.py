"""One answer from the jobs' results, and the auditor's check of it."""

import asyncio
from dataclasses import dataclass, replace

from langgraph.config import get_config
from pydantic import BaseModel

from guards.errors import ModelError
from guards.models import tokens
from guards.models.calls import ModelRequest
from guards.models.messages import Part, by_example, human
from guards.models.registry import Registry
from nodes.action.executor import ToolExecutor
from nodes.agent.prompt import model_request, prompt_for
from nodes.reply import ReplyBuffer
from nodes.state import Update
from nodes.team.state import Job, Outcome, TeamState, number_of
from persona import prompts
from persona.agents import Agent
from persona.core import Persona
from tools.web.sites import ADDRESS

VERDICT_TOKENS, AUDITED_TOKENS = 100, 1200
AS_THEY_CAME = "The auditor did not pass the summary, so here are the results as they came."


class Verdict(BaseModel):
    ok: bool
    problem: str


@dataclass(frozen=True)
class Editor:
    lead: Agent
    auditor: Agent
    persona: Persona
    registry: Registry
    executor: ToolExecutor

    async def synthesize(self, state: TeamState) -> Update:
        """Nothing is shown until it is audited. A model too small to merge results is not asked to."""
        reply = ReplyBuffer.of(state, afresh=True, held=True)
        done = [(job, outcome) for job, outcome in _ended(state) if outcome["status"] == "done"]
        wanted = self._request(state)
        is_worth_merging = len(done) > 1 and not get_config()["configurable"].get("leaving")
        try:
            if is_worth_merging and not await self.registry.is_weak(wanted):
                guidance = prompts.merge_results(state["objection"], state["route"]["mood"], spoken=wanted.spoken)
                prompt = prompt_for(state, await asyncio.to_thread(self.persona.opening), human(guidance))
                prompt += [
                    human(prompts.result_of(job["agent"], each["draft"]["text"]), Part.STEP, each["draft"]["labels"])
                    for job, each in done
                ]
                await self.registry.chat_model(wanted, reply).ainvoke(prompt)
        except ModelError as error:
            reply.draft["text"] = ""
            reply.notice(f"{error} Here are the results as they came.")
        reply.draft["cloud"] |= state["draft"]["cloud"]
        return reply.update()

    async def audit(self, state: TeamState) -> Update:
        reply, text = ReplyBuffer.of(state), state["draft"]["text"]
        if objection := text and (self._against_the_record(state) or await self._against_the_request(state, reply)):
            if not state["audits"]:
                reply.notice(f"The auditor sent the answer back: {objection}")
                return reply.update() | {"objection": objection, "audits": 1}
            reply.notice(AS_THEY_CAME)
            text = ""
        # What was not done is told from the record, whatever the summary says.
        told = (_shown(job, outcome) for job, outcome in _ended(state) if not text or outcome["status"] != "done")
        reply.draft["text"] = "\n\n".join(filter(None, (text, *told)))
        reply.show(reply.draft["text"])
        return reply.update() | {"objection": ""}

    def _request(self, state: TeamState) -> ModelRequest:
        """On the large model that is loaded already."""
        roles = (
            self.executor.agents[job["agent"]].role
            for job in state["jobs"]
            if job["large_model"] == state["loaded"] != ""
        )
        return replace(
            model_request(self.lead, state, self.executor.services.switch.mode), role=next(roles, self.lead.role)
        )

    def _against_the_record(self, state: TeamState) -> str:
        text, results = state["draft"]["text"], " ".join(each["draft"]["text"] for _, each in _ended(state))
        if invented := [url for url in ADDRESS.findall(text) if url not in results]:
            return f"No step gave the address {invented[0][:100]}."
        return ""

    async def _against_the_request(self, state: TeamState, reply: ReplyBuffer) -> str:
        steps = "\n".join(f"- {job['text'][:200]}: {outcome['status']}" for job, outcome in _ended(state))
        actions = ", ".join(f"{each['tool']} ({each['outcome']})" for each in state["actions"]) or "none"
        request, answer = (
            tokens.clip(each, AUDITED_TOKENS) for each in (state["messages"][-1].text, state["draft"]["text"])
        )
        prompt = by_example(self.auditor.brief, {}, prompts.audit(request, steps, actions, answer))
        try:
            verdict = await self.registry.decide(prompt, Verdict, VERDICT_TOKENS)
        except ModelError:
            reply.notice("The auditor gave no verdict, so the answer was checked against the record alone.")
            return ""
        return "" if verdict.ok else verdict.problem[:300] or "It does not answer the request."


def _ended(state: TeamState) -> list[tuple[Job, Outcome]]:
    return [(job, state["outcomes"][job["id"]]) for job in state["jobs"]]


def _shown(job: Job, outcome: Outcome) -> str:
    status = {"done": "", "failed": " (not done)", "skipped": " (not started)"}[outcome["status"]]
    title = " ".join(job["text"].replace("*", r"\*").split())[:120]
    return f"**{number_of(job['id'])}. {title}**{status}\n\n{outcome['draft']['text']}"
