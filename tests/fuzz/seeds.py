"""Usage: seeds.py BUILD OUT TARGET...

Writes each target's first inputs to OUT/TARGET/seeds, and its dictionary to OUT/TARGET/words.
"""

import hashlib
import keyword
import os
import random
import subprocess
import sys
from pathlib import Path

import harvest
import samples

ROOT = Path(__file__).resolve().parents[2]
MOST_OF_A_SOURCE = 150
LONGEST_WORD = 40

PATCHES = "docs/demo/**/*.patch tests/unit/patch/*.c tests/e2e/test_patch.py"
MAILS = "../shared/data/mail-quirks/* tests/unit/email/*.c"
CRASHES = "docs/demo/repair/report.txt tests/support/crashes.py ../shared/data/guilty-file/*"
C_CODE = "tests/unit/source/test-[cd]*.c tests/e2e/test_codesearch.py"

# Where to harvest, beside the target's own function in samples.py. What is absent is left out.
SOURCES = {
    "c-definitions": C_CODE,
    "c-source": C_CODE,
    "console": "tests/unit/crash/test-match.c ../shared/data/guilty-file/*",
    "crash": f"{CRASHES} {MAILS} tests/unit/crash/*.c ../shared/data/console-logs/*",
    "diagnostics": "tests/unit/build/test-diagnostics.c",
    "dotconfig": "tests/unit/build/test-dotconfig.c tests/support/kasan.config",
    "email": f"{MAILS} {PATCHES}",
    "excerpts": f"{CRASHES} docs/demo/*.patch tests/e2e/test_advise.py",
    "flow": "flows/*.yaml docs/flow*.md tests/e2e/test_flow_*.py",
    "hunks": PATCHES,
    "import": "tests/e2e/test_import.py ../shared/data/aflow-trajectories/*",
    "jsonl": "tests/unit/batch/*.c tests/e2e/test_batch.py",
    "kbuild": "tests/unit/kbuild/*.c tests/e2e/test_kbuild.py tests/unit/source/test-kconfig.c",
    "kconfig": "tests/unit/source/test-kconfig.c tests/e2e/test_kbuild.py",
    "mail-wording": "tests/e2e/test_mail_writing.py",
    "mcp-lines": "tests/e2e/test_mcp_server.py",
    "mcp-tools": "tests/support/mcp_server.py",
    "navigation-text": f"{CRASHES} tests/e2e/test_maintainers.py tests/e2e/test_codesearch.py",
    "patch": f"{PATCHES} {MAILS}",
    "recall-texts": f"{CRASHES} docs/demo/*.patch tests/unit/recall/*.c",
    "reply": "tests/support/models/*.py tests/unit/model/test-[fs][as]*.c",
    "report-texts": f"{CRASHES} tests/e2e/test_report_triage.py tests/e2e/long/test_syzbot.py",
    "review": f"{MAILS} docs/demo/*.patch",
    "revise": f"{MAILS} docs/demo/*.patch",
    "rules": "plugins/lib/taxonomy/rules/* tests/unit/taxonomy/test-rules.c",
    "sandbox-request": "tests/e2e/test_sandbox.py",
    "search": "tests/e2e/test_runs.py",
    "spec": "tests/unit/model/test-spec.c",
    "taxonomy": "docs/demo/*.patch tests/unit/taxonomy/test-taxonomy.c",
    "template": "tests/unit/flow/test-template.c",
    "vm-request": "tests/e2e/test_vm_requests.py",
}


def harvested(pattern):
    found = {each for path in ROOT.glob(pattern) for each in harvest.inputs_in(path)}
    found = sorted(each for each in found if len(each) > 12)
    return random.sample(found, min(len(found), MOST_OF_A_SOURCE))


def seeds_of(target):
    for pattern in SOURCES.get(target, "").split():
        yield from harvested(pattern)
    name = target.replace("-", "_") + "_" * keyword.iskeyword(target)
    for sample in getattr(samples, name, list)():
        yield sample if isinstance(sample, bytes) else sample.encode()


def linked_sources(program):
    listing = subprocess.check_output(["readelf", "--syms", "--wide", program], text=True)
    return {line.split()[-1] for line in listing.splitlines() if " FILE " in line}


def words_of(build, target):
    """The short literals of the code under test: libraries compare where libFuzzer cannot see."""
    linked = linked_sources(f"fuzz-{target}")
    inputs = ["ninja", "-C", build, "-t", "inputs", f"fuzz-{target}"]
    paths = map(Path, subprocess.check_output(inputs, text=True).splitlines())
    words = {
        word
        for path in paths
        if path.is_absolute() and path.name in linked
        for word in harvest.inputs_in(path)
    }
    return sorted(
        word for word in words | {b"\r\n"} if 1 < len(word) <= LONGEST_WORD and b"%" not in word
    )


def main(build, out, *targets):
    os.chdir(Path(build, "libexec", "fuzz"))
    for target in targets:
        home = Path(out, target)
        for seed in seeds_of(target):
            (home / "seeds" / hashlib.sha256(seed).hexdigest()[:16]).write_bytes(seed)
        spelt = ("".join(f"\\x{byte:02x}" for byte in word) for word in words_of(build, target))
        (home / "words").write_text("".join(f'"{word}"\n' for word in spelt))


if __name__ == "__main__":
    main(*sys.argv[1:])
