"""Batches over the full Linux tree. The model is scripted, so this measures only the machinery."""

import random
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from support.batch import results_of, write_lines
from support.flows import query, wait_until
from support.models import Call, StandIn

TRIAGES = 1000
RUNS = 200
LATENCY = 5


def patch_of(path, lines, at, added):
    context = "".join(" " + line + "\n" for line in lines[at : at + 3])
    head = f"--- a/{path}\n+++ b/{path}\n@@ -{at},4 +{at},5 @@\n"
    return f"{head} {lines[at - 1]}\n+{added}\n{context}"


def random_patches(kflow, linux, count):
    """Each adds a comment or a statement at the end of a function, in a file of its own."""
    chance = random.Random(9)
    paths = linux.git("ls-files", "*.c").split()
    chance.shuffle(paths)
    patches = []
    for path in paths:
        lines = linux.git("show", f"HEAD:{path}").split("\n")
        ends = [at for at, line in enumerate(lines[:-4]) if line == "}"]
        if ends:
            added = chance.choice(["\t/* A remark. */", "\tbarrier();", "\tbarrier();"])
            patches.append(kflow.cwd / f"{len(patches)}.patch")
            text = patch_of(path, lines, chance.choice(ends), added)
            patches[-1].write_text(text, errors="surrogateescape")
        if len(patches) == count:
            return patches
    raise AssertionError("the tree is too small")


def test_a_thousand_triages(kflow, linux):
    patches = random_patches(kflow, linux, TRIAGES)
    lines = write_lines(kflow, [{"Patch": str(patch)} for patch in patches])

    start = time.perf_counter()
    done = kflow("batch", "patch-triage", lines, "--src", linux, timeout=600)
    ours = time.perf_counter() - start
    outputs = [result["outputs"] for result in results_of(done.stdout)]

    start = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        alone = list(
            pool.map(lambda p: kflow.run("patch-triage", "--src", linux, "--patch", p), patches)
        )
    peer = time.perf_counter() - start

    print(f"\n{TRIAGES} triages: {ours:.1f} s; a process for each, two at a time: {peer:.1f} s")
    print(done.stderr)
    assert outputs == alone and ours < 30


def megabytes_of(kflow):
    """The proportional set size of each process with this home, or below one that has it."""
    parents, ours, total = {}, set(), 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            parents[process.name] = re.search(r"PPid:\s*(\d+)", (process / "status").read_text())[1]
            if f"KFLOW_HOME={kflow.home}\0".encode() in (process / "environ").read_bytes():
                ours.add(process.name)
    for pid in ours | {pid for pid, parent in parents.items() if parent in ours}:
        with suppress(OSError, TypeError):
            total += int(
                re.search(r"Pss:\s*(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1]
            )
    return total * 1024 / 1e6


def evaluator(linux):
    """Looks up other symbols in each run, so that together they touch all parts of the index."""
    exports = linux.git("grep", "-hoE", r"^EXPORT_SYMBOL\(\w+", "--", "kernel", "mm", "fs", "lib")
    symbols = re.findall(r"\((\w+)", exports)

    def script(talk):
        symbol = random.Random(talk.prompt).choice(symbols)
        return [
            Call("grepper", Expression=symbol),
            Call("codesearch-definition-source", ContextFile="lib/bsearch.c", Name=symbol),
            Call("read-file", File="kernel/fork.c", FirstLine=1, LineCount=100),
            Call("set-results", WorthFuzzing=False, Reasoning="Scripted."),
        ][talk.step]

    return script


@pytest.mark.parametrize("cache", ["indexed", "empty"])
def test_two_hundred_runs_at_once(kflow, linux, cache):
    del kflow.env["KFLOW_NO_BACKGROUND"]
    if cache == "indexed":
        kflow.tool("index-tree", {}, "--src", linux, timeout=900)
    lines = write_lines(kflow, [{"Patch": str(p)} for p in random_patches(kflow, linux, RUNS)])
    options = ["--src", linux, "--no-use-rules", "--max-requests", RUNS]

    script = evaluator(linux)
    start, peak = time.perf_counter(), 0
    with StandIn(script, latency=LATENCY) as model, (kflow.cwd / "out").open("w") as out:
        args = ["batch", "patch-triage", lines, *options, "--model", model.spec]
        with kflow.start(*args, stdout=out, stderr=subprocess.STDOUT) as process:
            while process.poll() is None:
                peak = max(peak, megabytes_of(kflow))
                time.sleep(0.2)
    took = time.perf_counter() - start
    wait_until(lambda: not megabytes_of(kflow), 900)

    print(f"\n{RUNS} runs, cache {cache}: {peak:.0f} MB, {took:.1f} s; the model: {4 * LATENCY} s")
    assert process.returncode == 0, (kflow.cwd / "out").read_text()
    assert model.most_at_once == RUNS and peak < 2000
    whole = "SELECT count(*), sum(settled), sum(type = 'llm'), sum(type = 'tool')"
    (spans,) = set(query(kflow, f"{whole} FROM spans GROUP BY run"))
    assert spans[0] == spans[1] and spans[2:] == (4, 4)
    assert query(kflow, "SELECT error FROM spans WHERE error_code != ?", "mistake") == []
    assert query(kflow, "SELECT count(*) FROM runs WHERE status = 'finished'") == [(RUNS,)]
