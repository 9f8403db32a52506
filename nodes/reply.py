"""A reply on its way to the owner."""

from collections.abc import Iterable
from datetime import datetime
from uuid import NAMESPACE_OID, uuid5

from guards import labels
from guards.models.calls import Listener, Source
from guards.models.messages import labels_of
from memory.conversations.transcript import Message
from nodes import window
from nodes.events import emit
from nodes.state import NO_MODEL, Draft, State, Update


class ReplyBuffer(Listener):
    """Builds the draft, and streams it unless it is `held`."""

    def __init__(self, draft: Draft, told: list[str], *, held: bool = False) -> None:
        self.draft = draft.copy()
        self.shown = ""
        self._held = held
        self._labels = draft["labels"]
        self._told = told

    @classmethod
    def of(cls, state: State, *, afresh: bool = False, held: bool = False) -> "ReplyBuffer":
        draft = state["draft"] | {"text": ""} if afresh else state["draft"]
        return cls(draft, state.get("told", []), held=held)

    def begin(self, source: Source) -> None:
        super().begin(source)
        self.withdraw()
        self.draft["model"] = source.model
        self.draft["cloud"] = source.cloud
        self.draft["labels"] = labels.merge(self._labels, source.labels)

    def inherit(self, more: Iterable[str]) -> None:
        self._labels = self.draft["labels"] = labels.merge(self.draft["labels"], more)

    def withdraw(self) -> None:
        self.draft["text"] = ""
        self.show("")

    def text(self, text: str) -> None:
        self.draft["text"] += text
        if not self._held:
            self.show(self.draft["text"])

    def notice(self, text: str, *, once: bool = False) -> None:
        if text in self.draft["notices"] or text in self._told:
            return
        if once:
            self._told = [*self._told, text]
        self.draft["notices"] = [*self.draft["notices"], text]
        emit("notice", text=text)

    def show(self, text: str) -> None:
        if not text.startswith(self.shown):
            emit("replace", text=text)
        elif text != self.shown:
            emit("token", text=text[len(self.shown) :])
        self.shown = text

    def update(self) -> Update:
        return {"draft": self.draft, "told": self._told}


def reply_message(state: State, draft: Draft, now: datetime) -> Message:
    request = state["messages"][-1]
    return Message(
        id=str(uuid5(NAMESPACE_OID, f"{request.id} {draft['text']}")),  # The same if this step runs again.
        text=draft["text"],
        time=now.isoformat(),
        channel="voice" if window.is_spoken(request) else "text",
        origin="tool" if draft["model"] == NO_MODEL else "model",
        labels=labels.merge(draft["labels"], labels_of(request), *(each["labels"] for each in state["actions"])),
        reply_to=request.id,
        agent=state["route"]["agent"],
        model=draft["model"],
    )
