"""convert.py REPOSITORY FILE.gguf [ADAPTER]: writes a SmolLM2 model, or a LoRA of it, as GGUF.

llama.cpp's own converters are not in its package.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy
from huggingface_hub import hf_hub_download


def tensors(path):
    """The tensors of a safetensors file, in float32. A bfloat16 is the upper half of one."""
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    index = json.loads(data[8:start])
    index.pop("__metadata__", None)
    for name, entry in index.items():
        first, last = entry["data_offsets"]
        width, shift = {"BF16": ("<u2", 16), "F32": ("<u4", 0)}[entry["dtype"]]
        bits = numpy.frombuffer(data[start + first : start + last], width)
        yield name, (bits.astype("<u4") << shift).view("<f4").reshape(entry["shape"])


def with_rotation_pairs(config, module, tensor):
    """llama.cpp rotates neighbouring dimensions, where Transformers pairs the two halves."""
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    if count := heads.get(module.split(".")[-1]):
        return tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
    return tensor


def add_weights(writer, config, path):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in tensors(path):
        module = name.removesuffix(".weight")
        tensor = with_rotation_pairs(config, module, tensor)
        narrow = tensor.astype("<f2") if tensor.ndim > 1 else tensor
        writer.add_tensor(f"{names.get_name(module)}.weight", narrow)


def add_adapter(writer, config, folder):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    alpha = json.loads((folder / "adapter_config.json").read_text())["lora_alpha"]
    writer.add_type(gguf.GGUFType.ADAPTER)
    writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
    writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, alpha)
    for name, tensor in tensors(folder / "adapter_model.safetensors"):
        module, factor, _ = name.removeprefix("base_model.model.").rsplit(".", 2)
        if factor == "lora_B":
            tensor = with_rotation_pairs(config, module, tensor)
        writer.add_tensor(f"{names.get_name(module)}.weight.{factor.lower()}", tensor)


def add_shape(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer, config, tokenizer):
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    kinds = {True: gguf.TokenType.CONTROL, False: gguf.TokenType.NORMAL}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds[token in special] for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def main(repository, output, adapter=None):
    def fetch(name):
        return Path(hf_hub_download(repository, name))

    config = json.loads(fetch("config.json").read_text())
    writer = gguf.GGUFWriter(output, "llama")
    if adapter:
        add_adapter(writer, config, Path(adapter))
    else:
        add_shape(writer, config)
        add_tokenizer(writer, config, json.loads(fetch("tokenizer.json").read_text()))
        add_weights(writer, config, fetch("model.safetensors"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
