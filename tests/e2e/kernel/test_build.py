"""Real builds on top of the shared kernel. Each link takes seconds, so tests check much at once."""

import json
import shutil
from pathlib import Path

import pytest
from support.kernel import (
    BUILD_TIMEOUT,
    CONFIG,
    build_kernel,
    clone,
    commit_patch,
    edit,
    share_builds,
)
from support.sandbox import Sandbox

END_OF_SYS = "#endif /* CONFIG_COMPAT */\n"
LICENSE = "// SPDX-License-Identifier: GPL-2.0\n"


@pytest.fixture
def build(kflow, linux, tmp_path):
    share_builds(kflow)

    def run(changes, **arguments):
        patch = tmp_path / "change.patch"
        patch.write_text(edit(linux, changes))
        return build_kernel(kflow, "--src", linux, "--patch", patch, **arguments)

    return run


def above(text, marker="\n#include"):
    return (marker, f"\n{text}{marker}")


def in_sys(text):
    return {"kernel/sys.c": (END_OF_SYS, END_OF_SYS + text)}


def has(built, text):
    return text.encode() in Path(built["VmlinuxFile"]).read_bytes()


def not_compiled(built):
    return {file["File"] for file in built["NotCompiled"]}


def test_the_base_is_built_once(kflow, linux):
    first = build_kernel(share_builds(kflow), "--src", linux)
    assert first["Compiled"] and first["Dropped"] == [] and "KASAN" in first["Sanitizers"]
    assert (first["Kernel"], first["Modules"]) == ("arch/x86/boot/bzImage", ["lib/crc7.ko"])
    assert has(first, "Linux version ")

    saved_on_windows = "\ufeff" + CONFIG.replace("\n", "\r\n")
    again = build_kernel(kflow, "--src", linux, KernelConfig=saved_on_windows)
    assert again == first | {"Cached": True}


def test_configuring_reports_what_was_dropped(kflow, linux):
    arguments = {
        "KernelConfig": CONFIG,
        "EnableConfigs": ["KMSAN", "CONFIG_UBSAN", "NO_SUCH_THING=m"],
        "Require": ["KMSAN", "CONFIG_KASAN"],
        "Compiler": "gcc",
    }
    done = share_builds(kflow).tool("kernel-configure", arguments, "--src", linux, timeout=600)
    assert done["Configured"] and done["Missing"] == ["KMSAN"] and "UBSAN" in done["Sanitizers"]
    assert done["Dropped"] == [
        {"Name": "KMSAN", "Wanted": "y", "Got": "n"},
        {"Name": "NO_SUCH_THING", "Wanted": "m", "Got": "n"},
    ]

    full = {"KernelConfig": Path(done["ConfigFile"]).read_text()}
    again = kflow.tool("kernel-configure", full, "--src", linux, timeout=600)
    assert (again["BaseConfig"], again["Dropped"]) == ("", [])
    assert Path(again["ConfigFile"]).read_text() == full["KernelConfig"]


def test_a_compile_error_is_a_result(build):
    built = build(in_sys("int broken(void) { return no_such_variable; }\n"))
    assert not built["Built"] and not built["Compiled"] and built["Layer"] == ""
    context, error = built["Errors"].splitlines()[:2]
    assert context == "kernel/sys.c: In function 'broken':"
    assert error.startswith("kernel/sys.c:") and "'no_such_variable' undeclared" in error
    assert "make" not in built["Errors"] and built["Errors"] in built["Summary"]


def test_a_link_error_is_a_result(build):
    built = build(in_sys("void absent(void); void caller(void) { absent(); }\n"))
    assert not built["Built"] and "undefined reference to `absent'" in built["Errors"]


def test_a_deleted_source_leaves_no_stale_object(build):
    built = build({"kernel/reboot.c": None})
    assert not built["Built"] and "No rule to make target 'kernel/reboot.o'" in built["Errors"]


def test_says_which_files_were_compiled(build):
    used = {
        "lib/crc7.c": above("#warning look here"),
        "ipc/util.h": above("/* a header */"),
        "kernel/sched/idle.c": above("/* included by another */", "\n/*"),
        "lib/Makefile": ("\nobj-y", "\nobj-y += added.o\nobj-y"),
        "lib/added.c": LICENSE + 'const char added[] = "a new file";\n',
        "ipc/Makefile": ("ipc_sysctl.o", "ipc_sysctl.o\n"),
        "fs/ext4/Kconfig": ("\nconfig ", "\n# A comment\nconfig "),
    }
    unused = {
        "net/ipv4/tcp.c": above("#error never seen"),
        "kernel/audit.c": above("#error never seen"),
        "fs/btrfs/ctree.h": above("#error never seen"),
        "net/ipv4/Makefile": ("\nobj-y", "\n\nobj-y"),
        "arch/arm64/Kconfig": ("\nconfig ", "\n\nconfig "),
        "fs/btrfs/acl.c": None,
        "README": ("Linux kernel", "The Linux kernel"),
    }
    built = build(used | unused)
    assert built["Built"] and not built["Compiled"], built
    assert not_compiled(built) == set(unused)
    assert "kernel/audit.c: this config does not compile it" in built["Summary"]
    assert "lib/crc7.c:" in built["Warnings"] and has(built, "a new file")


