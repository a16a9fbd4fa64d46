"""Navigation on the Linux tree, beside Universal Ctags and the tree's get_maintainer.pl."""

import random
import re
import subprocess

from support import ROOT
from support.ctags import agrees, seeded_functions

FAMOUS = {
    "kfree": "mm/slab_common.c",
    "mutex_lock": "kernel/locking/mutex.c",
    "spin_lock": "include/linux/spinlock.h",
    "list_head": "include/linux/types.h",
    "GFP_KERNEL": "include/linux/gfp_types.h",
    "jiffies": "include/linux/jiffies.h",
    "current": "arch/x86/include/asm/current.h",
    "__switch_to": "arch/x86/kernel/process_64.c",
    "__x64_sys_ioctl": "fs/ioctl.c",
    "trace_sched_switch": "include/trace/events/sched.h",
    "sk_buff::len": "include/linux/skbuff.h",
    "runqueues": "kernel/sched/core.c",
}


def test_definitions_and_references(kflow, linux):
    functions = seeded_functions(linux)
    calls = [{"Name": each.name, "ContextFile": each.file} for each in functions]
    calls += [{"Name": name} for name in FAMOUS]
    answers = kflow.tools("codesearch-definition-source", calls, "--src", linux, timeout=900)
    wrong = [
        each for each, answer in zip(functions, answers, strict=False) if not agrees(each, answer)
    ]
    assert len(wrong) <= len(functions) // 100, wrong
    assert [each["SourceFile"] for each in answers[len(functions) :]] == list(FAMOUS.values())

    calls = [
        {"Name": "ext4_file_read_iter", "SourceTreePrefix": "fs/ext4/"},
        {"Name": "file_operations::unlocked_ioctl", "SourceTreePrefix": "fs/ioctl.c"},
    ]
    stored, called = kflow.tools("codesearch-find-references", calls, "--src", linux)
    assert [each["StoredIn"] for each in stored["References"]] == ["file_operations::read_iter"]
    found = [
        (each["ReferencingEntityName"], each["ReferenceKind"]) for each in called["References"]
    ]
    assert found == [
        (f, how) for f in ("vfs_ioctl", "compat_ptr_ioctl") for how in ("reads", "calls")
    ]
    assert not any("Unsure" in each for each in called["References"])


def addresses(lines):
    return {re.search(r"([^<\s]+@[^>\s]+)>?$", line)[1].lower() for line in lines}


def test_maintainers_are_those_of_get_maintainer(kflow, linux):
    def theirs(*arguments):
        command = ["perl", "scripts/get_maintainer.pl", "--nogit-fallback", "--norolestats"]
        done = subprocess.run(
            [*command, *arguments], cwd=linux.path, capture_output=True, text=True
        )
        return addresses(done.stdout.splitlines())

    def ours(answer):
        return addresses(answer["Maintainers"] + answer["Reviewers"] + answer["Lists"])

    paths = ["net/ipv4", "kernel/sched/core.c", "Documentation/devicetree/bindings/arm/cpus.yaml"]
    paths += random.Random(1).sample(linux.git("ls-files", "*.[chS]").split(), 12)
    answers = kflow.tools("maintainers", [{"Path": path} for path in paths], "--src", linux)
    assert [ours(answer) for answer in answers] == [theirs("-f", path) for path in paths]

    patch = ROOT / "docs" / "demo" / "triage-3-netfilter.patch"
    assert ours(kflow.tool("maintainers", {}, "--src", linux, "--patch", patch)) == theirs(patch)
