"""The first step: take the request in, label and record it, and decide who answers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import takewhile

from langchain_core.messages import AnyMessage, HumanMessage, RemoveMessage
from langgraph.config import get_config
from langgraph.graph.message import REMOVE_ALL_MESSAGES

from guards import labels, phrases
from guards.approvals import Approvals
from guards.errors import BadInput
from guards.labels import Label
from guards.models.messages import labels_of
from memory.conversations.transcript import Message, Transcript
from memory.facts.progress import Progress
from nodes import window
from nodes.assistant.request import Request
from nodes.events import current_thread
from nodes.reply import ReplyBuffer
from nodes.routing.router import SCREEN_AGENT, Router, declining
from nodes.state import Route, State, Update, new_draft, no_work
from persona import prompts
from persona.tone import Tone
from tools.memory import remember
from vision.suggestions import Suggestion, Suggestions

SUPERSEDED = "The action that awaited your confirmation was cancelled."
WORDS_ONLY = "The embedding model is unavailable, so requests are routed by their words alone. See `jarvis doctor`."


@dataclass(frozen=True)
class RouteStep:
    router: Router
    transcript: Transcript
    approvals: Approvals
    progress: Progress
    suggestions: Suggestions
    tone: Tone
    now: Callable[[], datetime]

    async def __call__(self, state: State) -> Update:
        *earlier, incoming = state["messages"] or [HumanMessage("")]
        thread_id, reply = current_thread(), ReplyBuffer(new_draft(), state.get("told", []))
        try:
            request = Request.from_window(incoming).checked(self.router.agents)
        except BadInput as error:  # The gateway checks first, but the dev server doesn't.
            reply.draft["error"] = str(error)
            reply.notice(str(error))
            return reply.update() | {"messages": [RemoveMessage(REMOVE_ALL_MESSAGES), *earlier]}
        answer, offer = self.suggestions.hear(request.text) or (None, None)
        if offer and answer == "yes":
            request = _taking_up(request, offer)
        earlier += await self._interrupted_reply(thread_id, earlier)

        # Recorded before routing, which may be slow, fail or be cancelled.
        said = Message(str(incoming.id), request.text, self.now().isoformat(), request.channel, "owner")
        said = replace(
            said,
            labels=labels.merge(
                request.own_labels(),
                [Label.UNLEARNED] * await self._is_unlearned(said.id),
            ),
        )
        await self.transcript.add(thread_id, [*_pasted(request, said), said])
        if (job := state.get("unfinished")) and phrases.is_go_on(request.text) and not request.context:
            return _going_on(state, job)
        if await self.approvals.cancel(thread_id):
            reply.notice(SUPERSEDED)
        route, words_only = await self.decide(request, state.get("route"), earlier, answer)
        if words_only:
            reply.notice(WORDS_ONLY, once=True)
        if marks := self._more_labels(route, earlier):
            said = replace(said, labels=labels.merge(said.labels, marks))
            await self.transcript.add(thread_id, [*_pasted(request, said), said])
        return self._update(earlier, request, said, route) | reply.update()

    async def decide(
        self, request: Request, previous: Route | None, earlier: list[AnyMessage], answer_to_offer: str | None = None
    ) -> tuple[Route, bool]:
        """The route, and whether it was found by words alone."""
        if answer_to_offer in ("no", "later"):
            route, words_only = declining(snoozes=answer_to_offer == "later"), False
        else:
            route, words_only = await self.router.route(request, previous)
        route["team"] = self.router.is_for_a_team(route["agent"], route["complexity_score"])
        route["mood"] = self.tone.mood([*filter(None, map(window.owners_words, earlier)), request.text], self.now())
        return route, words_only

    async def _is_unlearned(self, message_id: str) -> bool:
        """A fork asks again what may have been said while learning was paused."""
        copies = await self.transcript.with_id(message_id) if get_config()["configurable"].get("forked") else []
        was_paused = any(Label.UNLEARNED in each.message.labels for each in copies)
        return was_paused or bool(await self.progress.paused_until())

    def _more_labels(self, route: Route, earlier: list[AnyMessage]) -> list[str]:
        """A request that leans on a private turn is private too."""
        leaned_on = window.turns(earlier)[-1] if earlier and route.get("follows_up") else []
        return labels.merge(
            labels.private(labels_of(*leaned_on)),
            [Label.PRIVATE] * self.router.agents[route["agent"]].private,
            [Label.MEMORY] * (route["command"] == remember.name),
        )

    async def _interrupted_reply(self, thread_id: str, earlier: list[AnyMessage]) -> list[AnyMessage]:
        """What the owner saw of a reply whose run was cancelled, or killed before its last checkpoint."""
        if not earlier or not isinstance(earlier[-1], HumanMessage):
            return []
        shown = await self.transcript.last_reply_to(thread_id, str(earlier[-1].id))
        return [window.to_window(shown)] if shown else []

    def _update(self, earlier: list[AnyMessage], request: Request, said: Message, route: Route) -> Update:
        names = ("context", "picture", "cwd", "model", "style")
        extra = {name: value for name in names if (value := getattr(request, name))}
        stamped = window.to_window(said, mode=request.mode, **extra)
        messages = [RemoveMessage(REMOVE_ALL_MESSAGES), *earlier, stamped]
        return {"messages": messages, "route": route} | no_work()


def _going_on(state: State, job: AnyMessage) -> Update:
    """As the same request, so that its steps, its grants and its one undo go on, and no action is repeated."""
    before = takewhile(lambda each: each.id != job.id, state["messages"][:-1])
    draft = new_draft() | {"labels": state["draft"]["labels"]}
    return {
        "messages": [RemoveMessage(REMOVE_ALL_MESSAGES), *before, job],
        "draft": draft,
        "unfinished": None,
        "spent": None,
    }


def _taking_up(request: Request, offer: Suggestion) -> Request:
    """What the screen said goes as pasted text, so it is never taken for the owner's words."""
    marks = labels.merge(request.labels, [Label.SCREEN, Label.UNLEARNED])
    return replace(request, text=prompts.TAKE_UP_OFFER, agent=SCREEN_AGENT, context=offer.trouble.excerpt, labels=marks)


def _pasted(request: Request, said: Message) -> list[Message]:
    pasted = replace(said, id=f"{said.id}:pasted", text=request.context, origin="pasted")
    return [pasted] if request.context else []
