#!/usr/bin/env python3
"""Fits ranker.json, the weights by which recall orders its Suspects. Needs NumPy.

Each bug of BUGS from before the cut-off is put to the real `recall`, with a memory that ends up to
18 months before its report. The network then learns to put a file of the fix first.
"""

import argparse
import gzip
import json
import os
import random
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray

Array = NDArray[Any]
Bug = dict[str, Any]

LONGEST_LAG_DAYS = 540
EMPTY_MEMORY_SHARE = 0.1
PASSES, NETWORKS, UNITS = 4, 4, 16
EPOCHS, BATCH, RATE, DECAY = 12, 64, 0.01, 0.003


@dataclass
class Example:
    day: str
    features: list[dict[str, float]]  # of each candidate
    is_fixed: list[bool]


def read_bugs(path: Path, before: str) -> list[Bug]:
    """The bugs before the cut-off, less those that share a fix with a later one."""
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
        bugs = [json.loads(line) for line in lines if line.strip()]

    def is_late(bug: Bug) -> bool:
        return max(bug["first_crash_date"] or "", bug["fix_date"] or before) >= before

    late_fixes = {bug["fix_commit_message"] for bug in bugs if is_late(bug)}
    return [bug for bug in bugs if bug["fix_commit_message"] not in late_fixes]


class Kflow:
    def __init__(self, program: str, home: Path) -> None:
        self.program, self.home = program, home

    def __call__(self, *arguments: str, stdin: str = "") -> str:
        env = {**os.environ, "KFLOW_HOME": str(self.home)}
        return subprocess.check_output([self.program, *arguments], input=stdin, text=True, env=env)

    def ingest(self, bugs: list[Bug]) -> None:
        source = self.home / "bugs.jsonl"
        source.write_text("".join(json.dumps(bug) + "\n" for bug in bugs))
        self("run", "ingest", "--sources", str(source))

    def embed_with(self, spec: str) -> None:
        (self.home / "config").mkdir(exist_ok=True)
        (self.home / "config" / "config.yaml").write_text(json.dumps({"models": {"embed": spec}}))
        self("tool", "memory-index")


def question(bug: Bug, chance: random.Random) -> str:
    lag = timedelta(days=chance.randrange(LONGEST_LAG_DAYS))
    end = date.fromisoformat(bug["first_crash_date"][:10]) - lag
    arguments = {
        "CrashReport": bug["crash_report"],
        "Before": "1971-01-01" if chance.random() < EMPTY_MEMORY_SHARE else str(end),
        "Exclude": [bug["bug_id"]],
        "Explain": True,
    }
    return json.dumps(arguments) + "\n"


def ask(kflow: Kflow, bugs: list[Bug], chance: random.Random) -> Iterator[Example]:
    """One bug of each fix, so that a fix that closed fifty reports does not count fifty times."""
    shuffled = chance.sample(bugs, len(bugs))
    asked = {bug["fix_commit_message"]: bug for bug in shuffled if bug["first_crash_date"]}.values()
    answers = kflow("tool", "recall", "-", stdin="".join(question(bug, chance) for bug in asked))
    for bug, answer in zip(asked, answers.rstrip("\n").split("\n"), strict=True):
        fixed = re.findall(r"^(?:\+\+\+|---) [^/\s]+/(\S+)", bug["final_patch_diff"], re.MULTILINE)
        # By name, so that the weights in use have no say in the next ones.
        suspects = sorted(json.loads(answer)["Suspects"], key=lambda each: each["File"])
        features = [each["Features"] for each in suspects]
        yield Example(bug["first_crash_date"], features, [s["File"] in fixed for s in suspects])


def matrix(example: Example, names: list[str]) -> Array:
    rows = [[features.get(name, 0) for name in names] for features in example.features]
    return numpy.array(rows, "f").reshape(-1, len(names))


def gradients(network: list[Array], batch: list[tuple[Array, Array]]) -> list[Array]:
    """Of -log(the softmax's share for the files of the fix), with weight decay."""
    weights, bias, output = network
    inputs, is_fixed = (numpy.concatenate(part) for part in zip(*batch, strict=True))
    sizes = [len(labels) for _, labels in batch]
    starts = numpy.cumsum([0, *sizes[:-1]])

    def shares(values: Array) -> Any:
        return values / numpy.repeat(numpy.add.reduceat(values, starts), sizes)

    hidden = numpy.maximum(inputs @ weights + bias, 0)
    odds = numpy.exp((hidden @ output).astype("d"))
    slope = ((shares(odds) - shares(odds * is_fixed)) / len(batch)).astype("f")
    back = numpy.outer(slope, output) * (hidden > 0)
    return [inputs.T @ back + DECAY * weights, back.sum(0), hidden.T @ slope + DECAY * output]


