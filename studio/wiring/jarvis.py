"""The parts of JARVIS, each made once from those that it needs. The fields are what has to be opened and closed."""

import asyncio
from collections import ChainMap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property, partial

from graph.activity import Activity
from graph.assistant import Graph, Steps, build_assistant
from graph.conversations import Conversations
from graph.distillation import build_distillation
from graph.erasure import Eraser
from graph.interruption import Interrupter
from graph.read_ahead import ReadAhead, build_read_ahead
from graph.replay import Replay
from graph.runner import Runner
from graph.schedule import Schedule
from graph.unattended import Unattended
from graph.versions import Versions
from guards import policy
from guards.models.machine import Machine
from guards.models.ollama import Ollama
from guards.models.registry import Registry
from guards.network import Resolver
from guards.permission_log import PermissionLog
from guards.undo.journal import Journal
from memory.documents.index import DocumentIndex
from memory.store import Memory
from nodes.action.executor import ToolExecutor
from nodes.agent.tool_ranking import ToolRanker
from nodes.agent.toolset import Toolset
from nodes.agent.warming import PromptCache
from nodes.assistant.read_ahead import ReadAheadStep
from nodes.assistant.summaries import Summarizer
from nodes.assistant.triage import Triage
from nodes.distill.learner import Learner
from nodes.distill.reader import FactReader
from nodes.distill.steps import DistilSteps
from nodes.routing.classifier import Classifier
from nodes.routing.router import SCREEN_AGENT, Router
from nodes.watch.describing import Describer
from persona.agents import Agent, load_agents
from persona.core import Persona
from persona.instructions import Instructions
from persona.tone import Tone
from studio.config import extras
from studio.config.file import save_setting
from studio.config.home import Home
from studio.config.settings import Settings
from studio.config.token import gateway_token
from studio.daemon.ollama_server import OllamaServer
from studio.desktop.presence import Presence
from studio.setup.installer import Installer
from studio.upkeep.releases import Feed
from studio.upkeep.updater import Updater
from studio.wiring.events import Events
from studio.wiring.leftovers import report_leftovers
from studio.wiring.mode import ModeSwitch
from studio.wiring.reach import guard_loader
from studio.wiring.screen import Screen, open_camera, open_screen
from studio.wiring.speech import Speech
from studio.wiring.status import StatusReader
from studio.wiring.steps import assistant_steps
from studio.wiring.stores import Stores
from tools.browser.session import Browser
from tools.calendar.calendars import Calendars
from tools.calendar.store import LocalStore
from tools.context import Services
from tools.documents.indexing import Indexer
from tools.documents.library import Library
from tools.jobs.parts import FinishedParts
from tools.mail.account import Account
from tools.mail.mailbox import Mailbox
from tools.mcp.servers import McpServers
from tools.settings import Service, services_off
from tools.skills import Skills
from tools.tool import Tool
from tools.toolbox import load_tools
from tools.undo import last_change
from tools.web.sites import Web

AWAY_AFTER = timedelta(minutes=15)