def test_compiles_without_linking(build):
    changes = {"kernel/audit.c": above("#error never seen"), "ipc/util.h": above("/* x */")}
    built = build(changes | in_sys("void absent(void); void f(void) { absent(); }\n"), Link=False)
    assert built["Built"] and not_compiled(built) == {"kernel/audit.c"} and not built["Kernel"]
    header = {"include/linux/crc7.h": above("#error here")}
    assert "crc7.h:4:2: error: #error here" in build(header, Link=False)["Errors"]


def test_an_edit_that_is_reverted_is_rebuilt_both_times(kflow, linux, tmp_path):
    """The first commit's build lies under the second's, whose source is the original again."""
    share_builds(kflow)
    mark = f"marked by {tmp_path}"
    added = END_OF_SYS + f'const char mark[] = "{mark}";\n'
    patch = tmp_path / "mark.patch"
    patch.write_text(edit(linux, {"kernel/sys.c": (END_OF_SYS, added)}))
    flow = tmp_path / "revert.yaml"
    config = {"KernelConfig": "{{Config}}"}
    revert = {"SourceFile": "kernel/sys.c", "CurrentCode": added, "NewCode": END_OF_SYS}
    steps = [
        {"action": "kernel-build", "with": config, "as": {"VmlinuxFile": "Edited"}},
        {"action": "codeeditor", "with": revert},
        {"action": "kernel-build", "with": config, "as": {"VmlinuxFile": "Reverted"}},
    ]
    flow.write_text(
        json.dumps(
            {
                "name": "revert",
                "description": "Build, revert, build.",
                "inputs": {"Config": {"type": "string", "doc": "The config"}},
                "outputs": ["Edited", "Reverted", "Compiled"],
                "steps": steps,
            }
        )
    )
    inputs = tmp_path / "inputs.json"
    inputs.write_text(json.dumps({"Config": CONFIG}))
    options = ["--src", linux, "--patch", patch, "--input", inputs]
    done = kflow.run(flow, *options, timeout=BUILD_TIMEOUT)

    assert done["Compiled"] and mark.encode() in Path(done["Edited"]).read_bytes()
    assert mark.encode() not in Path(done["Reverted"]).read_bytes()
    edited, reverted = (Path(done[name]).parents[1] for name in ("Edited", "Reverted"))
    assert json.loads((reverted / "layer.json").read_text())["parent"] == edited.name
    assert (reverted / "out/kernel/sys.o").exists() and not (
        reverted / "out/kernel/fork.o"
    ).exists()


def test_a_new_commit_starts_from_the_nearest_build(kflow, linux, tmp_path):
    assert build_kernel(share_builds(kflow), "--src", linux)["Built"]
    repo = clone(linux, tmp_path / "clone")
    commit_patch(repo, edit(linux, in_sys('const char mark[] = "a later commit";\n')))
    commit_patch(repo, edit(linux, {"README": ("Linux kernel", "The Linux kernel")}))
    built = build_kernel(kflow, "--src", repo, Side="base")
    layer = Path(built["VmlinuxFile"]).parent
    assert has(built, "a later commit") and not (layer / "kernel/fork.o").exists()


@pytest.mark.skipif(not shutil.which("sparse"), reason="sparse is not installed")
def test_another_plugin_runs_sparse_through_kbuild(kflow, linux, tmp_path):
    built = build_kernel(share_builds(kflow), "--src", linux)
    patch = tmp_path / "zero.patch"
    patch.write_text(edit(linux, {"lib/ctype.c": above("void *pointer = 0;")}))
    request = {"Command": [*built["Make"], "C=1", "lib/ctype.o"], "Layer": built["Layer"]}
    (reply,) = Sandbox(kflow, linux, timeout=600).each([request], "--patch", patch)
    assert reply["Status"] == 0 and "plain integer as NULL pointer" in reply["Output"]
    assert reply["Output"].count("  CC  ") == 1


def test_checkpatch(kflow, linux, tmp_path):
    share_builds(kflow)
    patch = tmp_path / "ugly.patch"
    patch.write_text(edit(linux, in_sys("int ugly=0;\n")))
    head = "From: A <a@example.org>\nSubject: [PATCH] sys: add a counter\n\n"
    mail = f"{head}It counts.\n---\n{edit(linux, in_sys('int counter;' + chr(10)))}"
    calls = [{}, {"Mail": mail.replace("\n", "\r\n")}, {"Mail": mail.replace("It", "It " * 40)}]
    ugly, clean, wordy = kflow.tools(
        "checkpatch", calls, "--src", linux, "--patch", patch, timeout=600
    )
    assert ugly["ErrorCount"] == 2 and "ERROR:SPACING" in ugly["Output"] and not ugly["Clean"]
    assert clean["Clean"], clean
    assert "COMMIT_LOG_LONG_LINE" in wordy["Output"]
    assert "nothing to check" in kflow.tool("checkpatch", {}, "--src", linux)["error"]
