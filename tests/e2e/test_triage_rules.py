"""triage-rules and triage-validate on small trees."""

import os

import pytest

CODE = "int f(void)\n{\n\treturn 1;\n}\n"
EDITED = CODE.replace("1", "2")
KCONFIG = 'config A\n\tbool "A #1"\n\thelp\n\t  Text.\n\n\t  config NOT_ONE\n\tdefault y\n'


@pytest.fixture
def triage(kflow, repo):
    """The rules' answer for a change from one set of files to another."""

    def run(before, after, arch="amd64"):
        repo.commit(before)
        repo.commit(after)
        return kflow.tool("triage-rules", {"TargetArch": arch}, "--src", repo)

    return run


def edit(triage, *paths, beside=None, arch="amd64"):
    before = dict.fromkeys(paths, CODE) | (beside or {})
    return triage(before, dict.fromkeys(paths, EDITED), arch)


def test_places_outside_the_kernel_settle(triage):
    answer = edit(
        triage,
        "Documentation/scheduler/pelt.c",
        "MAINTAINERS",
        "drivers/staging/x/TODO",
        "tools/perf/util/x.c",
        "tools/include/nolibc/sys.h",
        "samples/seccomp/x.c",
        "scripts/checkpatch.pl",
        "arch/powerpc/kvm/x.c",
        "arch/arm/xen/mm.c",
        beside={
            "Makefile": "kselftest:\n\t$(MAKE) -C $(srctree)/tools/ -C tools/perf\n",
            "Kbuild": "obj-$(CONFIG_SAMPLES) += samples/\nobj-y += arch/$(SRCARCH)/\n",
            "net/Makefile": "# see tools/perf/util/x.c\n",
            "arch/arm64/Makefile": "obj-y += ../powerpc/kvm/x.o\n",
        },
    )
    assert answer["Settled"] and not answer["WorthFuzzing"] and answer["FocusSymbols"] == []
    for phrase in "documentation", "user-space", "another architecture", "amd64":
        assert phrase in answer["Reasoning"]


@pytest.mark.parametrize(
    ("path", "arch"),
    [
        ("tools/lib/bpf/relo_core.c", "amd64"),
        ("tools/objtool/check.c", "amd64"),
        ("tools/testing/selftests/kselftest_module.h", "amd64"),
        ("scripts/dtc/libfdt/fdt.c", "amd64"),
        ("usr/gen_init_cpio.c", "amd64"),
        ("arch/Kconfig", "amd64"),
        ("Documentation/Kconfig", "amd64"),
        ("arch/x86/lib/opcodes.txt", "386"),
        ("arch/arm/xen/mm.c", "arm64"),
        ("arch/arm64/mm/fault.c", "AArch64"),
        ("arch/x86/include/asm/intel-family.h", "arm64"),
        ("toolshed/x.c", "amd64"),
    ],
)
def test_places_within_the_kernel_do_not(triage, path, arch):
    answer = edit(triage, path, "tools/perf/x.c", arch=arch)
    assert not answer["Settled"] and answer["WorthFuzzing"]
    assert path in answer["Reasoning"] and "perf" not in answer["Reasoning"]


@pytest.mark.parametrize(
    ("path", "users"),
    [
        ("tools/x/a.c", {"net/a.c": '#include "../tools/x/a.c"\n'}),
        ("tools/x/a.c", {"net/deep/Makefile": "$(obj)/a.o: $(srctree)/tools/x/a.c FORCE\n"}),
        ("tools/x/a.h", {"net/Makefile": "ccflags-y += -I$(srctree)/tools/x\n"}),
        ("tools/y/b.h", {"a.c": '#include "tools/x/a.h"', "tools/x/a.h": '#include "../y/b.h"'}),
        ("arch/mips/a.c", {"arch/x86/Makefile": "obj-y += \\\n\t../mips/a.o\n"}),
        ("arch/mips/k/a.c", {"arch/x86/Kbuild": "obj-y += $(addprefix ../mips/k/, a.o)\n"}),
        ("arch/mips/a.h", {"arch/x86/include/asm/a.h": "#include <../../mips/a.h>\n"}),
        ("Documentation/a.rst", {"init/a.S": '.incbin "Documentation/a.rst"\n'}),
        ("samples/m/a.c", {"samples/m/Makefile": "obj-$(CONFIG_SAMPLE_M) += a.o\n"}),
    ],
)
def test_the_tree_at_hand_overrules_a_place(triage, path, users):
    answer = edit(triage, path, beside=users)
    assert not answer["Settled"]
    assert f"{path} (used by {list(users)[-1]})" in answer["Reasoning"]


def test_a_link_takes_a_file_into_the_kernel(triage, repo):
    os.symlink("tools/x/a.c", repo.path / "a.c")
    assert edit(triage, "tools/x/a.c")["FocusSymbols"] == ["f"]


