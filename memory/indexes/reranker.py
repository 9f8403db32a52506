"""A small BERT cross-encoder, which reads a query and a text together. Ollama can't run one, and PyTorch is 1 GB."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Encoding, Tokenizer

Array = NDArray[np.float32]
REPOSITORY = "cross-encoder/ms-marco-MiniLM-L6-v2"
MOST_TOKENS = 192


def rerank(folder: Path, query: str, texts: Sequence[str]) -> list[float] | None:
    """None if the model is missing or damaged, or the query is in letters that it wasn't trained on.

    It is loaded for each search, which is quick, so that the idle daemon doesn't hold it.
    """
    if not folder.exists() or not all(each.isascii() for each in query if each.isalpha()):
        return None
    try:
        model = CrossEncoder(folder)
    except Exception as error:  # `tokenizers` raises nothing narrower.
        logging.getLogger(__name__).warning("%s is damaged: %s. Delete it, and run `jarvis setup`.", folder, error)
        return None
    return model.scores(query, texts)


class CrossEncoder:
    def __init__(self, folder: Path) -> None:
        self._config = json.loads((folder / "config.json").read_bytes())
        weights = load_file(folder / "model.safetensors")
        self._weights = {name.removeprefix("bert."): each for name, each in weights.items()}
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(MOST_TOKENS)
        self._tokenizer.no_padding()

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        """Logits: above 0, the text more likely answers the query than not."""
        return [self._score(self._tokenizer.encode(query, text)) for text in texts]

    def _score(self, pair: Encoding) -> float:
        kinds = {"word": pair.ids, "position": list(range(len(pair))), "token_type": pair.type_ids}
        embedded = np.sum([self._weights[f"embeddings.{kind}_embeddings.weight"][at] for kind, at in kinds.items()], 0)
        state = self._normalised(embedded, "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            state = self._layer(state, f"encoder.layer.{number}")
        return float(self._dense(np.tanh(self._dense(state[0], "pooler.dense")), "classifier")[0])

    def _layer(self, state: Array, name: str) -> Array:
        shape = (len(state), self._config["num_attention_heads"], -1)
        query, key, value = (
            self._dense(state, f"{name}.attention.self.{each}").reshape(shape).swapaxes(0, 1)
            for each in ("query", "key", "value")
        )
        attention = query @ key.swapaxes(1, 2) / query.shape[-1] ** 0.5
        attention = np.exp(attention - attention.max(-1, keepdims=True))
        mixed = (attention / attention.sum(-1, keepdims=True) @ value).swapaxes(0, 1).reshape(state.shape)
        state = self._added(state, mixed, f"{name}.attention.output")
        wide = self._dense(state, f"{name}.intermediate.dense")
        gelu = wide / 2 * (1 + np.tanh(0.7978846 * wide * (1 + 0.044715 * wide * wide)))
        return self._added(state, gelu, f"{name}.output")

    def _added(self, state: Array, more: Array, name: str) -> Array:
        return self._normalised(state + self._dense(more, f"{name}.dense"), name)

    def _dense(self, values: Array, name: str) -> Array:
        return np.asarray(values @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"])

    def _normalised(self, values: Array, name: str) -> Array:
        spread = np.sqrt(values.var(-1, keepdims=True) + self._config["layer_norm_eps"])
        scale, shift = (self._weights[f"{name}.LayerNorm.{each}"] for each in ("weight", "bias"))
        return np.asarray((values - values.mean(-1, keepdims=True)) / spread * scale + shift)
