"""Choosing an agent for a request without asking a chat model."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from guards.errors import ModelError
from guards.models.embedding import Embedder
from nodes.routing.model import ONE_AGENT_MAX, ExampleModel, Reading, needs_team
from nodes.routing.vectors import VectorCache, embed_checked
from nodes.routing.words import head_and_tail
from persona.agents import DEFAULT_AGENT, Agent
from persona.examples import FOLLOW_UP, Topic, load_examples
from persona.responses import ResponseType

__all__ = ["ONE_AGENT_MAX", "Classifier", "Guess"]

# A wrong guess costs only a hand-over, so an agent that is likelier than all the others together will do.
SURE_PROBABILITY = 0.5
# A needless team costs minutes, and one agent can often do the work all the same.
TEAM_PROBABILITY = 0.6
MAX_CANDIDATES = 3


@dataclass(frozen=True)
class Guess:
    agent: str
    complexity_score: int
    response_type: ResponseType
    reason: str
    sure: bool
    candidates: tuple[str, ...]
    """The likeliest agents, best first, for the backbone to choose from when this is not sure."""
    words_only: bool
    """Whether the embedder was wanted and unavailable."""
    follows_up: bool
    """Whether it only continues the last request. The other fields then serve if there was none."""


class Classifier:
    def __init__(self, agents: Mapping[str, Agent], embedder: Embedder, cache_file: Path) -> None:
        self._agents = agents
        self._embedder = embedder
        self._cache = VectorCache(embedder, cache_file)
        self._identity: str | None = None
        self._full_model: ExampleModel | None = None
        self._words_model: ExampleModel | None = None
        self._preparing = asyncio.Lock()
        self._fitting_words = asyncio.Lock()

    async def prepare(self) -> None:
        """Embed the examples and learn from them, unless that is done. Raises `ModelError`."""
        await self._fit_words()
        async with self._preparing:
            identity = await self._embedder.identity()
            if self._full_model and identity == self._identity:
                return
            self._full_model = None
            examples = await asyncio.to_thread(load_examples, self._agents)
            vectors = await self._cache.vectors([head_and_tail(example.text) for example in examples], identity)
            self._full_model = await asyncio.to_thread(ExampleModel, examples, vectors)
            self._identity = identity

    async def classify(self, text: str) -> Guess:
        try:
            return self._guess(await self._read_with_embedder(text), words_only=False)
        except ModelError:
            return self._guess((await self._fit_words()).read(text), words_only=True)

    def rate(self, agent_name: str) -> tuple[int, ResponseType]:
        """The usual score and form of reply, for an agent that is already decided."""
        agent = self._agents[agent_name]
        return agent.complexity, agent.response_type

    async def _read_with_embedder(self, text: str) -> Reading:
        if not self._full_model:
            await self.prepare()
        model = self._full_model
        (vector,) = await embed_checked(self._embedder, [head_and_tail(text) or "?"])
        if not model or len(vector) != model.dimensions:
            self._full_model = None
            self._cache.discard()
            raise ModelError("The embedding model has changed. The examples will be embedded again.")
        return model.read(text, vector)

    async def _fit_words(self) -> ExampleModel:
        async with self._fitting_words:
            if not self._words_model:
                self._words_model = await asyncio.to_thread(lambda: ExampleModel(load_examples(self._agents)))
        return self._words_model

    def _guess(self, reading: Reading, *, words_only: bool) -> Guess:
        chances = reading.chances
        likeliest = max(chances, key=chances.__getitem__)
        ranked = sorted((each for each in chances if _may_choose(each, chances[each])), key=lambda each: -chances[each])
        topic = reading.owners_choice or ranked[0]
        agent = self._routed(topic.agent)
        score, response_type = self.rate(agent)
        reason = "like one of your examples" if reading.owners_choice else f"closest to {topic.name}"
        if agent == topic.agent:
            score, response_type = max(score, topic.score), topic.response_type or response_type
        else:
            reason = f"{reason}, but {topic.agent} is not routed"
        return Guess(
            agent=agent,
            complexity_score=score,
            response_type=response_type,
            reason=reason,
            sure=bool(reading.owners_choice) or chances[topic] >= SURE_PROBABILITY,
            candidates=tuple(dict.fromkeys([agent, *(self._routed(each.agent) for each in ranked)]))[:MAX_CANDIDATES],
            words_only=words_only,
            follows_up=likeliest.agent == FOLLOW_UP and not reading.owners_choice,
        )

    def _routed(self, name: str) -> str:
        """The default agent stands in for one that the router may not choose."""
        return name if name in self._agents and self._agents[name].routed else DEFAULT_AGENT


def _may_choose(topic: Topic, chance: float) -> bool:
    return topic.agent != FOLLOW_UP and (chance >= TEAM_PROBABILITY or not needs_team(topic))