@dataclass(frozen=True)
class Jarvis:
    home: Home
    settings: Settings
    stores: Stores
    memory: Memory
    registry: Registry
    ollama: Ollama
    server: OllamaServer
    machine: Machine
    resolver: Resolver
    now: Callable[[], datetime]
    background: set[asyncio.Task[None]] = field(default_factory=set)
    """Work that a request started, and that goes on without it."""

    def assemble(self) -> None:
        """Make every part now. Some read files, so call this in a thread."""
        for name, part in vars(Jarvis).items():
            if isinstance(part, cached_property):
                getattr(self, name)
        self.stores.checkpoints.erasers += [
            self.summarizer.erase,
            self.memory.erase_conversation,
            self.services.parts.erase,
            self._drop_recent,
            lambda _: asyncio.to_thread(self.home.update_backup.unlink, missing_ok=True),
        ]
        self.events.sources.append(self.unattended.take_reports)

    @cached_property
    def token(self) -> str:
        return gateway_token(self.home, self.settings)

    @cached_property
    def instructions(self) -> Instructions:
        return Instructions(self.home.instructions)

    @cached_property
    def persona(self) -> Persona:
        return Persona(self.settings.persona, self.home.core, self.home.profile, self.instructions)

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return load_tools(self.home.tools)

    @cached_property
    def agents(self) -> Mapping[str, Agent]:
        off, agents = services_off(self.settings.web, self.settings.mail), load_agents(self.home.agents, self.tools)
        return {name: _told_what_is_off(each, self.tools, off) for name, each in agents.items()}

    @cached_property
    def switch(self) -> ModeSwitch:
        return ModeSwitch(self.home, self.settings)

    @cached_property
    def conversations(self) -> Conversations:
        return Conversations(self.stores.transcript, self.stores.checkpoints)

    @cached_property
    def events(self) -> Events:
        return Events(self.stores.reminders, self.now)

    @cached_property
    def screen(self) -> Screen:
        observer, approvals = self.agents["screen_vision_passive"], self.stores.approvals
        parts = observer, self.persona, self.registry, self.conversations, approvals, self.events
        return open_screen(self.home, self.settings.screen, *parts, self.now)

    @cached_property
    def library(self) -> Library:
        return Library(DocumentIndex(self.home.indexes / "documents.db", self.registry.embedder))

    @cached_property
    def indexer(self) -> Indexer:
        return Indexer(self.library.index, self.executor.load_guard, self.home.policy, self.registry.lanes)

    @cached_property
    def services(self) -> Services:
        home, settings = self.home, self.settings
        web = Web(settings.web, self.resolver, partial(policy.set_listed, home.policy, "allowed_domains", listed=True))
        return Services(
            settings=settings.actions,
            journal=Journal(home.undo, self.now),
            reminders=self.stores.reminders,
            memory=self.memory,
            library=self.library,
            read_fact=self.learner.read_fact,
            profile=self.persona.profile,
            switch=self.switch,
            conversations=self.conversations,
            desk=self.screen.desk,
            watcher=self.screen.watcher,
            camera=open_camera(home, settings.camera),
            see=self.registry.see,
            web=web,
            browser=Browser(web, home.browser, partial(extras.require, "browser")),
            mail=Mailbox(Account(settings.mail)),
            calendar=Calendars(settings.mail, LocalStore(home.calendar), self.resolver),
            skills=home.skills,
            routines=self.stores.routines,
            tone=Tone(settings.persona, partial(save_setting, home.config, ("persona", "brief"))),
            off=self.toolset.off,
            last_change=partial(last_change, self.stores.approvals, self.toolset.tools),
            find_tools=self.toolset.search,
            now=self.now,
            allow=partial(policy.allow, home.policy, read_only=False),
            instructions=self.instructions,
            parts=FinishedParts(home.jobs),
            ask_model=self.registry.answer,
            decide=self.registry.decide,
            part_tokens=min(settings.models.max_reply_tokens, settings.models.context_tokens // 4) // 3,
        )

    @cached_property
    def toolset(self) -> Toolset:
        home, settings = self.home, self.settings
        mcp = McpServers(home.mcp, home.mcp_catalogue, settings.workspace, self.agents)
        (skills := Skills(home.skills)).refresh()
        tools, off = ChainMap(self.tools, mcp.tools, skills.tools), services_off(settings.web, settings.mail)
        ranker = ToolRanker(tools, self.registry.embedder, home.mcp_vectors)
        return Toolset(tools, self.agents, mcp, skills, ranker, off, settings.models.context_tokens // 3)

    @cached_property
    def executor(self) -> ToolExecutor:
        toolset, guard, stores = self.toolset, guard_loader(self.home, self.settings), self.stores
        records = stores.approvals, stores.audit, PermissionLog(stores.audit)
        return ToolExecutor(toolset.tools, self.agents, self.services, guard, *records, toolset.mcp)

    @cached_property
    def router(self) -> Router:
        classifier = Classifier(self.agents, self.registry.embedder, self.home.routing_cache)
        return Router(self.settings.routing, self.agents, classifier, self.registry, self.executor.mcp)

    @cached_property
    def prompt_cache(self) -> PromptCache:
        return PromptCache(self.persona, self.toolset, self.registry.warmer, self.now)

    @cached_property
    def summarizer(self) -> Summarizer:
        return Summarizer(self.persona, self.registry, self.prompt_cache)

    @cached_property
    def status(self) -> StatusReader:
        return StatusReader(self.ollama, self.registry, self.machine, self.switch, self.screen)

    @cached_property
    def steps(self) -> Steps:
        return assistant_steps(self)

    @cached_property
    def graph(self) -> Graph:
        """Without a checkpointer, as the dev server wants it."""
        return build_assistant(self.steps)

    @cached_property
    def read_ahead(self) -> ReadAhead:
        step = ReadAheadStep(self.steps.route, self.steps.recall, self.steps.prepare, self.prompt_cache, self.registry)
        return ReadAhead(build_read_ahead(step), self._saving_graph, self.registry.lanes)

    @cached_property
    def _saving_graph(self) -> Graph:
        return self.graph.copy({"checkpointer": self.stores.checkpoints})

    @cached_property
    def eraser(self) -> Eraser:
        records = self.stores.approvals, self.stores.audit
        check = partial(report_leftovers, self.home, self.stores.schedules, self.library, self.executor.load_guard)
        return Eraser(
            self.memory, self.conversations, self._saving_graph, *records, self.summarizer, check, self._drop_recent
        )

    @cached_property
    def runner(self) -> Runner:
        stores, control = self.stores, self.screen.desk.control
        parts = stores.approvals, self.conversations, self.eraser, control, stores.routines, self.activity
        return Runner(self._saving_graph, *parts, self.registry.lanes)

    @cached_property
    def unattended(self) -> Unattended:
        stores = self.stores
        records = stores.approvals, stores.transcript
        return Unattended(stores.routines, stores.reminders, self.runner, *records, self.services.mail, self.now)

    @cached_property
    def learner(self) -> Learner:
        return Learner(self.memory, FactReader(self.agents["memory_distiller"], self.registry))

    @cached_property
    def schedule(self) -> Schedule:
        steps = DistilSteps(self.memory, self.learner)
        return Schedule(self.settings.memory, self.memory, build_distillation(steps), self.registry.lanes, self.now)

    @cached_property
    def triage(self) -> Triage:
        agent, stores = self.agents["voice_triage"], self.stores
        return Triage(agent, self.registry, stores.approvals, stores.transcript, self.screen.suggestions)

    @cached_property
    def interrupter(self) -> Interrupter:
        return Interrupter(self.memory, self.conversations, self._saving_graph, self.activity, self.prompt_cache)

    @cached_property
    def describer(self) -> Describer:
        return Describer(self.agents[SCREEN_AGENT], self.persona, self.registry, self.screen.desk.sight)

    @cached_property
    def presence(self) -> Presence:
        return Presence(self.screen, self.conversations, self.events)

    @cached_property
    def replay(self) -> Replay:
        return Replay(self.stores.checkpoints, self.stores.transcript, self.activity)

    @cached_property
    def activity(self) -> Activity:
        return Activity()

    async def _drop_recent(self, thread_id: str = "") -> None:
        """The reports on that conversation, or after a forgetting all of them."""
        self.activity.clear()
        for number, event in list(self.events.news.items()):
            if event.kind != "reminder" and thread_id in ("", event.data.get("thread_id")):
                del self.events.news[number]

    @cached_property
    def versions(self) -> Versions:
        return Versions(self.stores.transcript, self._saving_graph)

    @cached_property
    def installer(self) -> Installer:
        return Installer(self.home, self.settings, self.server, self.registry)

    @cached_property
    def updater(self) -> Updater:
        feed = Feed(self.settings.updates, self.home.policy, self.resolver, self.stores.audit)
        return Updater(self.home, feed, self._is_owner_away, self.events.publish, self.now)

    async def _is_owner_away(self) -> bool:
        last_said, approvals = await self.stores.transcript.last_time(), self.stores.approvals
        is_asked = not all(map(approvals.is_parked, await approvals.open_questions()))
        is_busy = is_asked or self.installer.is_busy or self.presence.state not in ("idle", "watching")
        return not (is_busy or (last_said and abs(self.now() - last_said) < AWAY_AFTER))

    @cached_property
    def speech(self) -> Speech:
        return Speech(self.home)


def _told_what_is_off(agent: Agent, tools: Mapping[str, Tool], off: Mapping[Service, str]) -> Agent:
    missing = dict.fromkeys(str(tools[name].needs) for name in agent.tools if tools[name].needs in off)
    return agent.model_copy(update={"lacks": ", ".join(filter(None, (*missing, agent.lacks)))})
