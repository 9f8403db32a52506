"""What lies between a call and its effect: the policy, the guards, the snapshot and the audit log."""

import asyncio
import hashlib
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from guards import labels, risk
from guards.approvals import Approvals, Proposal, Stage
from guards.audit import Audit
from guards.control import Control
from guards.errors import JarvisError, Refused, file_trouble
from guards.labels import Label
from guards.models.messages import labels_of, record_of
from guards.paths import GuardLoader, PathGuard
from guards.permission_log import PermissionLog
from guards.policy import Policy
from guards.risk import COVERED_BY_A_GRANT, Risk, Situation
from memory.schedules.routines import ROUTINE
from nodes import window
from nodes.action import grants, plans
from nodes.action.grants import Grant, Grants
from nodes.action.naming import is_named
from nodes.action.undoably import act_undoably, outcome_of
from nodes.agent.prompt import model_request
from nodes.agent.toolset import FOR_EVERY_AGENT, colleagues
from nodes.budget import spent
from nodes.events import current_thread, emit
from nodes.state import Call, State
from persona.agents import Agent
from tools.context import Context, Services
from tools.mcp.servers import McpServers
from tools.skills import may_use_skill
from tools.steering import STEERING
from tools.tool import Plan, Result, Tool
from tools.web.search import search_web

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Prepared:
    context: Context
    plan: Plan
    risk: Risk
    proposal: Proposal
    grant: Grant
    """What approving it would allow besides."""
    confirmations: int
    """Its own, or those of the plan that it was shown in."""

    @property
    def needs_ledger(self) -> bool:
        """Reading twice does no harm."""
        return self.risk is not Risk.READ or self.proposal.required > 0


