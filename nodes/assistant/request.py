"""What a request may hold, checked in one place for every way in."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, fields, replace
from uuid import uuid4

from langchain_core.messages import AnyMessage, HumanMessage

from guards import labels
from guards.errors import BadInput, TooLarge, suggest
from guards.labels import Label
from guards.models.messages import KEY, record_of
from guards.models.settings import Mode
from memory.conversations.transcript import Channel

MAX_MESSAGE_CHARACTERS = 100_000
MAX_CONTEXT_CHARACTERS = 200_000
MENTION = re.compile(r"\s*@([A-Za-z]\w*)[:,]?(?:\s+|\Z)")
# Starting a paste with a decorator is not a misspelt agent.
CODE_AFTER_MENTION = re.compile(r"\s*@\w+[ \t]*\n\s*(?:@|def |class |async |public |private )")


@dataclass(frozen=True)
class Request:
    text: str
    agent: str | None = None
    channel: Channel = "text"
    context: str = ""
    """Pasted or piped text, which is not the owner's own words."""
    mode: Mode | None = None
    labels: list[str] = field(default_factory=list)
    picture: str | None = None
    """The name under which one is held in memory."""
    cwd: str | None = None
    model: str | None = None
    style: str = ""
    """How an app wants replies written. It is neither recorded nor learned from."""

    @classmethod
    def from_window(cls, message: AnyMessage) -> "Request":
        record = record_of(message)
        options = {each.name: record[each.name] for each in fields(cls) if each.name in record.keys() - {"text"}}
        return cls(message.text if isinstance(message, HumanMessage) else "", **options)

    def to_window(self) -> AnyMessage:
        options = {name: value for name, value in vars(self).items() if name != "text" and value}
        record = options | {"labels": self.own_labels()}
        return HumanMessage(self.text, id=str(uuid4()), additional_kwargs={KEY: record})

    def own_labels(self) -> list[str]:
        """One that is to be answered offline must not go out later, as history."""
        applying = {
            Label.VOICE: self.channel == "voice",
            Label.UNTRUSTED: self.context or self.picture,
            Label.SCREEN: self.picture,
            Label.PRIVATE: self.mode == "offline",
        }
        return labels.merge(self.labels, (label for label, applies in applying.items() if applies))

    def checked(self, agents: Collection[str]) -> "Request":
        """The request with any leading `@agent` taken out of its text. Raises if it can't be answered."""
        _check_size("message", self.text, MAX_MESSAGE_CHARACTERS)
        _check_size("attached text", self.context, MAX_CONTEXT_CHARACTERS)
        text, agent = self.text.strip(), self.agent
        if (mention := MENTION.match(text)) and not CODE_AFTER_MENTION.match(text):
            text, agent = text[mention.end() :], mention[1].lower()
        if agent is not None and agent not in agents:
            raise BadInput(f"There is no agent called '{agent[:60]}'. {suggest(agent[:60], agents)}")
        if not text:
            raise BadInput("The message is empty. Type what you would like me to do.")
        return replace(self, text=text, agent=agent)


def _check_size(what: str, text: str, limit: int) -> None:
    if len(text) > limit:
        raise TooLarge(f"The {what} has {len(text):,} characters and the limit is {limit:,}. Send a shorter part.")
