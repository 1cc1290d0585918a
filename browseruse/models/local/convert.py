"""Converting a SmolLM2 or SmolLM3 checkpoint from Hugging Face's format to a GGUF file."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from rich.console import Console
from rich.progress import track

from browseruse.core.messages import Json

HEADER_LENGTH_BYTES = 8
EMBEDDING = "model.embed_tokens"
CALLS_TEMPLATE = Path(__file__).with_name("smollm3_calls.jinja")


@dataclass(frozen=True)
class Family:
    """What llama.cpp must be told about one kind of checkpoint."""

    architecture: gguf.MODEL_ARCH
    pre_tokenizer: str
    quantization: gguf.GGMLQuantizationType
    file_type: gguf.LlamaFileType


SMOLLM2 = Family(gguf.MODEL_ARCH.LLAMA, "smollm", gguf.GGMLQuantizationType.Q8_0, gguf.LlamaFileType.MOSTLY_Q8_0)
SMOLLM3 = Family(gguf.MODEL_ARCH.SMOLLM3, "llama-bpe", gguf.GGMLQuantizationType.Q4_0, gguf.LlamaFileType.MOSTLY_Q4_0)


def convert(folder: Path, target: Path) -> None:
    """Write the checkpoint in `folder` to the GGUF file `target`."""
    config = _read_json(folder / "config.json")
    family = SMOLLM3 if config.get("model_type") == "smollm3" else SMOLLM2
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[family.architecture])
    writer.add_file_type(family.file_type)
    _add_architecture(writer, config)
    _add_tokenizer(writer, folder, config, family)
    writer.add_chat_template(_chat_template(folder, family))
    for file in sorted(folder.glob("*.safetensors")):
        _add_tensors(writer, file, config, family)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_architecture(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: Json, family: Family) -> None:
    tokenizer = _read_json(folder / "tokenizer.json")
    ids = dict(tokenizer["model"]["vocab"])
    added_types = {}
    for added in tokenizer["added_tokens"]:
        ids[added["content"]] = added["id"]
        added_types[added["content"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    tokens = sorted(ids, key=ids.__getitem__)
    merges = [merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["model"]["merges"]]

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(family.pre_tokenizer)
    writer.add_token_list(tokens)
    writer.add_token_types([added_types.get(token, gguf.TokenType.NORMAL) for token in tokens])
    writer.add_token_merges(merges)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _chat_template(folder: Path, family: Family) -> str:
    if family is SMOLLM2:
        return str(_read_json(folder / "tokenizer_config.json")["chat_template"])
    own_template = (folder / "chat_template.jinja").read_text(encoding="utf-8")
    return CALLS_TEMPLATE.read_text(encoding="utf-8") + own_template.lstrip()


def _add_tensors(writer: gguf.GGUFWriter, file: Path, config: Json, family: Family) -> None:
    gguf_names = gguf.get_tensor_name_map(family.architecture, config["num_hidden_layers"])
    head_counts = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weights in _read_tensors(file):
        module = name.removesuffix(".weight")
        head_count = head_counts.get(module.rpartition(".")[2])
        if head_count:
            weights = _interleave_rows(weights, head_count)
        number_type = family.quantization
        if weights.ndim == 1:
            number_type = gguf.GGMLQuantizationType.F32
        elif module == EMBEDDING:  # it also chooses the next token, which four bits would blur
            number_type = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(f"{gguf_names[module]}.weight", gguf.quantize(weights, number_type), raw_dtype=number_type)


def _interleave_rows(weights: Any, head_count: int) -> Any:
    """llama.cpp's rotary embedding pairs neighbouring rows, where Hugging Face's pairs the two halves of a head."""
    halves = weights.reshape(head_count, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def _read_tensors(file: Path) -> Iterator[tuple[str, Any]]:
    """Yield the bfloat16 tensors of a safetensors file as float32. numpy has no bfloat16 type to load them as."""
    with file.open("rb") as stream:
        header_length = int.from_bytes(stream.read(HEADER_LENGTH_BYTES), "little")
        header = json.loads(stream.read(header_length))
        header.pop("__metadata__", None)
        data_start = stream.tell()
        for name, tensor in track(header.items(), "Converting", console=Console(stderr=True)):
            start, end = tensor["data_offsets"]
            stream.seek(data_start + start)
            upper_halves = np.frombuffer(stream.read(end - start), "<u2")  # a bfloat16 is the upper half of a float32
            floats = (upper_halves.astype(np.uint32) << 16).view(np.float32)
            yield name, floats.reshape(tensor["shape"])


def _read_json(file: Path) -> Any:
    return json.loads(file.read_bytes())
