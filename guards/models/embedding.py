"""The embedding model."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from guards.errors import ModelError
from guards.models.lanes import Lanes
from guards.models.ollama import Installed, Ollama

Vectors = NDArray[np.float32]
ALWAYS_FITS = 32


class Embedder(Protocol):
    """Every method raises `ModelError` when the model is missing or down."""

    async def identity(self) -> str:
        """Changes when the model does, and stored vectors no longer compare."""

    async def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of unit length for each text."""

    async def embed_documents(self, texts: Sequence[str]) -> Vectors:
        """The same, for texts that will be searched among. Some models treat those differently from a query."""


class OllamaEmbedder:
    def __init__(self, name: str, ollama: Ollama, lanes: Lanes) -> None:
        self._name = name
        self._ollama = ollama
        self._lanes = lanes
        self._needs_prefix = "nomic-embed" in name.lower()
        self._last_query: tuple[int, Vectors] | None = None

    async def identity(self) -> str:
        return f"{self._name}@{(await self._model()).digest}"

    async def embed(self, texts: Sequence[str]) -> Vectors:
        if len(texts) != 1:
            return await self._embed("search_query: ", texts)
        # The router, the tools, the facts and the documents each ask for the request's.
        key = hash((await self.identity(), texts[0]))
        if not (last := self._last_query) or last[0] != key:
            last = self._last_query = key, await self._embed("search_query: ", texts)
        return last[1].copy()

    async def embed_documents(self, texts: Sequence[str]) -> Vectors:
        return await self._embed("search_document: ", texts)

    async def _embed(self, prefix: str, texts: Sequence[str]) -> Vectors:
        inputs = [prefix + text for text in texts] if self._needs_prefix else texts
        with self._lanes.interactive():
            model = await self._model()
            rows = await self._rows(model.name, inputs)
        if len(rows) != len(texts):
            raise ModelError(f"{self._name} gave no vectors. Set MODEL_EMBEDDING to an embedding model.")
        vectors = np.asarray(rows, dtype=np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
        return vectors

    async def _rows(self, model: str, texts: Sequence[str]) -> list[list[float]]:
        """Ollama cuts a long text to fit, but now and then not by enough, and then refuses the whole batch."""
        try:
            return await self._ollama.embed(model, texts)
        except ModelError as error:
            if "context length" not in str(error) or max(map(len, texts), default=0) <= ALWAYS_FITS:
                raise
        if len(texts) == 1:
            return await self._rows(model, [texts[0][: len(texts[0]) // 2]])
        return [row for text in texts for row in await self._rows(model, [text])]

    async def _model(self) -> Installed:
        model = await self._ollama.find(self._name)
        if model.remote:
            raise ModelError(f"{self._name} runs in the cloud. Set MODEL_EMBEDDING to a local model.")
        return model