def test_a_link_that_moves_is_no_comment(kflow, repo):
    os.symlink("x//a.c", repo.path / "link.c")
    repo.commit({"x/a.c": CODE, "x/b.c": EDITED})
    repo.write({"link.c": None})
    os.symlink("x//b.c", repo.path / "link.c")
    repo.commit({})
    assert not kflow.tool("triage-rules", {}, "--src", repo)["Settled"]


@pytest.mark.parametrize(
    ("old", "new", "settled"),
    [
        ("net/a.c", "tools/x/a.c", False),
        ("tools/x/a.c", "net/a.c", False),
        ("net/a.c", "net/b.c", False),
        ("tools/x/a.c", "tools/y/a.c", True),
    ],
)
def test_both_ends_of_a_rename_count(triage, old, new, settled):
    assert triage({old: CODE}, {old: None, new: CODE})["Settled"] == settled


def test_comments_and_help_settle(triage):
    before = {"mm/a.c": CODE, "mm/b.S": "\tret /* a */\n", "mm/Kconfig": KCONFIG}
    after = {
        "mm/a.c": "// Why.\n" + CODE.replace("1;", "1; /* one */"),
        "mm/b.S": "\tret\n",
        "mm/Kconfig": "# Why.\n" + KCONFIG.replace("NOT_ONE", "prose"),
    }
    answer = triage(before, after)
    assert answer["Settled"] and "comments" in answer["Reasoning"]


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("mm/a.c", CODE, CODE.replace("return", "// return")),
        ("mm/a.c", "/* Only this. */\n", None),
        ("mm/Kconfig", KCONFIG, KCONFIG.replace("default y", "default n")),
        ("mm/Kconfig", KCONFIG, KCONFIG.replace("#1", "#2")),
        ("mm/Makefile", "obj-y += a//b.o\n", "obj-y += a//c.o\n"),
        ("include/linux/oid_registry.h", "OID_a, /* 1.2 */\n", "OID_a, /* 1.3 */\n"),
    ],
)
def test_what_only_looks_like_a_comment(triage, path, before, after):
    assert not triage({path: before}, {path: after})["Settled"]


def test_focus_symbols_are_the_changed_definitions(triage):
    text = (
        "static int before(void)\n{{\n\treturn 0; /* {0} */\n}}\n\n"
        "#define LIMIT {0}\n\n"
        "static int\nchanged(int a{0})\n{{\n\treturn 0;\n}}\n\n"
        "SYSCALL_DEFINE1(frob, int, fd)\n{{\nout:\n\treturn {0};\n}}\n"
    )
    routine = "SYM_FUNC_START(copy)\n\tmov ${}, %eax\nSYM_FUNC_END(copy)\n"
    answer = triage(
        {"mm/a.c": text.format(1) + "void gone(void) {}\n", "mm/b.S": routine.format(1)},
        {
            "mm/a.c": text.format(2),
            "mm/b.S": routine.format(2),
            "mm/c.c": CODE,
            "tools/x/t.c": "void not_kernel(void) {}\n",
        },
    )
    assert answer["FocusSymbols"] == ["changed", "__x64_sys_frob", "copy", "f"]


def test_an_unknown_architecture_is_an_error(triage):
    error = edit(triage, "arch/x86/a.c", arch="vax")["error"]
    assert "'vax'" in error and "amd64" in error


def test_validator(kflow, repo):
    repo.commit(
        {
            "net/Kconfig": KCONFIG + "menuconfig NET_TUNNEL # why\n",
            "net/near.c": 'void tunnel_create(void) { log("in_string"); } /* in_comment */\n',
            "fs/away.c": "int far_away(void) {}\nSYSCALL_DEFINE0(sync) {}\n",
            "Documentation/a.rst": "in_prose()\n",
        }
    )
    repo.commit({"net/a.c": CODE})
    verdict = {"WorthFuzzing": True, "Reasoning": "Because."}
    untidy = {
        "FocusSymbols": ["f", "far_away()", "__x64_sys_sync", "f"],
        "EnableConfigs": ["CONFIG_A", "NET_TUNNEL", "A"],
    }
    absent = ["tunnel_craete", "far", "in_string", "in_comment", "in_prose", "my_sys_sync", "a b"]
    calls = [
        verdict | untidy,
        verdict,
        verdict | {"FocusSymbols": absent, "EnableConfigs": ["TUNNEL", "NOT_ONE"]},
        {"WorthFuzzing": False, "Reasoning": " \n", "FocusSymbols": ["f"]},
    ]
    good, bare, bad, contrary = kflow.tools("triage-validate", calls, "--src", repo)
    assert good["FocusSymbols"] == ["f", "far_away", "__x64_sys_sync"]
    assert good["EnableConfigs"] == ["A", "NET_TUNNEL"]
    assert bare == verdict | {"FocusSymbols": [], "EnableConfigs": []}
    for name in [*absent, "NOT_ONE", "tunnel_create", "NET_TUNNEL"]:
        assert f"'{name}'" in bad["error"]
    assert "Reasoning is empty" in contrary["error"] and "must be empty" in contrary["error"]
