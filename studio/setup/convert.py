"""Writing SmolLM3's checkpoint as a quantized GGUF file, since Ollama can't import that architecture itself."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

MATRIX_TYPE, FILE_TYPE = gguf.GGMLQuantizationType.Q8_0, gguf.LlamaFileType.MOSTLY_Q8_0
# Bounds the memory: the largest matrix is 1 GB as float32.
ROWS_AT_ONCE = 1024


def write_gguf(checkpoint: Path, target: Path, report: Callable[[int, int], None]) -> None:
    """`report` is told the bytes of the checkpoint that are done, and their total."""
    config = json.loads((checkpoint / "config.json").read_bytes())
    tensors = {
        name: tensor
        for shard in sorted(checkpoint.glob("*.safetensors"))
        for name, tensor in SafetensorsLocal(shard).tensors.items()
    }
    writer = gguf.GGUFWriter(target, "smollm3")
    _add_architecture(writer, config)
    _add_tokenizer(writer, json.loads((checkpoint / "tokenizer.json").read_bytes()), config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.SMOLLM3, config["num_hidden_layers"])
    for name, tensor in tensors.items():
        known_as = names.get_name(name, try_suffixes=(".weight",))
        if not known_as or tensor.dtype != "BF16":
            raise ValueError(f"it has an unexpected tensor, {name} ({tensor.dtype})")
        size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, _type_of(tensor)))
        writer.add_tensor_info(known_as, tensor.shape, np.dtype(np.float32), size, _type_of(tensor))
    done, total = 0, sum(tensor.data_range.size for tensor in tensors.values())
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for name, tensor in tensors.items():
            writer.write_tensor_data(_quantize(name, tensor, config))
            done += tensor.data_range.size
            report(done, total)
    finally:
        writer.close()


def _add_architecture(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(FILE_TYPE)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer: gguf.GGUFWriter, tokenizer: dict[str, Any], config: dict[str, Any]) -> None:
    texts = {number: text for text, number in tokenizer["model"]["vocab"].items()}
    types = dict.fromkeys(texts, gguf.TokenType.NORMAL)
    for added in tokenizer["added_tokens"]:
        texts[added["id"]] = added["content"]
        # Control tokens are left out of replies, and <tool_call> has to show.
        types[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smaug-bpe")  # llama.cpp's name for the way this tokenizer splits words.
    writer.add_token_list([texts[number] for number in range(config["vocab_size"])])
    writer.add_token_types([types[number] for number in range(config["vocab_size"])])
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _type_of(tensor: LocalTensor) -> gguf.GGMLQuantizationType:
    return MATRIX_TYPE if len(tensor.shape) == 2 else gguf.GGMLQuantizationType.F32


def _quantize(name: str, tensor: LocalTensor, config: dict[str, Any]) -> NDArray[Any]:
    rows = np.asarray(tensor.mmap_bytes()).reshape(-1, 2 * tensor.shape[-1])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}.get(name.split(".")[-2])
    if heads:  # Hugging Face keeps the two rotary halves of a head apart, and GGUF interleaves them.
        rows = rows.reshape(heads, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)
    parts = (rows[start : start + ROWS_AT_ONCE] for start in range(0, len(rows), ROWS_AT_ONCE))
    return np.concatenate(
        [gguf.quantize(gguf.dequantize(part, gguf.GGMLQuantizationType.BF16), _type_of(tensor)) for part in parts]
    )
