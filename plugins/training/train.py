#!/usr/bin/env python3
"""Fine-tunes a LoRA adapter on the folder that `kflow run export-pairs` wrote.

Needs torch and peft. docs/training.md is the guide.
"""
# mypy: disable-error-code="import-not-found"

import argparse
import json
import math
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FORMAT = 1
LINES_KEPT = 10


@dataclass
class Example:
    tokens: list[int]
    answer_size: int  # the last tokens, which alone count towards the loss


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("pairs", type=Path, help="the exported folder")
    add("adapter", type=Path, help="the folder to write")
    add("--base", default="Qwen/Qwen3-14B", help="a model's name on the hub, or its folder")
    add("--rank", type=positive, default=32, help="LoRA's r")
    add("--alpha", type=positive, default=64, help="LoRA's alpha")
    add("--epochs", type=positive, default=4, help="passes over the pairs")
    add("--max-length", type=positive, default=4096, help="tokens of a pair")
    add("--dtype", choices=["bfloat16", "float32"], default="bfloat16", help="of the base model")
    add("--learning-rate", type=float, default=1e-4, help="at the start; it falls to zero")
    add("--batch-size", type=positive, default=8, help="pairs for each step")
    add("--chat-template", type=Path, help="a Jinja file to use in place of the model's")
    add("--seed", type=int, default=0, help="of the adapter's start and the pairs' order")
    return parser.parse_args()


def read_lines(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text("utf-8-sig").split("\n") if line.strip()]


def read_pairs(path: Path) -> list[dict[str, Any]]:
    pairs = []
    for number, line in enumerate(read_lines(path), 1):
        try:
            pairs.append(json.loads(line))
            if not all(
                (pairs[-1]["messages"][-1]["tool_calls"], pairs[-1]["tools"], pairs[-1]["ids"])
            ):
                raise ValueError("no answer, tools or ids")
        except (ValueError, LookupError, TypeError) as error:
            sys.exit(f"{path}: entry {number} is not a pair as export-pairs writes it: {error!r}")
    if not pairs:
        sys.exit(f"{path} has no pairs; export with another --cut-off")
    return pairs


def ids_of(pairs: list[dict[str, Any]]) -> set[str]:
    return {name for pair in pairs for name in pair["ids"]}


def render(tokenizer: Any, pair: dict[str, Any]) -> tuple[str, str]:
    """The prompt and the answer, as the server will lay them out."""

    def chat(messages: list[Any], **options: bool) -> str:
        options["tokenize"] = False
        return str(tokenizer.apply_chat_template(messages, tools=pair["tools"], **options))

    *asked, reply = pair["messages"]
    call = reply["tool_calls"][0]
    # The chat API has the arguments as text, and templates want the object.
    function = call["function"] | {"arguments": json.loads(call["function"]["arguments"])}
    prompt = chat(asked, add_generation_prompt=True)
    whole = chat([*asked, reply | {"tool_calls": [call | {"function": function}]}])
    if not whole.startswith(prompt) or function["name"] not in whole[len(prompt) :]:
        sys.exit("the model's chat template cannot write a tool call; give --chat-template")
    return prompt, whole[len(prompt) :]


