"""Writing the checkpoints of SmolLM3 and SmolVLM as GGUF files, since Ollama can't import those architectures."""

import json
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

MATRIX_TYPE, FILE_TYPE = gguf.GGMLQuantizationType.Q8_0, gguf.LlamaFileType.MOSTLY_Q8_0
# Bounds the memory: the largest matrix is 1 GB as float32.
ROWS_AT_ONCE = 1024
# SmolVLM cuts a picture of this size into tiles of 512 pixels. Its own 2,048 makes 17 of them, which is slow on a CPU.
PICTURE_PIXELS = 1024
TEXT, EYES = "model.text_model.", ("model.vision_model.", "model.connector.")
Tensors = dict[str, LocalTensor]


def write_gguf(checkpoint: Path, folder: Path, report: Callable[[int, int], None]) -> None:
    """`report` is told the bytes of the checkpoint that are done, and their total."""
    config = json.loads((checkpoint / "config.json").read_bytes())
    tensors = {
        name.replace(TEXT, "model."): tensor
        for shard in sorted(checkpoint.glob("*.safetensors"))
        for name, tensor in SafetensorsLocal(shard).tensors.items()
    }
    total, done = sum(tensor.data_range.size for tensor in tensors.values()), 0
    for size in _write_files(checkpoint, folder, config, tensors):
        report(done := done + size, total)


def _write_files(checkpoint: Path, folder: Path, config: dict[str, Any], tensors: Tensors) -> Iterator[int]:
    # The last is llama.cpp's name for the way that the tokenizer splits words.
    architecture, splitting = gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"
    if "vision_config" in config:
        eyes = {name: tensors.pop(name) for name in list(tensors) if name.startswith(EYES)}
        writer = gguf.GGUFWriter(folder / "projector.gguf", "clip")
        _add_eyes(writer, config, json.loads((checkpoint / "preprocessor_config.json").read_bytes()))
        yield from _write(writer, gguf.MODEL_ARCH.MMPROJ, eyes, config["vision_config"])
        ending = json.loads((checkpoint / "generation_config.json").read_bytes())["eos_token_id"]
        config, architecture, splitting = (
            config["text_config"] | {"eos_token_id": ending},
            gguf.MODEL_ARCH.LLAMA,
            "smollm",
        )
    writer = gguf.GGUFWriter(folder / "model.gguf", gguf.MODEL_ARCH_NAMES[architecture])
    _add_architecture(writer, config)
    _add_tokenizer(writer, json.loads((checkpoint / "tokenizer.json").read_bytes()), config)
    writer.add_tokenizer_pre(splitting)
    yield from _write(writer, architecture, tensors, config)


def _write(writer: gguf.GGUFWriter, kind: gguf.MODEL_ARCH, tensors: Tensors, config: dict[str, Any]) -> Iterator[int]:
    names = gguf.get_tensor_name_map(kind, config["num_hidden_layers"])
    for name, tensor in tensors.items():
        known_as = names.get_name(name, try_suffixes=(".weight", ".bias"))
        if not known_as or tensor.dtype != "BF16":
            raise ValueError(f"it has an unexpected tensor, {name} ({tensor.dtype})")
        size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, _type_of(name, tensor)))
        writer.add_tensor_info(known_as, tensor.shape, np.dtype(np.float32), size, _type_of(name, tensor))
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for name, tensor in tensors.items():
            writer.write_tensor_data(_quantize(name, tensor, config))
            yield tensor.data_range.size
    finally:
        writer.close()


def _add_eyes(writer: gguf.GGUFWriter, config: dict[str, Any], preparing: dict[str, Any]) -> None:
    vision = config["vision_config"]
    writer.add_type(gguf.GGUFType.MMPROJ)
    writer.add_file_type(FILE_TYPE)
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type(gguf.VisionProjectorType.IDEFICS3)
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_image_size(vision["image_size"])
    writer.add_vision_patch_size(vision["patch_size"])
    writer.add_vision_embedding_length(vision["hidden_size"])
    writer.add_vision_feed_forward_length(vision["intermediate_size"])
    writer.add_vision_block_count(vision["num_hidden_layers"])
    writer.add_vision_head_count(vision["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(vision["layer_norm_eps"])
    writer.add_vision_use_gelu(True)
    writer.add_vision_image_mean(preparing["image_mean"])
    writer.add_vision_image_std(preparing["image_std"])
    writer.add_vision_preproc_image_size(PICTURE_PIXELS)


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
    writer.add_token_list([texts[number] for number in range(config["vocab_size"])])
    writer.add_token_types([types[number] for number in range(config["vocab_size"])])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _type_of(name: str, tensor: LocalTensor) -> gguf.GGMLQuantizationType:
    return MATRIX_TYPE if len(tensor.shape) == 2 and "position_embedding" not in name else gguf.GGMLQuantizationType.F32


def _quantize(name: str, tensor: LocalTensor, config: dict[str, Any]) -> NDArray[Any]:
    rows = np.asarray(tensor.mmap_bytes()).reshape(-1, 2 * tensor.shape[-1])
    count = {"q_proj": "num_attention_heads", "k_proj": "num_key_value_heads"}.get(name.split(".")[-2])
    if count and not name.startswith(EYES):
        # Hugging Face keeps the two rotary halves of a head apart, and GGUF interleaves them.
        rows = rows.reshape(config[count], 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)
    parts = (rows[start : start + ROWS_AT_ONCE] for start in range(0, len(rows), ROWS_AT_ONCE))
    return np.concatenate(
        [gguf.quantize(gguf.dequantize(part, gguf.GGMLQuantizationType.BF16), _type_of(name, tensor)) for part in parts]
    )