@dataclass(frozen=True)
class ToolExecutor:
    tools: Mapping[str, Tool]
    agents: Mapping[str, Agent]
    services: Services
    load_guard: GuardLoader
    approvals: Approvals
    audit: Audit
    permission_log: PermissionLog
    mcp: McpServers
    disk: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held from the last look at the paths until the action ends, so that no other action swaps one between."""

    @property
    def grants(self) -> Grants:
        return Grants(self.approvals)

    async def permissions(self, cwd: str = "") -> tuple[Policy, PathGuard]:
        """A change is logged before anything is done under it."""
        policy, paths = await asyncio.to_thread(self.load_guard, cwd)
        await self.permission_log.note(policy, paths.workspace)
        return policy, paths

    async def context(self, state: State) -> Context:
        thread_id, request = current_thread(), state["messages"][-1]
        policy, paths = await self.permissions(window.cwd_of(request))
        limits, used = self.services.settings, spent(state)
        has_profile = bool(await asyncio.to_thread(self.services.profile))
        return Context(
            self.services,
            policy,
            paths,
            thread_id,
            task=window.task_of(request),
            typed="\n".join(map(window.owners_words, state["messages"])),
            granted=await self.approvals.granted(thread_id, str(request.id)),
            step=str(request.id),
            request=request.text,
            public_words="\n".join(map(window.public_words, state["messages"])),
            is_exposed=has_profile or bool(state.get("recalled") or _labels_in(state) - {Label.UNLEARNED}),
            search_results="\n".join(each["result"] for each in state["actions"] if each["tool"] == search_web.name),
            labels=frozenset(_labels_in(state)),
            agent=(agent := self.agents[state["route"]["agent"]]).name,
            colleagues=colleagues(self.agents, agent, state),
            from_owner=bool(state["route"]["command"]),
            attachment=record_of(request).get("context", ""),
            model=record_of(request).get("model"),
            online=model_request(agent, state, self.services.switch.mode).online,
            said=window.owners_words(request) * (not thread_id.startswith(ROUTINE)),
            seconds_left=limits.job_minutes * 60 - used["seconds"],
            tokens_left=limits.job_tokens - used["tokens"],
            tell=lambda text: emit("notice", text=text),
        )

    def tool_for(self, name: str, state: State) -> Tool:
        agent, from_owner = self.agents[state["route"]["agent"]], state["route"]["command"] == name
        usable = [each for each in agent.all_tools if from_owner or not self.tools[each].owner_only]
        usable += [name] * (name in self.tools and not self.tools[name].remote and may_use_skill(agent, name))
        if name not in (*usable, *STEERING, *FOR_EVERY_AGENT) and not self.mcp.may_use(agent, name):
            raise Refused(f"{agent.name} has no tool called {name[:60]}. Use one that is offered, or find_tools.")
        if (needed := self.tools[name].needs) and needed in self.services.off:
            raise Refused(self.services.off[needed])
        return self.tools[name]

    async def judge(self, call: Call, state: State, *, in_a_plan: bool = False) -> Prepared:
        """Judge a call as things stand now. Raises if it may not or cannot be done."""
        await self.mcp.refresh()
        tool, context = self.tool_for(call["tool"], state), await self.context(state)
        try:
            arguments = await asyncio.to_thread(tool.parameters.bind, call["arguments"], context.paths)
            plan: Plan = await outcome_of(partial(tool.plan, context, **arguments))
        except (OSError, UnicodeError) as error:
            raise Refused(_in_words(error)) from None
        level = plan.risk or tool.risk
        touched = [*plan.changes, *(source for source, _ in plan.moves)]
        by_project = level is Risk.WRITING_COMMAND or self.agents[state["route"]["agent"]].project_work
        granted = context.granted + (
            () if by_project else await self.grants.for_files_only(context.thread_id, context.step)
        )
        outside = [path for path in touched if not any(map(path.is_relative_to, granted))]
        control = self.services.desk.control
        situation = Situation(
            untrusted=Label.UNTRUSTED in _labels_in(state),
            granted=bool(touched) and not outside,
            replayed=await self._has_acted_in_another_run(call, state, context),
            network=plan.network,
            plain_steps_approved=control.covers_plain_steps(context.task),
            tool_asks=plan.asks,
            doubtful=call.get("by_weak_model", False) and not is_named(tool, call["arguments"], context.typed),
            previews_everything=self.services.settings.preview_everything and not context.from_owner,
        )
        required = risk.confirmations(level, context.policy.confirmations, situation)
        given = await plans.confirmations_given(self.approvals, context.thread_id, call, _fingerprint(plan), level)
        required = 0 if given >= required else required
        grant = Grant()
        if required and level in COVERED_BY_A_GRANT:
            is_each_wanted = (
                call.get("by_weak_model") or situation.previews_everything or context.policy.confirmations.write
            )
            if by_project:
                grant = await asyncio.to_thread(grants.for_projects, context.paths, outside)
            elif not (is_each_wanted or plan.asks or situation.replayed):
                grant = await asyncio.to_thread(grants.for_files, context.paths, plan, outside)
        granting = "" if in_a_plan else grant.offer(context.paths)
        preview, fingerprint = plan.preview + granting, _fingerprint(plan, granting)
        notes = [_control_wording(control, context.task) * plan.controls, plan.wider.offer if plan.wider else ""]
        shown = f"{preview}\n\n{' '.join(filter(None, notes))}".rstrip()
        asked = (call["id"], context.thread_id, tool.name, call["arguments"], shown, fingerprint, required)
        proposal = Proposal(*asked, wider=plan.wider.phrase if plan.wider else "")
        return Prepared(context, plan, level, proposal, grant, required or given)

    async def judge_plan(self, first: Prepared, state: State) -> Proposal | None:
        """The leading calls as one question, if there are several and any of them needs asking.

        It ends before a call that can't be judged yet, which may depend on those before it.
        """
        parts, places = list[Proposal](), list[Path]()
        for call in state["calls"] if state["calls"][1:] else ():
            if "plan" in call or call["tool"] not in self.tools or not plans.can_be_planned(self.tools[call["tool"]]):
                break
            try:
                prepared = await self.judge(call, state, in_a_plan=True)
            except JarvisError:
                break
            if (
                (prepared.grant.has_commands and prepared.grant.places)
                or prepared.plan.destination
                or prepared.plan.network
            ):
                break
            parts.append(prepared.proposal)
            places += prepared.grant.places
        needs_asking = len(parts) > 1 and any(each.required for each in parts)
        return (
            plans.proposal_for(state["calls"][0], parts, grants.of_places(places), first.context.paths)
            if needs_asking
            else None
        )

    async def _has_acted_in_another_run(self, call: Call, state: State, context: Context) -> bool:
        own = {each["id"] for each in (*state["actions"], call)}
        # A team's steps have ids that differ only after the last dot.
        team = context.step.rpartition(".")[0] if context.step != context.task else None
        return any(
            thread_id != context.thread_id
            or not (action in own or (team and action.startswith(team) and not action.startswith(f"{context.step}:")))
            for action, thread_id in await self.approvals.attempted(context.task)
            if not action.endswith(plans.SUFFIX)
        )

    async def perform(self, prepared: Prepared) -> Result | None:
        """Spend the approval and act. None if there is no approval for exactly this."""
        proposal, context = prepared.proposal, prepared.context
        if prepared.needs_ledger and not await self.approvals.start(proposal):
            return None
        details = {"action": proposal.id, "arguments": proposal.arguments, "confirmations": prepared.confirmations}
        details |= {"granted": list(map(str, prepared.grant.places))} if prepared.grant.places else {}
        try:
            await self.audit.write("started", proposal.tool, context.thread_id, details)
            if destination := prepared.plan.destination or "the network" * prepared.plan.network:
                await self.audit.write("sent", proposal.tool, context.thread_id, details | {"destination": destination})
            await self.grants.give(context.thread_id, context.step, prepared.grant)
            if prepared.plan.controls:
                self.services.desk.control.begin(context.thread_id, context.task)
            if prepared.plan.wider and (entry := await self.approvals.get(proposal.id)) and entry.widened:
                await asyncio.to_thread(prepared.plan.wider.grant)
            result = await act_undoably(prepared.plan, context, prepared.risk)
        except (JarvisError, OSError) as error:
            result = Result(f"That failed: {_in_words(error)}", ok=False)
        except Exception as error:
            log.exception("The tool %s crashed", proposal.tool)
            result = Result(f"That failed with an unexpected {type(error).__name__}. See logs/daemon.log.", ok=False)
        if prepared.needs_ledger:
            stage = Stage.DONE if result.ok else Stage.FAILED
            await self.approvals.finish(proposal.id, stage, result.text[:1000], result.undo)
        # What was read stays out of the log.
        told = {} if self.tools[proposal.tool].untrusted or result.labels else {"result": result.text}
        await self.audit.write("done" if result.ok else "failed", proposal.tool, context.thread_id, details | told)
        return result


def _fingerprint(plan: Plan, granting: str = "") -> str:
    return hashlib.sha256(ascii((plan.preview + granting, plan.fingerprint)).encode()).hexdigest()


def _labels_in(state: State) -> set[str]:
    summary = state.get("summary")
    groups = [*map(labels_of, state["messages"]), *(action["labels"] for action in state["actions"])]
    return set(labels.merge(*groups, state["draft"]["labels"], summary["labels"] if summary else ()))


def _control_wording(control: Control, task: str) -> str:
    return (
        f"This gives me control of the desktop until this request ends, for {control.minutes:g} minutes at most. "
        '"Stop" takes it back.'
    ) * (not control.is_held_by(task))


def _in_words(error: Exception) -> str:
    return file_trouble(error) if isinstance(error, OSError) else str(error)