def shorter_prompts(prompt: str) -> Iterator[str]:
    """Loses the last lines of the memory, then of the report. The patch always stays whole."""
    yield prompt
    for tag in ("memory", "report"):
        head, opening, rest = prompt.partition(f"<{tag}>\n")
        body, closing, tail = rest.partition(f"</{tag}>")
        lines = body.splitlines(keepends=True)
        while closing and len(lines) > LINES_KEPT:
            lines = lines[: max(LINES_KEPT, len(lines) * 9 // 10)]
            prompt = "".join([head, opening, *lines, closing, tail])
            yield prompt


def encode(tokenizer: Any, pairs: list[dict[str, Any]], limit: int, name: str) -> list[Example]:
    def tokens(text: str) -> list[int]:
        return list(tokenizer(text, add_special_tokens=False, verbose=False).input_ids)

    examples, shortened = [], 0
    for pair in pairs:
        prompt, reply = render(tokenizer, pair)
        answer = tokens(reply)
        for text in shorter_prompts(prompt):
            if len(whole := tokens(text) + answer) <= limit:
                examples.append(Example(whole, len(answer)))
                shortened += text != prompt
                break
    left_out = len(pairs) - len(examples)
    print(f"{name}: {len(examples)} pairs, {shortened} shortened; {left_out} too long", flush=True)
    if not examples:
        sys.exit(f"no pair fits in {limit} tokens; raise --max-length")
    return examples


def summed_loss(model: Any, example: Example) -> Any:
    import torch

    tokens = torch.tensor([example.tokens], device=model.device)
    logits = model(tokens[:, :-1], logits_to_keep=example.answer_size, use_cache=False).logits
    answer = tokens[0, -example.answer_size :]
    return torch.nn.functional.cross_entropy(logits[0].float(), answer, reduction="sum")


def mean_loss(model: Any, examples: list[Example]) -> float:
    import torch

    model.eval()
    with torch.no_grad():
        total = sum(float(summed_loss(model, example)) for example in examples)
    return total / sum(example.answer_size for example in examples)


def load_model(options: argparse.Namespace) -> Any:
    import peft
    import torch
    import transformers

    transformers.set_seed(options.seed)
    base = transformers.AutoModelForCausalLM.from_pretrained(
        options.base, dtype=options.dtype, device_map="auto" if torch.cuda.is_available() else None
    )
    if torch.cuda.is_available():
        base.gradient_checkpointing_enable({"use_reentrant": False})
    # Every projection of the language model. A vision tower has no part in this.
    modules = r"(?!.*vision).*\.(q|k|v|o|qkv|gate|up|gate_up|down)_proj"
    lora = peft.LoraConfig(
        task_type="CAUSAL_LM", r=options.rank, lora_alpha=options.alpha, target_modules=modules
    )
    return peft.get_peft_model(base, lora)


def train(
    model: Any, examples: list[Example], held_out: list[Example], options: argparse.Namespace
) -> list[float]:
    """Saves the epoch with the lowest held-out loss. Returns that loss before and after each."""
    import torch

    size = options.batch_size
    steps = options.epochs * math.ceil(len(examples) / size)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=options.learning_rate)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 1 - step / steps)
    losses = [mean_loss(model, held_out)]
    print(f"before training: held-out loss {losses[0]:.3f}", flush=True)
    for epoch in range(1, options.epochs + 1):
        model.train()
        random.shuffle(examples)
        for start in range(0, len(examples), size):
            batch = examples[start : start + size]
            for example in batch:
                (summed_loss(model, example) / sum(one.answer_size for one in batch)).backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        losses.append(mean_loss(model, held_out))
        print(f"epoch {epoch}: held-out loss {losses[-1]:.3f}", flush=True)
        if losses[-1] < min(losses[:-1]):
            model.save_pretrained(options.adapter)
    return losses


def write_record(options: argparse.Namespace, ids: set[str], losses: list[float]) -> None:
    """The count lets a reader tell a list that has lost lines."""
    settings = {name: value for name, value in vars(options).items() if not isinstance(value, Path)}
    record = {"Format": FORMAT, "IdCount": len(ids), "Settings": settings, "HeldOutLoss": losses}
    (options.adapter / "training-ids.txt").write_text("".join(f"{id}\n" for id in sorted(ids)))
    (options.adapter / "training.json").write_text(json.dumps(record, indent=2) + "\n")


def main() -> None:
    options = parse_options()
    pairs = read_pairs(options.pairs / "train.jsonl")
    held_out = read_pairs(options.pairs / "held-out.jsonl")
    if shared := ids_of(pairs) & ids_of(held_out):
        sys.exit(f"bug {min(shared)} is in both train.jsonl and held-out.jsonl; export again")
    options.adapter.mkdir(parents=True, exist_ok=True)
    if any(options.adapter.iterdir()):
        sys.exit(f"{options.adapter} is not empty; name a new folder")

    import transformers  # late, so that --help and mistakes need neither it nor its seconds

    tokenizer = transformers.AutoTokenizer.from_pretrained(options.base)
    if options.chat_template:
        tokenizer.chat_template = options.chat_template.read_text("utf-8-sig")
    examples = encode(tokenizer, pairs, options.max_length, "training")
    checks = encode(tokenizer, held_out, options.max_length, "held out")
    losses = train(load_model(options), examples, checks, options)
    if not any(loss < losses[0] for loss in losses):
        sys.exit("held-out loss never fell, so no adapter was written; try another --learning-rate")
    tokenizer.save_pretrained(options.adapter)  # with the chat template, for the server
    # The held-out bugs chose the epoch, so they too are no fair test of the adapter.
    write_record(options, ids_of(pairs + held_out), losses)
    print(f"wrote {options.adapter}, from epoch {losses.index(min(losses))}")


if __name__ == "__main__":
    try:
        main()
    except ModuleNotFoundError as error:
        sys.exit(f"{error}; run `pip install torch peft`")
    except OSError as error:
        sys.exit(str(error))