def fit_one(cases: list[tuple[Array, Array]], seed: int) -> list[Array]:
    """By Adam, at a rate that falls to zero."""
    chance = numpy.random.default_rng(seed)
    network: list[Array] = [
        chance.normal(0, 0.1, (cases[0][0].shape[1], UNITS)).astype("f"),
        numpy.full(UNITS, 0.3, "f"),
        chance.normal(0, 0.3, UNITS).astype("f"),
    ]
    means, squares = ([0 * part for part in network] for _ in range(2))
    order = numpy.concatenate([chance.permutation(len(cases)) for _ in range(EPOCHS)])
    batches = numpy.array_split(order, max(1, len(order) // BATCH))
    for step, batch in enumerate(batches, 1):
        slopes = gradients(network, [cases[index] for index in batch])
        for part, mean, square, slope in zip(network, means, squares, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            spread = numpy.sqrt(square / (1 - 0.99**step)) + 1e-8
            part -= RATE * (1 - step / len(batches)) * mean / spread
    return network


def fit(examples: list[Example], names: list[str]) -> list[Array]:
    """The mean of several networks, as one wider network without the units that fell silent."""
    cases = [(matrix(e, names), numpy.array(e.is_fixed)) for e in examples if any(e.is_fixed)]
    parts = zip(*(fit_one(cases, seed) for seed in range(NETWORKS)), strict=True)
    weights, bias, output = (numpy.concatenate(part, axis=-1) for part in parts)
    alive = abs(output) > 0.01
    return [weights[:, alive], bias[alive], output[alive] / NETWORKS]


def validate(passes: dict[str, list[Example]], names: list[str], day: str) -> None:
    weights, bias, output = fit([e for part in passes.values() for e in part if e.day < day], names)
    for title, examples in passes.items():
        orders = [
            [e.is_fixed[i] for i in numpy.argsort(-numpy.maximum(x @ weights + bias, 0) @ output)]
            for e in examples
            if e.day >= day
            for x in [matrix(e, names)]
        ]
        first, five = (numpy.mean([any(order[:n]) for order in orders]) for n in (1, 5))
        print(f"{title}, {len(orders)} from {day}: first {first:.1%}, first five {five:.1%}")


def write(path: Path, network: list[Array], names: list[str], before: str) -> None:
    def row(values: Array) -> str:
        return json.dumps([round(float(value), 3) + 0 for value in values])

    weights, bias, output = network
    rows = ",\n".join(f'  "{name}": {row(weights[index])}' for index, name in enumerate(names))
    path.write_text(
        f'{{"format": 1, "fitted_before": "{before}",\n'
        f' "bias": {row(bias)},\n "output": {row(output)},\n "weights": {{\n{rows}\n}}}}\n'
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bugs", type=Path, help="SyzFix's flat export, perhaps gzipped")
    parser.add_argument("--before", default="2024-01-01", help="no later bug is used")
    parser.add_argument("--validate", metavar="DAY", help="first score a fit that ends at DAY")
    parser.add_argument("--embed", metavar="SPEC", help="without it, vectors get no weight")
    parser.add_argument("--kflow", default="kflow")
    parser.add_argument("--output", type=Path, default=Path(__file__).with_name("ranker.json"))
    options = parser.parse_args()

    bugs, chance = read_bugs(options.bugs, options.before), random.Random(1)
    with tempfile.TemporaryDirectory() as home:
        kflow = Kflow(options.kflow, Path(home))
        kflow.ingest(bugs)
        passes = {"terms": [each for _ in range(PASSES) for each in ask(kflow, bugs, chance)]}
        if options.embed:
            kflow.embed_with(options.embed)
            passes["vectors"] = [*ask(kflow, bugs, chance)]

    examples = [example for part in passes.values() for example in part]
    names = sorted({name for e in examples for features in e.features for name in features})
    if options.validate:
        validate(passes, names, options.validate)
    write(options.output, fit(examples, names), names, options.before)


if __name__ == "__main__":
    main()
