"""What the steps read and write. Plain values only, so that a checkpoint never depends on our classes."""

from typing import Annotated, Any, Literal, NotRequired

from langchain_core.messages import AnyMessage
from langgraph.graph.message import add_messages
from typing_extensions import TypedDict

NO_MODEL = "none"
Outcome = Literal["done", "failed", "refused", "cancelled", "expired", "unknown"]


class Summary(TypedDict):
    text: str
    labels: list[str]


class Recollection(TypedDict):
    text: str
    labels: list[str]


class Passage(Recollection):
    part: str
    """Its part in the prompt."""
    path: NotRequired[str]


class Route(TypedDict):
    agent: str
    complexity_score: int
    response_type: str
    reason: str
    command: str | None
    team: NotRequired[bool]
    mood: NotRequired[list[str]]
    sure: NotRequired[bool]
    asked: NotRequired[bool]
    """The backbone was asked which agent it should be."""
    follows_up: NotRequired[bool]
    chosen: NotRequired[bool]
    """The owner or a team's plan named the agent, so it doesn't hand over."""


class Draft(TypedDict):
    """The reply as it stands."""

    text: str
    model: str
    cloud: bool
    labels: list[str]
    notices: list[str]
    error: str | None
    undone: NotRequired[bool]
    """A change may have been wanted or claimed, so the owner is told if none was made."""
    unfinished: NotRequired[bool]
    """The job stopped at its budget."""
    files: NotRequired[list[str]]
    """Those that a weak model was shown, in place of what `prepare` found."""
    cited: NotRequired[str]
    """The sources that end the text. A model that saw them in a later turn would write its own."""


class Call(TypedDict):
    id: str
    tool: str
    arguments: dict[str, Any]
    call_id: NotRequired[str]
    """The id of the model's tool call that this answers."""
    by_weak_model: NotRequired[bool]
    plan: NotRequired[str]
    """The id in the ledger of a plan that it was shown in."""


class Action(Call):
    outcome: Outcome
    result: str
    labels: list[str]
    changed: bool
    """Whether it ran with the power to change something."""
    found: NotRequired[list[str]]
    """Tools that it found."""
    rest: NotRequired[str]
    """For the model: how to get what is left out of the result."""
    for_owner: NotRequired[str]
    is_partial: NotRequired[bool]


class Spent(TypedDict):
    """By a job, since it began or was told to go on."""

    steps: int
    seconds: float
    tokens: int


class Pending(TypedDict):
    confirmation_key: str
    thread_id: str
    tool: str
    arguments: dict[str, Any]
    preview: str
    phrase: str
    wider_phrase: str | None
    received_confirmations: int
    required_confirmations: int
    expires_at: str


class Answer(TypedDict):
    key: str
    """The key of the question that was asked, which binds the answer to that one step."""
    value: Any


class Input(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]


class Work(TypedDict, total=False):
    """What an agent or an action hands back."""

    draft: Draft
    actions: list[Action]
    calls: list[Call]
    """Those still to be made, the next first."""
    steps: list[AnyMessage]
    """The model's tool calls for the request, and their results."""
    passages: list[Passage]
    tools: list[str]
    """Those that were picked for the request."""
    spent: Spent | None
    told: list[str]
    """Notices that are given once in a conversation."""


class State(Input, Work, total=False):
    """`messages` is a bounded window that ends with the request. `summary` stands for all before it."""

    summary: Summary | None
    route: Route
    recalled: list[Recollection]
    unfinished: AnyMessage | None
    """The last request, whole, if it can be told to go on. Its steps and actions are still here."""


class ActionState(State, total=False):
    pending: Pending | None
    answer: Answer | None
    ready: bool


Update = dict[str, Any]


def new_draft() -> Draft:
    return Draft(text="", model=NO_MODEL, cloud=False, labels=[], notices=[], error=None)


def no_work() -> Update:
    lists = ("actions", "calls", "steps", "passages", "tools", "recalled")
    return {"spent": None, "unfinished": None, **{name: [] for name in lists}}
