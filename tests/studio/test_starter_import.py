"""Downloading and converting a checkpoint, on a miniature of SmolLM3."""

import io
import json
from types import SimpleNamespace

import gguf
import numpy as np
import pytest
from rich.console import Console

from guards.errors import JarvisError
from studio.config.settings import load_settings
from studio.setup import checkpoints, starters
from studio.setup.downloads import Downloads
from studio.setup.progress import show_progress
from tests.rig.servers import LoopbackServer

STARTER = starters.STARTERS[starters.BACKBONE]
CONFIG = {
    "vocab_size": 5,
    "num_hidden_layers": 1,
    "max_position_embeddings": 64,
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "rope_theta": 5e6,
    "rms_norm_eps": 1e-6,
    "eos_token_id": 3,
}
TOKENIZER = {
    "model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": [["a", "b"]]},
    "added_tokens": [
        {"id": 3, "content": "<|im_end|>", "special": True},
        {"id": 4, "content": "<tool_call>", "special": False},
    ],
}


def numbered_rows(count):
    return np.repeat(np.arange(count, dtype=np.float32)[:, None] % 128, 32, axis=1)


TENSORS = {
    "model.layers.0.self_attn.q_proj.weight": numbered_rows(8),
    "model.layers.0.self_attn.k_proj.weight": numbered_rows(4),
    "model.layers.0.mlp.up_proj.weight": numbered_rows(1500),
    "model.norm.weight": np.arange(32, dtype=np.float32),
}


def safetensors(tensors):
    header, data = {}, b""
    for name, values in tensors.items():
        bits = (values.view(np.uint32) >> 16).astype("<u2").tobytes()
        header[name] = {"dtype": "BF16", "shape": values.shape, "data_offsets": [len(data), len(data) + len(bits)]}
        data += bits
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


class Hub(LoopbackServer):
    def __init__(self):
        self.revision, self.sent = "first", 0
        self.files = {
            "config.json": json.dumps(CONFIG).encode(),
            "tokenizer.json": json.dumps(TOKENIZER).encode(),
            "model-1.safetensors": safetensors(TENSORS),
        }

    def listing(self, *_, **__):
        return [SimpleNamespace(path=name, size=len(data), blob_id=self.revision) for name, data in self.files.items()]

    def serve(self, http, _):
        start = int(http.headers.get("range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        data = self.files[http.path[1:]][start:]
        self.sent += len(data)
        http.reply(data, 206 if start else 200)


@pytest.fixture
def hub(monkeypatch):
    with Hub() as hub:
        monkeypatch.setattr(checkpoints, "list_files", hub.listing)
        monkeypatch.setattr(checkpoints, "hf_hub_url", lambda _, name: f"{hub.url}/{name}")
        yield hub


@pytest.fixture
def progress():
    return show_progress(Console(file=io.StringIO(), force_terminal=False))


@pytest.fixture
def fetch(home, hub, progress, tmp_path, monkeypatch):
    monkeypatch.setenv("JARVIS_CACHE", str(tmp_path / "cache"))
    downloads = Downloads(SimpleNamespace(url=hub.url, private=False), load_settings(home))
    return lambda: downloads.fetch(STARTER, progress)["model.gguf"]


def test_the_converted_model_holds_the_weights_and_the_tokens(fetch):
    model = gguf.GGUFReader(fetch())
    values = {each.name: gguf.dequantize(each.data, each.tensor_type) for each in model.tensors}
    assert values["blk.0.attn_q.weight"][:, 0].round().tolist() == [0, 2, 1, 3, 4, 6, 5, 7]
    assert values["blk.0.attn_k.weight"][:, 0].round().tolist() == [0, 2, 1, 3]
    np.testing.assert_allclose(values["blk.0.ffn_up.weight"], numbered_rows(1500), rtol=0.01)
    assert values["output_norm.weight"].tolist() == list(range(32))
    assert model.fields["tokenizer.ggml.tokens"].contents() == ["a", "b", "ab", "<|im_end|>", "<tool_call>"]
    assert model.fields["tokenizer.ggml.token_type"].contents()[3:] == [
        gguf.TokenType.CONTROL,
        gguf.TokenType.USER_DEFINED,
    ]


def test_conversion_shows_progress_frees_the_checkpoint_and_is_done_once(fetch, hub, progress):
    converted, sent = fetch(), hub.sent
    assert "Converting" in (printed := progress.console.file.getvalue()) and "100%" in printed
    assert list(converted.parents[1].rglob("*")) == [converted.parent, converted]
    assert (fetch(), hub.sent) == (converted, sent)


def test_a_damaged_checkpoint_is_downloaded_afresh(fetch, hub):
    hub.files["model-1.safetensors"] = b"not a checkpoint"
    with pytest.raises(JarvisError, match="could not be converted"):
        fetch()
    hub.files["model-1.safetensors"] = safetensors(TENSORS)
    assert len(gguf.GGUFReader(fetch()).tensors) == len(TENSORS)


def test_a_download_goes_on_from_the_byte_where_it_stopped(hub, progress, tmp_path):
    weights = checkpoints.download("a/b", tmp_path, progress) / "model-1.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    hub.sent = 0
    checkpoints.download("a/b", tmp_path, progress)
    assert (hub.sent, weights.read_bytes()) == (100, hub.files[weights.name])


def test_a_new_revision_replaces_what_was_downloaded(hub, progress, tmp_path):
    checkpoints.download("a/b", tmp_path, progress)
    hub.revision = "second"
    checkpoint = checkpoints.download("a/b", tmp_path, progress)
    assert list(tmp_path.iterdir()) == [checkpoint]


def test_a_listed_file_cannot_leave_the_folder(hub, progress, tmp_path):
    hub.files = {"../escaped.json": b"{}"}
    with pytest.raises(JarvisError, match="outside"):
        checkpoints.download("a/b", tmp_path, progress)
