"""Definitions on the Linux tree, call after call in one workspace, beside Universal Ctags."""

import json
import statistics
import subprocess
import time

from support.bench import seconds
from support.ctags import agrees, seeded_functions

COMMON = ["kfree", "mutex_lock", "device", "sk_buff", "u32", "EINVAL", "dev_err", "pr_fmt", "main"]
TOOL = "codesearch-definition-source"


def timed(process, call):
    start = time.perf_counter()
    print(json.dumps(call), file=process.stdin, flush=True)
    line = process.stdout.readline()
    return (time.perf_counter() - start) * 1000, json.loads(line)


def report(label, times):
    worst = sorted(times)[-1 - len(times) // 100]
    print(f"{label}: median {statistics.median(times):.1f} ms, 99% within {worst:.1f} ms")
    return worst


def test_definitions(kflow, linux):
    functions = seeded_functions(linux)
    with kflow.start("tool", TOOL, "--src", linux, "-", stderr=subprocess.DEVNULL) as process:
        first, _ = timed(process, {"Name": "schedule"})
        placed = [timed(process, {"Name": f.name, "ContextFile": f.file}) for f in functions]
        bare = [timed(process, {"Name": each.name}) for each in functions]
        common = [timed(process, {"Name": name}) for name in COMMON]
        process.stdin.close()

    share = statistics.mean(
        agrees(f, answer) for f, (_, answer) in zip(functions, placed, strict=True)
    )
    alone = statistics.mean(
        agrees(f, answer) for f, (_, answer) in zip(functions, bare, strict=True)
    )
    sole = [
        agrees(f, a) for f, (_, a) in zip(functions, bare, strict=True) if not a.get("OtherFiles")
    ]
    print(f"agree with ctags: {share:.2%} with ContextFile, {alone:.2%} by the name alone")
    print(f"and {statistics.mean(sole):.2%} of the {len(sole)} that no other file defines")
    worst = max(
        report(label, [took for took, _ in calls])
        for label, calls in [("in a file", placed), ("by name", bare), ("common names", common)]
    )
    whole = seconds(lambda: kflow.tool(TOOL, {"Name": "kfree"}, "--src", linux), repeats=11)
    size = sum(path.stat().st_size for path in kflow.home.glob("cache/**/definitions/*"))
    print(f"as a whole process: {whole * 1000:.0f} ms")
    print(f"the first call, which makes the table: {first / 1000:.1f} s, {size / 1e6:.0f} MB")
    assert share >= 0.99 and worst < 20


def test_the_table_beside_a_tags_file(kflow, linux):
    def once(function):
        start = time.perf_counter()
        function()
        return time.perf_counter() - start

    command = [
        "ctags",
        "--quiet",
        "--options=NONE",
        "--language-force=C",
        "-f",
        kflow.cwd / "tags",
        "-L",
        "-",
    ]
    paths = linux.git("ls-files", "*.c", "*.h")
    ours = once(lambda: kflow.tool(TOOL, {"Name": "kfree"}, "--src", linux))
    peer = once(lambda: subprocess.run(command, input=paths, text=True, cwd=linux.path, check=True))
    size = (kflow.cwd / "tags").stat().st_size
    (kflow.cwd / "tags").unlink()
    print(f"table: {ours:.1f} s; ctags: {peer:.1f} s, {size / 1e6:.0f} MB")
    assert ours < peer
