"""Making the plan."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from pydantic import BaseModel, Field, ValidationError

from guards import labels
from guards.errors import ModelError
from guards.models.calls import ModelRequest
from guards.models.messages import Part, human, labels_of, system
from guards.models.registry import Registry
from nodes import window
from nodes.reply import ReplyBuffer
from nodes.routing.classifier import ONE_AGENT_MAX
from nodes.state import Update
from nodes.team.state import Job, TeamState, number_of
from persona import prompts
from persona.agents import Agent

MOST_JOBS = 8
NO_PLAN = "The orchestrator gave no usable plan, so it takes on the whole request itself."


class Sketch(BaseModel):
    agent: str
    task: str = Field(min_length=1)
    needs: list[int]
    """Earlier steps, counted from 1."""


class Sketches(BaseModel):
    steps: list[Sketch] = Field(min_length=1, max_length=MOST_JOBS)


@dataclass(frozen=True)
class Planner:
    lead: Agent
    members: Mapping[str, Agent]
    registry: Registry

    async def __call__(self, state: TeamState) -> Update:
        request, reply = state["messages"][-1], ReplyBuffer.of(state, held=True)
        wanted = ModelRequest(self.lead.role, state["route"]["complexity_score"])
        sketches, loaded = await self._by_model(state, wanted, reply), await self.registry.large_model(wanted)
        sketches = sketches or [Sketch(agent=self.lead.name, task=request.text, needs=[])]
        # Another plan for the same request gets other ids, and so is known for a replay.
        digest = hashlib.sha256(repr(sketches).encode(errors="replace")).hexdigest()[:8]
        marks = labels.merge(labels_of(request), reply.draft["labels"])
        jobs = [
            await self._job(f"{request.id}:{digest}", number, each, marks) for number, each in enumerate(sketches, 1)
        ]
        reply.draft["text"] = ""
        reply.notice("\n".join(["The plan:", *map(_shown, jobs)]))
        return reply.update() | {"jobs": jobs, "loaded": loaded, "audits": 0, "objection": ""}

    async def _by_model(self, state: TeamState, wanted: ModelRequest, reply: ReplyBuffer) -> list[Sketch]:
        request, schema = state["messages"][-1], Sketches.model_json_schema()
        schema["$defs"]["Sketch"]["properties"]["agent"] = {"enum": list(self.members)}
        last_turn = [each for turn in window.turns(state["messages"][:-1])[-1:] for each in turn]
        prompt = [
            system(prompts.make_plan(self.members.values())),
            *window.history(state.get("summary"), last_turn),
            human(request.text, Part.REQUEST, labels_of(request)),
        ]
        with suppress(ModelError, ValidationError):
            answer = await self.registry.chat_model(wanted, reply).ainvoke(prompt, schema=schema)
            steps = Sketches.model_validate_json(answer.text).steps
            in_order = all(0 < need <= at for at, step in enumerate(steps) for need in step.needs)
            if in_order and all(step.agent in self.members for step in steps):
                return steps
        reply.notice(NO_PLAN)
        return []

    async def _job(self, plan_id: str, number: int, sketch: Sketch, marks: list[str]) -> Job:
        agent = self.members.get(sketch.agent, self.lead)
        score = min(agent.complexity, ONE_AGENT_MAX)
        return Job(
            id=f"{plan_id}.{number}",
            agent=agent.name,
            text=sketch.task,
            needs=[f"{plan_id}.{need}" for need in dict.fromkeys(sketch.needs)],
            score=score,
            response_type=str(agent.response_type),
            large_model=await self.registry.large_model(ModelRequest(agent.role, score)),
            labels=marks,
        )


def _shown(job: Job) -> str:
    after = f" (after {' and '.join(map(number_of, job['needs']))})" * bool(job["needs"])
    return f"{number_of(job['id'])}. {job['agent']}: {' '.join(job['text'].split())[:200]}{after}"
