"""The requests that the router learns from: the built-in ones in `examples/`, and the owner's."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from persona.agents import Agent
from persona.responses import ResponseType

BUILT_IN = Path(__file__).with_name("examples")
HEADING = re.compile(r"\[(?P<topic>.+): (?P<response_type>\w+)(?:, (?P<score>\d+))?\]")
# In place of an agent, for requests that only continue the last one. No agent can have this name.
FOLLOW_UP = "follow-up"


class Topic(NamedTuple):
    agent: str
    name: str
    response_type: ResponseType | None = None
    score: int = 0
    """The least complexity score of its requests."""


class Example(NamedTuple):
    text: str
    topic: Topic
    owners: bool = False


def load_examples(agents: Mapping[str, Agent]) -> list[Example]:
    """Built-in examples of agents that are not routed stay in, so their requests are still recognised."""
    examples = [example for path in sorted(BUILT_IN.glob("*.txt")) for example in _read(path)]
    taught = {example.topic.agent for example in examples}
    for name, agent in agents.items():
        if not agent.routed:
            continue
        examples += [Example(text, Topic(name, "your examples"), owners=True) for text in agent.examples]
        if name not in taught:
            examples.append(Example(agent.description, Topic(name, "its description")))
    return examples


def _read(path: Path) -> Iterator[Example]:
    topic = Topic(path.stem, "its examples")
    for line in path.read_text(encoding="utf-8").splitlines():
        if heading := HEADING.fullmatch(line):
            topic = Topic(
                path.stem, heading["topic"], ResponseType(heading["response_type"]), int(heading["score"] or 0)
            )
        elif line and not line.startswith("#"):
            yield Example(line, topic)
